--!strict
-- Vendors that sell goods, some from a stock that the whole world shares, and buy them back for less.
local on = require("@marchland")
local checks = require("@marchland/checks")
local ui = require("@marchland/ui")
local world = require("@marchland/world")

export type Good = { item: string, price: number, stock: number?, restock_s: number? }

export type Options = {
	vendors: { [string]: { Good } },
	currency: string?,
	sell_percent: number?,
	buys: { [string]: number }?,
	restock_s: number?,
}

type Config = {
	vendors: { [string]: { Good } },
	currency: string,
	sell_percent: number,
	buys: { [string]: number },
	restock_s: number,
}

type Offer = { stack: on.Stack, price: number }

local PAGE_SIZE = 8
local MAX_GOODS = 2000
-- An id has to fit in a window's name, or in an action beside a price.
local MAX_ID_BYTES = 48
local STOCK_TABLE = "shop_stock"
local RESTOCK_JOB = "shop_restock"

local shop = {}

local config: Config = nil :: any

local function window_name(vendor: string): string
	return `shop_{vendor}`
end

local function stock_key(vendor: string, good: Good): string
	return `{vendor}/{good.item}`
end

-- The record counts what was sold rather than what is left, so that a reload with another `stock` applies at once.
local function count_sold(vendor: string, good: Good): number
	local record = world.table(STOCK_TABLE):get(stock_key(vendor, good))
	return if record then record.sold else 0
end

-- How many of a good are left; nil if there is no limit.
local function count_left(vendor: string, good: Good): number?
	return if good.stock then math.max(0, good.stock - count_sold(vendor, good)) else nil
end

local function reduce_stock(vendor: string, good: Good, count: number)
	local key = stock_key(vendor, good)
	local sold = count_sold(vendor, good)
	if sold == 0 then
		world.schedule(RESTOCK_JOB, key, os.time() + (good.restock_s or config.restock_s), nil)
	end
	world.table(STOCK_TABLE):set(key, { sold = sold + count })
end

-- What vendors pay for one of each item. It is never more than a share of the item's lowest price at any vendor, and
-- is rounded down for each piece, so no order of buying and selling makes money.
local function sell_prices(): { [string]: number }
	local prices: { [string]: number } = {}
	local function cap_price(item: string, price: number)
		local id = checks.current_id(item)
		prices[id] = math.min(prices[id] or price, price)
	end

	for item, price in config.buys do
		cap_price(item, price)
	end
	for _, goods in config.vendors do
		for _, good in goods do
			cap_price(good.item, good.price * config.sell_percent // 100)
		end
	end
	cap_price(config.currency, 0)
	return prices
end

local function list_offers(player: on.Entity): { Offer }
	local prices = sell_prices()
	local offers = {}
	for _, stack in player:stacks() do
		local price = prices[stack.item] or 0
		if price > 0 and checks.is_transferable(stack) then
			table.insert(offers, { stack = stack, price = price })
		end
	end
	return offers
end

local function price_label(price: number): any
	return ui.label(ui.text("shop-price", `{price} each`, { price = price }))
end

local function good_row(vendor: string, good: Good): any
	local widgets = { ui.item(good.item), price_label(good.price) }
	local left = count_left(vendor, good)
	if left then
		table.insert(widgets, ui.label(ui.text("shop-left", `{left} left`, { count = left })))
	end
	local action = ui.action("buy", `{good.price}:{good.item}`)
	table.insert(widgets, ui.button(ui.text("shop-buy", "Buy"), action, left ~= 0))
	return ui.row(widgets)
end

local function offer_row(offer: Offer): any
	local button = ui.button(ui.text("shop-sell", "Sell"), ui.action("sell", `{offer.price}:{offer.stack.id}`))
	return ui.row({ ui.stack(offer.stack), price_label(offer.price), button })
end

local function show(player: on.Entity, vendor: string, tab: string, rows: { any })
	local money = player:count(config.currency)
	local widgets = {
		ui.row({
			ui.button(ui.text("shop-goods", "Goods"), ui.action("goods", 1), tab ~= "goods"),
			ui.button(ui.text("shop-bag", "Your bag"), ui.action("bag", 1), tab ~= "bag"),
		}),
		ui.label(ui.text("shop-money", `You have {money} to spend.`, { money = money })),
		ui.input("count", ui.text("shop-count", "How many"), "1"),
	}
	table.move(rows, 1, #rows, #widgets + 1, widgets)
	player:open(window_name(vendor), { title = ui.text("shop-title", "Shop"), widgets = widgets })
end

local function show_goods(player: on.Entity, vendor: string, wanted_page: number)
	local all = config.vendors[vendor]
	local goods, page = ui.page(all, wanted_page, PAGE_SIZE)
	local rows = {}
	for _, good in goods do
		table.insert(rows, good_row(vendor, good))
	end
	ui.add_pager(rows, "goods", page, #all, PAGE_SIZE)
	show(player, vendor, "goods", rows)
end

local function show_bag(player: on.Entity, vendor: string, wanted_page: number)
	local all = list_offers(player)
	local offers, page = ui.page(all, wanted_page, PAGE_SIZE)
	local rows = {}
	for _, offer in offers do
		table.insert(rows, offer_row(offer))
	end
	if #all == 0 then
		table.insert(rows, ui.label(ui.text("shop-nothing-to-sell", "You have nothing that this vendor wants.")))
	end
	ui.add_pager(rows, "bag", page, #all, PAGE_SIZE)
	show(player, vendor, "bag", rows)
end

local function offer_changed(): on.Text
	return ui.text("shop-offer-changed", "That offer has changed.")
end

local function wrong_count(): on.Text
	return ui.text("shop-wrong-count", "Type a whole number of at least 1.")
end

-- Returns why nothing was bought, or nil. The server refuses the whole hook if the goods do not fit in the bag.
local function buy(player: on.Entity, vendor: string, good: Good, count: number?): on.Text?
	if not count then
		return wrong_count()
	end
	local left = count_left(vendor, good)
	if left and count > left then
		return ui.text("shop-out-of-stock", `The vendor has {left} left.`, { count = left })
	end
	local total = checks.total(good.price, count)
	if not total or total > player:count(config.currency) then
		return ui.text("shop-cannot-afford", "You cannot afford that.")
	end
	-- Goods for bound coins are bound too. Selling them would otherwise turn bound coins into ones that can be traded.
	local bound = checks.count_bound_purchases(player, config.currency, good.price, count)
	player:take(config.currency, total)
	player:give(good.item, count - bound)
	player:give(good.item, bound, { bound = true })
	if left then
		reduce_stock(vendor, good, count)
	end
	return nil
end

-- Returns why nothing was sold, or nil.
local function sell(player: on.Entity, offer: Offer, count: number?): on.Text?
	if not count then
		return wrong_count()
	elseif count > offer.stack.count then
		return ui.text("shop-too-few", "That stack does not have so many.")
	end
	local total = checks.total(offer.price, count)
	if not total then
		return ui.text("shop-too-valuable", "The vendor cannot pay so much at once.")
	end
	player:take(offer.stack, count)
	player:give(config.currency, total)
	return nil
end

-- Buys the good that a button names, if it still has the button's price. Returns any refusal, and the page to show.
local function press_buy(player: on.Entity, vendor: string, argument: string, count: number?): (on.Text?, number)
	local price, item = ui.parse_action(argument)
	for index, good in config.vendors[vendor] do
		if good.item == item and good.price == tonumber(price) then
			return buy(player, vendor, good, count), math.ceil(index / PAGE_SIZE)
		end
	end
	return offer_changed(), 1
end

-- Sells from the stack that a button names, if it still has the button's price. Returns the same as `press_buy`.
local function press_sell(player: on.Entity, argument: string, count: number?): (on.Text?, number)
	local price, stack_id = ui.parse_action(argument)
	for index, offer in list_offers(player) do
		if offer.stack.id == stack_id and offer.price == tonumber(price) then
			return sell(player, offer, count), math.ceil(index / PAGE_SIZE)
		end
	end
	return offer_changed(), 1
end

local function handle_action(player: on.Entity, vendor: string, action: string, count: number?)
	local name, argument = ui.parse_action(action)
	local page = tonumber(argument) or 1
	local refusal: on.Text? = nil
	if name == "buy" then
		refusal, page = press_buy(player, vendor, argument, count)
	elseif name == "sell" then
		refusal, page = press_sell(player, argument, count)
	end
	if refusal then
		player:tell(refusal)
	end
	if name == "sell" or name == "bag" then
		show_bag(player, vendor, page)
	else
		show_goods(player, vendor, page)
	end
end

-- Opens a vendor's window. The player need not be near the vendor.
function shop.open(player: on.Entity, vendor: string)
	assert(config and config.vendors[vendor], `shop.setup has no vendor {vendor}`)
	show_goods(player, vendor, 1)
end

local function check_item_ids()
	world.check_item(config.currency)
	for item in config.buys do
		world.check_item(item)
	end
	for _, goods in config.vendors do
		for _, good in goods do
			world.check_item(good.item)
		end
	end
end

local function register_hooks()
	local stock = world.table(STOCK_TABLE, { replicated = false })
	on.job(RESTOCK_JOB, function(_, key: string)
		stock:set(key, nil)
	end)
	for vendor in config.vendors do
		on.talk(vendor, function(player: on.Entity)
			shop.open(player, vendor)
		end)
		on.window(window_name(vendor), function(player: on.Entity, action: string, values: { [string]: string })
			handle_action(player, vendor, action, checks.parse_amount(values.count, 1))
		end)
	end
end

local function find_good_problem(good: Good, currency: string): string?
	if not checks.is_string(good.item, MAX_ID_BYTES) then
		return `a good needs an item, whose id has up to {MAX_ID_BYTES} bytes`
	elseif good.item == currency then
		return `{good.item} is the currency, and cannot be a good`
	elseif not checks.is_amount(good.price, 1) then
		return `the price of {good.item} must be a whole number from 1 to {checks.MAX_AMOUNT}`
	elseif good.stock ~= nil and not checks.is_amount(good.stock, 1) then
		return `the stock of {good.item} must be a whole number of at least 1`
	elseif good.restock_s ~= nil and not checks.is_amount(good.restock_s, 1) then
		return `the restock_s of {good.item} must be a whole number of at least 1`
	end
	return nil
end

local function find_problem(options: Config): string?
	if next(options.vendors) == nil then
		return "the option vendors needs at least one vendor"
	elseif not checks.is_amount(options.sell_percent, 0) or options.sell_percent > 100 then
		return "the option sell_percent must be a whole number from 0 to 100"
	elseif not checks.is_amount(options.restock_s, 1) then
		return "the option restock_s must be a whole number of at least 1"
	end
	local count = 0
	for item, price in options.buys do
		if type(item) ~= "string" or not checks.is_amount(price, 0) then
			return "the option buys needs whole prices by item, like { pelt = 3 }"
		end
		count += 1
	end
	for vendor, goods in options.vendors do
		if not checks.is_string(vendor, MAX_ID_BYTES) or type(goods) ~= "table" then
			return `the option vendors needs a list of goods for each NPC, whose id has up to {MAX_ID_BYTES} bytes`
		end
		count += #goods
	end
	return if count > MAX_GOODS then `the options vendors and buys can have {MAX_GOODS} prices in all` else nil
end

function shop.setup(options: Options)
	local defaults = { vendors = {}, currency = "coin", sell_percent = 50, buys = {}, restock_s = 3600 }
	local merged: Config = checks.with_defaults(options, defaults)
	local problem = find_problem(merged)
	checks.option(not problem, problem or "")

	local vendors = {}
	for vendor, entries in merged.vendors do
		local goods: { Good } = {}
		local is_listed = {}
		for _, entry in entries do
			checks.option(type(entry) == "table", `vendor {vendor}: a good is a table with an item and a price`)
			local good = checks.with_defaults(entry, { item = "", price = 0 }, { "stock", "restock_s" })
			problem = find_good_problem(good, merged.currency)
			checks.option(not problem, `vendor {vendor}: {problem}`)
			checks.option(not is_listed[good.item], `vendor {vendor}: {good.item} is listed twice`)
			is_listed[good.item] = true
			table.insert(goods, good)
		end
		vendors[vendor] = goods
	end
	merged.vendors = vendors

	-- The prices that vendors pay are safe only if they are worked out from every vendor's goods.
	checks.option(config == nil, "shop.setup can be called only once, with every vendor")
	config = merged
	check_item_ids()
	register_hooks()
end

return shop
