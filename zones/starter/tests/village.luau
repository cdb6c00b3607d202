--!strict
local test = require("./marchland")

test.case("the meadow warns a player only once", function(world: test.World)
	local ada = world:join("Ada")
	for _ = 1, 2 do
		ada:walk_to(22, 12)
		ada:walk_to(10, 12)
	end
	test.equal(ada:get("has_seen_meadow"), true)
	-- The first text is the world's welcome.
	test.equal({ table.unpack(ada.shown, 2) }, { "Rats have overrun the meadow." })
end)
