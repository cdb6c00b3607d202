--!strict
local windows = require("./windows")
local test = require("./marchland")

test.case("the banker keeps a deposit through a crash", function(world: test.World)
	local ada = world:join("Ada")
	ada:talk("banker")
	windows.press(ada, "bank", `deposit:{ada:stacks("potion")[1].id}`, { count = "2" })
	world:crash()
	test.equal(ada:count("potion"), 1)
	ada:talk("banker")
	windows.press(ada, "bank", "withdraw:", { count = "" })
	test.equal(ada:count("potion"), 3)
end)
