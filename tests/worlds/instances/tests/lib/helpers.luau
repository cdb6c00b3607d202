--!strict
local test = require("../marchland")

local helpers = {}

local DAY_S = 24 * 60 * 60
local INSTANCE_LIMIT = 4

function helpers.last_shown(player: test.Player): string
	return player.shown[#player.shown]
end

function helpers.window(player: test.Player, name: string): test.Window
	return player:window(name) or error(`{player.name} has no window {name}`, 2)
end

-- Gives a command, and returns what the player is told.
function helpers.command(player: test.Player, line: string): string
	player:say(line)
	return helpers.last_shown(player)
end

function helpers.form_party(leader: test.Player, ...: test.Player)
	for _, member in { ... } do
		leader:invite(member.name)
		member:join_party(leader.name)
	end
end

function helpers.count_instances(world: test.World, map: string): number
	local count = 0
	for _ in world:instances(map) do
		count += 1
	end
	return count
end

-- Opens the homes `1`, `2` and so on, up to the world's limit on instances.
function helpers.reach_instance_limit(world: test.World)
	local builder = world:join("Builder")
	for number = 1, INSTANCE_LIMIT do
		builder:say(`/visit home {number}`)
	end
	builder:teleport("town", 16, 16)
end

-- Skips to just after the next midnight in UTC.
function helpers.next_day(world: test.World)
	world:skip(DAY_S - world.time % DAY_S + 1)
	world:wait(2)
end

return helpers
