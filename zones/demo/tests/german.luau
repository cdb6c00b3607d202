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
		uwe:talk("pedlar")
		test.equal(assert(uwe.dialogue, "the shop is open").text, `Was darf es sein? {purse}`)
	end
end)

test.case("the welcome, the reeve and a standard module are in German too", function(world: test.World)
	local uwe = world:join("Uwe", "warden", "de")
	assert(string.find(uwe.shown[1], "^Willkommen in Thornvale"), "the welcome is in German")
	uwe:talk("reeve")
	test.equal(uwe.dialogue, { text = "Hasen fressen unsere Gärten kahl. Jagst du 3 davon?", choices = { "accept" } })
	uwe:talk("smith")
	test.equal(assert(uwe:window("shop_smith"), "the shop is open").texts[1], "Du kannst 0 ausgeben.")
end)
