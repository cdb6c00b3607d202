--!strict
-- An auction house, with bids in escrow, buyouts and fees.
--
-- The lot and each bid have a container of their own. Ending an auction moves no items: it writes claims, which say who
-- may collect from which container. So a full bag or container cannot hold up a refund, a sale or the expiry job.
local on = require("@marchland")
local checks = require("@marchland/checks")
local ui = require("@marchland/ui")
local world = require("@marchland/world")

local PAGE_SIZE = 10
local MAX_SEARCH_BYTES = 64
-- A search makes one query for each item that it matches.
local MAX_SEARCHED_ITEMS = 16
-- A player with this many claims must collect before listing or bidding, so that the house is not a free bank.
local MAX_CLAIMS = 50
-- How many claims one hook collects or destroys. Each takes two reads and tells the player once.
local CLAIM_BATCH = 20
-- Unit prices are in thousandths, so that they are whole and a button's action can carry one exactly.
local UNIT_PRICE_SCALE = 1000
local NO_BREAK_SPACE = "\u{A0}"

export type Options = {
	npcs: { string }?,
	command: string?,
	currency: string?,
	duration_s: number?,
	listing_fee: number?,
	cut_percent: number?,
	raise_percent: number?,
	max_listings: number?,
}

type Config = {
	npcs: { string },
	command: string?,
	currency: string,
	duration_s: number,
	listing_fee: number,
	cut_percent: number,
	raise_percent: number,
	max_listings: number,
}

-- A listing keeps the currency and the cut that it was made with, whatever the options become.
type Listing = {
	id: string,
	seller: string,
	seller_name: string,
	item: string,
	count: number,
	data: any,
	currency: string,
	cut_percent: number,
	-- The starting price, and then the highest bid.
	price: number,
	buyout: number?,
	unit_price: number,
	bids: number,
	bidder: string?,
	ends_at_s: number,
}

type Reason = "won" | "sold" | "outbid" | "expired" | "cancelled"
-- `item`, `count` and `data` describe what the claim's container holds.
type Claim = { reason: Reason, listing: string, container: string, item: string, count: number, data: any }
type View = { tab: string, search: string?, cursor: string? }
type Values = { [string]: string }

local DEFAULTS = {
	npcs = {},
	currency = "coin",
	duration_s = 24 * 60 * 60,
	listing_fee = 1,
	cut_percent = 5,
	raise_percent = 5,
	max_listings = 20,
}

local LEAST_VALUES: { [string]: number } = {
	duration_s = 1,
	listing_fee = 0,
	cut_percent = 0,
	raise_percent = 0,
	max_listings = 1,
}

local ENDED = ui.text("auction-ended", "That auction has ended.")
local PRICE_CHANGED = ui.text("auction-price-changed", "The price has changed.")
local CANNOT_PAY = ui.text("auction-cannot-pay", "You cannot pay for that.")
local BAD_PRICE = ui.text("auction-bad-price", "Type the price as a whole number above 0.")
local COLLECT_FIRST = ui.text("auction-collect-first", "Collect what is waiting for you first.")
local BAG_FULL = ui.text("auction-bag-full", "Your bag has no room for that.")
local NOTHING_TO_COLLECT = ui.text("auction-nothing-to-collect", "There is nothing to collect.")

local auction = {}
local config: Config
local listings: on.Table
local claims: on.Table
local sellers: on.Table
local counters: on.Table

-- Text

-- As `ui.items_text`, and a translation also gets `$auction`.
local function auction_text(message: string, english: string, listing_id: string, item: string, count: number): on.Text
	return ui.items_text(message, english, item, count, { auction = listing_id })
end

local function claim_text(claim: Claim): on.Text
	local english = {
		won = `You have won auction {claim.listing}. Collect $items.`,
		sold = `Auction {claim.listing} has sold. Collect $items.`,
		outbid = `You are outbid in auction {claim.listing}. Collect $items.`,
		expired = `Auction {claim.listing} has ended unsold. Collect $items.`,
		cancelled = `Auction {claim.listing} is cancelled. Collect $items.`,
	}
	return auction_text(`auction-{claim.reason}`, english[claim.reason], claim.listing, claim.item, claim.count)
end

-- Escrow and claims

local function lot_key(listing: Listing): string
	return `auction/{listing.id}/lot`
end

local function highest_bid_key(listing: Listing): string
	return `auction/{listing.id}/bid/{listing.bids}`
end

local function lot_claim(listing: Listing, reason: Reason): Claim
	return {
		reason = reason,
		listing = listing.id,
		container = lot_key(listing),
		item = listing.item,
		count = listing.count,
		data = listing.data,
	}
end

local function money_claim(listing: Listing, reason: Reason, amount: number): Claim
	return {
		reason = reason,
		listing = listing.id,
		container = highest_bid_key(listing),
		item = listing.currency,
		count = amount,
		data = nil,
	}
end

local function claim_key(uid: string, container_key: string): string
	return `{uid}/{container_key}`
end

local function claims_of(uid: string, limit: number, after: string?): { on.Row }
	return claims:query({ prefix = `{uid}/`, limit = limit, after = after })
end

-- Lets a character collect from a container. What is due to a deleted character is destroyed.
local function award(uid: string, claim: Claim)
	if world.characters({ uid })[uid] then
		claims:set(claim_key(uid, claim.container), claim)
		world.deliver(uid, "auction_notice", claim)
	else
		checks.destroy_contents(world.container(claim.container))
	end
end

local function announce_claim(player: on.Entity, claim: Claim)
	player:tell(claim_text(claim))
end

-- Destroys a batch of a deleted character's claims, and runs again until it finds none.
local function clear_claims(_: any, uid: string)
	local rows = claims_of(uid, CLAIM_BATCH)
	for _, row in rows do
		checks.destroy_contents(world.container(row.value.container))
		claims:set(row.key, nil)
	end
	if #rows > 0 then
		world.schedule("auction_clear", uid, os.time())
	end
end

local function forget_character(uid: string)
	world.schedule("auction_clear", uid, os.time())
end

-- Listings

local function listing_count(uid: string): number
	return sellers:get(uid) or 0
end

local function save(listing: Listing)
	listing.unit_price = math.ceil((listing.buyout or listing.price) * UNIT_PRICE_SCALE / listing.count)
	listings:set(listing.id, listing)
end

local function remove(listing: Listing)
	listings:set(listing.id, nil)
	world.cancel("auction_end", listing.id)
	local left = listing_count(listing.seller) - 1
	sellers:set(listing.seller, if left > 0 then left else nil)
end

-- Ends an auction. Whoever calls this has read the listing, so only one caller can commit, and there is one winner.
local function settle(listing: Listing)
	remove(listing)
	if listing.bidder == nil then
		award(listing.seller, lot_claim(listing, "expired"))
		return
	end
	award(listing.bidder, lot_claim(listing, "won"))
	local cut = listing.price * listing.cut_percent // 100
	local escrow = world.container(highest_bid_key(listing))
	escrow:take(listing.currency, cut)
	award(listing.seller, money_claim(listing, "sold", listing.price - cut))
end

local function end_on_time(_: any, id: string)
	local listing: Listing? = listings:get(id)
	if listing then
		settle(listing)
	end
end

-- Returns a listing unless it has ended. Its job may be late, so the clock decides.
local function open_listing(id: string): Listing?
	local listing: Listing? = listings:get(id)
	return if listing and os.time() < listing.ends_at_s then listing else nil
end

-- The lowest bid that a listing takes; nil if bids have reached the buyout or the largest amount.
local function least_bid(listing: Listing): number?
	local raise = math.max(1, math.ceil(listing.price * config.raise_percent / 100))
	local least = if listing.bidder then listing.price + raise else listing.price
	return if least < (listing.buyout or checks.MAX_AMOUNT + 1) then least else nil
end

local function has_too_many_claims(player: on.Entity): boolean
	return #claims_of(player.uid, MAX_CLAIMS) == MAX_CLAIMS
end

-- Puts a player's money in escrow as the highest bid, and refunds the bid before it. Returns why not, if it cannot.
local function place_bid(player: on.Entity, listing: Listing, amount: number): on.Text?
	local outbid = table.clone(listing)
	listing.bids += 1
	local escrow = world.container(highest_bid_key(listing))
	if player.uid == listing.seller then
		return ui.text("auction-own-listing", "That is your own auction.")
	elseif has_too_many_claims(player) then
		return COLLECT_FIRST
	elseif checks.funds(player, listing.currency) < amount then
		return CANNOT_PAY
	elseif escrow:room_for(listing.currency) < amount then
		return ui.text("auction-too-much-money", "The house cannot hold that much money.")
	end
	player:move(listing.currency, escrow, amount)
	listing.bidder = player.uid
	listing.price = amount
	if outbid.bidder then
		award(outbid.bidder, money_claim(outbid, "outbid", outbid.price))
	end
	return nil
end

local function sellable_stacks(player: on.Entity): { on.Stack }
	local currency = checks.current_id(config.currency)
	local stacks = {}
	for _, stack in player:stacks() do
		if checks.is_transferable(stack) and stack.item ~= currency then
			table.insert(stacks, stack)
		end
	end
	return stacks
end

-- Search

-- The items that a search covers, and whether it leaves any out. Exact matches come first, so they are never left out.
local function searched_items(text: string): ({ string }, boolean)
	local wanted = string.lower(text)
	local items = {}
	for _, id in world.find_items(text) do
		local is_exact = string.lower(id) == wanted or string.lower(ui.item_name(id)) == wanted
		table.insert(items, if is_exact then 1 else #items + 1, id)
	end
	return table.move(items, 1, math.min(#items, MAX_SEARCHED_ITEMS), 1, {}), #items > MAX_SEARCHED_ITEMS
end

local function listing_cursor(listing: Listing): string
	return `{listing.id}:{listing.unit_price}`
end

-- Queries one row more than a page, cheapest first, of all listings or of those whose `field` has `value`.
-- The cursor holds the price, so paging goes on after the listing that it names has ended.
local function query_listings(field: string?, value: string?, cursor: string?): { on.Row }
	local after: on.Row? = nil
	if cursor then
		local id, unit_price = ui.parse_action(cursor)
		local position: { [string]: any } = { unit_price = tonumber(unit_price) }
		if field then
			position[field] = value
		end
		after = { key = id, value = position }
	end
	return listings:query({ index = `by_{field or "price"}`, prefix = value, limit = PAGE_SIZE + 1, after = after })
end

-- The order of the indexes, which a merge of several queries has to keep.
local function is_cheaper(first: on.Row, second: on.Row): boolean
	if first.value.unit_price ~= second.value.unit_price then
		return first.value.unit_price < second.value.unit_price
	end
	return first.key < second.key
end

local function query_items(items: { string }, cursor: string?): { on.Row }
	local rows: { on.Row } = {}
	for _, item in items do
		local page = query_listings("item", item, cursor)
		table.move(page, 1, #page, #rows + 1, rows)
	end
	table.sort(rows, is_cheaper)
	return rows
end

-- The window

local function view_of(player: on.Entity): View
	return player:get("auction_view") or { tab = "browse" }
end

local function price_label(message: string, english: string, listing: Listing, amount: number): any
	return ui.label(auction_text(message, english, listing.id, listing.currency, amount))
end

local function offer_widgets(player: on.Entity, listing: Listing): { any }
	local widgets = {}
	local least = least_bid(listing)
	local is_own = listing.seller == player.uid
	if listing.bidder == player.uid then
		table.insert(widgets, price_label("auction-your-bid", "Your bid: $items", listing, listing.price))
	elseif listing.bidder then
		table.insert(widgets, price_label("auction-highest-bid", "Highest bid: $items", listing, listing.price))
	end
	if least and listing.bidder ~= player.uid then
		local text = auction_text("auction-bid", "Bid at least $items", listing.id, listing.currency, least)
		table.insert(widgets, ui.button(text, `bid:{listing.id}`, not is_own))
	end
	if listing.buyout then
		local text = auction_text("auction-buy", "Buy for $items", listing.id, listing.currency, listing.buyout)
		table.insert(widgets, ui.button(text, `buy:{listing.id}:{listing.buyout}`, not is_own))
	end
	if is_own then
		table.insert(widgets, ui.button(ui.text("auction-cancel", "Cancel"), `cancel:{listing.id}`, not listing.bidder))
	end
	return widgets
end

local function add_listing(widgets: { any }, player: on.Entity, listing: Listing)
	local minutes = math.max(0, math.ceil((listing.ends_at_s - os.time()) / 60))
	local time_left = `{minutes // 60}{NO_BREAK_SPACE}h{NO_BREAK_SPACE}{minutes % 60}{NO_BREAK_SPACE}min`
	local english = `Auction {listing.id} by {listing.seller_name}, {time_left} left`
	local summary = ui.text("auction-summary", english, {
		auction = listing.id,
		seller = listing.seller_name,
		hours = minutes // 60,
		minutes = minutes % 60,
	})
	table.insert(widgets, ui.row({ ui.stack(listing), ui.label(summary) }))
	table.insert(widgets, ui.row(offer_widgets(player, listing)))
end

local function add_pager(widgets: { any }, view: View, next_cursor: string?)
	if view.cursor == nil and next_cursor == nil then
		return
	end
	local first_button = ui.button(ui.text("auction-first-page", "First page"), "page", view.cursor ~= nil)
	local next_button = ui.button(ui.text("page-next", "Next"), `page:{next_cursor or ""}`, next_cursor ~= nil)
	table.insert(widgets, ui.row({ first_button, next_button }))
end

local function add_listings(widgets: { any }, player: on.Entity, view: View, rows: { on.Row })
	if #rows == 0 then
		table.insert(widgets, ui.label(ui.text("auction-no-listings", "There are no auctions here.")))
	end
	for index = 1, math.min(#rows, PAGE_SIZE) do
		add_listing(widgets, player, rows[index].value)
	end
	add_pager(widgets, view, if #rows > PAGE_SIZE then listing_cursor(rows[PAGE_SIZE].value) else nil)
end

local function add_browse_tab(widgets: { any }, player: on.Entity, view: View)
	local search_input = ui.input("search", ui.text("auction-search-input", "Item"), view.search)
	table.insert(widgets, ui.row({ search_input, ui.button(ui.text("auction-search", "Search"), "search") }))
	table.insert(widgets, ui.input("amount", ui.text("auction-amount", "Your bid")))
	if view.search == nil then
		add_listings(widgets, player, view, query_listings(nil, nil, view.cursor))
		return
	end
	local items, is_partial = searched_items(view.search)
	if is_partial then
		local text = ui.text("auction-partial-search", "Too many items match to show them all. Type more of the name.")
		table.insert(widgets, ui.label(text))
	end
	add_listings(widgets, player, view, query_items(items, view.cursor))
end

local function add_listings_tab(widgets: { any }, player: on.Entity, view: View)
	add_listings(widgets, player, view, query_listings("seller", player.uid, view.cursor))
end

local function add_bids_tab(widgets: { any }, player: on.Entity, view: View)
	add_listings(widgets, player, view, query_listings("bidder", player.uid, view.cursor))
end

-- What a seller agrees to, as the button that lists a stack carries it.
local function terms(): string
	return `{config.listing_fee}:{config.cut_percent}`
end

local function add_sell_tab(widgets: { any }, player: on.Entity, view: View)
	local fee = `{config.listing_fee} {ui.item_name(config.currency)}`
	local english = `Listing costs {fee}, and the house keeps {config.cut_percent}% of a sale.`
	local arguments = { fee = config.listing_fee, percent = config.cut_percent }
	table.insert(widgets, ui.label(ui.text("auction-terms", english, arguments)))
	table.insert(widgets, ui.input("count", ui.text("auction-count", "How many (empty for all)")))
	table.insert(widgets, ui.input("price", ui.text("auction-price", "Starting price (empty for no bids)")))
	table.insert(widgets, ui.input("buyout", ui.text("auction-buyout", "Buyout price (empty for none)")))
	local stacks = sellable_stacks(player)
	local shown, page = ui.page(stacks, tonumber(view.cursor or "") or 1, PAGE_SIZE)
	for _, stack in shown do
		local button = ui.button(ui.text("auction-sell", "List"), `sell:{stack.id}:{terms()}`)
		table.insert(widgets, ui.row({ ui.stack(stack), button }))
	end
	ui.add_pager(widgets, "page", page, #stacks, PAGE_SIZE)
end

local function add_claims_tab(widgets: { any }, player: on.Entity, view: View)
	local rows = claims_of(player.uid, PAGE_SIZE + 1, view.cursor and claim_key(player.uid, view.cursor))
	table.insert(widgets, ui.button(ui.text("auction-collect-all", "Collect all"), "collect_all", #rows > 0))
	for index = 1, math.min(#rows, PAGE_SIZE) do
		local claim: Claim = rows[index].value
		local button = ui.button(ui.text("auction-collect", "Collect"), `collect:{claim.container}`)
		table.insert(widgets, ui.row({ ui.stack(claim), ui.label(claim_text(claim)), button }))
	end
	add_pager(widgets, view, if #rows > PAGE_SIZE then rows[PAGE_SIZE].value.container else nil)
end

local TABS: { [string]: ({ any }, on.Entity, View) -> () } = {
	browse = add_browse_tab,
	sell = add_sell_tab,
	listings = add_listings_tab,
	bids = add_bids_tab,
	claims = add_claims_tab,
}

local TAB_TITLES = {
	{ tab = "browse", english = "Browse" },
	{ tab = "sell", english = "Sell" },
	{ tab = "listings", english = "My auctions" },
	{ tab = "bids", english = "My bids" },
	{ tab = "claims", english = "Claims" },
}

-- The active tab is marked in its text. It stays enabled, because pressing it refreshes the tab.
local function tab_row(active_tab: string): any
	local buttons = {}
	for _, title in TAB_TITLES do
		local text = ui.text(`auction-tab-{title.tab}`, title.english)
		if title.tab == active_tab then
			text = ui.text("auction-active-tab", `● {title.english}`, { tab = text })
		end
		table.insert(buttons, ui.button(text, `tab:{title.tab}`))
	end
	return ui.row(buttons)
end

local function show(player: on.Entity)
	local view = view_of(player)
	local widgets = { tab_row(view.tab) }
	TABS[view.tab](widgets, player, view)
	player:open("auction", { title = ui.text("auction-title", "Auction house"), widgets = widgets })
end

-- Actions. Each returns what to tell the player.

local function switch_tab(player: on.Entity, tab: string): on.Text?
	player:set("auction_view", { tab = tab })
	return nil
end

local function turn_page(player: on.Entity, cursor: string): on.Text?
	local view = view_of(player)
	view.cursor = if cursor ~= "" then cursor else nil
	player:set("auction_view", view)
	return nil
end

local function search(player: on.Entity, _: string, values: Values): on.Text?
	local text = values.search or ""
	if #text > MAX_SEARCH_BYTES then
		return ui.text("auction-long-search", "That name is too long.")
	end
	player:set("auction_view", { tab = "browse", search = string.match(text, "(%S.-)%s*$") })
	return nil
end

local function create_listing(player: on.Entity, stack: on.Stack, count: number, price: number, buyout: number?): string
	local number = (counters:get("last_listing") or 0) + 1
	counters:set("last_listing", number)
	local listing: Listing = {
		id = tostring(number),
		seller = player.uid,
		seller_name = player.name,
		item = stack.item,
		count = count,
		data = stack.data,
		currency = config.currency,
		cut_percent = config.cut_percent,
		price = price,
		buyout = buyout,
		unit_price = 0,
		bids = 0,
		ends_at_s = os.time() + config.duration_s,
	}
	save(listing)
	sellers:set(player.uid, listing_count(player.uid) + 1)
	world.schedule("auction_end", listing.id, listing.ends_at_s)
	player:move(stack, world.container(lot_key(listing)), count)
	player:take(config.currency, config.listing_fee)
	return listing.id
end

local function seller_refusal(player: on.Entity, shown_terms: string): on.Text?
	if shown_terms ~= terms() then
		return PRICE_CHANGED
	elseif listing_count(player.uid) >= config.max_listings then
		return ui.text("auction-too-many-listings", "You cannot run any more auctions at once.")
	elseif has_too_many_claims(player) then
		return COLLECT_FIRST
	elseif player:count(config.currency) < config.listing_fee then
		return CANNOT_PAY
	end
	return nil
end

local function sell(player: on.Entity, argument: string, values: Values): on.Text?
	local stack_id, shown_terms = ui.parse_action(argument)
	local stack = checks.find_stack(sellable_stacks(player), stack_id)
	if stack == nil then
		return ui.text("auction-stack-gone", "That stack is no longer there.")
	end
	local count = checks.parse_count(values.count, stack.count)
	local buyout = checks.parse_amount(values.buyout, 1)
	local price = if checks.trim(values.price) == "" then buyout else checks.parse_amount(values.price, 1)
	if count == nil then
		return ui.text("auction-bad-count", "Type a whole number up to the size of the stack, or nothing for all.")
	elseif price == nil or (buyout == nil and checks.trim(values.buyout) ~= "") then
		return BAD_PRICE
	elseif buyout and buyout < price then
		return ui.text("auction-low-buyout", "The buyout price cannot be below the starting price.")
	end
	local refusal = seller_refusal(player, shown_terms)
	if refusal then
		return refusal
	end
	local id = create_listing(player, stack, count, price, buyout)
	return auction_text("auction-listed", `You list $items as auction {id}.`, id, stack.item, count)
end

local function bid(player: on.Entity, id: string, values: Values): on.Text?
	local listing = open_listing(id)
	local amount = checks.parse_amount(values.amount, 1)
	if listing == nil then
		return ENDED
	elseif amount == nil then
		return BAD_PRICE
	elseif listing.bidder == player.uid then
		return ui.text("auction-already-highest", "You already have the highest bid.")
	elseif listing.buyout and amount >= listing.buyout then
		return ui.text("auction-reaches-buyout", "That reaches the buyout price. Buy it instead.")
	elseif amount < (least_bid(listing) or math.huge) then
		return ui.text("auction-low-bid", "That bid is too low.")
	end
	local refusal = place_bid(player, listing, amount)
	if refusal then
		return refusal
	end
	save(listing)
	return auction_text("auction-bid-placed", `You bid $items in auction {id}.`, id, listing.currency, amount)
end

local function buy(player: on.Entity, argument: string): on.Text?
	local id, shown_price = ui.parse_action(argument)
	local listing = open_listing(id)
	if listing == nil then
		return ENDED
	end
	local price = listing.buyout
	if price == nil or price ~= tonumber(shown_price) then
		return PRICE_CHANGED
	end
	local refusal = place_bid(player, listing, price)
	if refusal then
		return refusal
	end
	settle(listing)
	return auction_text("auction-bought", `You buy auction {id} for $items.`, id, listing.currency, price)
end

local function cancel(player: on.Entity, id: string): on.Text?
	local listing = open_listing(id)
	if listing == nil or listing.seller ~= player.uid then
		return ENDED
	elseif listing.bidder then
		return ui.text("auction-has-bid", "An auction with a bid cannot be cancelled.")
	end
	remove(listing)
	local claim = lot_claim(listing, "cancelled")
	claims:set(claim_key(player.uid, claim.container), claim)
	return claim_text(claim)
end

-- Moves as much of a claim as fits into the bag.
local function collect(player: on.Entity, container_key: string): on.Text?
	local key = claim_key(player.uid, container_key)
	local claim: Claim? = claims:get(key)
	if claim == nil then
		return NOTHING_TO_COLLECT
	end
	local collected, left = checks.move_what_fits(world.container(container_key), player)
	if collected == 0 and left > 0 then
		return BAG_FULL
	end
	claim.count = left
	claims:set(key, if left > 0 then claim else nil)
	local english = `You collect $items from auction {claim.listing}.`
	return auction_text("auction-collected", english, claim.listing, claim.item, collected)
end

local function collect_all(player: on.Entity): on.Text?
	local rows = claims_of(player.uid, CLAIM_BATCH)
	local refusal = if #rows == 0 then NOTHING_TO_COLLECT else nil
	for _, row in rows do
		local outcome = collect(player, row.value.container)
		if outcome == BAG_FULL then
			refusal = BAG_FULL
		elseif outcome then
			player:tell(outcome)
		end
	end
	return refusal
end

local ACTIONS: { [string]: (on.Entity, string, Values) -> on.Text? } = {
	tab = switch_tab,
	page = turn_page,
	search = search,
	sell = sell,
	bid = bid,
	buy = buy,
	cancel = cancel,
	collect = collect,
	collect_all = collect_all,
}

local function handle_action(player: on.Entity, action: string, values: Values)
	local name, argument = ui.parse_action(action)
	local outcome = ACTIONS[name](player, argument, values)
	if outcome then
		player:tell(outcome)
	end
	show(player)
end

-- Opens the auction house, in a transaction of that player.
function auction.open(player: on.Entity)
	if player:get("auction_view") then
		player:set("auction_view", nil)
	end
	show(player)
end

function auction.setup(options: Options?)
	checks.option(config == nil, "the auction house is already set up")
	config = checks.with_defaults(options, DEFAULTS, { "command" })
	for name, least in LEAST_VALUES do
		checks.option(checks.is_amount((config :: any)[name], least), `{name} must be a whole number from {least}`)
	end
	checks.option(config.cut_percent < 100, "cut_percent must be below 100")
	checks.option(config.raise_percent <= 100, "raise_percent must be at most 100")
	checks.option(config.command == nil or type(config.command) == "string", "command must be a string")
	world.check_item(config.currency)

	listings = world.table("auction_listings", {
		replicated = false,
		indexes = {
			by_price = { "unit_price" },
			by_item = { "item", "unit_price" },
			by_seller = { "seller", "unit_price" },
			by_bidder = { "bidder", "unit_price" },
		},
	})
	claims = world.table("auction_claims", { replicated = false })
	sellers = world.table("auction_sellers", { replicated = false })
	counters = world.table("auction_counters", { replicated = false })
	on.window("auction", handle_action)
	on.delivery("auction_notice", announce_claim)
	on.job("auction_end", end_on_time)
	on.job("auction_clear", clear_claims)
	on.character_deleted(forget_character)
	ui.open_from(config.npcs, config.command, auction.open)
end

return auction
