--!strict
-- The anvil turns ore and pelts into gear, which can come out with affixes.
local affixes = require("@marchland/affixes")
local crafting = require("@marchland/crafting")

crafting.setup({
	objects = { "anvil" },
	title = "Anvil",
	recipes = {
		{ item = "arrow", count = 50, ingredients = { ore = 1 } },
		{ item = "dagger", ingredients = { ore = 2 }, data = affixes.roll },
		{ item = "sword", ingredients = { ore = 4 }, data = affixes.roll },
		{ item = "jerkin", ingredients = { ore = 1, pelt = 4 }, data = affixes.roll },
		{ item = "crossbow", ingredients = { ore = 12, pelt = 2 }, level = 3, chance_percent = 75, data = affixes.roll },
	},
})
