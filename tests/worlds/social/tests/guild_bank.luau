--!strict
local helpers = require("./lib/helpers")
local test = require("./marchland")

local BANK = "guilds_bank"

local function press(player: test.Player, action: string, amount: string?): string
	return helpers.press(player, BANK, action, if amount then { amount = amount } else nil)
end

local function open(player: test.Player)
	helpers.guild_action(player, "bank")
end

local function stored(world: test.World, item: string): number
	local count = 0
	for _, stack in world:container("guilds/otters") do
		count += if stack.item == item then stack.count else 0
	end
	return count
end

-- Ada leads, and Bob has a rank that may withdraw.
local function two_members(world: test.World): (test.Player, test.Player)
	local ada, bob = helpers.otters(world)
	helpers.guild_action(ada, `promote:{bob.uid}`)
	return ada, bob
end

test.case("a stack keeps its data through the guild bank and a crash", function(world: test.World)
	local ada, bob = two_members(world)
	ada:give("hat", 1, { name = "Lucky Hat" })
	open(ada)
	test.equal(press(ada, `deposit:{ada:stacks("hat")[1].id}`), "You have deposited 1 Hat.")
	world:crash()
	open(bob)
	test.equal(press(bob, `withdraw:{world:container("guilds/otters")[1].id}`), "You have withdrawn 1 Hat.")
	test.equal(bob:stacks("hat")[1].data, { name = "Lucky Hat" })
	test.equal({ ada:count("hat"), stored(world, "hat") }, { 0, 0 })
end)

test.case("the parts of coins that are split over stacks and members sum to the whole", function(world: test.World)
	local ada, bob = two_members(world)
	ada:give("coin", 2_500_001)
	open(ada)
	test.equal(press(ada, "deposit", "2400000"), "You have deposited 2400000 Coin.")
	open(bob)
	press(bob, "withdraw", "1000003")
	test.equal({ ada:count("coin"), bob:count("coin"), stored(world, "coin") }, { 100_001, 1_000_003, 1_399_997 })
	test.equal(helpers.has_text(bob, BANK, "Balance: 1399997"), true)
end)

test.case("huge, negative, fractional, NaN, hex, 1e3 and empty amounts move nothing", function(world: test.World)
	local ada = helpers.otters(world)
	ada:give("coin", 4000)
	ada:give("bone", 50)
	open(ada)
	press(ada, "deposit", "2000")
	local bones = `deposit:{ada:stacks("bone")[1].id}`
	for _, amount in { "99999999999999999999", "4294967297", "-1", "0", "1.5", "nan", "inf", "0x10", "1e3", " " } do
		for _, action in { "deposit", "withdraw", bones } do
			test.equal(press(ada, action, amount), "Type a whole amount of at least 1.")
		end
	end
	test.equal(press(ada, "withdraw", ""), "Type a whole amount of at least 1.")
	test.equal(press(ada, "withdraw", "2001"), "There are not that many.")
	test.equal(press(ada, bones, "51"), "There are not that many.")
	test.equal({ ada:count("coin"), stored(world, "coin"), stored(world, "bone") }, { 2000, 2000, 0 })
end)

test.case("of two members who withdraw the same things, one gets them", function(world: test.World)
	local ada, bob = two_members(world)
	ada:give("coin", 10)
	ada:give("bone", 7)
	open(ada)
	press(ada, `deposit:{ada:stacks("bone")[1].id}`, "5")
	local bones = `withdraw:{world:container("guilds/otters")[1].id}`
	press(ada, "deposit", "10")
	open(bob)
	press(ada, bones)
	test.equal(press(bob, bones), "There are not that many.")
	press(ada, "withdraw", "10")
	test.equal(press(bob, "withdraw", "10"), "There are not that many.")
	test.equal({ ada:count("bone"), ada:count("coin"), #bob:stacks() }, { 7, 10, 0 })
end)

test.case("a demoted member can deposit, but cannot withdraw from a stale window", function(world: test.World)
	local ada, bob = two_members(world)
	bob:give("coin", 10)
	open(bob)
	helpers.guild_action(ada, `demote:{bob.uid}`)
	test.equal(press(bob, "withdraw", "10"), "Your rank does not allow that.")
	test.equal(helpers.window(bob, BANK).actions, { "deposit" })
	press(bob, "deposit", "10")
	test.equal(stored(world, "coin"), 10)
end)

test.case("an open bank window is of no use once the membership is gone", function(world: test.World)
	local _, bob = two_members(world)
	bob:give("coin", 10)
	open(bob)
	press(bob, "deposit", "10")
	-- This is a kick whose delivery has not arrived yet.
	world:set_record("guilds_members", bob.uid, nil)
	test.equal(press(bob, "withdraw", "10"), "You are not in a guild.")
	test.equal(stored(world, "coin"), 10)
end)

test.case("bound and worn stacks stay out of the guild bank", function(world: test.World)
	local ada = helpers.otters(world)
	ada:give("coin", 10, { bound = true })
	ada:give("hat")
	open(ada)
	local hat = `deposit:{ada:stacks("hat")[1].id}`
	ada:equip("hat")
	test.equal(press(ada, hat), "There are not that many.")
	test.equal(press(ada, "deposit", "1"), "There are not that many.")
	test.equal(helpers.window(ada, BANK).items, {})
	test.equal(world:container("guilds/otters"), {})
end)

test.case("a full bag and a full guild bank lose nothing", function(world: test.World)
	local ada, bob = two_members(world)
	open(ada)
	for _ = 1, 16 do
		ada:give("coin", 16_000_000)
		press(ada, "deposit", "16000000")
	end
	ada:give("coin", 1)
	test.equal(press(ada, "deposit", "1"), "The bank has no room for that.")
	helpers.fill_bag(bob)
	open(bob)
	test.equal(press(bob, "withdraw", "1"), "Your bag has no room for that.")
	test.equal({ ada:count("coin"), bob:count("coin"), stored(world, "coin") }, { 1, 0, 256_000_000 })
end)

test.case("the guild bank's pages hold stacks with the most data", function(world: test.World)
	local ada = helpers.otters(world)
	local data = { note = string.rep("a", 1000) }
	ada:give("hat", 12, data)
	open(ada)
	for _, stack in ada:stacks("hat") do
		if not helpers.has_action(ada, BANK, `deposit:{stack.id}`) then
			ada:press(BANK, "page:2")
		end
		press(ada, `deposit:{stack.id}`)
		open(ada)
	end
	ada:give("hat", 10, data)
	open(ada)
	test.equal(#helpers.window(ada, BANK).items, 20)
	ada:press(BANK, "page:2")
	test.equal(#helpers.window(ada, BANK).items, 12)
end)
