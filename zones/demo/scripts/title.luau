--!strict
-- A title is a property that world.toml shows to everyone. /title puts the player's best one on, or takes it off.
local on = require("./marchland")

on.command("title", function(player: on.Entity)
	local best = if player:get("has_slain_giant") then "Giantslayer" else "Newcomer"
	player:set("title", if player:get("title") then nil else best)
end)

on.kill("giant", function(player: on.Entity)
	player:set("has_slain_giant", true)
	player:set("title", "Giantslayer")
end)
