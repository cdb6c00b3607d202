--!strict
local helpers = require("./lib/helpers")
local test = require("./marchland")

local function next_day(world: test.World)
	helpers.skip_to_hour(world, 0)
	world:wait(2)
end

local function claim(player: test.Player): string
	player:say("/daily")
	return helpers.press(player, "daily", "claim")
end

test.case("a claim works once a day, whatever logouts and crashes there are", function(world: test.World)
	local ada = world:join("Ada")
	ada:say("/ration")
	ada:log_out()
	ada:log_in()
	ada:say("/ration")
	world:crash()
	ada:say("/ration")
	test.equal(ada:count("bone"), 1)
	next_day(world)
	ada:say("/ration")
	ada:say("/ration")
	test.equal(ada:count("bone"), 2)
end)

test.case("a weekly counter lasts from Friday until Monday", function(world: test.World)
	local ada = world:join("Ada")
	ada:say("/dig 2")
	next_day(world)
	next_day(world)
	test.equal(helpers.command(ada, "/dig 3"), "Digs: 5")
	next_day(world)
	test.equal(helpers.command(ada, "/dig 1"), "Digs: 1")
end)

test.case("a counter refuses huge, negative, fractional, NaN and empty amounts", function(world: test.World)
	local ada = world:join("Ada")
	for _, amount in { "1e10", "-1", "0.5", "nan", "" } do
		test.equal(helpers.command(ada, `/dig {amount}`), "Refused.")
	end
	test.equal(helpers.command(ada, "/dig 0"), "Digs: 0")
end)

test.case("the login reward opens until it is claimed, and is paid once", function(world: test.World)
	local ada = world:join("Ada")
	world:wait(1)
	test.equal(helpers.press(ada, "daily", "claim"), "You have claimed the reward for day 1.")
	test.equal(helpers.window(ada, "daily").actions, {})
	world:crash()
	world:wait(1)
	test.equal(ada:window("daily"), nil)
	test.equal(ada:count("coin"), 10)
end)

test.case("a streak's rewards go round and sum to their days, and a missed day ends it", function(world: test.World)
	local ada = world:join("Ada")
	for day = 1, 3 do
		test.equal(claim(ada), `You have claimed the reward for day {day}.`)
		next_day(world)
	end
	test.equal({ ada:count("coin"), ada:count("hat") }, { 10 + 20 + 10, 1 })
	next_day(world)
	test.equal(claim(ada), "You have claimed the reward for day 1.")
end)

test.case("a login reward that does not fit can be claimed later", function(world: test.World)
	local ada = world:join("Ada")
	helpers.fill_bag(ada)
	test.refused("bag_full", function()
		claim(ada)
	end)
	ada:drop("hat")
	test.equal(claim(ada), "You have claimed the reward for day 1.")
	test.equal(ada:count("coin"), 10)
end)

test.case("huge, negative, fractional and NaN rewards stop the load", function(world: test.World)
	helpers.expect_amount_errors(world, "daily_wrong_rewards", "a whole count of at least 1")
end)
