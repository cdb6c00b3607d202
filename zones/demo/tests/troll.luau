--!strict
local test = require("./marchland")

test.case("the troll goes through its phases, and is back after ten minutes", function(world: test.World)
	local party: { test.Player } = {}
	for index, name in { "Ada", "Bob", "Cy", "Di" } do
		party[index] = world:join(name, "warden")
		party[index]:give_experience(1_000_000)
	end
	for _, player in party do
		player:teleport("cave", 71, 30)
		player:attack("troll")
	end
	local ada = party[1]
	ada:kill("troll")
	test.equal(ada.heard, { "Little wings, to me!", "Enough!", "Back... to stone..." })

	for _, player in party do
		player:teleport("vale", 145, 145)
	end
	world:skip(500)
	ada:teleport("cave", 71, 30)
	test.equal(#ada:sees("troll"), 0)
	world:skip(100)
	test.equal(#ada:sees("troll"), 1)
end)
