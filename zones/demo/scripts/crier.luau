--!strict
-- The crier opens the windows that have no NPC of their own, and teaches the command for each.
local on = require("./marchland")
local events = require("@marchland/events")
local friends = require("@marchland/friends")
local guilds = require("@marchland/guilds")
local leaderboards = require("@marchland/leaderboards")

on.talk("crier", function(player: on.Entity, _: on.Entity, choice: string?)
	if choice == "guild" then
		guilds.open(player)
	elseif choice == "friends" then
		friends.open(player)
	elseif choice == "top" then
		leaderboards.open(player, "hunters")
	elseif choice == "events" then
		events.open(player)
	else
		local choices: { on.Choice } = {}
		for _, id in { "guild", "friends", "top", "events" } do
			table.insert(choices, { id = id, text = { message = `crier-{id}` } })
		end
		player:ask({ message = "crier-greeting" }, choices)
	end
end)
