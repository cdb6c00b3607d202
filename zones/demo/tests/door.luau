--!strict
local test = require("./marchland")

local function is_closed(player: test.Player): boolean
	return player:sees("storehouse_door")[1].is_blocking
end

test.case("without the key there is no way into the storehouse", function(world: test.World)
	local ada = world:join("Ada", "mage")
	ada:walk_to(163, 152)
	ada:walk_to(163, 155)
	ada:talk("storehouse_door")
	test.equal(ada.shown[#ada.shown], "The door is locked. The smith sells the key.")
	test.refused("unreachable", function()
		ada:walk_to(163, 161)
	end)
	ada:cast("blink")
	assert(ada.z < 157, "the door stops a blink")
end)

test.case("the key opens the door, which closes again and lets a player out", function(world: test.World)
	local ada = world:join("Ada")
	ada:give("storehouse_key")
	ada:walk_to(163, 155)
	ada:talk("storehouse_door")
	test.equal(is_closed(ada), false)
	ada:talk("storehouse_chest")
	ada:talk("storehouse_chest")
	test.equal(ada:count("tonic"), 2)

	ada:drop("storehouse_key")
	world:wait(10)
	test.equal(is_closed(ada), true)
	ada:walk_to(163, 159)
	ada:talk("storehouse_door")
	ada:walk_to(163, 152)
	test.equal(ada.z, 152)
end)

test.case("a door that closes on a player does not trap it", function(world: test.World)
	local ada = world:join("Ada")
	ada:give("storehouse_key")
	ada:walk_to(163, 155)
	ada:talk("storehouse_door")
	ada:walk_to(163, 157)
	world:wait(10)
	ada:walk_to(163, 152)
	test.equal({ is_closed(ada), ada.z }, { true, 152 })
end)
