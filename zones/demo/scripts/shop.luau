--!strict
-- The pedlar buys pelts and sells supplies. A purchase is one transaction, so a full bag costs no coins.
local on = require("./marchland")

type Ware = { item: string, count: number, price: number, label: string }

local PELT_PRICE = 4
local WARES: { Ware } = {
	{ item = "potion", count = 1, price = 8, label = "pedlar-potion" },
	{ item = "arrow", count = 50, price = 5, label = "pedlar-arrows" },
	{ item = "hearthstone", count = 1, price = 15, label = "pedlar-hearthstone" },
	{ item = "jerkin", count = 1, price = 40, label = "pedlar-jerkin" },
}

-- Returns the id of the message that the pedlar answers with.
local function trade(player: on.Entity, choice: string?): string
	local pelts = player:count("pelt")
	if choice == "sell" and pelts > 0 then
		player:take("pelt", pelts)
		player:give("coin", pelts * PELT_PRICE)
		return "pedlar-sold"
	end
	for _, ware in WARES do
		if ware.item == choice then
			if player:count("coin") < ware.price then
				return "pedlar-too-dear"
			end
			player:take("coin", ware.price)
			player:give(ware.item, ware.count)
			return "pedlar-bought"
		end
	end
	return "pedlar-greeting"
end

on.talk("pedlar", function(player: on.Entity, _: on.Entity, choice: string?)
	local remark = trade(player, choice)
	local choices: { on.Choice } = {}
	for _, ware in WARES do
		local text = { message = "pedlar-ware", label = { message = ware.label }, price = ware.price }
		table.insert(choices, { id = ware.item, text = text })
	end
	if player:count("pelt") > 0 then
		table.insert(choices, { id = "sell", text = { message = "pedlar-sell", price = PELT_PRICE } })
	end
	player:ask({ message = "pedlar-purse", remark = { message = remark }, coins = player:count("coin") }, choices)
end)

on.use("hearthstone", function(player: on.Entity)
	player:take("hearthstone")
	player:teleport("vale", 145, 145)
end)
