--!strict
local test = require("./marchland")

local function accept(world: test.World): test.Player
	local ada = world:join("Ada", "ranger")
	ada:talk("herbalist")
	ada:choose("accept")
	return ada
end

local function wait_for_end(world: test.World, player: test.Player)
	world:wait_until(function()
		return player:get("escort") ~= "walking"
	end, 200)
	world:wait(1)
end

test.case("a defended herbalist crosses the zone border, and pays once", function(world: test.World)
	local ada = accept(world)
	ada:walk_to(112, 145)
	world:wait_until(function()
		return #ada:sees("robber") == 2
	end)
	ada:kill("robber")
	ada:kill("robber")
	ada:walk_to(87, 165)
	wait_for_end(world, ada)
	test.equal({ ada:get("escort"), ada:count("coin") }, { "done", 30 })

	ada:teleport("vale", 135, 145)
	world:skip(200)
	ada:talk("herbalist")
	test.equal(ada.dialogue, { text = "Thank you again for your company.", choices = {} })
	test.equal({ ada:get("escort"), ada:count("coin") }, { "done", 30 })
end)

test.case("the escort fails if the robbers kill her, and can be tried again", function(world: test.World)
	local ada = accept(world)
	ada:walk_to(130, 145)
	local started = world.time
	wait_for_end(world, ada)
	assert(world.time - started < 60, "her death ends the quest, before the deadline does")
	test.equal({ ada:get("escort"), ada:count("coin") }, { "failed", 0 })

	world:wait(30)
	ada:talk("herbalist")
	ada:choose("accept")
	test.equal(ada:get("escort"), "walking")
end)

test.case("the escort fails for a player who goes elsewhere", function(world: test.World)
	local ada = accept(world)
	ada:teleport("cave", 21, 84)
	world:skip(181)
	test.equal(ada:get("escort"), "failed")
end)
