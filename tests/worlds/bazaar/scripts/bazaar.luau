--!strict
local on = require("@marchland")
local world = require("@marchland/world")
local auction = require("@marchland/auction")
local guilds = require("@marchland/guilds")
local mail = require("@marchland/mail")

auction.setup({ duration_s = 2, listing_fee = 0, cut_percent = 0 })
mail.setup({ postage = 0 })
guilds.setup({
	ranks = {
		{ id = "leader", name = "Leader" },
		{ id = "member", name = "Member", permissions = { "deposit", "withdraw" } },
	},
})

on.message("auction", auction.open)
on.message("mail", mail.open)
on.message("guilds", guilds.open)
on.message("guilds_bank", guilds.open_bank)

-- A player's requests are handled in order, so this answer says that all the earlier ones have been.
on.message("sync", function(player: on.Entity, number: any)
	player:tell(`sync {number}`)
end)

type Grant = { to: string, points: number }

local counters = world.table("counters", {})

-- Each run gets a job of its own, so that a second run of one call would show.
on.call("grant", function(grant: Grant)
	local runs = (counters:get("runs") or 0) + 1
	counters:set("runs", runs)
	world.schedule("grant", `{runs}`, os.time() + runs % 2, grant)
end)

on.job("grant", function(grant: Grant)
	world.deliver(assert(world.find_character(grant.to)), "grant", grant.points)
end)

on.delivery("grant", function(player: on.Entity, points: number)
	player:give("voucher")
	player:give("point", points)
end)
