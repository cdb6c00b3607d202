--!strict
local test = require("./marchland")

test.case("the guards kill the stray wolves, and a bystander earns nothing", function(world: test.World)
	local ada = world:join("Ada", "warden")
	ada:teleport("vale", 145, 185)
	test.equal(#ada:sees("stray_wolf"), 2)
	world:wait_until(function()
		return #ada:sees("stray_wolf") == 0
	end, 30)
	test.equal({ #ada:sees("guard"), ada.health, ada.experience }, { 2, 140, 0 })
end)

test.case("a player cannot attack a guard", function(world: test.World)
	local ada = world:join("Ada", "warden")
	ada:teleport("vale", 147, 195)
	test.refused("not_attackable", function()
		ada:attack("guard")
	end)
end)
