--!strict
-- A personal bank: one container for each character, with a limited number of slots.
local on = require("@marchland")
local checks = require("@marchland/checks")
local ui = require("@marchland/ui")
local world = require("@marchland/world")

local CONTAINER_STACKS = checks.CONTAINER_STACKS
-- Two pages of stacks with the largest data still fit in one window.
local PAGE_SIZE = 10

export type Options = {
	npcs: { string }?,
	command: string?,
	currency: string?,
	slots: number?,
	max_slots: number?,
	expansion_slots: number?,
	expansion_price: number?,
	deposit_fee: number?,
}

type Config = {
	npcs: { string },
	command: string?,
	currency: string,
	slots: number,
	max_slots: number,
	expansion_slots: number,
	expansion_price: number,
	deposit_fee: number,
}

type Values = { [string]: string }
type Pages = { bank: number, bag: number }

local DEFAULTS = {
	npcs = {},
	currency = "coin",
	slots = 24,
	max_slots = 0,
	expansion_slots = 8,
	expansion_price = 100,
	deposit_fee = 0,
}

local LEAST_VALUES: { [string]: number } = {
	slots = 0,
	max_slots = 0,
	expansion_slots = 1,
}

local BAD_COUNT = ui.text("bank-bad-count", "Type a whole number up to the size of the stack, or nothing for all.")
local STACK_GONE = ui.text("bank-stack-gone", "That stack is no longer there.")
local PRICE_CHANGED = ui.text("bank-price-changed", "The price has changed.")
local CANNOT_PAY = ui.text("bank-cannot-pay", "You cannot pay for that.")

local bank = {}
local config: Config
local accounts: on.Table

local function container_of(uid: string): on.Container
	return world.container(`bank/{uid}`)
end

local function extra_slots(uid: string): number
	local account = accounts:get(uid)
	return if account then account.extra_slots else 0
end

local function slots_of(uid: string): number
	return math.min(config.slots + extra_slots(uid), CONTAINER_STACKS)
end

-- How many slots the next expansion adds to a bank that has `slots`.
local function expansion_size(slots: number): number
	return math.clamp(config.max_slots - slots, 0, config.expansion_slots)
end

-- How many more of a stack's items fit in a character's slots.
local function room_for(uid: string, stack: on.Stack): number
	local item = world.item(stack.item)
	if item == nil then
		return 0
	end
	local container = container_of(uid)
	local locked_slots = CONTAINER_STACKS - math.max(slots_of(uid), #container:stacks())
	return container:room_for(stack.item, stack.data) - locked_slots * item.stack
end

local function bag_stacks(player: on.Entity): { on.Stack }
	local stacks = {}
	for _, stack in player:stacks() do
		if stack.worn == nil then
			table.insert(stacks, stack)
		end
	end
	return stacks
end

-- The window

local function add_stacks(widgets: { any }, stacks: { on.Stack }, side: string, page: number, button: (string) -> any)
	local shown, number = ui.page(stacks, page, PAGE_SIZE)
	for _, stack in shown do
		table.insert(widgets, ui.row({ ui.stack(stack), button(stack.id) }))
	end
	ui.add_pager(widgets, `{side}_page`, number, #stacks, PAGE_SIZE)
end

local function withdraw_button(stack_id: string): any
	return ui.button(ui.text("bank-withdraw", "Withdraw"), `withdraw:{stack_id}`)
end

local function deposit_button(stack_id: string): any
	return ui.button(ui.text("bank-deposit", "Deposit"), `deposit:{stack_id}:{config.deposit_fee}`)
end

local function slots_row(used: number, slots: number): any
	local usage = ui.text("bank-slots", `{used} of {slots} slots are in use.`, { used = used, slots = slots })
	local widgets = { ui.label(usage) }
	local added = expansion_size(slots)
	if added > 0 then
		local price = config.expansion_price
		local arguments = { slots = added }
		local text = ui.items_text("bank-expand", `Buy {added} more for $items`, config.currency, price, arguments)
		table.insert(widgets, ui.button(text, `expand:{added}:{price}`))
	end
	return ui.row(widgets)
end

local function pages_of(player: on.Entity): Pages
	return player:get("bank_pages") or { bank = 1, bag = 1 }
end

local function show(player: on.Entity)
	local pages = pages_of(player)
	local stored = container_of(player.uid):stacks()
	local widgets = {
		ui.input("count", ui.text("bank-count", "How many (empty for all)")),
		slots_row(#stored, slots_of(player.uid)),
	}
	add_stacks(widgets, stored, "bank", pages.bank, withdraw_button)
	table.insert(widgets, ui.label(ui.text("bank-bag", "Your bag")))
	if config.deposit_fee > 0 then
		local fee = ui.items_text("bank-fee", "Each deposit costs $items.", config.currency, config.deposit_fee)
		table.insert(widgets, ui.label(fee))
	end
	add_stacks(widgets, bag_stacks(player), "bag", pages.bag, deposit_button)
	player:open("bank", { title = ui.text("bank-title", "Bank"), widgets = widgets })
end

-- Actions. Each returns what to tell the player.

local function deposit(player: on.Entity, argument: string, values: Values): on.Text?
	local stack_id, shown_fee = ui.parse_action(argument)
	local stack = checks.find_stack(bag_stacks(player), stack_id)
	if stack == nil then
		return STACK_GONE
	end
	local count = checks.parse_count(values.count, stack.count)
	if count == nil then
		return BAD_COUNT
	elseif tonumber(shown_fee) ~= config.deposit_fee then
		return PRICE_CHANGED
	elseif count > room_for(player.uid, stack) then
		return ui.text("bank-full", "Your bank has no room for that.")
	end
	local deposited_money = if stack.item == checks.current_id(config.currency) then count else 0
	if config.deposit_fee > 0 and player:count(config.currency) - deposited_money < config.deposit_fee then
		return CANNOT_PAY
	end
	player:move(stack, container_of(player.uid), count)
	if config.deposit_fee > 0 then
		player:take(config.currency, config.deposit_fee)
	end
	return ui.items_text("bank-deposited", "You deposit $items.", stack.item, count)
end

local function withdraw(player: on.Entity, stack_id: string, values: Values): on.Text?
	local container = container_of(player.uid)
	local stack = checks.find_stack(container:stacks(), stack_id)
	if stack == nil then
		return STACK_GONE
	end
	local count = checks.parse_count(values.count, stack.count)
	if count == nil then
		return BAD_COUNT
	elseif count > player:room_for(stack.item, stack.data) then
		return ui.text("bank-bag-full", "Your bag has no room for that.")
	end
	container:move(stack, player, count)
	return ui.items_text("bank-withdrawn", "You withdraw $items.", stack.item, count)
end

local function expand(player: on.Entity, shown_offer: string): on.Text?
	local added = expansion_size(slots_of(player.uid))
	if shown_offer ~= `{added}:{config.expansion_price}` then
		return PRICE_CHANGED
	elseif player:count(config.currency) < config.expansion_price then
		return CANNOT_PAY
	end
	player:take(config.currency, config.expansion_price)
	accounts:set(player.uid, { extra_slots = extra_slots(player.uid) + added })
	local slots = slots_of(player.uid)
	return ui.text("bank-expanded", `Your bank now has {slots} slots.`, { slots = slots })
end

local function turn_bank_page(player: on.Entity, page: string): on.Text?
	player:set("bank_pages", { bank = tonumber(page), bag = pages_of(player).bag })
	return nil
end

local function turn_bag_page(player: on.Entity, page: string): on.Text?
	player:set("bank_pages", { bank = pages_of(player).bank, bag = tonumber(page) })
	return nil
end

local ACTIONS: { [string]: (on.Entity, string, Values) -> on.Text? } = {
	deposit = deposit,
	withdraw = withdraw,
	expand = expand,
	bank_page = turn_bank_page,
	bag_page = turn_bag_page,
}

local function handle_action(player: on.Entity, action: string, values: Values)
	local name, argument = ui.parse_action(action)
	local outcome = ACTIONS[name](player, argument, values)
	if outcome then
		player:tell(outcome)
	end
	show(player)
end

local function close_account(uid: string)
	checks.destroy_contents(container_of(uid))
	accounts:set(uid, nil)
end

-- Opens a player's bank, in a transaction of that player.
function bank.open(player: on.Entity)
	if player:get("bank_pages") then
		player:set("bank_pages", nil)
	end
	show(player)
end

function bank.setup(options: Options?)
	checks.option(config == nil, "the bank is already set up")
	config = checks.with_defaults(options, DEFAULTS, { "command" })
	for name, least in LEAST_VALUES do
		local slots = (config :: any)[name]
		local is_right = checks.is_amount(slots, least) and slots <= CONTAINER_STACKS
		checks.option(is_right, `{name} must be a whole number from {least} to {CONTAINER_STACKS}`)
	end
	checks.option(config.max_slots == 0 or config.max_slots >= config.slots, "max_slots must be at least slots")
	checks.option(checks.is_amount(config.expansion_price, 1), "expansion_price must be a whole number from 1")
	checks.option(checks.is_amount(config.deposit_fee, 0), "deposit_fee must be a whole number from 0")
	checks.option(config.command == nil or type(config.command) == "string", "command must be a string")
	checks.check_currency(config.currency, config.deposit_fee > 0 or config.max_slots > 0)

	accounts = world.table("bank_accounts", { replicated = false })
	on.window("bank", handle_action)
	on.character_deleted(close_account)
	ui.open_from(config.npcs, config.command, bank.open)
end

return bank
