--!strict
local test = require("./marchland")
local support = require("./support")

local function keen_sword(durability: number): any
	return { name = "Keen Sword", stats = { attack = 3 }, durability = durability, max_durability = 20, maker = "Bob" }
end

local function fighter(world: test.World, durability: number): test.Player
	local ada = world:join("Ada")
	ada:give("sword", 1, keen_sword(durability))
	ada:equip("sword")
	return ada
end

local function sword_of(player: test.Player): test.Stack
	return player:stacks("sword")[1]
end

test.case("dropped gear is rolled, and other loot is not", function(world: test.World)
	local ada = world:join("Ada")
	ada:kill("bandit")
	ada:pick_up("sword")
	ada:pick_up("pelt")
	test.equal({ sword_of(ada).data.durability, sword_of(ada).data.max_durability }, { 20, 20 })
	test.equal(ada:stacks("pelt")[1].data, nil)
end)

test.case("a roll's stats match its name, and follow the ranges and weights", function(world: test.World)
	local keen = 0
	local sturdy = 0
	for _ = 1, 4 do
		for _, roll in world:call("roll", "sword") do
			local attack = roll[2] - if string.match(roll[1], "Sword of Might$") then 10 else 0
			local is_keen = string.match(roll[1], "^Keen Sword") ~= nil
			assert(if is_keen then attack >= 1 and attack <= 3 else attack == 0, `{roll[1]} has {roll[2]} attack`)
			keen += if is_keen then 1 else 0
			sturdy += if string.match(roll[1], "^Sturdy Sword") then 1 else 0
		end
	end
	assert(math.abs(keen - 225) < 60 and math.abs(sturdy - 75) < 40, `{keen} keen and {sturdy} sturdy of 600`)
end)

test.case("an affix keeps to its slots, and a long name is cut between characters", function(world: test.World)
	for _, roll in world:call("roll", "cap") do
		test.equal(string.match(roll[1], "Keen"), nil)
	end
	local name = world:call("longest_name", "boots")
	assert(#name >= 127 and #name <= 128 and utf8.len(name), name)
end)

test.case("kills and deaths wear down worn gear only, and a crash keeps that", function(world: test.World)
	local ada = fighter(world, 20)
	ada:give("cap")
	ada:equip("cap")
	ada:give("boots")
	ada:kill("rat")
	test.equal(sword_of(ada).data, keen_sword(19))
	ada:attack("ogre")
	world:wait_until(function()
		return ada.is_dead
	end)
	world:wait(1)
	world:crash()
	test.equal(sword_of(ada).data, keen_sword(14))
	test.equal(ada:stacks("cap")[1].data, { durability = 14, max_durability = 20 })
	test.equal(ada:stacks("boots")[1].data, nil)
end)

test.case("broken gear comes off and stays off, until a repair restores all of it", function(world: test.World)
	local ada = fighter(world, 1)
	local id = sword_of(ada).id
	test.equal(ada:stat("attack"), 17)
	ada:kill("rat")
	test.equal(support.last_shown(ada), "Some of your gear has broken.")
	test.equal({ ada:stat("attack"), ada:count("sword") }, { 10, 1 })
	test.equal(sword_of(ada).worn, nil)
	test.equal(world:container(`affixes/{ada.uid}`), {})
	world:crash()
	test.refused("denied", function()
		ada:equip("sword")
	end)

	ada:give("coin", 61)
	ada:talk("tinker")
	ada:press("affixes", `repair:60:{id}`)
	ada:equip("sword")
	test.equal(sword_of(ada).data, keen_sword(20))
	test.equal({ ada:stat("attack"), ada:count("coin") }, { 17, 1 })
end)

test.case("with a full bag, broken gear stays on with its penalties and no bonus", function(world: test.World)
	local ada = fighter(world, 1)
	ada:give("coin", 100)
	support.fill_bag(ada)
	ada:kill("rat")
	ada:kill("rat")
	test.equal(sword_of(ada).worn, "right_hand")
	test.equal({ ada:stat("attack"), ada:stat("evasion") }, { 10, 4 })
	ada:talk("tinker")
	support.press(ada, "affixes", "^repair:")
	test.equal(sword_of(ada).data, keen_sword(20))
	test.equal(ada:stat("attack"), 17)
end)

test.case("plain gear that breaks has no stats of its own after a repair", function(world: test.World)
	local ada = world:join("Ada")
	ada:give("cap", 1, { durability = 1, max_durability = 2 })
	ada:give("coin", 6)
	ada:equip("cap")
	ada:kill("rat")
	ada:talk("tinker")
	support.press(ada, "affixes", "^repair:")
	test.equal(ada:stacks("cap")[1].data, { durability = 2, max_durability = 2 })
end)

test.case("a stale window repairs nothing at another price, or without the money or item", function(world: test.World)
	local ada = fighter(world, 19)
	ada:give("coin", 5)
	ada:talk("tinker")
	ada:kill("rat")
	support.press(ada, "affixes", "^repair:3:")
	test.equal(support.last_shown(ada), "That repair has changed.")
	support.press(ada, "affixes", "^repair:6:")
	test.equal(support.last_shown(ada), "You cannot afford that.")
	test.equal(sword_of(ada).data.durability, 18)
	ada:give("coin")
	ada:drop("sword")
	support.press(ada, "affixes", "^repair:6:")
	test.equal(support.last_shown(ada), "That repair has changed.")
	test.equal(ada:count("coin"), 6)
end)

test.case("the prices of single repairs sum to the price of repairing all", function(world: test.World)
	local ada = world:join("Ada")
	ada:give("coin", 1000)
	for points = 1, 10 do
		ada:give("sword", 1, keen_sword(20 - points))
	end
	ada:talk("tinker")
	local sum = 0
	for _, action in assert(ada:window("affixes")).actions do
		sum += tonumber(string.match(action, "^repair:(%d+)") or "0") :: number
	end
	ada:press("affixes", `repair_all:{sum}:1`)
	test.equal(ada:count("coin"), 1000 - sum)
	support.press(ada, "affixes", "^repair_all:")
	test.equal(ada:count("coin"), 1000 - 3 * 55)
	test.equal(support.texts(ada, "affixes")[2], "Nothing needs repair.")
end)

test.case("huge, negative, fractional and textual durability is neither priced nor worn", function(world: test.World)
	local ada = world:join("Ada")
	ada:give("cap", 1, { durability = -5, max_durability = 20 })
	ada:equip("cap")
	ada:give("sword", 1, { durability = 0.5, max_durability = 20 })
	ada:give("sword", 1, { durability = "0x10", max_durability = "1e3" })
	ada:give("sword", 1, { durability = 30, max_durability = 20 })
	ada:give("sword", 1, { durability = 1, max_durability = 1e15 })
	ada:give("boots", 1, { durability = 1, max_durability = 1e9 })
	ada:kill("rat")
	test.equal(ada:stacks("cap")[1].data.durability, -5)
	ada:talk("tinker")
	local window = assert(ada:window("affixes"))
	test.equal({ window.items, window.actions }, { { "boots" }, {} })
	test.equal(window.texts[3], "Beyond repair")
end)

test.case("huge, negative, fractional and NaN prices of repair stop the load", function(world: test.World)
	local message = "the option repair_price must be a whole number, and a full repair can cost up to 1000000000"
	support.expect_amount_errors(world, "affixes_wrong_prices", message)
	test.equal(support.errors(world, "affixes_wrong_options"), {
		message,
		"entry 1 of prefixes: the stat attack needs its least and its most, which are whole numbers from 1 to 1000000",
		"entry 1 of suffixes: it needs 1 to 4 stats",
	})
end)
