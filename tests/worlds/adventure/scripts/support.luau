--!strict
-- What the tests need from inside the world.
local on = require("@marchland")

local support = {}

support.WRONG_AMOUNTS = { 1e9 + 1, 2 ^ 53, math.huge, -1, 0.5, 0 / 0 }

-- Tries `setup` with each of some wrong options, and makes a call that answers with the errors.
function support.report_errors(call: string, setup: any, wrong_options: { any })
	local errors = {}
	for _, options in wrong_options do
		local is_accepted, message = pcall(setup, options)
		table.insert(errors, if is_accepted then "accepted" else message)
	end
	on.call(call, function()
		return errors
	end)
end

-- Does the same with the options that `options_with` makes of each wrong amount.
function support.report_amount_errors(call: string, setup: any, options_with: (amount: number) -> any)
	local wrong_options = {}
	for _, amount in support.WRONG_AMOUNTS do
		table.insert(wrong_options, options_with(amount))
	end
	support.report_errors(call, setup, wrong_options)
end

-- A test cannot reload the world, so this opens a window with a button such as an earlier version would have shown.
on.message("old_window", function(player: on.Entity, old: { window: string, action: string })
	local button = { type = "button", text = "Old", action = old.action }
	player:open(old.window, { widgets = { button :: any, { type = "input", id = "count" } } })
end)

return support
