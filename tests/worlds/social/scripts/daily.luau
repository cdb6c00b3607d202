--!strict
local daily = require("@marchland/daily")
local on = require("@marchland")
local support = require("./support")

support.report_amount_errors("daily_wrong_rewards", daily.setup, function(amount: number)
	local items = { { item = "coin", count = amount } }
	return { login_rewards = { items } }
end)

daily.setup({
	periods = { week = "0 0 * * MON" },
	login_rewards = {
		{ { item = "coin", count = 10 } },
		{ { item = "coin", count = 20 }, { item = "hat", count = 1 } },
	},
})

on.command("ration", function(player: on.Entity)
	if daily.claim(player, "ration") then
		player:give("bone")
	end
end)

on.command("dig", function(player: on.Entity, amount: string)
	local is_added = pcall(daily.add, player, "digs", tonumber(amount) :: number, "week")
	player:tell(if is_added then `Digs: {daily.count(player, "digs", "week")}` else "Refused.")
end)
