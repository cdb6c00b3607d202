--!strict
local shop = require("@marchland/shop")
local support = require("./support")

support.report_amount_errors("shop_wrong_prices", shop.setup, function(amount: number)
	return { vendors = { grocer = { { item = "gem", price = amount } } } }
end)
support.report_amount_errors("shop_wrong_shares", shop.setup, function(amount: number)
	return { vendors = { grocer = {} }, sell_percent = amount }
end)

shop.setup({
	vendors = {
		grocer = {
			{ item = "potion", price = 7 },
			{ item = "gem", price = 100, stock = 3, restock_s = 600 },
			{ item = "crown", price = 1_000_000_000 },
			{ item = "arrow", price = 40 },
			{ item = "sword", price = 20 },
			{ item = "wood", price = 1 },
			{ item = "ore", price = 2 },
			{ item = "stone", price = 1 },
			{ item = "herb", price = 2 },
		},
		-- These prices, and those of `buys`, would each let a player make money if they were taken as they stand.
		pedlar = { { item = "gem", price = 10 }, { item = "dart", price = 4 }, { item = "penny", price = 10 } },
	},
	buys = { pelt = 3, potion = 50 },
})

support.report_errors("shop_wrong_options", shop.setup, {
	{ vendors = { grocer = {} }, sell_percent = 101 } :: any,
	{ vendors = { grocer = { { item = "gem", price = 0 } } } },
	{ vendors = { grocer = { { item = "coin", price = 1 } } } },
	{ vendors = { grocer = { { item = "gem", prise = 1 } } } },
	{ vendors = { smith = { { item = "gem", price = 1 } } } },
})
