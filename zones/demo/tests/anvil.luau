--!strict
local test = require("./marchland")

test.case("one vein's ore makes a dagger with rolled data", function(world: test.World)
	local ada = world:join("Ada", "warden")
	ada:give("ore", 2)
	ada:talk("anvil")
	local second_recipe = assert(ada:window("crafting"), "the anvil is open").actions[2]
	ada:press("crafting", second_recipe, { count = "1" })
	test.equal({ ada:count("ore"), ada:stacks("dagger")[1].data.durability }, { 0, 100 })
end)
