--!strict
local test = require("./marchland")

test.case("each player reads names and speech in its own language", function(world: test.World)
	local ada = world:join("Ada", "warden", "en")
	local uwe = world:join("Uwe", "warden", "de-AT")
	test.equal({ ada:sees("smith")[1].name, uwe:sees("smith")[1].name }, { "Smith", "Schmied" })
	uwe:talk("herbalist")
	uwe:choose("accept")
	test.equal(ada.heard, { "To the marsh, then. Stay close." })
	test.equal(uwe.heard, { "Dann auf zum Sumpf. Bleib in meiner Nähe." })
end)

test.case("German has plurals and arguments", function(world: test.World)
	local uwe = world:join("Uwe", "warden", "de")
	for _, purse in { "Du hast eine Münze.", "Du hast 2 Münzen." } do
		uwe:give("coin")
		uwe:talk("smith")
		test.equal(assert(uwe:window("vendor"), "the shop is open").texts, { purse })
	end
end)

test.case("the welcome, the reeve and the pedlar are in German too", function(world: test.World)
	local uwe = world:join("Uwe", "warden", "de")
	test.equal(uwe.shown, { "Willkommen in Thornvale. Der Vogt hat Arbeit für dich, und die Oststraße endet an einer Höhle." })
	uwe:talk("reeve")
	test.equal(uwe.dialogue, { text = "Hasen fressen unsere Gärten kahl. Jagst du 3 davon?", choices = { "accept" } })
	uwe:talk("pedlar")
	test.equal(assert(uwe.dialogue, "the shop is open").text, "Was darf es sein? Du hast 0 Münzen.")
end)
