--!strict
-- The storehouse door opens for the smith's key, and closes by itself. The chest behind it pays each player once.
local on = require("./marchland")

local OPEN_S = 10

on.interact("storehouse_door", function(player: on.Entity, door: on.Entity)
	-- From inside it needs no key, so that nobody is locked in.
	local is_inside = player.z > door.z
	if is_inside or player:count("storehouse_key") > 0 then
		door:set_blocking(false)
		door:after(OPEN_S, "close_door")
	else
		player:tell({ message = "door-locked" })
	end
end)

on.timer("close_door", function(door: on.Entity)
	door:set_blocking(true)
end)

on.interact("storehouse_chest", function(player: on.Entity)
	if player:get("has_supplies") then
		player:tell({ message = "chest-empty" })
	else
		player:set("has_supplies", true)
		player:give("tonic", 2)
		player:tell({ message = "chest-found" })
	end
end)
