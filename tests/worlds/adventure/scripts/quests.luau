--!strict
local on = require("@marchland")
local affixes = require("@marchland/affixes")
local quests = require("@marchland/quests")
local support = require("./support")

support.report_amount_errors("quests_wrong_money", quests.setup, function(amount: number)
	return { quests = { { id = "a", title = "A", giver = "elder", money = amount } } }
end)
support.report_amount_errors("quests_wrong_counts", quests.setup, function(amount: number)
	local objective = { collect = "ore", count = amount }
	return { quests = { { id = "a", title = "A", giver = "elder", objectives = { objective } } } }
end)
support.report_errors("quests_wrong_options", quests.setup, {
	{ quests = { { id = "a", title = "A" } } } :: any,
	{ quests = { { id = "a", title = "A", giver = "elder", requires = { "a" } } } },
	{ quests = { { id = "a", title = "A", giver = "elder", repeatable = true } } },
	{ quests = { { id = "a", title = "A", giver = "elder", objectives = table.create(2, { collect = "ore" }) } } },
})

quests.setup({
	max_active = 3,
	quests = {
		{
			id = "rats",
			title = "Rats",
			text = "They eat the grain.",
			giver = "elder",
			objectives = { { kill = "rat", count = 2, text = "Rats killed" } },
			money = 10,
			experience = 30,
			items = { { item = "potion", count = 25 } },
		},
		{
			id = "errand",
			title = "Errand",
			giver = "elder",
			turn_in = "hunter",
			requires = { "rats" },
			items = { { item = "sword", data = affixes.roll }, { item = "gem", data = { bound = true } } },
		},
		{ id = "veteran", title = "Veteran", giver = "elder", level = 2 },
		{
			id = "pelts",
			title = "Pelts",
			giver = "hunter",
			objectives = { { collect = "pelt", count = 3 } },
			money = 7,
			repeatable = true,
		},
		{ id = "alms", title = "Alms", giver = "hunter", money = 1, repeatable = true, cooldown_s = 3600 },
		{ id = "secret", title = "Secret", turn_in = "elder", objectives = { { kill = "rat" }, { kill = "bandit" } } },
		{
			id = "lottery",
			title = "Lottery",
			turn_in = "hunter",
			items = {
				{
					item = "gem",
					data = function(): any
						return { carats = math.random(2) }
					end,
				},
			},
		},
	},
	on_complete = function(player: on.Entity, id: string)
		player:send("completed", id)
	end,
})

on.command("start", function(player: on.Entity, id: string)
	player:send("started", quests.start(player, id))
end)

on.command("status", function(player: on.Entity, id: string)
	player:tell(quests.status(player, id))
end)
