--!strict
local test = require("./marchland")

-- Has a player provoke the giant, and stand there until `is_done`.
local function suffer(world: test.World, player: test.Player, is_done: () -> boolean)
	player:teleport("vale", 161, 60)
	player:attack("giant")
	world:wait_until(is_done)
end

test.case("mend heals one friend, and the circle heals all who are near", function(world: test.World)
	local ada = world:join("Ada", "healer")
	local bob = world:join("Bob", "warden")
	suffer(world, bob, function()
		return bob.health < 40
	end)
	bob:teleport("vale", 145, 110)
	ada:teleport("vale", 147, 110)

	local before = bob.health
	ada:cast("mend", "Bob")
	assert(bob.health >= before + 25, "mend heals about 35")
	before = bob.health
	ada:cast("healing_circle")
	assert(bob.health >= before + 17, "the circle heals about 21")
end)

test.case("cleanse ends a toad's poison", function(world: test.World)
	local ada = world:join("Ada", "healer")
	ada:teleport("vale", 81, 205)
	ada:attack("toad")
	world:wait_until(function()
		return #ada.effects > 0
	end)
	ada:walk_to(ada.x + 12, ada.z)
	test.equal(ada.effects, { "poisoned" })
	ada:cast("cleanse", "Ada")
	test.equal(ada.effects, {})
end)

test.case("revive raises a dead player where it lies", function(world: test.World)
	local ada = world:join("Ada", "healer")
	local bob = world:join("Bob", "seer")
	suffer(world, bob, function()
		return bob.is_dead
	end)
	local where = { bob.x, bob.z }
	ada:teleport("vale", 161, 66)
	ada:cast("revive", "Bob")
	test.equal({ bob.is_dead, { bob.x, bob.z } }, { false, where })
	assert(bob.health >= 40 and bob.health < 45, "half of 80")
	test.equal(bob.shown[#bob.shown], "Ada has brought you back.")
end)
