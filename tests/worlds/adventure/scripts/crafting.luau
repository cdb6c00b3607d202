--!strict
local affixes = require("@marchland/affixes")
local crafting = require("@marchland/crafting")
local support = require("./support")

support.report_amount_errors("crafting_wrong_fees", crafting.setup, function(amount: number)
	return { recipes = { { item = "gem", ingredients = { ore = 1 }, fee = amount } } }
end)
support.report_amount_errors("crafting_wrong_ingredients", crafting.setup, function(amount: number)
	return { recipes = { { item = "gem", ingredients = { ore = amount } } } }
end)

crafting.setup({
	id = "forge",
	title = "Forge",
	npcs = { "smith" },
	objects = { "anvil" },
	recipes = {
		{ item = "arrow", count = 5, ingredients = { ore = 1, wood = 2 }, fee = 3 },
		{ item = "sword", ingredients = { ore = 2 }, data = affixes.roll },
		{ item = "gem", ingredients = { ore = 1 }, fee = 1, chance_percent = 50 },
		{ item = "cap", ingredients = { pelt = 1 }, level = 2 },
		{ item = "crown", ingredients = { ore = 1 }, fee = 1_000_000_000 },
		{ id = "ore_crown", item = "crown", ingredients = { ore = 1_000_000_000 } },
		{ item = "stone", ingredients = { ore = 1 } },
	},
})

crafting.setup({ command = "craft", recipes = { { item = "potion", ingredients = { herb = 2 } } } })

support.report_errors("crafting_wrong_options", crafting.setup, {
	{ recipes = { { item = "gem", ingredients = {} } } } :: any,
	{ recipes = { { item = "gem", ingredients = { coin = 1 } } } },
	{ recipes = { { item = "gem", ingredients = { ore = 1 }, chance_percent = 0 / 0 } } },
	{ recipes = { { item = "gem", ingredients = { ore = 1 } }, { item = "gem", ingredients = { wood = 1 } } } },
	{ id = "forge", recipes = { { item = "gem", ingredients = { ore = 1 } } } },
})
