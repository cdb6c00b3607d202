--!strict
local events = require("@marchland/events")
local on = require("@marchland")
local support = require("./support")

support.report_amount_errors("events_wrong_rewards", events.setup, function(amount: number)
	local items = { { item = "coin", count = amount } }
	return { events = { { id = "wrong", rewards = items } } }
end)

events.setup({
	call = "events",
	events = {
		{
			id = "raid",
			name = "The Raid",
			duration_s = 120,
			spawn_group = "raid",
			goal = 100,
			kills = { "raider" },
			rewards = { { item = "coin", count = 50 } },
			min_contribution = 2,
		},
		{
			id = "feast",
			name = "The Feast",
			description = "Bring a dish.",
			schedule = "0 20 * * FRI",
			duration_s = 600,
			rewards = { { item = "bone", count = 1 } },
		},
	},
})

on.command("help", function(player: on.Entity, text: string)
	local id, amount = string.match(text, "^(%S+) ?(.*)$")
	local is_valid, has_counted = pcall(events.contribute, player, id :: string, tonumber(amount) :: number)
	player:tell(if is_valid and has_counted then `Progress: {events.progress(id :: string)}` else "Refused.")
end)

on.experience_formula("raider", function(_: on.Entity, _: on.Entity?, amount: number)
	return if events.is_active("feast") then amount * 2 else amount
end)
