--!strict
local test = require("./marchland")

test.case("the innkeeper has one gift a day", function(world: test.World)
	local ada = world:join("Ada")
	ada:talk("innkeeper")
	ada:press("daily", "claim")
	test.refused("not_offered", function()
		ada:press("daily", "claim")
	end)
	test.equal(ada:count("coin"), 30)
end)
