--!strict
-- The huntress's bounties are the standard module `quests`. quest.luau and escort.luau script a quest by hand.
-- The files in locales/ reword the module's windows, so that they say "bounty".
local affixes = require("@marchland/affixes")
local quests = require("@marchland/quests")

quests.setup({
	command = "bounties",
	quests = {
		{
			id = "ore",
			title = "Iron for arrowheads",
			text = "Mine a vein by the south road, inside the village.",
			giver = "huntress",
			objectives = { { collect = "ore", count = 2 } },
			money = 15,
			experience = 30,
		},
		{
			id = "boars",
			title = "Boars in the barley",
			text = "They root about south of the village.",
			giver = "huntress",
			objectives = { { kill = "boar", count = 3, text = "Boars" }, { collect = "pelt", count = 2 } },
			items = { { item = "leggings", count = 1, data = affixes.roll } },
			experience = 100,
		},
		{
			id = "bandits",
			title = "The bandits' toll",
			text = "They wait on the east road. Bring a friend.",
			giver = "huntress",
			requires = { "boars" },
			objectives = { { kill = "bandit", count = 3, text = "Bandits" } },
			money = 60,
			experience = 200,
			repeatable = true,
			cooldown_s = 600,
		},
	},
})
