--!strict
-- The shared bank of a guild. `guilds.setup` turns it on. See docs/modules/guilds.md.
local checks = require("@marchland/checks")
local on = require("@marchland")
local ui = require("@marchland/ui")
local world = require("@marchland/world")

-- Which guild's bank a player can use, and how.
export type Access = { guild: string, may_deposit: boolean, may_withdraw: boolean }
export type Options = { currency: string, npcs: { string }, access_of: (player: on.Entity) -> Access? }

local WINDOW = "guilds_bank"
-- Ten stacks of the bank and ten of the bag fit in a window, even with 1 KiB of data on each.
local PAGE_SIZE = 10

local guild_bank = {}
local config: Options

function guild_bank.container(guild: string): on.Container
	return world.container(`guilds/{guild}`)
end

-- Splits the stacks that may change hands into the currency and the rest.
local function split_stacks(stacks: { on.Stack }): ({ on.Stack }, { on.Stack })
	local money = {}
	local goods = {}
	for _, stack in stacks do
		if checks.is_transferable(stack) then
			table.insert(if checks.is_money(stack, config.currency) then money else goods, stack)
		end
	end
	return money, goods
end

local function total(stacks: { on.Stack }): number
	local sum = 0
	for _, stack in stacks do
		sum += stack.count
	end
	return sum
end

local function add_stack_rows(widgets: { any }, stacks: { on.Stack }, text: on.Text, verb: string, is_enabled: boolean)
	for _, stack in stacks do
		table.insert(widgets, ui.row({ ui.stack(stack), ui.button(text, ui.action(verb, stack.id), is_enabled) }))
	end
end

local function show(player: on.Entity, access: Access, wanted_page: number)
	local money, stored = split_stacks(guild_bank.container(access.guild):stacks())
	local _, carried = split_stacks(player:stacks())
	local page_count = math.max(1, math.ceil(math.max(#stored, #carried) / PAGE_SIZE))
	local page = math.clamp(wanted_page, 1, page_count)
	local balance = total(money)
	local deposit = ui.text("guilds-bank-deposit", "Deposit")
	local withdraw = ui.text("guilds-bank-withdraw", "Withdraw")
	local widgets = {
		ui.input("amount", ui.text("guilds-bank-amount", "Amount")),
		ui.row({
			ui.label(ui.text("guilds-bank-balance", `Balance: {balance}`, { balance = balance })),
			ui.button(deposit, "deposit", access.may_deposit),
			ui.button(withdraw, "withdraw", access.may_withdraw),
		}),
		ui.label(ui.text("guilds-bank-stored", "In the bank")),
	}
	add_stack_rows(widgets, (ui.page(stored, page, PAGE_SIZE)), withdraw, "withdraw", access.may_withdraw)
	table.insert(widgets, ui.label(ui.text("guilds-bank-carried", "In your bag")))
	add_stack_rows(widgets, (ui.page(carried, page, PAGE_SIZE)), deposit, "deposit", access.may_deposit)
	ui.add_pager(widgets, "page", page, math.max(#stored, #carried), PAGE_SIZE)
	player:open(WINDOW, { title = ui.text("guilds-bank-title", "Guild bank"), widgets = widgets })
end

-- Returns the stacks that an action names, and the page that shows them. An empty id names the currency.
local function choose_stacks(stacks: { on.Stack }, id: string): ({ on.Stack }, number)
	local money, goods = split_stacks(stacks)
	if id == "" then
		return money, 1
	end
	for index, stack in goods do
		if stack.id == id then
			return { stack }, math.ceil(index / PAGE_SIZE)
		end
	end
	return {}, 1
end

local function move_stacks(from: any, to: any, stacks: { on.Stack }, count: number)
	local left = count
	for _, stack in stacks do
		local part = math.min(left, stack.count)
		if part > 0 then
			from:move(stack, to, part)
		end
		left -= part
	end
end

local function moved_text(is_deposit: boolean, item: string, count: number): on.Text
	return if is_deposit
		then ui.items_text("guilds-bank-deposited", "You have deposited $items.", item, count)
		else ui.items_text("guilds-bank-withdrew", "You have withdrawn $items.", item, count)
end

-- Makes a deposit or a withdrawal in full or not at all. Returns the outcome, and the page to show next.
local function transfer(player: on.Entity, access: Access, verb: string, id: string, typed: string): (on.Text, number)
	local is_deposit = verb == "deposit"
	if not (if is_deposit then access.may_deposit else access.may_withdraw) then
		return ui.text("guilds-not-allowed", "Your rank does not allow that."), 1
	end
	local bank = guild_bank.container(access.guild)
	local from: any = if is_deposit then player else bank
	local to: any = if is_deposit then bank else player
	local stacks, page = choose_stacks(from:stacks(), id)
	local count = if typed == "" and id ~= "" then total(stacks) else checks.parse_amount(typed, 1)
	if not count then
		return ui.text("guilds-bank-bad-amount", "Type a whole amount of at least 1."), page
	elseif #stacks == 0 or count > total(stacks) then
		return ui.text("guilds-bank-too-few", "There are not that many."), page
	elseif to:room_for(stacks[1].item, stacks[1].data) < count then
		local text = if is_deposit
			then ui.text("guilds-bank-full", "The bank has no room for that.")
			else ui.text("guilds-bank-bag-full", "Your bag has no room for that.")
		return text, page
	end
	move_stacks(from, to, stacks, count)
	return moved_text(is_deposit, stacks[1].item, count), page
end

-- Returns the player's access as it is now. A player with none is told so, and loses the window.
local function require_access(player: on.Entity): Access?
	local access = config.access_of(player)
	if not access then
		player:tell(ui.text("guilds-not-member", "You are not in a guild."))
		player:close(WINDOW)
	end
	return access
end

local function handle_action(player: on.Entity, action: string, values: { [string]: string })
	local access = require_access(player)
	if not access then
		return
	end
	local verb, argument = ui.parse_action(action)
	if verb == "page" then
		show(player, access, tonumber(argument) or 1)
	else
		local outcome, page = transfer(player, access, verb, argument, values.amount or "")
		player:tell(outcome)
		show(player, access, page)
	end
end

function guild_bank.open(player: on.Entity)
	local access = require_access(player)
	if access then
		show(player, access, 1)
	end
end

function guild_bank.close(player: on.Entity)
	player:close(WINDOW)
end

function guild_bank.destroy_contents(guild: string)
	checks.destroy_contents(guild_bank.container(guild))
end

function guild_bank.setup(options: Options)
	config = options
	ui.open_from(options.npcs, nil, guild_bank.open)
	on.window(WINDOW, handle_action)
end

return guild_bank
