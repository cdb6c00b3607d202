--!strict
local helpers = require("./lib/helpers")
local test = require("./marchland")

local function order(world: test.World, action: string, event: string): boolean
	local answer = world:call("events", { action = action, event = event })
	world:wait(2)
	return answer.ok
end

test.case("an event fills its spawns until its time is up, and a missed goal pays nobody", function(world: test.World)
	local ada = world:join("Ada")
	test.equal(#ada:sees("raider"), 0)
	test.equal({ order(world, "start", "raid"), order(world, "start", "raid") }, { true, false })
	test.equal(helpers.times_shown(ada, "The Raid has begun."), 1)
	ada:kill("raider")
	ada:say("/help raid 9")
	ada:say("/events")
	test.equal(helpers.has_text(ada, "events", "Progress: 10 of 100"), true)
	test.equal(helpers.has_text(ada, "events", "Your part: 10"), true)
	world:crash()
	world:wait(2)
	test.equal(#ada:sees("raider"), 1)
	world:skip(130)
	test.equal(helpers.last_shown(ada), "The Raid has ended.")
	test.equal({ #ada:sees("raider"), ada:count("coin") }, { 0, 0 })
	test.equal(world:record("events_participants", `raid/1/{ada.uid}`), nil)
	test.equal(world:record("events_progress", "raid/1"), nil)
end)

test.case("the parts sum to the goal, which pays those who did enough once", function(world: test.World)
	local players = helpers.crowd(world, 4)
	players[2]:teleport("wilds", 16, 16)
	helpers.fill_bag(players[1])
	order(world, "start", "raid")
	players[2]:say("/help raid 30")
	players[2]:log_out()
	players[3]:say("/help raid 1")
	players[1]:say("/help raid 9")
	test.equal(helpers.command(players[1], "/help raid 60"), "Progress: 100")
	world:wait(3)
	test.equal(helpers.last_shown(players[4]), "The Raid has been won.")
	test.equal(helpers.command(players[4], "/help raid 5"), "Refused.")
	for _ = 1, 4 do
		world:crash()
		world:wait(1)
	end
	players[2]:log_in()
	world:wait(5)
	for number, coins in { 50, 50, 0, 0 } do
		test.equal(players[number]:count("coin"), coins)
	end
end)

test.case("huge, negative, fractional, NaN and empty contributions are refused", function(world: test.World)
	local ada = world:join("Ada")
	order(world, "start", "raid")
	for _, amount in { "1e10", "-1", "0", "1.5", "nan", "" } do
		test.equal(helpers.command(ada, `/help raid {amount}`), "Refused.")
	end
	test.equal(world:record("events_progress", "raid/1"), nil)
end)

test.case("a scheduled event with no goal pays at its end, and a formula sees it", function(world: test.World)
	local ada = world:join("Ada")
	helpers.skip_to_hour(world, 20)
	order(world, "start", "raid")
	ada:say("/help feast 1")
	ada:kill("raider")
	world:wait(1)
	test.equal(ada.experience, 20)
	world:skip(620)
	test.equal(ada:count("bone"), 1)
	order(world, "start", "raid")
	ada:kill("raider")
	world:wait(1)
	test.equal(ada.experience, 30)
end)

test.case("a stopped event pays nobody, and its next run starts from nothing", function(world: test.World)
	local ada = world:join("Ada")
	order(world, "start", "raid")
	ada:say("/help raid 99")
	test.equal({ order(world, "stop", "raid"), order(world, "stop", "raid") }, { true, false })
	order(world, "start", "raid")
	test.equal(helpers.command(ada, "/help raid 2"), "Progress: 2")
	world:wait(8)
	test.equal(ada:count("coin"), 0)
	test.equal(world:record("events_participants", `raid/2/{ada.uid}`), { amount = 2 })
end)

test.case("more participants than one job handles are paid, and a deleted one is dropped", function(world: test.World)
	local ada = world:join("Ada")
	local bob = world:join("Bob")
	order(world, "start", "raid")
	for number = 1, 130 do
		local uid = string.format("00000000-0000-0000-0000-%012d", number)
		world:set_record("events_participants", `raid/1/{uid}`, { amount = 2 })
	end
	local deleted = `raid/1/{bob.uid}`
	bob:say("/help raid 2")
	bob:delete()
	ada:say("/help raid 98")
	world:wait(12)
	test.equal(ada:count("coin"), 50)
	test.equal(world:record("events_participants", deleted), nil)
	test.equal(world:jobs("events_settle"), {})
end)

test.case("a call with no such event or action starts nothing", function(world: test.World)
	for _, request in { 7, {}, { action = "start", event = "flood" }, { event = "raid" } } :: { any } do
		test.equal(world:call("events", request).ok, false)
	end
	test.equal(world:record("events_runs", "raid"), nil)
end)

test.case("huge, negative, fractional and NaN rewards stop the load", function(world: test.World)
	helpers.expect_amount_errors(world, "events_wrong_rewards", "a whole count of at least 1")
end)
