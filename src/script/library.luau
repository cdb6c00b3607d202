--!nonstrict
-- Replaces those of Luau's library functions that the sandbox cannot offer as they are.
--
-- The budgets are checked at each step, and a function that is written in C takes none. So each one whose time can
-- grow faster than the size of its arguments either refuses too much work, or is made to take steps as it goes.
-- The others make one pass over values that the memory limit keeps small.
local host, load_state = ...

-- Each of these keeps one call to a fraction of a second.
local MAX_SEARCH_WORK = 2 ^ 30
local MAX_SET_SEARCH_WORK = 2 ^ 27
local MAX_REPLACEMENT_BYTES = 2 ^ 20
local MAX_SORT_WORK = 2 ^ 30
local MAX_MOVED = 2 ^ 20
local MAX_ARGUMENT_BYTES = 2 ^ 25
local MAX_FORMATTED = 2 ^ 14
-- A comparison takes about as long as reading this many bytes.
local COMPARISON_WORK = 128
-- A call with no more arguments than this is not measured.
local FEW_ARGUMENTS = 8
local MAX_NUMBER_BYTES = 32
local MAX_PRINTED = 16

local native = {
	os = table.clone(os),
	string = table.clone(string),
	table = table.clone(table),
	xpcall = xpcall,
	info = debug.info,
}
-- Writing through another name keeps the compiler's fast calls in this file.
local globals = _G

local function refuse(name)
	error(`{name} was given too much to do`)
end

-- Returns a function that takes a step each time it is called.
local function stepping(callback)
	if type(callback) ~= "function" or native.info(callback, "s") ~= "[C]" then
		return callback
	end
	return function(...)
		return callback(...)
	end
end

-- Searches take the length of the text times that of the pattern. Patterns take steps as they backtrack, but not
-- while they repeat a set such as `[a-z]*`.
for _, name in { "find", "match", "gmatch", "gsub", "split" } do
	local search = native.string[name]
	globals.string[name] = function(...)
		local text, pattern, replacement, is_plain = ...
		local work = (if type(text) == "string" then #text else MAX_NUMBER_BYTES)
			* (if type(pattern) == "string" then #pattern else MAX_NUMBER_BYTES)
		if work > MAX_SET_SEARCH_WORK and pattern ~= nil then
			local is_pattern = name ~= "split" and not (name == "find" and is_plain)
			if work > MAX_SEARCH_WORK or (is_pattern and native.string.find(pattern, "[", 1, true)) then
				refuse(`string.{name}`)
			end
		end
		if type(replacement) == "string" and #replacement > MAX_REPLACEMENT_BYTES then
			refuse(`string.{name}`)
		end
		return search(...)
	end
end

-- These take any number of numbers, and read each from text if they are given text.
for library, names in {
	math = { "max", "min" },
	bit32 = { "band", "bor", "btest", "bxor" },
	string = { "char", "format", "pack" },
	utf8 = { "char" },
} do
	for _, name in names do
		local variadic = globals[library][name]
		globals[library][name] = function(...)
			if select("#", ...) <= FEW_ARGUMENTS then
				return variadic(...)
			end
			local values = native.table.pack(...)
			if host.text_bytes(values) > MAX_ARGUMENT_BYTES or (name == "format" and values.n > MAX_FORMATTED) then
				refuse(`{library}.{name}`)
			end
			if name == "format" then
				-- `%*` calls `__tostring`, which may be a function that takes no step.
				for index, value in values do
					if type(value) == "table" then
						values[index] = setmetatable({}, {
							__tostring = function()
								return tostring(value)
							end,
						})
					end
				end
			end
			return variadic(unpack(values, 1, values.n))
		end
	end
end

local function is_less(left, right)
	return left < right
end

function globals.table.sort(list, compare)
	if compare ~= nil or type(list) ~= "table" then
		return native.table.sort(list, stepping(compare))
	end
	-- Values of two types cannot be compared, so the first stands for all.
	local kind = type(rawget(list, 1))
	if kind ~= "number" and kind ~= "string" then
		return native.table.sort(list, is_less)
	end
	local count = rawlen(list)
	local bytes = if kind == "string" then host.text_bytes(list) else 0
	if (count * COMPARISON_WORK + bytes) * math.log(count, 2) > MAX_SORT_WORK then
		refuse("table.sort")
	end
	return native.table.sort(list)
end

function globals.table.move(from, first, last, ...)
	local low, high = tonumber(first), tonumber(last)
	-- NaN, or an index past 32 bits, would become some other index.
	if low and high and not (math.abs(low) < 2 ^ 31 and math.abs(high) < 2 ^ 31 and high - low <= MAX_MOVED) then
		refuse("table.move")
	end
	return native.table.move(from, first, last, ...)
end

function globals.table.find(...)
	local list, sought, start = ...
	if type(list) ~= "table" or type(sought) ~= "table" or getmetatable(sought) == nil then
		return native.table.find(...)
	end
	-- `__eq` may be a function that takes no step. The search of an empty list only checks `start`.
	native.table.find({}, sought, start)
	local index = (start or 1) // 1
	while rawget(list, index) ~= nil do
		if sought == rawget(list, index) then
			return index
		end
		index += 1
	end
	return nil
end

for _, name in { "foreach", "foreachi" } do
	local visit = native.table[name]
	globals.table[name] = function(list, callback)
		return visit(list, stepping(callback))
	end
end

-- The tables that these make while the files load are frozen with all the others.
for library, names in { table = { "clone", "create", "pack" }, string = { "split" } } do
	for _, name in names do
		local make = globals[library][name]
		globals[library][name] = function(...)
			local made = make(...)
			if load_state.tables then
				load_state.tables[made] = true
			end
			return made
		end
	end
end

-- The iterator of `gmatch` keeps its place in a variable.
local gmatch = globals.string.gmatch
function globals.string.gmatch(...)
	local iterator = gmatch(...)
	if not load_state.tables then
		return iterator
	end
	return function()
		if not load_state.tables then
			error(host.changed_variable)
		end
		return iterator()
	end
end

function globals.pcall(callback, ...)
	return native.xpcall(callback, host.catch, ...)
end

function globals.xpcall(callback, handler, ...)
	if type(handler) ~= "function" then
		return native.xpcall(callback, handler)
	end
	return native.xpcall(callback, function(raised)
		-- The handler can run out of memory too.
		local is_handled, result = native.xpcall(handler, host.catch, host.catch(raised))
		if not is_handled then
			error(result, 0)
		end
		return result
	end, ...)
end

function globals.print(...)
	local words = {}
	for index = 1, math.min(select("#", ...), MAX_PRINTED) do
		words[index] = tostring((select(index, ...)))
	end
	host.print(words)
end

function globals.math.random(...)
	local count, first, second = select("#", ...), ...
	if count == 0 then
		return host.random_fraction()
	elseif count > 2 or tonumber(first) == nil or (count == 2 and tonumber(second) == nil) then
		error("`math.random` takes nothing, or one or two numbers")
	end
	return if count == 1 then host.random_between(1, first) else host.random_between(first, second)
end

function globals.os.time(date)
	return if date == nil then math.floor(host.clock()) else native.os.time(date)
end

globals.os.clock = host.clock

-- These reach outside the sandbox, or would differ from one run to the next.
globals.math.randomseed = nil
globals.os.date = nil
for _, name in { "collectgarbage", "debug", "gcinfo", "getfenv", "loadstring", "newproxy", "setfenv" } do
	globals[name] = nil
end
