--!strict
local test = require("./marchland")

local WINDOWS: { [string]: string } = { guild = "guilds", friends = "friends", top = "leaderboards", events = "events" }

test.case("each of the crier's choices opens a window", function(world: test.World)
	local ada = world:join("Ada")
	for choice, window in WINDOWS do
		ada:talk("crier")
		ada:choose(choice)
		assert(ada:window(window), `{choice} opens {window}`)
	end
end)
