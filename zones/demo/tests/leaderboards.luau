--!strict
local test = require("./marchland")

test.case("the week's best hunter is paid", function(world: test.World)
	local ada = world:join("Ada", "warden")
	ada:teleport("vale", 141, 217)
	ada:kill("boar")
	ada:log_out()
	world:skip(7 * 24 * 60 * 60)
	ada:log_in()
	world:wait(1)
	test.equal(ada:count("coin"), 500)
end)
