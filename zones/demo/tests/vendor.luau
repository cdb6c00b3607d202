--!strict
local test = require("./marchland")

test.case("the smith buys ore, and offers only what the player can pay for", function(world: test.World)
	local ada = world:join("Ada")
	ada:give("ore", 3)
	ada:talk("smith")
	test.refused("not_offered", function()
		ada:press("vendor", "storehouse_key")
	end)
	ada:press("vendor", "sell")
	test.equal(ada:window("vendor"), {
		title = "Smithy",
		texts = { "You have 15 coins." },
		items = { "storehouse_key", "dagger", "shield" },
		actions = { "storehouse_key" },
	})
	ada:press("vendor", "storehouse_key")
	test.equal({ ada:count("ore"), ada:count("coin"), ada:count("storehouse_key") }, { 0, 5, 1 })
end)

test.case("the shop closes when the player walks away", function(world: test.World)
	local ada = world:join("Ada")
	ada:give("coin", 20)
	ada:talk("smith")
	ada:press("vendor", "storehouse_key")
	ada:walk_to(130, 145)
	test.equal(ada:window("vendor"), nil)
end)
