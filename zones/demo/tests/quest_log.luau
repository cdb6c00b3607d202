--!strict
local test = require("./marchland")

local function read_log(player: test.Player): { string }
	player:say("/quests")
	return assert(player:window("quests"), "the log is open").texts
end

test.case("the log has a line for each quest that the player has taken", function(world: test.World)
	local ada = world:join("Ada", "ranger")
	test.equal(read_log(ada), { "You have no quests. Ask the reeve or the herbalist." })
	ada:talk("reeve")
	ada:choose("accept")
	ada:talk("herbalist")
	ada:choose("accept")
	test.equal(read_log(ada), { "Hares: hunt 3 more hares.", "Escort: bring the herbalist to the marsh." })

	ada:set("hares", 3)
	ada:set("escort", "failed")
	test.equal(read_log(ada), { "Hares: return to the reeve.", "Escort: failed. Ask the herbalist again." })
	ada:set("hares", "paid")
	ada:set("escort", "done")
	test.equal(read_log(ada), { "Hares: done.", "Escort: done." })
end)
