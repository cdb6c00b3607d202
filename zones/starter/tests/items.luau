--!strict
-- `marchland test DIR` runs every test in this folder. marchland.luau beside it lists all that a test can do.
local test = require("./marchland")

test.case("a potion that is used stays used after a crash", function(world: test.World)
	local ada = world:join("Ada", "adventurer")
	test.equal(ada:count("potion"), 2)
	ada:use("potion")
	world:crash()
	test.equal(ada:count("potion"), 1)
end)
