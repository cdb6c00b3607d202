--!strict
local helpers = require("./lib/helpers")
local test = require("./marchland")

local function end_season(world: test.World)
	world:call("end_season", "points")
	world:wait(8)
end

test.case("scores add up, and of equal scores the earlier ranks higher", function(world: test.World)
	local players = helpers.crowd(world, 3)
	players[3]:say("/points 5")
	players[2]:say("/points 2")
	world:wait(1)
	test.equal(helpers.command(players[2], "/points 3"), "Points: 5")
	players[1]:say("/points 9")
	players[1]:say("/top")
	players[1]:press("leaderboards", "show:points")
	local texts = helpers.window(players[1], "leaderboards").texts
	for _, text in { "1. Player1: 9", "2. Player3: 5", "3. Player2: 5", "Your score: 9" } do
		test.equal(table.find(texts, text) ~= nil, true)
	end
end)

test.case("a board of times keeps each player's lowest", function(world: test.World)
	local ada = world:join("Ada")
	local bob = world:join("Bob")
	ada:say("/race 31.5")
	bob:say("/race 40")
	test.equal(helpers.command(ada, "/race 35"), "Too slow.")
	test.equal(helpers.command(bob, "/race 30"), "A best time.")
	test.equal(world:call("top", "race"), { { uid = bob.uid, score = 30 }, { uid = ada.uid, score = 31.5 } })
end)

test.case("huge, infinite, NaN and empty scores are refused", function(world: test.World)
	local ada = world:join("Ada")
	for _, amount in { "1e16", "-1e16", "inf", "nan", "" } do
		test.equal(helpers.command(ada, `/points {amount}`), "Refused.")
	end
	test.equal(world:call("top", "points"), {})
end)

test.case("a long board has pages", function(world: test.World)
	local players = helpers.crowd(world, 12)
	for number, player in players do
		player:say(`/points {number}`)
	end
	players[1]:say("/top")
	players[1]:press("leaderboards", "show:points")
	test.equal(helpers.has_text(players[1], "leaderboards", "12. Player1: 1"), false)
	players[1]:press("leaderboards", "show:points:1:2")
	test.equal(helpers.has_text(players[1], "leaderboards", "12. Player1: 1"), true)
end)

test.case("a season ends on time, and through crashes the prizes sum to what is offered", function(world: test.World)
	local players = helpers.crowd(world, 4)
	for number, player in players do
		player:say(`/points {10 - number}`)
	end
	helpers.fill_bag(players[1])
	players[2]:log_out()
	helpers.skip_to_hour(world, 2)
	test.equal(helpers.command(players[4], "/points 50"), "Points: 50")
	for _ = 1, 4 do
		world:crash()
		world:wait(1)
	end
	players[2]:log_in()
	world:wait(5)
	for number, coins in { 100, 10, 10, 0 } do
		test.equal(players[number]:count("coin"), coins)
	end
	test.equal(players[1]:count("hat"), helpers.BAG_SIZE + 1)
	test.equal(helpers.times_shown(players[2], "You have won a reward for place 2 in Points."), 1)
end)

test.case("the last season can be looked at, and older ones are removed", function(world: test.World)
	local ada = world:join("Ada")
	ada:say("/points 7")
	for number = 1, 120 do
		local uid = string.format("00000000-0000-4000-8000-%012d", number)
		local row = { board = "points", season = 1, uid = uid, score = -number, tiebreak = 0 }
		world:set_record("leaderboards_scores", `points/1/{uid}`, row)
	end
	end_season(world)
	ada:say("/points 1")
	ada:say("/top")
	ada:press("leaderboards", "show:points")
	ada:press("leaderboards", "show:points:1:1")
	test.equal(helpers.has_text(ada, "leaderboards", "1. Ada: 7"), true)
	end_season(world)
	test.equal(world:record("leaderboards_scores", `points/1/{ada.uid}`), nil)
	test.equal(world:record("leaderboards_scores", `points/2/{ada.uid}`).score, 1)
	test.equal(ada:count("coin"), 200)
end)

test.case("a deleted character leaves every board", function(world: test.World)
	local ada = world:join("Ada")
	ada:say("/points 7")
	ada:say("/race 7")
	ada:delete()
	world:wait(8)
	test.equal({ world:call("top", "points"), world:call("top", "race") }, { {}, {} })
end)

test.case("huge, negative, fractional and NaN rewards stop the load", function(world: test.World)
	helpers.expect_amount_errors(world, "leaderboards_wrong_rewards", "a whole count of at least 1")
end)
