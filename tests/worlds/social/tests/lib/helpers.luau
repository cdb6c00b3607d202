--!strict
local test = require("../marchland")

local helpers = {}

helpers.DAY_S = 24 * 60 * 60
helpers.BAG_SIZE = 16

function helpers.last_shown(player: test.Player): string
	return player.shown[#player.shown]
end

function helpers.times_shown(player: test.Player, text: string): number
	local count = 0
	for _, shown in player.shown do
		count += if shown == text then 1 else 0
	end
	return count
end

function helpers.window(player: test.Player, name: string): test.Window
	return player:window(name) or error(`{player.name} has no window {name}`, 2)
end

function helpers.has_text(player: test.Player, name: string, text: string): boolean
	return table.find(helpers.window(player, name).texts, text) ~= nil
end

function helpers.has_action(player: test.Player, name: string, action: string): boolean
	return table.find(helpers.window(player, name).actions, action) ~= nil
end

-- Presses a button, and returns what the player is told.
function helpers.press(player: test.Player, name: string, action: string, values: { [string]: string }?): string
	player:press(name, action, values)
	return helpers.last_shown(player)
end

-- Gives a command, and returns what the player is told.
function helpers.command(player: test.Player, line: string): string
	player:say(line)
	return helpers.last_shown(player)
end

-- Checks that each wrong amount of a call of `report_amount_errors` has an error with this text.
function helpers.expect_amount_errors(world: test.World, call: string, text: string)
	local matches = {}
	for _, message in world:call(call, true) do
		table.insert(matches, if string.find(message, text, 1, true) then text else message)
	end
	test.equal(matches, table.create(5, text))
end

function helpers.fill_bag(player: test.Player)
	player:give("hat", helpers.BAG_SIZE - #player:stacks())
end

-- Joins many players, named Player1 and so on.
function helpers.crowd(world: test.World, count: number): { test.Player }
	local players = {}
	for number = 1, count do
		table.insert(players, world:join(`Player{number}`))
	end
	return players
end

-- Skips to a second after the next time that the UTC clock shows this hour.
function helpers.skip_to_hour(world: test.World, hour: number)
	world:skip((hour * 60 * 60 - world.time) % helpers.DAY_S + 1)
end

function helpers.found_guild(player: test.Player, name: string): string
	player:give("coin", 100)
	player:say("/guild")
	return helpers.press(player, "guilds", "create:100", { name = name })
end

-- Presses a button of a guild window that has just been opened.
function helpers.guild_action(player: test.Player, action: string, values: { [string]: string }?): string
	player:say("/guild")
	return helpers.press(player, "guilds", action, values)
end

-- Ada founds Otters. Bob joins as a recruit, from another zone.
function helpers.otters(world: test.World): (test.Player, test.Player)
	local ada = world:join("Ada")
	local bob = world:join("Bob")
	bob:teleport("wilds", 16, 16)
	helpers.found_guild(ada, "Otters")
	helpers.recruit(ada, bob)
	return ada, bob
end

function helpers.recruit(inviter: test.Player, player: test.Player)
	helpers.guild_action(inviter, "invite", { name = player.name })
	helpers.guild_action(player, "accept:otters")
end

return helpers
