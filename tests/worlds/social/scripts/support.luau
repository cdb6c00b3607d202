--!strict
-- What the tests need from inside the world.
local on = require("@marchland")

local support = {}

local WRONG_AMOUNTS = { 1e9 + 1, math.huge, -1, 0.5, 0 / 0 }

-- Tries `setup` with the options that `options_with` makes of each wrong amount, and makes a call that answers with
-- the errors.
function support.report_amount_errors(call: string, setup: any, options_with: (amount: number) -> any)
	local errors = {}
	for _, amount in WRONG_AMOUNTS do
		local is_accepted, message = pcall(setup, options_with(amount))
		table.insert(errors, if is_accepted then "accepted" else message)
	end
	on.call(call, function()
		return errors
	end)
end

return support
