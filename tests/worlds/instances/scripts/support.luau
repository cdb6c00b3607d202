--!strict
-- What the tests need from inside the world.
local on = require("@marchland")

local support = {}

on.command("faction", function(player: on.Entity, faction: string)
	player:set_faction(faction)
end)

-- `/visit MAP KEY` enters an instance, and opens it if need be.
on.command("visit", function(player: on.Entity, text: string)
	local words = string.split(text, " ")
	player:teleport(words[1], 8, 8, words[2])
end)

on.command("hound", function(player: on.Entity)
	player:summon("hound")
end)

-- Makes a call that answers with the errors of `setup` for some wrong options.
function support.report_errors(call: string, setup: any, wrong_options: { any })
	local errors = {}
	for _, options in wrong_options do
		local is_accepted, message = pcall(setup, options)
		table.insert(errors, if is_accepted then "accepted" else string.match(message, "wrong: (.*)") or message)
	end
	on.call(call, function()
		return errors
	end)
end

-- Returns a copy of `base` with `changes` laid over it.
function support.changed(base: any, changes: any): any
	local copy = table.clone(base)
	for key, value in changes do
		copy[key] = value
	end
	return copy
end

return support
