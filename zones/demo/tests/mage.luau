--!strict
local test = require("./marchland")

-- Puts a mage 6 m south of the two straw golems, facing them.
local function join_at_golems(world: test.World): test.Player
	local ada = world:join("Ada", "mage")
	ada:teleport("vale", 154, 115)
	ada:walk_to(154, 113)
	return ada
end

local function count_hurt(player: test.Player): number
	local hurt = 0
	for _, golem in player:sees("straw_golem") do
		hurt += if golem.health < 1000 then 1 else 0
	end
	return hurt
end

test.case("a firebolt costs mana, and hurts one enemy after its cast time", function(world: test.World)
	local ada = join_at_golems(world)
	local started = world.time
	ada:cast("firebolt", "straw_golem")
	assert(world.time - started >= 1.5, "the cast takes 1.5 s")
	test.equal(count_hurt(ada), 1)
	test.equal(ada:resource("mp"), 114)
end)

test.case("ignite stacks three times, and each stack burns", function(world: test.World)
	local ada = join_at_golems(world)
	for _ = 1, 4 do
		ada:cast("ignite", "straw_golem")
		world:wait(1)
	end
	local before = ada:sees("straw_golem")[1]
	test.equal(before.effects, { "burning" })
	world:wait(2)
	test.equal(before.health - ada:sees("straw_golem")[1].health, 2 * 3 * 2)
end)

test.case("flame fan reaches only what is in front", function(world: test.World)
	local ada = join_at_golems(world)
	ada:walk_to(154, 114)
	ada:cast("flame_fan")
	test.equal(count_hurt(ada), 0)
	world:wait(6)
	ada:walk_to(154, 113)
	ada:cast("flame_fan")
	test.equal(count_hurt(ada), 2)
end)

test.case("the frost spells share a cooldown", function(world: test.World)
	local ada = join_at_golems(world)
	ada:walk_to(154, 109)
	ada:cast("frost_lance", "straw_golem")
	test.equal(ada:sees("straw_golem")[1].effects, { "slowed" })
	test.refused("not_ready", function()
		ada:cast("frost_nova")
	end)
	world:wait(8)
	ada:cast("frost_nova")
	for _, golem in ada:sees("straw_golem") do
		test.equal(golem.effects, { "stunned" })
	end
end)

test.case("blink goes 8 m ahead, but not through a wall", function(world: test.World)
	local ada = join_at_golems(world)
	ada:cast("blink")
	test.equal({ math.round(ada.x), math.round(ada.z) }, { 154, 105 })
	world:wait(10)
	ada:walk_to(154, 113)
	ada:cast("blink")
	assert(ada.z > 113 and ada.z < 116, "the village's wall is at z = 116")
end)

test.case("a meteor comes at level 2, and hits a circle round a point", function(world: test.World)
	local ada = join_at_golems(world)
	test.refused("no_such_action", function()
		ada:cast("meteor", 154, 107)
	end)
	ada:give_experience(100)
	ada:cast("meteor", 145, 107)
	test.equal(count_hurt(ada), 0)
	world:wait(12)
	ada:cast("meteor", 154, 107)
	test.equal(count_hurt(ada), 2)
end)

test.case("drain life moves health from the enemy to the mage", function(world: test.World)
	local ada = world:join("Ada", "mage")
	ada:give_experience(300)
	ada:teleport("vale", 161, 67)
	ada:cast("frost_lance", "giant")
	world:wait_until(function()
		return ada.health < 80
	end)
	local own, giant = ada.health, ada:sees("giant")[1].health
	ada:cast("drain_life", "giant")
	assert(ada.health > own, "the mage is healed")
	test.equal(giant - ada:sees("giant")[1].health, ada:stat("magic_attack"))
end)
