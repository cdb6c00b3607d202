--!strict
local test = require("./marchland")

test.case("a mined vein stays gone through a crash, and is back after 20 s", function(world: test.World)
	local ada = world:join("Ada")
	test.equal(#ada:sees("ore_vein"), 2)
	ada:talk("ore_vein")
	test.equal({ ada:count("ore"), #ada:sees("ore_vein") }, { 2, 1 })
	world:crash()
	world:wait(10)
	test.equal({ ada:count("ore"), #ada:sees("ore_vein") }, { 2, 1 })
	world:wait(10)
	test.equal(#ada:sees("ore_vein"), 2)
end)
