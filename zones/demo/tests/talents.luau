--!strict
local test = require("./marchland")

test.case("each level earns a point, which only its owner sees", function(world: test.World)
	local ada = world:join("Ada", "warden")
	local bob = world:join("Bob", "warden")
	ada:give_experience(300)
	world:wait(1)
	test.equal({ ada.level, ada:property("talent_points") }, { 3, 2 })
	test.equal(bob:sees("Ada")[1].properties, {})
end)

test.case("talents raise stats and teach an ability, and outlast a crash", function(world: test.World)
	local ada = world:join("Ada", "warden")
	ada:give_experience(300)
	local attack = ada:stat("attack")
	ada:say("/talents")
	ada:press("talents", "sprint")
	test.equal(ada:window("talents"), {
		title = "Talents",
		texts = { "You have one talent point." },
		items = {},
		actions = { "toughness", "might" },
	})
	ada:press("talents", "might")
	test.refused("not_offered", function()
		ada:press("talents", "toughness")
	end)

	world:crash()
	test.equal({ ada:stat("attack"), ada:property("talent_points") }, { attack + 2, 0 })
	ada:cast("sprint")
	test.equal(ada.effects, { "sprinting" })
end)

test.case("toughness adds 20 health", function(world: test.World)
	local ada = world:join("Ada", "warden")
	ada:give_experience(100)
	local health = ada.health
	ada:say("/talents")
	ada:press("talents", "toughness")
	world:wait(15)
	test.equal(ada.health, health + 20)
end)
