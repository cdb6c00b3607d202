--!strict
local test = require("./marchland")

test.case("the reeve pays once for three hares, even through a crash", function(world: test.World)
	local ada = world:join("Ada", "ranger")
	ada:talk("reeve")
	ada:choose("accept")

	ada:teleport("vale", 181, 97)
	for _ = 1, 3 do
		ada:kill("hare")
	end
	test.equal(ada.shown[#ada.shown], "Return to the reeve.")

	ada:teleport("vale", 145, 140)
	ada:talk("reeve")
	world:crash()
	ada:talk("reeve")
	test.equal(ada:count("coin"), 50)
end)

test.case("hares do not count before the quest is taken", function(world: test.World)
	local ada = world:join("Ada", "ranger")
	ada:teleport("vale", 181, 97)
	ada:kill("hare")
	test.equal(ada:get("hares"), nil)
end)
