--!strict
local test = require("./marchland")

local support = {}

support.WRONG_COUNTS = { "1000000001", "99999999999999999999", "-1", "0", "1.5", "nan", "inf", "0x10", "1e3", "", " " }

function support.last_shown(player: test.Player): string
	return player.shown[#player.shown]
end

-- The action of the first enabled button that matches a pattern.
function support.find_action(player: test.Player, window: string, pattern: string): string?
	for _, action in assert(player:window(window), `{window} is not open`).actions do
		if string.match(action, pattern) then
			return action
		end
	end
	return nil
end

function support.press(player: test.Player, window: string, pattern: string, count: string?)
	local action = assert(support.find_action(player, window, pattern), `no button matches {pattern}`)
	player:press(window, action, if count then { count = count } else nil)
end

-- Presses a button that a window from before a reload might have.
function support.press_old(player: test.Player, window: string, action: string)
	player:send("old_window", { window = window, action = action })
	player:press(window, action, { count = "1" })
end

function support.texts(player: test.Player, window: string): { string }
	return assert(player:window(window), `{window} is not open`).texts
end

function support.fill_bag(player: test.Player)
	local used = 0
	for _, stack in player:stacks() do
		used += if stack.worn then 0 else 1
	end
	player:give("stone", 12 - used)
end

function support.count_bound(player: test.Player, item: string): number
	local count = 0
	for _, stack in player:stacks(item) do
		count += if stack.data and stack.data.bound then stack.count else 0
	end
	return count
end

-- The errors that a call of `report_errors` answers with, without the file and line that they start with.
function support.errors(world: test.World, call: string): { string }
	local errors = {}
	for _, message in world:call(call, true) do
		table.insert(errors, (string.gsub(message, "^.-%.luau:%d+: ", "")))
	end
	return errors
end

-- Checks that each wrong amount of a call of `report_amount_errors` has this error.
function support.expect_amount_errors(world: test.World, call: string, message: string)
	test.equal(support.errors(world, call), table.create(6, message))
end

return support
