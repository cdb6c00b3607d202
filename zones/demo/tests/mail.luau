--!strict
local windows = require("./windows")
local test = require("./marchland")

test.case("the courier has the reeve's letter for whoever slays the troll", function(world: test.World)
	local ada = world:join("Ada", "warden")
	ada:give_experience(1_000_000)
	ada:give("troll_club", 1, { stats = { attack = 200 } })
	ada:equip("troll_club")
	ada:teleport("cave", 71, 30)
	ada:kill("troll")

	ada:teleport("vale", 145, 145)
	ada:talk("courier")
	windows.press(ada, "mail", "read:")
	windows.press(ada, "mail", "take:")
	test.equal(ada:count("hearthstone"), 2)
end)
