--!strict
-- Checks of the amounts that players type, and of the options that worlds give the standard modules.
local on = require("@marchland")

local checks = {}

-- The largest count that `give`, `take` and `move` accept.
checks.MAX_AMOUNT = 1_000_000_000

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

-- A price times a count; nil if that is more than can be paid.
function checks.total(price: number, count: number): number?
	return if checks.is_amount(price * count, 0) then price * count else nil
end

-- Whether a player may pass a stack on to someone else.
function checks.is_transferable(stack: on.Stack): boolean
	return stack.worn == nil and not (stack.data and stack.data.bound)
end

-- Stops the world from loading unless `is_right`. Call it directly from a module's `setup`, so that the error names
-- the world's own line.
function checks.option(is_right: any, message: string)
	if not is_right then
		error(message, 3)
	end
end

-- Returns `defaults` with `options` laid over them. An option that is neither among the defaults nor in `optional`
-- is an error, and so is one whose type differs from its default's. Call it directly from a module's `setup`.
function checks.with_defaults(options: any, defaults: { [string]: any }, optional: { string }?): any
	local merged = table.clone(defaults)
	for name, value in options or {} do
		local default = defaults[name]
		if default == nil and not table.find(optional or {}, name) then
			error(`there is no option {name}`, 3)
		elseif default ~= nil and type(value) ~= type(default) then
			error(`the option {name} must be a {type(default)}`, 3)
		end
		merged[name] = value
	end
	return merged
end

return checks
