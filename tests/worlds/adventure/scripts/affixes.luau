--!strict
local on = require("@marchland")
local affixes = require("@marchland/affixes")
local support = require("./support")

support.report_amount_errors("affixes_wrong_prices", affixes.setup, function(amount: number)
	return { repair_price = amount }
end)
support.report_errors("affixes_wrong_options", affixes.setup, {
	{ repair_price = 1_000_000, durability = 1001 } :: any,
	{ prefixes = { { name = "Odd", stats = { attack = { 3, 1 } } } } },
	{ suffixes = { { name = "of Nothing", stats = {} } } },
})

affixes.setup({
	npcs = { "tinker" },
	chance_percent = 50,
	durability = 20,
	wear_per_death = 5,
	repair_price = 3,
	prefixes = {
		{ name = "Keen", stats = { attack = { 1, 3 } }, slots = { "right_hand" }, weight = 3 },
		{ name = "Sturdy", stats = { defence = { 2, 2 } } },
	},
	suffixes = { { name = "of Might", stats = { attack = { 10, 10 } } } },
})

on.call("roll", function(item: string)
	local rolls = {}
	for _ = 1, 150 do
		local data = affixes.roll(item)
		table.insert(rolls, { data.name or "plain", if data.stats then data.stats.attack or 0 else 0 } :: { any })
	end
	return rolls
end)

on.call("longest_name", function(item: string)
	local longest = ""
	for _ = 1, 100 do
		local name = affixes.roll(item).name or ""
		longest = if #name > #longest then name else longest
	end
	return longest
end)
