--!strict
local windows = require("./windows")
local test = require("./marchland")

test.case("the huntress pays for ore", function(world: test.World)
	local ada = world:join("Ada")
	ada:talk("huntress")
	test.equal(assert(ada:window("quests_huntress"), "the bounties are open").actions, { "accept:ore", "accept:boars" })
	ada:press("quests_huntress", "accept:ore")
	ada:talk("ore_vein")
	ada:talk("huntress")
	windows.press(ada, "quests_huntress", "complete:")
	test.equal({ ada:count("ore"), ada:count("coin") }, { 0, 15 })
end)
