--!strict
local test = require("./marchland")

test.case("four players in the queue fight two against two, and go back to the village", function(world: test.World)
	local ada = world:join("Ada", "warden")
	local bob = world:join("Bob", "ranger")
	local cy = world:join("Cy", "mage")
	local uwe = world:join("Uwe", "healer", "de")
	for _, player in { ada, bob, cy, uwe } do
		player:talk("arena_master")
		player:press("arenas", "join:pairs")
	end
	world:wait_until(function()
		return ada.map == "arena" and bob.map == "arena" and cy.map == "arena"
	end)
	ada:attack("Cy")
	bob:attack("Cy")
	world:wait_until(function()
		return cy.map == "vale"
	end, 30)
	world:wait(1)
	test.equal({ ada.map, bob.map, uwe.map }, { "vale", "vale", "vale" })
	test.equal(cy.is_dead, false)
	test.equal(ada.shown[#ada.shown], "You have won. Your rating is 1516 (+16).")
	test.equal(uwe.shown[#uwe.shown], "Du hast verloren. Deine Wertung ist 1484 (-16).")
end)
