--!strict
-- Rats swarm outside the north gate every evening. Each player can also call them once a day, with the horn.
local on = require("./marchland")
local daily = require("@marchland/daily")
local events = require("@marchland/events")

events.setup({
	events = {
		{
			id = "swarm",
			name = "The Rat Swarm",
			description = "Kill the rats outside the north gate. The horn by the north road calls them.",
			schedule = "30 19 * * *",
			duration_s = 300,
			spawn_group = "swarm",
			kills = { "rat" },
			goal = 8,
			rewards = { { item = "coin", count = 25 }, { item = "tonic", count = 1 } },
		},
	},
})

on.interact("horn", function(player: on.Entity)
	if daily.count(player, "horn") > 0 then
		player:tell({ message = "horn-spent" })
	elseif events.start("swarm") then
		daily.add(player, "horn", 1)
	end
	events.open(player)
end)
