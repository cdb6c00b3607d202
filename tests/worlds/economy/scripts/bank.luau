--!strict
require("@marchland/bank").setup({
	npcs = { "banker" },
	command = "bank",
	currency = "penny",
	slots = 2,
	max_slots = 5,
	expansion_slots = 2,
	expansion_price = 400,
	deposit_fee = 1,
})
