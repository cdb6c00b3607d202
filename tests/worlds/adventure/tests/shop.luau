--!strict
local test = require("./marchland")
local support = require("./support")

local GROCER = "shop_grocer"

local function customer(world: test.World, name: string, coins: number): test.Player
	local player = world:join(name)
	player:give("coin", coins)
	player:talk("grocer")
	return player
end

local function buy(player: test.Player, item: string, count: string, window: string?)
	support.press(player, window or GROCER, `^buy:%d+:{item}$`, count)
end

local function sell_action(player: test.Player, item: string): string?
	local id = string.gsub(player:stacks(item)[1].id, "%-", "%%-")
	return support.find_action(player, GROCER, `^sell:%d+:{id}$`)
end

local function sell(player: test.Player, item: string, count: string)
	player:press(GROCER, assert(sell_action(player, item)), { count = count })
end

test.case("a player buys a typed count, and sells back at a share of the price", function(world: test.World)
	local ada = customer(world, "Ada", 100)
	buy(ada, "potion", "4")
	test.equal({ ada:count("potion"), ada:count("coin") }, { 4, 72 })
	ada:press(GROCER, "bag:1")
	sell(ada, "potion", "3")
	test.equal({ ada:count("potion"), ada:count("coin") }, { 1, 81 })
end)

test.case("the goods have pages, and a purchase keeps the page", function(world: test.World)
	local ada = customer(world, "Ada", 100)
	ada:press(GROCER, "goods:2")
	buy(ada, "herb", "1")
	test.equal(assert(ada:window(GROCER)).items, { "herb" })
	test.equal(ada:count("herb"), 1)
end)

test.case("huge, negative, fractional, NaN, hex, 1e3 and empty counts trade nothing", function(world: test.World)
	local ada = customer(world, "Ada", 10_000)
	ada:give("pelt", 50)
	for _, count in support.WRONG_COUNTS do
		buy(ada, "wood", count)
		test.equal(support.last_shown(ada), "Type a whole number of at least 1.")
	end
	ada:press(GROCER, "buy:1:wood")
	ada:press(GROCER, "bag:1")
	for _, count in support.WRONG_COUNTS do
		sell(ada, "pelt", count)
	end
	sell(ada, "pelt", "51")
	test.equal(support.last_shown(ada), "That stack does not have so many.")
	test.equal({ ada:count("wood"), ada:count("pelt"), ada:count("coin") }, { 0, 50, 10_000 })
end)

test.case("a price times a count that is huge is neither charged nor paid", function(world: test.World)
	local ada = customer(world, "Ada", 1_000_000_000)
	ada:give("coin", 1_000_000_000)
	buy(ada, "crown", "2")
	test.equal(support.last_shown(ada), "You cannot afford that.")
	ada:give("crown", 9)
	ada:press(GROCER, "bag:1")
	sell(ada, "crown", "9")
	test.equal(support.last_shown(ada), "The vendor cannot pay so much at once.")
	test.equal({ ada:count("crown"), ada:count("coin") }, { 9, 2_000_000_000 })
end)

test.case("the parts of a stack that is sold piece by piece sum to the price of the whole", function(world: test.World)
	local counts_by_seller: { [string]: { string } } = { Ada = { "7" }, Bob = { "1", "2", "1", "3" } }
	for name, counts in counts_by_seller do
		local seller = customer(world, name, 1)
		seller:give("potion", 7)
		seller:press(GROCER, "bag:1")
		for _, count in counts do
			sell(seller, "potion", count)
		end
		test.equal({ seller:count("potion"), seller:count("coin") }, { 0, 22 })
	end
end)

test.case("no cheaper vendor, old id of an item or entry of buys makes money", function(world: test.World)
	local ada = customer(world, "Ada", 1000)
	buy(ada, "potion", "1")
	ada:talk("pedlar")
	buy(ada, "gem", "1", "shop_pedlar")
	buy(ada, "dart", "1", "shop_pedlar")
	test.equal(ada:count("coin"), 1000 - 7 - 10 - 4)
	ada:press(GROCER, "bag:1")
	test.equal(assert(ada:window(GROCER)).items, { "arrow", "gem", "potion" })
	for _, item in { "potion", "gem", "arrow" } do
		sell(ada, item, "1")
	end
	test.equal(ada:count("coin"), 979 + 3 + 5 + 2)
end)

test.case("worn, bound and worthless stacks are not bought, even from a stale window", function(world: test.World)
	local ada = customer(world, "Ada", 1)
	ada:give("sword")
	ada:give("gem", 1, { bound = true })
	ada:give("wood")
	ada:press(GROCER, "bag:1")
	test.equal(assert(ada:window(GROCER)).items, { "sword" })
	ada:equip("sword")
	sell(ada, "sword", "1")
	test.equal(support.last_shown(ada), "That offer has changed.")
	test.equal({ ada:count("sword"), ada:count("coin") }, { 1, 1 })
end)

test.case("a window with an old price trades nothing", function(world: test.World)
	local ada = customer(world, "Ada", 100)
	ada:give("pelt")
	support.press_old(ada, GROCER, "buy:6:potion")
	test.equal(support.last_shown(ada), "That offer has changed.")
	support.press_old(ada, GROCER, `sell:9:{ada:stacks("pelt")[1].id}`)
	test.equal({ ada:count("potion"), ada:count("pelt"), ada:count("coin") }, { 0, 1, 100 })
end)

test.case("of two windows that show the last goods in stock, only one buys them", function(world: test.World)
	local ada = customer(world, "Ada", 1000)
	local bob = customer(world, "Bob", 1000)
	buy(ada, "gem", "2")
	buy(bob, "gem", "2")
	test.equal(support.last_shown(bob), "The vendor has 1 left.")
	buy(bob, "gem", "1")
	test.equal({ ada:count("gem"), bob:count("gem"), bob:count("coin") }, { 2, 1, 900 })
	test.equal(support.find_action(bob, GROCER, "gem$"), nil)
end)

test.case("stock outlasts a crash and its buyer, and fills up a while after the first sale", function(world: test.World)
	local ada = customer(world, "Ada", 1000)
	buy(ada, "gem", "1")
	world:skip(400)
	buy(ada, "gem", "2")
	world:crash()
	test.equal({ ada:count("gem"), ada:count("coin") }, { 3, 700 })
	ada:delete()
	test.equal(world:record("shop_stock", "grocer/gem"), { sold = 3 })
	world:skip(210)
	test.equal(world:record("shop_stock", "grocer/gem"), nil)
	local bob = customer(world, "Bob", 1000)
	buy(bob, "gem", "3")
	test.equal(bob:count("gem"), 3)
end)

test.case("a full bag costs neither money nor stock, unless paying frees a place", function(world: test.World)
	local ada = customer(world, "Ada", 200)
	support.fill_bag(ada)
	test.refused("bag_full", function()
		buy(ada, "gem", "1")
	end)
	test.equal(ada:count("coin"), 200)
	test.equal(world:record("shop_stock", "grocer/gem"), nil)
	buy(ada, "gem", "2")
	test.equal({ ada:count("gem"), ada:count("coin") }, { 2, 0 })
end)

test.case("huge, negative, fractional and NaN prices and shares stop the load", function(world: test.World)
	local message = "vendor grocer: the price of gem must be a whole number from 1 to 1000000000"
	support.expect_amount_errors(world, "shop_wrong_prices", message)
	local share_message = "the option sell_percent must be a whole number from 0 to 100"
	support.expect_amount_errors(world, "shop_wrong_shares", share_message)
	test.equal(support.errors(world, "shop_wrong_options"), {
		share_message,
		message,
		"vendor grocer: coin is the currency, and cannot be a good",
		"there is no option prise; the options are item, price, restock_s, stock",
		"shop.setup can be called only once, with every vendor",
	})
end)

test.case("goods that bound coins pay for are bound, and cannot be sold back", function(world: test.World)
	local ada = customer(world, "Ada", 17)
	ada:give("coin", 20, { bound = true })
	buy(ada, "potion", "5")
	test.equal({ ada:count("potion"), support.count_bound(ada, "potion") }, { 5, 3 })
	test.equal({ ada:count("coin"), support.count_bound(ada, "coin") }, { 2, 2 })
	ada:press(GROCER, "bag:1")
	support.press(ada, GROCER, "^sell:", "2")
	test.equal(support.find_action(ada, GROCER, "^sell:"), nil)
	test.equal({ ada:count("potion"), ada:count("coin") }, { 3, 8 })
end)
