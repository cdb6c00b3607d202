--!strict
-- What the tests of the three modules share.
local test = require("../marchland")

local helpers = {}

local BAG_SIZE = 14

-- Text that no input may take for an amount.
helpers.BAD_AMOUNTS = {
	"1000000001",
	"4294967297",
	"99999999999999999999",
	"-1",
	"1.5",
	"nan",
	"inf",
	"0x10",
	"1e3",
	"1 2",
	"ten",
}

function helpers.last_told(player: test.Player): string
	return player.shown[#player.shown]
end

function helpers.times_told(player: test.Player, text: string): number
	local times = 0
	for _, shown in player.shown do
		if shown == text then
			times += 1
		end
	end
	return times
end

function helpers.window(player: test.Player, name: string): test.Window
	return (assert(player:window(name), `the window {name} is not open`))
end

-- The enabled actions of a window that begin with `prefix`.
function helpers.actions(player: test.Player, name: string, prefix: string): { string }
	local actions = {}
	for _, action in helpers.window(player, name).actions do
		if string.sub(action, 1, #prefix) == prefix then
			table.insert(actions, action)
		end
	end
	return actions
end

function helpers.stack_id(player: test.Player, item: string): string
	return player:stacks(item)[1].id
end

function helpers.fill_bag(player: test.Player)
	player:give("stone", BAG_SIZE - #player:stacks())
end

-- How many of each item a container holds.
function helpers.contents(world: test.World, key: string): { [string]: number }
	local counts: { [string]: number } = {}
	for _, stack in world:container(key) do
		counts[stack.item] = (counts[stack.item] or 0) + stack.count
	end
	return counts
end

return helpers
