--!strict
local windows = require("./windows")
local test = require("./marchland")

test.case("a death wears gear down, and the tinker repairs it", function(world: test.World)
	local ada = world:join("Ada", "mage")
	ada:give("coin", 5)
	ada:teleport("cave", 71, 27)
	world:wait_until(function()
		return ada.is_dead
	end)
	ada:respawn()
	test.equal(ada:stacks("wand")[1].data.durability, 95)

	ada:talk("tinker")
	windows.press(ada, "affixes", "repair:")
	test.equal({ ada:stacks("wand")[1].data.durability, ada:count("coin") }, { 100, 0 })
end)
