--!strict
-- The banker keeps eight stacks for free, and sells room for more.
local bank = require("@marchland/bank")

bank.setup({ npcs = { "banker" }, slots = 8, max_slots = 32, expansion_price = 50 })
