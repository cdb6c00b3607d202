--!strict
local test = require("./marchland")

test.case("two players who ask each other become friends", function(world: test.World)
	local ada = world:join("Ada")
	local bob = world:join("Bob")
	ada:say("/friends Bob")
	bob:say("/friends Ada")
	test.equal(bob.shown[#bob.shown], "Ada is now your friend.")
end)
