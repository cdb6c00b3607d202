--!strict
require("@marchland/auction").setup({
	npcs = { "auctioneer" },
	command = "auction",
	currency = "penny",
	duration_s = 3600,
	listing_fee = 2,
	cut_percent = 7,
	max_listings = 12,
})
