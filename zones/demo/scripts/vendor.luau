--!strict
-- The smith's shop is a window. shop.luau has the same kind of trade as a dialogue.
local on = require("./marchland")

local ORE_PRICE = 5
local WARES = {
	{ item = "storehouse_key", price = 10 },
	{ item = "dagger", price = 20 },
	{ item = "shield", price = 30 },
}

local function row(item: string, count: number, label: on.Text, action: string, enabled: boolean)
	local widgets: { any } = {
		{ type = "item", item = item, count = count },
		{ type = "button", text = label, action = action, enabled = enabled },
	}
	return { type = "list", horizontal = true, widgets = widgets }
end

local function show(player: on.Entity)
	local coins = player:count("coin")
	local widgets: { any } = { { type = "text", text = { message = "vendor-purse", coins = coins } } }
	for _, ware in WARES do
		local label = { message = "vendor-buy", price = ware.price }
		table.insert(widgets, row(ware.item, 1, label, ware.item, coins >= ware.price))
	end
	local ore = player:count("ore")
	if ore > 0 then
		table.insert(widgets, row("ore", ore, { message = "vendor-sell", price = ore * ORE_PRICE }, "sell", true))
	end
	player:open("vendor", { title = { message = "vendor-title" }, widgets = widgets })
end

-- A window that `on.talk` opens closes when the player walks away.
on.talk("smith", show)

-- The server lets through only the actions on offer. But the player may have spent its coins since.
on.window("vendor", function(player: on.Entity, action: string)
	local ore = player:count("ore")
	if action == "sell" and ore > 0 then
		player:take("ore", ore)
		player:give("coin", ore * ORE_PRICE)
	end
	for _, ware in WARES do
		if action == ware.item and player:count("coin") >= ware.price then
			player:take("coin", ware.price)
			player:give(ware.item)
		end
	end
	show(player)
end)
