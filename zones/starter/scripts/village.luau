--!strict
-- Every .luau file in this folder runs. marchland.luau beside it lists all that a script can do.
local on = require("./marchland")

on.command("where", function(player: on.Entity)
	player:tell(`You are at {math.floor(player.x)}, {math.floor(player.z)} on {player.map}.`)
end)

-- "meadow" is the name of an object of the class trigger, on the map.
on.enter("meadow", function(player: on.Entity)
	if not player:get("has_seen_meadow") then
		player:set("has_seen_meadow", true)
		player:tell("Rats have overrun the meadow.")
	end
end)
