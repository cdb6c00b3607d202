--!strict
local windows = require("./windows")
local test = require("./marchland")

test.case("the highest bidder wins after a quarter of an hour", function(world: test.World)
	local ada = world:join("Ada")
	local bob = world:join("Bob")
	ada:give("coin", 1)
	bob:give("coin", 20)
	ada:talk("auctioneer")
	ada:press("auction", "tab:sell")
	windows.press(ada, "auction", `sell:{ada:stacks("potion")[1].id}`, { count = "", price = "20", buyout = "" })
	bob:talk("auctioneer")
	windows.press(bob, "auction", "bid:", { amount = "20" })

	world:skip(15 * 60 + 5)
	for _, player in { ada, bob } do
		player:press("auction", "tab:claims")
		player:press("auction", "collect_all")
	end
	test.equal({ ada:count("coin"), bob:count("potion") }, { 19, 6 })
end)
