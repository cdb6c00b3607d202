--!strict
-- Each level earns a talent point, which the player spends in the window that /talents opens.
-- `talent_points` is an owner's property in world.toml, so no other player's client learns it.
local on = require("./marchland")

local function points(player: on.Entity): number
	return player:get("talent_points") or 0
end

local function show(player: on.Entity, knows_sprint: boolean)
	local function button(talent: string, is_available: boolean)
		local text = { message = `talents-{talent}` }
		return { type = "button", text = text, action = talent, enabled = is_available and points(player) > 0 }
	end
	player:open("talents", {
		title = { message = "talents-title" },
		widgets = {
			{ type = "text", text = { message = "talents-points", points = points(player) } },
			button("toughness", true),
			button("might", true),
			button("sprint", not knows_sprint),
		},
	})
end

local function raise(player: on.Entity, stat: string, amount: number)
	player:set_base_stat(stat, player:base_stat(stat) + amount)
end

on.level(function(player: on.Entity)
	player:set("talent_points", points(player) + 1)
	player:tell({ message = "talents-earned" })
end)

on.command("talents", function(player: on.Entity)
	show(player, player:knows("sprint"))
end)

on.window("talents", function(player: on.Entity, talent: string)
	if points(player) == 0 then
		return
	end
	player:set("talent_points", points(player) - 1)
	if talent == "toughness" then
		raise(player, "hp", 20)
	elseif talent == "might" then
		raise(player, "attack", 2)
		raise(player, "magic_attack", 2)
	else
		player:learn("sprint")
	end
	show(player, talent == "sprint" or player:knows("sprint"))
end)

on.ability("sprint", function(player: on.Entity)
	player:afflict("sprinting")
end)
