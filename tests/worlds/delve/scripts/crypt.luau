local on = require("@marchland")
local world = require("@marchland/world")

on.message("enter", function(player, key)
	player:teleport("crypt", 30, 30, key)
end)

on.message("light", function(player)
	player:place("torch")
end)

on.message("leave", function(player)
	player:teleport("camp", math.random(760), math.random(760))
end)

on.instance_open("crypt", function(key)
	world.instance("crypt", key):set("depth", 3)
end)

on.think("*", function(npc)
	local depth = world.instance(npc.map, assert(npc.instance)):get("depth")
	npc:set("alarm", #npc:players_near(10) * depth)
end)
