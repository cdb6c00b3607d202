--!strict
local test = require("./marchland")
local support = require("./support")

local FORGE = "crafting_forge"

local function crafter(world: test.World, items: { [string]: number }): test.Player
	local ada = world:join("Ada")
	for item, count in items do
		ada:give(item, count)
	end
	ada:talk("smith")
	return ada
end

local function craft(player: test.Player, recipe: string, count: string, window: string?)
	support.press(player, window or FORGE, `^craft:%d+:{recipe}$`, count)
end

test.case("a recipe takes its ingredients and fee for each attempt, and outlasts a crash", function(world: test.World)
	local ada = crafter(world, { ore = 3, wood = 5, coin = 10 })
	craft(ada, "arrow", "2")
	test.equal(support.last_shown(ada), "Crafted: 2.")
	world:crash()
	test.equal({ ada:count("arrow"), ada:count("ore"), ada:count("wood"), ada:count("coin") }, { 10, 1, 1, 4 })
end)

test.case("an object and a command each open their own station", function(world: test.World)
	local ada = world:join("Ada")
	ada:give("herb", 2)
	ada:give("ore")
	ada:say("/craft")
	test.equal(assert(ada:window("crafting")).items, { "potion", "herb" })
	craft(ada, "potion", "1", "crafting")
	ada:talk("anvil")
	ada:press(FORGE, "page:2")
	craft(ada, "stone", "1")
	test.equal({ ada:count("potion"), ada:count("stone") }, { 1, 1 })
	ada:walk_to(70, 70)
	test.equal(ada:window(FORGE), nil)
end)

test.case("a stale window crafts nothing without the ingredients or the fee", function(world: test.World)
	local ada = crafter(world, { ore = 1, wood = 2, coin = 3 })
	ada:drop("wood")
	craft(ada, "arrow", "1")
	test.equal(support.last_shown(ada), "You lack the ingredients.")
	ada:pick_up("wood")
	ada:drop("coin")
	craft(ada, "arrow", "1")
	test.equal(support.last_shown(ada), "You cannot afford the fee.")
	test.equal({ ada:count("arrow"), ada:count("ore"), ada:count("wood"), ada:count("coin") }, { 0, 1, 2, 2 })
end)

test.case("a window with old terms crafts nothing", function(world: test.World)
	local ada = crafter(world, { ore = 1, wood = 2, coin = 3 })
	support.press_old(ada, FORGE, "craft:1:arrow")
	test.equal(support.last_shown(ada), "That recipe has changed.")
	test.equal({ ada:count("arrow"), ada:count("coin") }, { 0, 3 })
end)

test.case("a recipe waits for its level", function(world: test.World)
	local ada = crafter(world, { pelt = 1 })
	test.equal(support.find_action(ada, FORGE, "cap$"), nil)
	ada:give_experience(100)
	ada:talk("smith")
	craft(ada, "cap", "1")
	test.equal(ada:count("cap"), 1)
end)

test.case("the dead do not craft", function(world: test.World)
	local ada = crafter(world, { herb = 2 })
	ada:attack("ogre")
	world:wait_until(function()
		return ada.is_dead
	end)
	ada:say("/craft")
	craft(ada, "potion", "1", "crafting")
	test.equal(support.last_shown(ada), "You cannot craft while you are dead.")
	test.equal(ada:count("herb"), 2)
end)

test.case("successes and failures sum to the attempts that were paid for", function(world: test.World)
	local ada = crafter(world, { ore = 101, coin = 101 })
	craft(ada, "gem", "100")
	local made = ada:count("gem")
	assert(made > 25 and made < 75, `{made} of 100 attempts succeeded`)
	test.equal(support.last_shown(ada), `Crafted: {made}. Failed: {100 - made}.`)
	test.equal({ ada:count("ore"), ada:count("coin") }, { 1, 1 })
end)

test.case("each result gets data of its own from the recipe's function", function(world: test.World)
	local ada = crafter(world, { ore = 22 })
	craft(ada, "sword", "21")
	test.equal(support.last_shown(ada), "Type a whole number from 1 to 20.")
	craft(ada, "sword", "11")
	local names = {}
	for _, stack in ada:stacks("sword") do
		test.equal(stack.data.durability, 20)
		table.insert(names, stack.data.name or "Sword")
	end
	table.sort(names)
	test.equal(#names, 11)
	assert(names[1] ~= names[11], "every sword has the same roll")
end)

test.case("huge, negative, fractional, NaN, hex, 1e3 and empty counts craft nothing", function(world: test.World)
	local ada = crafter(world, { ore = 5000, coin = 5000 })
	for _, count in { "101", table.unpack(support.WRONG_COUNTS) } do
		craft(ada, "gem", count)
		test.equal(support.last_shown(ada), "Type a whole number from 1 to 100.")
	end
	test.equal({ ada:count("gem"), ada:count("ore"), ada:count("coin") }, { 0, 5000, 5000 })
end)

test.case("a fee or an ingredient times a count that is huge crafts nothing", function(world: test.World)
	local ada = crafter(world, { ore = 1_000_000_000, coin = 1_000_000_000 })
	ada:give("ore", 1_000_000_000)
	ada:give("coin", 1_000_000_000)
	craft(ada, "crown", "2")
	test.equal(support.last_shown(ada), "You cannot afford the fee.")
	craft(ada, "ore_crown", "2")
	test.equal(support.last_shown(ada), "You lack the ingredients.")
	test.equal({ ada:count("crown"), ada:count("ore"), ada:count("coin") }, { 0, 2e9, 2e9 })
end)

test.case("a full bag costs no ingredients, unless using them frees a place", function(world: test.World)
	local ada = crafter(world, { ore = 3, wood = 4, coin = 10 })
	support.fill_bag(ada)
	test.refused("bag_full", function()
		craft(ada, "arrow", "1")
	end)
	craft(ada, "sword", "1")
	test.equal(support.last_shown(ada), "Make room in your bag first.")
	test.equal({ ada:count("ore"), ada:count("wood"), ada:count("coin") }, { 3, 4, 10 })
	craft(ada, "arrow", "2")
	test.equal(ada:count("arrow"), 10)
end)

test.case("huge, negative, fractional and NaN fees and ingredients stop the load", function(world: test.World)
	local message = "recipe 1: the fee must be a whole number from 0 to 1000000000"
	support.expect_amount_errors(world, "crafting_wrong_fees", message)
	message = "recipe 1: ingredients needs whole counts by item, like { ore = 2 }"
	support.expect_amount_errors(world, "crafting_wrong_ingredients", message)
	test.equal(support.errors(world, "crafting_wrong_options"), {
		"recipe 1: there must be 1 to 8 ingredients",
		"recipe 1: coin is the currency, so ask for it with fee",
		"recipe 1: chance_percent must be above 0, and at most 100",
		"recipe 2 needs an id of its own, because gem is taken",
		"each call of crafting.setup needs an id of its own",
	})
end)

test.case("an attempt that uses a bound ingredient or coin makes bound items", function(world: test.World)
	local ada = crafter(world, { ore = 4, wood = 3, coin = 9 })
	ada:give("wood", 3, { bound = true })
	craft(ada, "arrow", "3")
	test.equal({ ada:count("arrow"), support.count_bound(ada, "arrow") }, { 15, 10 })
	ada:give("wood", 2)
	ada:give("coin", 3, { bound = true })
	craft(ada, "arrow", "1")
	test.equal({ ada:count("arrow"), support.count_bound(ada, "arrow") }, { 20, 15 })
end)

test.case("a bound result keeps the data of its recipe", function(world: test.World)
	local ada = crafter(world, {})
	ada:give("ore", 2, { bound = true })
	craft(ada, "sword", "1")
	local data = ada:stacks("sword")[1].data
	test.equal({ data.bound, data.durability }, { true, 20 } :: { any })
end)

test.case("a full bag pays for no failures of a recipe whose successes would not fit", function(world: test.World)
	local ada = crafter(world, { ore = 20, coin = 20 })
	support.fill_bag(ada)
	for _ = 1, 10 do
		craft(ada, "gem", "1")
		test.equal(support.last_shown(ada), "Make room in your bag first.")
	end
	test.equal({ ada:count("ore"), ada:count("coin") }, { 20, 20 })
end)
