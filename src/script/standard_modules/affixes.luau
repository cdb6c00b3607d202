--!strict
-- Random affixes on gear, and durability: worn gear wears down, breaks, and is repaired for money.
local on = require("@marchland")
local checks = require("@marchland/checks")
local ui = require("@marchland/ui")
local world = require("@marchland/world")

-- Each stat has the least and the most that the affix adds.
export type AffixOptions = { name: string, stats: { [string]: { number } }, slots: { string }?, weight: number? }

export type Options = {
	prefixes: { AffixOptions }?,
	suffixes: { AffixOptions }?,
	chance_percent: number?,
	dropped_by: { string }?,
	durability: number?,
	wear_per_kill: number?,
	wear_per_death: number?,
	repair_price: number?,
	npcs: { string }?,
	command: string?,
	currency: string?,
}

type Affix = { name: string, stats: { [string]: { number } }, slots: { string }?, weight: number }

type Config = {
	prefixes: { Affix },
	suffixes: { Affix },
	chance_percent: number,
	dropped_by: { string },
	durability: number,
	wear_per_kill: number,
	wear_per_death: number,
	repair_price: number,
	npcs: { string },
	command: string?,
	currency: string,
}

type Stats = { [string]: number }

local PAGE_SIZE = 8
-- A loot formula rolls for up to 32 piles within one hook's steps.
local MAX_AFFIXES = 100
local MAX_AFFIX_STATS = 4
local MAX_AFFIX_NAME_BYTES = 32
local MAX_STAT = 1_000_000
local MAX_STACK_NAME_BYTES = 128
local WINDOW = "affixes"

local affixes = {}

local config: Config = nil :: any

-- Picks one of the affixes that suit a slot, by their weights; nil if the chance fails or none suits.
local function pick_affix(choices: { Affix }, slot: string): Affix?
	if math.random() * 100 >= config.chance_percent then
		return nil
	end
	local picked: Affix? = nil
	local total_weight = 0
	for _, affix in choices do
		if affix.slots == nil or table.find(affix.slots, slot) then
			-- Replacing the pick with this probability leaves each affix with its share of the total weight.
			total_weight += affix.weight
			if math.random() * total_weight < affix.weight then
				picked = affix
			end
		end
	end
	return picked
end

local function roll_stats(affix: Affix, stats: Stats)
	for _, stat in checks.sorted_keys(affix.stats) do
		local range = affix.stats[stat]
		stats[stat] = (stats[stat] or 0) + math.random(range[1], range[2])
	end
end

local function shorten(name: string): string
	if #name <= MAX_STACK_NAME_BYTES then
		return name
	end
	local first_cut_byte = utf8.offset(name, 0, MAX_STACK_NAME_BYTES + 1) :: number
	return string.sub(name, 1, first_cut_byte - 1)
end

-- Returns data for a new piece of gear, with full durability and perhaps affixes; nil if the item is not gear.
function affixes.roll(item_id: string): any
	assert(config, "call affixes.setup first")
	local item = world.item(item_id)
	if not item or not item.slot then
		return nil
	end
	local data: any = { durability = config.durability, max_durability = config.durability }
	local prefix = pick_affix(config.prefixes, item.slot)
	local suffix = pick_affix(config.suffixes, item.slot)
	local name = item.name
	local stats: Stats = {}
	if prefix then
		name = `{prefix.name} {name}`
		roll_stats(prefix, stats)
	end
	if suffix then
		name = `{name} {suffix.name}`
		roll_stats(suffix, stats)
	end
	if prefix or suffix then
		data.name = shorten(name)
		data.stats = stats
	end
	return data
end

local function roll_drops(_npc: on.Entity, _killer: on.Entity?, drops: { on.Drop }): { on.Drop }
	for _, drop in drops do
		if drop.data == nil then
			drop.data = affixes.roll(drop.item)
		end
	end
	return drops
end

-- Other scripts write stack data too, so its numbers are checked before a price is made of them.
local function has_durability(data: any): boolean
	return data ~= nil
		and checks.is_amount(data.durability, 0)
		and checks.is_amount(data.max_durability, math.max(1, data.durability))
end

local function is_broken(data: any): boolean
	return has_durability(data) and data.durability == 0
end

-- Stats that cancel an item's own bonuses. Its penalties stay, or breaking could improve it.
local function cancelling_stats(item: on.Item): Stats
	local stats = {}
	for stat, amount in item.stats do
		if amount > 0 then
			stats[stat] = -amount
		end
	end
	return stats
end

-- A worn stack comes off when it leaves the player, so it passes through a container that is otherwise empty.
local function take_off(player: on.Entity, stack: on.Stack)
	local container = world.container(`affixes/{player.uid}`)
	player:move(stack, container)
	container:move(stack, player)
end

-- Takes broken gear off. With a full bag it has to stay on, where it keeps its actions but none of its bonuses.
local function disable(player: on.Entity, stack: on.Stack, item: on.Item, data: any)
	data.intact = data.intact or { stats = data.stats }
	data.stats = cancelling_stats(item)
	player:set_stack_data(stack, data)
	if player:room_for(stack.item, data) > 0 then
		take_off(player, stack)
	end
end

-- Returns whether the stack has broken just now.
local function wear_stack(player: on.Entity, stack: on.Stack, points: number): boolean
	local item = world.item(stack.item)
	local data = stack.data or {}
	if data.durability == nil then
		data.durability = config.durability
		data.max_durability = config.durability
	end
	if not item or not has_durability(data) then
		return false
	end
	local was_broken = is_broken(data)
	data.durability = math.max(0, data.durability - points)
	if is_broken(data) then
		disable(player, stack, item, data)
		return not was_broken
	end
	player:set_stack_data(stack, data)
	return false
end

-- Takes points of durability from everything that a player wears.
function affixes.wear(player: on.Entity, points: number)
	assert(config, "call affixes.setup first")
	assert(checks.is_amount(points, 1), "the points of wear must be a whole number of at least 1")
	local has_broken = false
	for _, stack in player:stacks() do
		if stack.worn and wear_stack(player, stack, points) then
			has_broken = true
		end
	end
	if has_broken then
		player:tell(ui.text("affixes-broke", "Some of your gear has broken."))
	end
end

local function refuse_broken(_player: on.Entity, _item: string, stack: on.Stack): ...any
	if is_broken(stack.data) then
		return false, ui.text("affixes-is-broken", "That is broken. Have it repaired first.")
	end
	return true
end

local function list_damaged(player: on.Entity): { on.Stack }
	local damaged = {}
	for _, stack in player:stacks() do
		if has_durability(stack.data) and stack.data.durability < stack.data.max_durability then
			table.insert(damaged, stack)
		end
	end
	return damaged
end

-- The price of repairing all of these stacks; nil if that is more than can be paid.
local function price_of(stacks: { on.Stack }): number?
	local points = 0
	for _, stack in stacks do
		points += (stack.data.max_durability - stack.data.durability) * stack.count
	end
	return checks.total(config.repair_price, points)
end

local function damaged_row(stack: on.Stack): any
	local left = stack.data.durability
	local most = stack.data.max_durability
	local durability = ui.label(ui.text("affixes-durability", `Durability {left}/{most}`, { left = left, most = most }))
	local price = price_of({ stack })
	if not price then
		return ui.row({ ui.stack(stack), durability, ui.label(ui.text("affixes-beyond-repair", "Beyond repair")) })
	end
	local text = ui.text("affixes-repair", `Repair for {price}`, { price = price })
	return ui.row({ ui.stack(stack), durability, ui.button(text, ui.action("repair", `{price}:{stack.id}`)) })
end

local function show(player: on.Entity, wanted_page: number)
	local damaged = list_damaged(player)
	local stacks, page = ui.page(damaged, wanted_page, PAGE_SIZE)
	local money = player:count(config.currency)
	local widgets = { ui.label(ui.text("affixes-money", `You have {money} to spend.`, { money = money })) }
	for _, stack in stacks do
		table.insert(widgets, damaged_row(stack))
	end
	local total = price_of(stacks)
	if #stacks == 0 then
		table.insert(widgets, ui.label(ui.text("affixes-nothing-to-repair", "Nothing needs repair.")))
	elseif #stacks > 1 and total then
		local text = ui.text("affixes-repair-all", `Repair all of these for {total}`, { price = total })
		table.insert(widgets, ui.button(text, ui.action("repair_all", `{total}:{page}`)))
	end
	ui.add_pager(widgets, "page", page, #damaged, PAGE_SIZE)
	player:open(WINDOW, { title = ui.text("affixes-title", "Repairs"), widgets = widgets })
end

local function restore(player: on.Entity, stack: on.Stack)
	local data = stack.data
	if data.intact then
		data.stats = data.intact.stats
		data.intact = nil
	end
	data.durability = data.max_durability
	player:set_stack_data(stack, data)
end

-- Repairs the stacks, if that still costs what the button showed.
local function repair(player: on.Entity, stacks: { on.Stack }, shown_price: string)
	local price = price_of(stacks)
	if #stacks == 0 or not price or price ~= tonumber(shown_price) then
		player:tell(ui.text("affixes-price-changed", "That repair has changed."))
	elseif price > player:count(config.currency) then
		player:tell(ui.text("affixes-cannot-afford", "You cannot afford that."))
	else
		player:take(config.currency, price)
		for _, stack in stacks do
			restore(player, stack)
		end
	end
end

-- Returns a list of the damaged stack with this id, which is empty if there is none, and the page that shows it.
local function find_damaged(player: on.Entity, stack_id: string): ({ on.Stack }, number)
	for index, stack in list_damaged(player) do
		if stack.id == stack_id then
			return { stack }, math.ceil(index / PAGE_SIZE)
		end
	end
	return {}, 1
end

local function handle_action(player: on.Entity, action: string)
	local name, argument = ui.parse_action(action)
	local shown_price, subject = ui.parse_action(argument)
	if name == "repair" then
		local stacks, page = find_damaged(player, subject)
		repair(player, stacks, shown_price)
		show(player, page)
	elseif name == "repair_all" then
		local stacks, page = ui.page(list_damaged(player), tonumber(subject) or 1, PAGE_SIZE)
		repair(player, stacks, shown_price)
		show(player, page)
	else
		show(player, tonumber(argument) or 1)
	end
end

-- Opens the window of repairs, wherever the player is.
function affixes.open(player: on.Entity)
	assert(config, "call affixes.setup first")
	show(player, 1)
end

local function register_gear_hooks()
	for _, npc in config.dropped_by do
		on.loot_formula(npc, roll_drops)
	end
	if config.wear_per_kill > 0 then
		on.kill("*", function(player: on.Entity)
			affixes.wear(player, config.wear_per_kill)
		end)
	end
	if config.wear_per_death > 0 then
		on.player_death(function(player: on.Entity)
			affixes.wear(player, config.wear_per_death)
		end)
	end
	on.equip("*", refuse_broken)
end

local function register_repair_hooks()
	ui.open_from(config.npcs, config.command, affixes.open)
	on.window(WINDOW, handle_action)
end

local function is_range(range: any): boolean
	return type(range) == "table"
		and checks.is_amount(range[1], 1)
		and checks.is_amount(range[2], range[1])
		and range[2] <= MAX_STAT
end

local function find_affix_problem(affix: Affix): string?
	if not checks.is_string(affix.name, MAX_AFFIX_NAME_BYTES) then
		return `it needs a name of up to {MAX_AFFIX_NAME_BYTES} bytes`
	elseif not checks.is_amount(affix.weight, 1) then
		return "the weight must be a whole number of at least 1"
	elseif affix.slots ~= nil and type(affix.slots) ~= "table" then
		return "slots must be a list"
	end
	local count = 0
	for stat, range in affix.stats do
		if not checks.is_string(stat, MAX_AFFIX_NAME_BYTES) or not is_range(range) then
			return `the stat {stat} needs its least and its most, which are whole numbers from 1 to {MAX_STAT}`
		end
		count += 1
	end
	return if count < 1 or count > MAX_AFFIX_STATS then `it needs 1 to {MAX_AFFIX_STATS} stats` else nil
end

local function find_problem(options: Config): string?
	local price = options.repair_price
	if not (options.chance_percent >= 0 and options.chance_percent <= 100) then
		return "the option chance_percent must be from 0 to 100"
	elseif not checks.is_amount(options.durability, 1) then
		return "the option durability must be a whole number of at least 1"
	elseif not checks.is_amount(options.wear_per_kill, 0) or not checks.is_amount(options.wear_per_death, 0) then
		return "the options wear_per_kill and wear_per_death must be whole numbers of at least 0"
	elseif not (checks.is_amount(price, 0) and checks.total(price, options.durability)) then
		return `the option repair_price must be a whole number, and a full repair can cost up to {checks.MAX_AMOUNT}`
	elseif math.max(#options.prefixes, #options.suffixes) > MAX_AFFIXES then
		return `the options prefixes and suffixes can each have {MAX_AFFIXES} entries`
	elseif options.command ~= nil and type(options.command) ~= "string" then
		return "the option command must be a string"
	end
	return nil
end

local DEFAULTS = {
	prefixes = {},
	suffixes = {},
	chance_percent = 30,
	dropped_by = { "*" },
	durability = 100,
	wear_per_kill = 1,
	wear_per_death = 10,
	repair_price = 1,
	npcs = {},
	currency = "coin",
}

function affixes.setup(options: Options)
	local merged = checks.with_defaults(options, DEFAULTS, { "command" })
	local problem = find_problem(merged)
	checks.option(not problem, problem or "")

	for _, kind in { "prefixes", "suffixes" } do
		local list = {}
		for index, entry in merged[kind] do
			checks.option(type(entry) == "table", `entry {index} of {kind} must be a table`)
			local affix = checks.with_defaults(entry, { name = "", stats = {}, weight = 1 }, { "slots" })
			problem = find_affix_problem(affix)
			checks.option(not problem, `entry {index} of {kind}: {problem}`)
			table.insert(list, affix)
		end
		merged[kind] = list
	end

	checks.option(config == nil, "affixes.setup can be called only once")
	config = merged
	checks.check_currency(config.currency, #config.npcs > 0 or config.command ~= nil)
	register_gear_hooks()
	register_repair_hooks()
end

return affixes
