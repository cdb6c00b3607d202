--!strict
local helpers = require("./lib/helpers")
local test = require("./marchland")

local CANCELLED = "The match has been cancelled. Your rating stays as it was."

local function press(player: test.Player, verb: string, arena: string)
	player:say(`/arena {arena}`)
	player:press("arenas", `{verb}:{arena}`)
end

local function queue(arena: string, players: { test.Player })
	for _, player in players do
		press(player, "join", arena)
	end
end

local function crowd(world: test.World, count: number): { test.Player }
	local players = {}
	for index, name in { "Ada", "Bob", "Cy", "Dee", "Eve", "Fay" } do
		if index <= count then
			table.insert(players, world:join(name))
		end
	end
	return players
end

local function wait_for_map(world: test.World, players: { test.Player }, map: string)
	for _, player in players do
		world:wait_until(function()
			return player.map == map
		end)
	end
	world:wait(1)
end

-- Starts a match of new players. The first half of them are red.
local function start(world: test.World, arena: string, count: number): { test.Player }
	local players = crowd(world, count)
	queue(arena, players)
	wait_for_map(world, players, "pit")
	return players
end

local function duel(world: test.World): (test.Player, test.Player)
	local players = start(world, "duel", 2)
	return players[1], players[2]
end

local function defeat(world: test.World, winner: test.Player, loser: test.Player)
	world:wait_until(function()
		return #winner:sees(loser.name) > 0
	end)
	winner:attack(loser.name)
	local lines = #winner.shown
	world:wait_until(function()
		return #winner.shown > lines
	end)
	world:wait(1)
end

-- A player who has not played has the rating 0 here.
local function ratings(world: test.World, arena: string, players: { test.Player }): { number }
	local list = {}
	for _, player in players do
		local standing = world:record("arenas_ratings", `{player.uid}/{arena}`)
		table.insert(list, if standing then standing.rating else 0)
	end
	return list
end

local function set_rating(world: test.World, arena: string, player: test.Player, rating: number)
	local standing = { arena = arena, uid = player.uid, rating = rating, wins = 0, losses = 0, draws = 0 }
	world:set_record("arenas_ratings", `{player.uid}/{arena}`, standing)
end

local function faction_of(player: test.Player, observer: test.Player): string
	return observer:sees(player.name)[1].faction
end

local function maps_of(players: { test.Player }): { string }
	local maps = {}
	for _, player in players do
		table.insert(maps, player.map)
	end
	return maps
end

-- The queue

test.case("a player can leave the queue, and cannot be in two", function(world: test.World)
	local ada = world:join("Ada")
	local bob = world:join("Bob")
	ada:say("/arena pairs")
	ada:talk("herald")
	ada:press("arenas", "join:duel")
	ada:say("/arena pairs")
	test.equal(helpers.window(ada, "arenas").actions, { "leave:pairs", "ladder:pairs", "show:pairs" })
	ada:press("arenas", "leave:pairs")
	test.equal(helpers.last_shown(ada), "You have left the queue.")
	queue("duel", { bob })
	world:wait(5)
	test.equal(maps_of({ ada, bob }), { "town", "town" })
end)

test.case("a player below an arena's level cannot queue", function(world: test.World)
	local ada = world:join("Ada")
	queue("veterans", { ada })
	test.equal(helpers.last_shown(ada), "You need level 5.")
	test.equal(world:record("arenas_queues", "veterans"), nil)
end)

test.case("a logout or a crash takes a player out of the queue", function(world: test.World)
	local ada = world:join("Ada")
	local bob = world:join("Bob")
	queue("duel", { ada })
	ada:log_out()
	test.equal(world:record("arenas_queues", "duel"), nil)
	queue("duel", { bob })
	world:crash()
	test.equal(helpers.last_shown(bob), "You have left the queue.")
	test.equal(world:record("arenas_queues", "duel"), nil)
end)

test.case("a player who stays offline after a crash is not matched", function(world: test.World)
	local ada = world:join("Ada")
	local bob = world:join("Bob")
	queue("duel", { ada })
	local entries = world:record("arenas_queues", "duel")
	ada:log_out()
	world:set_record("arenas_queues", "duel", entries)
	queue("duel", { bob })
	world:wait(3)
	test.equal({ helpers.count_instances(world, "pit"), #world:record("arenas_queues", "duel") }, { 0, 1 })
end)

test.case("a party is one team, even if others join the queue between its members", function(world: test.World)
	local ada, bob, cy, dee, eve = table.unpack(crowd(world, 5))
	helpers.form_party(ada, eve)
	queue("pairs", { ada, bob, cy, dee, eve })
	wait_for_map(world, { ada, bob, cy, eve }, "pit")
	test.equal({ faction_of(ada, bob), faction_of(eve, bob), faction_of(cy, bob) }, { "red", "red", "blue" })
	test.equal(dee.map, "town")
end)

test.case("parties that do not fill a team are joined by single players", function(world: test.World)
	local players = crowd(world, 6)
	local ada, bob, cy, dee, eve, fay = table.unpack(players)
	helpers.form_party(cy, dee)
	helpers.form_party(eve, fay)
	queue("trios", players)
	wait_for_map(world, players, "pit")
	test.equal(faction_of(cy, ada), faction_of(dee, ada))
	test.equal(faction_of(eve, ada), faction_of(fay, ada))
	assert(faction_of(ada, cy) ~= faction_of(bob, cy), "each party has one of the single players")
end)

test.case("a party that is too large for a team never plays against itself", function(world: test.World)
	local ada, bob, cy = table.unpack(crowd(world, 3))
	helpers.form_party(ada, bob)
	queue("duel", { ada, bob, cy })
	wait_for_map(world, { ada, cy }, "pit")
	test.equal(bob.map, "town")
end)

test.case("at the limit on instances the players keep their places in the queue", function(world: test.World)
	helpers.reach_instance_limit(world)
	local players = crowd(world, 2)
	queue("duel", players)
	world:wait(10)
	test.equal(maps_of(players), { "town", "town" })
	world:close_instance("home", "1")
	world:wait(3)
	test.equal(maps_of(players), { "pit", "pit" })
end)

-- A match

test.case("a match is played to its score, and the players get back what they had", function(world: test.World)
	local ada, bob = table.unpack(crowd(world, 2))
	ada:teleport("town", 10, 11)
	bob:teleport("town", 20, 21)
	bob:say("/faction green")
	queue("duel", { ada, bob })
	wait_for_map(world, { ada, bob }, "pit")
	test.equal({ faction_of(ada, bob), faction_of(bob, ada) }, { "red", "blue" })

	defeat(world, ada, bob)
	test.equal(helpers.last_shown(bob), "Red 1, Blue 0")
	test.refused("denied", function()
		bob:respawn()
	end)
	defeat(world, ada, bob)
	test.equal(helpers.last_shown(ada), "You have won. Your rating is 1516 (+16).")
	test.equal(helpers.last_shown(bob), "You have lost. Your rating is 1484 (-16).")
	test.equal(maps_of({ ada, bob }), { "town", "town" })
	test.equal({ ada.x, ada.z, bob.x, bob.z, bob.health }, { 10, 11, 20, 21, 100 })
	test.equal({ faction_of(ada, bob), faction_of(bob, ada) }, { "", "green" })
	test.equal(ada.channels, {})

	world:wait(10)
	test.equal({ helpers.count_instances(world, "pit"), #world:jobs("arenas_check") }, { 0, 0 })
	test.equal(world:record("arenas_matches", "duel/1"), nil)
	test.equal(world:record("arenas_players", ada.uid), nil)
	press(bob, "ladder", "duel")
	test.equal(helpers.window(bob, "arenas").texts, { "1. Ada: 1516", "2. Bob: 1484" })
end)

test.case("at the time limit the team that leads wins", function(world: test.World)
	local ada, bob = duel(world)
	defeat(world, bob, ada)
	world:wait(45)
	test.equal(ada.map, "pit")
	world:wait(15)
	test.equal(ratings(world, "duel", { ada, bob }), { 1484, 1516 })
end)

test.case("a draw moves points from the higher rating to the lower", function(world: test.World)
	local players = crowd(world, 2)
	set_rating(world, "duel", players[1], 1900)
	queue("duel", players)
	world:wait(65)
	test.equal(ratings(world, "duel", players), { 1887, 1513 })
	test.equal(helpers.last_shown(players[2]), "The match is a draw. Your rating is 1513 (+13).")
end)

test.case("a player goes back into the instance that it came from, if that is open", function(world: test.World)
	local ada, bob = table.unpack(crowd(world, 2))
	ada:say("/visit home ada")
	bob:say("/visit home bob")
	queue("duel", { ada, bob })
	wait_for_map(world, { ada, bob }, "pit")
	world:close_instance("home", "bob")
	press(bob, "forfeit", "duel")
	wait_for_map(world, { bob }, "town")
	test.equal({ ada.map, ada.instance :: string }, { "home", "ada" })
	test.equal(helpers.count_instances(world, "home"), 1)
end)

-- Leaving a match

test.case("a logout forfeits the match", function(world: test.World)
	local ada, bob = duel(world)
	defeat(world, bob, ada)
	bob:log_out()
	wait_for_map(world, { ada }, "town")
	test.equal(ratings(world, "duel", { ada, bob }), { 1516, 1484 })
	test.equal({ ada.map :: any, ada.is_dead }, { "town" :: any, false })
	bob:log_in()
	test.equal({ bob.map, faction_of(bob, ada) }, { "town", "" })
	test.equal(helpers.last_shown(bob), "You have lost. Your rating is 1484 (-16).")
end)

test.case("a match is cancelled if everyone logs out at once, as when the server stops", function(world: test.World)
	local ada, bob = duel(world)
	ada:log_out()
	bob:log_out()
	world:wait(5)
	ada:log_in()
	test.equal({ ada.map, helpers.last_shown(ada) }, { "town", CANCELLED })
	test.equal(ratings(world, "duel", { ada, bob }), { 0, 0 })
end)

test.case("a player who logs out dead comes back alive where it was", function(world: test.World)
	local ada, bob = table.unpack(crowd(world, 2))
	bob:teleport("town", 5, 25)
	queue("duel", { ada, bob })
	wait_for_map(world, { ada, bob }, "pit")
	ada:kill("Bob")
	bob:log_out()
	bob:log_in()
	test.equal({ bob.x, bob.z, bob.health }, { 5, 25, 100 })
end)

test.case("a team plays on without a player who leaves, and that player loses", function(world: test.World)
	local players = start(world, "trios", 6)
	local ada, bob, _, dee = table.unpack(players)
	press(ada, "forfeit", "trios")
	test.equal(maps_of({ ada, bob }), { "town", "pit" })
	defeat(world, bob, dee)
	defeat(world, bob, dee)
	test.equal(ratings(world, "trios", players), { 1484, 1532, 1532, 1484, 1484, 1484 })
end)

test.case("the end of a match that a player has left does not disturb its next one", function(world: test.World)
	local ada, bob, cy = table.unpack(start(world, "pairs", 4))
	local eve = world:join("Eve")
	press(ada, "forfeit", "pairs")
	queue("duel", { ada, eve })
	wait_for_map(world, { ada, eve }, "pit")
	press(bob, "forfeit", "pairs")
	wait_for_map(world, { cy }, "town")
	test.equal(ada.instance, "duel/1")
	defeat(world, eve, ada)
	test.equal(helpers.last_shown(ada), "Red 0, Blue 1")
end)

test.case("a player who is teleported out forfeits, and loses its team's faction", function(world: test.World)
	local ada, bob = duel(world)
	bob:teleport("town", 16, 16)
	world:wait(5)
	test.equal(ratings(world, "duel", { ada, bob }), { 1516, 1484 })
	test.equal(faction_of(bob, ada), "")
end)

test.case("a player who forfeits goes to the exit if the instance that it came from has closed", function(world: test.World)
	local players = crowd(world, 4)
	local ada = players[1]
	helpers.command(ada, "/enter crypt")
	local key = assert(ada.instance)
	queue("pairs", players)
	wait_for_map(world, players, "pit")
	world:close_instance("crypt", key)
	press(ada, "forfeit", "pairs")
	wait_for_map(world, { ada }, "town")
	test.equal({ ada.x :: any, players[2].map }, { 30 :: any, "pit" })
end)

test.case("a player who leaves for a dungeon forfeits, and stays in the dungeon", function(world: test.World)
	local ada, bob = duel(world)
	helpers.command(bob, "/enter crypt")
	world:wait(10)
	test.equal(ratings(world, "duel", { ada, bob }), { 1516, 1484 })
	test.equal(bob.map, "crypt")
end)

test.case("a deleted character forfeits, and leaves no rating", function(world: test.World)
	local players = start(world, "pairs", 4)
	local uid = players[1].uid
	players[1]:delete()
	press(players[2], "forfeit", "pairs")
	test.equal(ratings(world, "pairs", { players[2], players[3], players[4] }), { 1484, 1516, 1516 })
	test.equal(world:record("arenas_ratings", `{uid}/pairs`), nil)

	uid = players[3].uid
	players[3]:delete()
	world:wait(2)
	test.equal(world:record("arenas_ratings", `{uid}/pairs`), nil)
end)

test.case("a match that a player never arrives at is cancelled", function(world: test.World)
	local ada, bob = table.unpack(crowd(world, 2))
	queue("duel", { ada })
	-- A player who logs out in a fight stays online until the fight is over, but takes no deliveries.
	ada:attack("dummy")
	world:wait(3)
	ada:request({ log_out = true })
	queue("duel", { bob })
	wait_for_map(world, { bob }, "pit")
	world:wait(12)
	test.equal({ bob.map, helpers.last_shown(bob) }, { "town", CANCELLED })
	test.equal(ratings(world, "duel", { bob }), { 0 })
end)

test.case("an operator's closing of the instance cancels the match", function(world: test.World)
	local ada, bob = table.unpack(crowd(world, 2))
	bob:teleport("town", 10, 11)
	queue("duel", { ada, bob })
	wait_for_map(world, { ada, bob }, "pit")
	defeat(world, ada, bob)
	world:close_instance("pit", "duel/1")
	world:wait(5)
	test.equal({ bob.x, bob.z, bob.health }, { 10, 11, 100 })
	test.equal({ bob.map, faction_of(bob, ada), helpers.last_shown(bob) }, { "town", "", CANCELLED })
	test.equal(ratings(world, "duel", { ada, bob }), { 0, 0 })
	test.equal(helpers.count_instances(world, "pit"), 0)
end)

-- Crashes

test.case("a match goes on after a crash, with its score and its teams", function(world: test.World)
	local ada, bob = duel(world)
	defeat(world, ada, bob)
	world:crash()
	test.equal({ ada.instance, bob.instance }, { "duel/1", "duel/1" })
	defeat(world, ada, bob)
	test.equal(ratings(world, "duel", { ada, bob }), { 1516, 1484 })
	test.equal(maps_of({ ada, bob }), { "town", "town" })
end)

test.case("a crash at any moment of a match's end changes the ratings once", function(world: test.World)
	local players = crowd(world, 2)
	local ada, bob = table.unpack(players)
	for round = 1, 12 do
		queue("duel", players)
		wait_for_map(world, players, "pit")
		defeat(world, ada, bob)
		world:wait(3)
		ada:walk_to(bob.x, bob.z)
		ada:attack("Bob")
		world:wait(round / 10)
		world:crash()
		wait_for_map(world, players, "town")
		local after = ratings(world, "duel", players)
		test.equal({ world:record("arenas_ratings", `{ada.uid}/duel`).wins, after[1] + after[2] }, { round, 3000 })
		test.equal({ faction_of(ada, bob), faction_of(bob, ada) }, { "", "" })
	end
end)

test.case("wrong options of an arena are refused", function(world: test.World)
	test.equal(world:call("arenas_wrong_options", true), {
		"team_size must be a whole number from 1 to 8",
		"duration_s must be a whole number from 1 to 86400",
		"it needs two teams, each with a faction and a point at",
		"its teams need different factions",
	})
end)
