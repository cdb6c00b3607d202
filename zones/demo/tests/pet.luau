--!strict
local test = require("./marchland")

local function join_with_hound(world: test.World): test.Player
	local ada = world:join("Ada", "warden")
	ada:talk("kennel_master")
	ada:choose("take")
	return ada
end

test.case("the hound follows over a zone border and through a warp", function(world: test.World)
	local ada = join_with_hound(world)
	ada:walk_to(215, 135)
	world:wait(2)
	local hound = assert(ada.pet, "the hound has crossed the border")
	assert(math.abs(hound.x - ada.x) < 5, "the hound is at heel")

	ada:teleport("vale", 253, 63)
	ada:walk_to(253, 55)
	world:wait(1)
	test.equal({ ada.map, #ada:sees("hound") }, { "cave", 1 })
end)

test.case("the hound's kill earns its owner the experience", function(world: test.World)
	local ada = join_with_hound(world)
	ada:teleport("vale", 181, 97)
	ada:order_pet("attack", "hare")
	world:wait_until(function()
		return ada.experience > 0
	end, 30)
	test.equal(ada.experience, 10)
end)

test.case("the kennel master takes the hound back", function(world: test.World)
	local ada = join_with_hound(world)
	ada:talk("kennel_master")
	ada:choose("return")
	test.equal(ada.pet, nil)
end)
