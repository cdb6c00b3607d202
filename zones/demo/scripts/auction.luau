--!strict
-- Auctions are short, so that a visitor sees one end.
local auction = require("@marchland/auction")

auction.setup({ npcs = { "auctioneer" }, duration_s = 15 * 60 })
