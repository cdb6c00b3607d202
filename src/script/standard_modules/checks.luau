--!strict
-- What the standard modules share: checks of amounts, stacks and options. See docs/modules.md.
local on = require("@marchland")
local world = require("@marchland/world")

export type Item = { item: string, count: number, data: any? }

local checks = {}

-- The largest count that `give`, `take` and `move` accept.
checks.MAX_AMOUNT = 1_000_000_000
checks.CONTAINER_STACKS = 256
checks.MAX_REWARD_ITEMS = 8

local DEFAULT_CURRENCY = "coin"

-- Amounts and text

-- Whether a value is a whole number from `least` to `checks.MAX_AMOUNT`. NaN and infinity are not.
function checks.is_amount(value: any, least: number): boolean
	return type(value) == "number" and value % 1 == 0 and value >= least and value <= checks.MAX_AMOUNT
end

-- Reads an amount of at least `least` that a player has typed. It must be plain digits.
function checks.parse_amount(text: string?, least: number): number?
	local digits = string.match(text or "", "^%s*(%d+)%s*$")
	local amount = if digits then tonumber(digits) else nil
	return if checks.is_amount(amount, least) then amount else nil
end

-- A player's text without the spaces round it. The usual `^%s*(.*%S)` would use up a hook's steps on a line of spaces.
function checks.trim(text: string?): string
	return string.match(text or "", "%S.*%S") or string.match(text or "", "%S") or ""
end

-- Reads how many of `held` items a player has asked for. An empty input means all of them.
function checks.parse_count(text: string?, held: number): number?
	local count = if checks.trim(text) == "" then held else checks.parse_amount(text, 1)
	return if count and count <= held then count else nil
end

-- A price times a count; nil if that is more than can be paid.
function checks.total(price: number, count: number): number?
	return if checks.is_amount(price * count, 0) then price * count else nil
end

-- A number for a button to carry, so that a window from before a reload cannot trade on terms that it did not show.
function checks.checksum(terms: string): number
	local sum = 0
	for index = 1, #terms do
		sum = (sum * 257 + string.byte(terms, index)) % 999_999_937
	end
	return sum
end

function checks.sorted_keys(map: { [string]: any }): { string }
	local keys = {}
	for key in map do
		table.insert(keys, key)
	end
	table.sort(keys)
	return keys
end

-- Stacks

-- The id that stacks have now. Options and records may still have an id from the item's `was`.
function checks.current_id(id: string): string
	local item = world.item(id)
	return if item then item.id else id
end

function checks.find_stack(stacks: { on.Stack }, id: string): on.Stack?
	for _, stack in stacks do
		if stack.id == id then
			return stack
		end
	end
	return nil
end

-- Whether a player may pass a stack on to someone else.
function checks.is_transferable(stack: on.Stack): boolean
	return stack.worn == nil and not (stack.data and stack.data.bound)
end

-- Whether a stack is of the currency and has no data, so that any coin of it is as good as any other.
function checks.is_money(stack: on.Stack, currency: string): boolean
	return stack.data == nil and stack.worn == nil and stack.item == checks.current_id(currency)
end

-- Counts a player's items of one kind in the bag: those with no data, and those that are bound.
local function count_plain_and_bound(player: on.Entity, item: string): (number, number)
	local id = checks.current_id(item)
	local plain = 0
	local bound = 0
	for _, stack in player:stacks() do
		if stack.item == id and stack.worn == nil then
			plain += if stack.data == nil then stack.count else 0
			bound += if checks.is_transferable(stack) then 0 else stack.count
		end
	end
	return plain, bound
end

-- Counts only coins without data. `move` takes those first, so paying up to this much never reaches a bound coin.
function checks.funds(player: on.Entity, currency: string): number
	return (count_plain_and_bound(player, currency))
end

-- Of `count` purchases at `price` items each, how many would be paid in any part with bound items.
function checks.count_bound_purchases(player: on.Entity, item: string, price: number, count: number): number
	local plain, bound = count_plain_and_bound(player, item)
	local bound_paid = math.clamp(price * count - plain, 0, bound)
	return if bound_paid > 0 then math.ceil(bound_paid / price) else 0
end

-- How many places of a bag `count` items take if they join no other stack.
function checks.places_for(id: string, count: number): number
	local item = world.item(id)
	return math.ceil(count / (if item then item.stack else 1))
end

-- How many empty places a bag has. `item` is any item of the world.
function checks.free_places(player: on.Entity, item: string): number
	return checks.places_for(item, player:room_for(item, { matches_no_stack = true }))
end

function checks.give_all(player: on.Entity, items: { Item })
	for _, item in items do
		player:give(item.item, item.count, item.data)
	end
end

-- Moves as much of a container as fits into the bag. Returns how many items have moved, and how many are left.
function checks.move_what_fits(container: on.Container, player: on.Entity): (number, number)
	local moved = 0
	local left = 0
	for _, stack in container:stacks() do
		local count = math.min(stack.count, player:room_for(stack.item, stack.data))
		container:move(stack, player, count)
		moved += count
		left += stack.count - count
	end
	return moved, left
end

function checks.destroy_contents(container: on.Container)
	for _, stack in container:stacks() do
		container:take(stack)
	end
end

-- Options

-- Whether a value is a string of 1 to `max_bytes` bytes.
function checks.is_string(value: any, max_bytes: number): boolean
	return type(value) == "string" and #value >= 1 and #value <= max_bytes
end

-- Whether a value has 1 to `max_bytes` letters, digits or underscores, and so can be part of a key or an action.
function checks.is_word(value: any, max_bytes: number): boolean
	return checks.is_string(value, max_bytes) and string.match(value, "^[%w_]+$") ~= nil
end

-- Whether a value is a list of `least` to `checks.MAX_REWARD_ITEMS` of `Item`.
function checks.are_items(items: any, least: number): boolean
	if type(items) ~= "table" or #items < least or #items > checks.MAX_REWARD_ITEMS then
		return false
	end
	for _, item in items do
		if type(item) ~= "table" or type(item.item) ~= "string" or not checks.is_amount(item.count, 1) then
			return false
		end
	end
	return true
end

-- Stops the world from loading unless it has each of these items.
function checks.check_items(items: { Item })
	for _, item in items do
		world.check_item(item.item)
	end
end

-- Stops the world from loading unless it has the currency. A world that charges nothing need not have the default one.
function checks.check_currency(currency: string, is_used: boolean)
	if is_used or currency ~= DEFAULT_CURRENCY then
		world.check_item(currency)
	end
end

-- Stops the world from loading unless `is_right`. Call it directly from a module's `setup`, so that the error names
-- the world's own line.
function checks.option(is_right: any, message: string)
	if not is_right then
		error(message, 3)
	end
end

local function option_names(defaults: { [string]: any }, optional: { string }?): string
	local options = table.clone(defaults)
	for _, name in optional or {} :: { string } do
		options[name] = true
	end
	return table.concat(checks.sorted_keys(options), ", ")
end

-- Returns `defaults` with `options` laid over them. An option that is neither among the defaults nor in `optional`
-- is an error, and so is one whose type differs from its default's. Call it directly from a module's `setup`.
function checks.with_defaults(options: any, defaults: { [string]: any }, optional: { string }?): any
	local merged = table.clone(defaults)
	for name, value in options or {} do
		local default = defaults[name]
		if default == nil and not table.find(optional or {}, name) then
			error(`there is no option {name}; the options are {option_names(defaults, optional)}`, 3)
		elseif default ~= nil and type(value) ~= type(default) then
			error(`the option {name} must be a {type(default)}`, 3)
		end
		merged[name] = value
	end
	return merged
end

return checks
