--!strict
-- The smith's shop is the standard module `shop`. shop.luau has the same kind of trade as a dialogue.
local shop = require("@marchland/shop")

shop.setup({
	vendors = {
		smith = {
			{ item = "storehouse_key", price = 10 },
			{ item = "dagger", price = 20 },
			{ item = "shield", price = 30 },
			{ item = "crossbow", price = 120, stock = 2, restock_s = 600 },
		},
	},
	buys = { ore = 5 },
})
