--!strict
-- The pedlar buys pelts and sells supplies. A purchase is one transaction, so a full bag costs no coins.
local on = require("./marchland")

type Ware = { item: string, count: number, price: number, label: string }

local PELT_PRICE = 4
local WARES: { Ware } = {
	{ item = "potion", count = 1, price = 8, label = "A healing potion" },
	{ item = "arrow", count = 50, price = 5, label = "Fifty arrows" },
	{ item = "hearthstone", count = 1, price = 15, label = "A hearthstone" },
	{ item = "jerkin", count = 1, price = 40, label = "A hide jerkin" },
}

local function trade(player: on.Entity, choice: string?): string
	local pelts = player:count("pelt")
	if choice == "sell" and pelts > 0 then
		player:take("pelt", pelts)
		player:give("coin", pelts * PELT_PRICE)
		return "Good pelts."
	end
	for _, ware in WARES do
		if ware.item == choice then
			if player:count("coin") < ware.price then
				return "You cannot afford that."
			end
			player:take("coin", ware.price)
			player:give(ware.item, ware.count)
			return "A fine choice."
		end
	end
	return "What will it be?"
end

on.talk("pedlar", function(player: on.Entity, _: on.Entity, choice: string?)
	local remark = trade(player, choice)
	local choices: { on.Choice } = {}
	for _, ware in WARES do
		table.insert(choices, { id = ware.item, text = `{ware.label}: {ware.price} coins` })
	end
	if player:count("pelt") > 0 then
		table.insert(choices, { id = "sell", text = `Sell my pelts: {PELT_PRICE} coins each` })
	end
	player:ask(`{remark} You have {player:count("coin")} coins.`, choices)
end)

on.use("hearthstone", function(player: on.Entity)
	player:take("hearthstone")
	player:teleport("vale", 145, 145)
end)
