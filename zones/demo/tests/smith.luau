--!strict
local windows = require("./windows")
local test = require("./marchland")

test.case("one vein's ore pays for the storehouse key", function(world: test.World)
	local ada = world:join("Ada")
	ada:talk("ore_vein")
	ada:talk("smith")
	windows.press(ada, "shop_smith", "bag")
	windows.press(ada, "shop_smith", "sell:5:", { count = "2" })
	windows.press(ada, "shop_smith", "goods")
	windows.press(ada, "shop_smith", "buy:10:storehouse_key", { count = "1" })
	test.equal({ ada:count("ore"), ada:count("coin"), ada:count("storehouse_key") }, { 0, 0, 1 })

	ada:walk_to(130, 145)
	test.equal(ada:window("shop_smith"), nil)
end)
