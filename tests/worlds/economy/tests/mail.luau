--!strict
local test = require("./marchland")
local helpers = require("./support/helpers")

local last_told = helpers.last_told

local EXPIRY_S = 3600

local function letter_key(uid: string, number: number): string
	return string.format("%s/%010d", uid, number)
end

local function attached(world: test.World, uid: string, number: number): { [string]: number }
	return helpers.contents(world, `mail/{letter_key(uid, number)}`)
end

local function compose(player: test.Player)
	player:say("/mail")
	player:press("mail", "compose")
end

local function attach(player: test.Player, item: string, count: string?)
	player:press("mail", `attach:{helpers.stack_id(player, item)}`, { count = count or "" })
end

local function send(player: test.Player, values: { [string]: string })
	values.to = values.to or "Bob"
	values.subject = values.subject or "Hello"
	player:press("mail", helpers.actions(player, "mail", "send:")[1], values)
end

local function read(player: test.Player, number: number)
	player:say("/mail")
	player:press("mail", `read:{number}`)
end

local function take(player: test.Player, number: number)
	read(player, number)
	player:press("mail", `take:{number}`)
end

-- Ada sends Bob 10 ore and 100 coins, for a postage of 5.
local function send_parcel(world: test.World): (test.Player, test.Player)
	local ada = world:join("Ada")
	local bob = world:join("Bob")
	ada:give("ore", 10)
	compose(ada)
	attach(ada, "ore")
	send(ada, { money = "100" })
	return ada, bob
end

local function send_system_mail(world: test.World, uid: string, copies: number, items: { any }): boolean
	local letter = { from = "The King", subject = "A reward", items = items }
	return world:call("send_mail", { uid = uid, copies = copies, letter = letter })
end

test.case("a letter carries text, stacks with their data, and money", function(world: test.World)
	local ada = world:join("Ada")
	local bob = world:join("Bob")
	ada:give("ore", 30)
	ada:give("sword", 1, { name = "Keen Sword" })
	ada:talk("postmaster")
	ada:press("mail", "compose")
	attach(ada, "ore", "20")
	attach(ada, "sword")
	ada:press("mail", "send:7", { to = " Bob ", subject = "Supplies", body = "As\npromised.", money = "100" })
	test.equal(last_told(ada), "Your letter to Bob is sent.")
	test.equal(last_told(bob), "A letter from Ada has arrived.")
	read(bob, 1)
	test.equal(helpers.window(bob, "mail").texts, { "From Ada", "Supplies", "As promised.", "Days left: 1" })
	test.equal(helpers.actions(bob, "mail", "delete"), {})
	bob:press("mail", "take:1")
	test.equal({ ada:count("ore"), bob:count("ore") }, { 10, 20 })
	test.equal(bob:stacks("sword")[1].data, { name = "Keen Sword" })
	bob:press("mail", "delete:1")
	test.equal(helpers.window(bob, "mail").texts, { "0 of 3 letters" })
	test.equal(world:jobs("mail_expire"), {})
end)

test.case("the money sent, the postage and the money left sum to the whole", function(world: test.World)
	local ada = world:join("Ada")
	local bob = world:join("Bob")
	compose(ada)
	send(ada, { money = "998" })
	test.equal(last_told(ada), "You cannot pay for that.")
	send(ada, { money = "997" })
	take(bob, 1)
	test.equal({ ada:count("coin"), bob:count("coin") }, { 0, 1997 })
end)

test.case("huge, negative, fractional, NaN, hex and 1e3 amounts send nothing", function(world: test.World)
	local ada = world:join("Ada")
	local bob = world:join("Bob")
	ada:give("ore", 50)
	compose(ada)
	for _, amount in helpers.BAD_AMOUNTS do
		send(ada, { money = amount })
		test.equal(last_told(ada), "Type the money as a whole number.")
		attach(ada, "ore", amount)
		test.equal(last_told(ada), "Type a whole number up to the size of the stack, or nothing for all.")
	end
	attach(ada, "ore", "0")
	attach(ada, "ore", "51")
	test.equal(helpers.actions(ada, "mail", "detach:"), {})
	send(ada, { money = "1000000000" })
	test.equal(last_told(ada), "You cannot pay for that.")
	test.equal(ada:count("coin"), 1000)
	test.equal(world:record("mail_boxes", bob.uid), nil)
end)

test.case("an offline recipient is told at login, once, also after a crash", function(world: test.World)
	local ada = world:join("Ada")
	local bob = world:join("Bob")
	bob:log_out()
	compose(ada)
	send(ada, { money = "100" })
	world:crash()
	bob:log_in()
	take(bob, 1)
	world:crash()
	test.equal(helpers.times_told(bob, "A letter from Ada has arrived."), 1)
	test.equal({ ada:count("coin"), bob:count("coin") }, { 897, 1100 })
	test.equal(attached(world, bob.uid, 1), {})
end)

test.case("a letter with a wrong address or text costs nothing", function(world: test.World)
	local ada = world:join("Ada")
	world:join("Bob")
	compose(ada)
	local cases: { { values: { [string]: string }, told: string } } = {
		{ values = { to = "Nobody" }, told = "Nobody has that name." },
		{ values = { to = "" }, told = "Nobody has that name." },
		{ values = { to = string.rep("x", 1024) }, told = "Nobody has that name." },
		{ values = { to = "Ada" }, told = "You cannot write to yourself." },
		{ values = { subject = string.rep(" ", 1024) }, told = "The letter needs a subject." },
		{ values = { subject = string.rep("x", 81) }, told = "The subject is too long." },
		{ values = { body = string.rep("x", 1001) }, told = "The message is too long." },
	}
	for _, case in cases do
		send(ada, case.values)
		test.equal(last_told(ada), case.told)
	end
	test.equal(ada:count("coin"), 1000)
end)

test.case("bound and worn stacks and bound coins are not sent", function(world: test.World)
	local ada = world:join("Ada")
	world:join("Bob")
	ada:give("ore", 1, { bound = true })
	ada:give("coin", 500, { bound = true })
	ada:give("sword")
	ada:equip("sword")
	compose(ada)
	test.equal(helpers.actions(ada, "mail", "attach:"), {})
	send(ada, { money = "1200" })
	test.equal(last_told(ada), "You cannot pay for that.")
end)

test.case("attachments are limited, and each adds to the postage", function(world: test.World)
	local ada = world:join("Ada")
	ada:give("stone", 9)
	compose(ada)
	local actions = helpers.actions(ada, "mail", "attach:")
	for _, index in { 1, 1, 2, 3 } do
		ada:press("mail", actions[index])
	end
	test.equal(helpers.times_told(ada, "The letter holds no more attachments."), 1)
	test.equal(helpers.actions(ada, "mail", "send:"), { "send:7" })
	ada:press("mail", "bag_page:2")
	ada:press("mail", helpers.actions(ada, "mail", "detach:")[1])
	test.equal(helpers.actions(ada, "mail", "send:"), { "send:5" })
	test.equal(#helpers.actions(ada, "mail", "attach:"), 1)
end)

test.case("a stale draft sends nothing that has left the bag, and at no other postage", function(world: test.World)
	local ada = world:join("Ada")
	world:join("Bob")
	ada:give("ore", 10)
	compose(ada)
	attach(ada, "ore")
	ada:drop("ore", 1)
	send(ada, {})
	test.equal(last_told(ada), "An attachment is no longer in your bag.")
	ada:set("mail_draft", nil)
	send(ada, {})
	test.equal(last_told(ada), "The postage has changed.")
	test.equal({ ada:count("ore"), ada:count("coin") }, { 9, 1000 })
end)

test.case("a full inbox refuses players' letters, but takes system mail and returns", function(world: test.World)
	local ada, bob = send_parcel(world)
	test.equal(send_system_mail(world, ada.uid, 4, {}), true)
	compose(bob)
	send(bob, { to = "Ada" })
	test.equal(last_told(bob), "That inbox is full.")
	read(bob, 1)
	bob:press("mail", "return:1")
	test.equal(last_told(ada), "A letter of yours has come back.")
	take(ada, 5)
	test.equal({ ada:count("ore"), ada:count("coin"), bob:count("coin") }, { 10, 995, 1000 })
	test.equal(helpers.actions(ada, "mail", "return"), {})
end)

test.case("the inbox pages from the newest letter", function(world: test.World)
	local ada = world:join("Ada")
	send_system_mail(world, ada.uid, 10, {})
	ada:say("/mail")
	test.equal(helpers.actions(ada, "mail", "read:")[1], "read:10")
	ada:press("mail", "inbox:3")
	test.equal(helpers.window(ada, "mail").actions, { "compose", "read:2", "read:1", "inbox" })
end)

test.case("what does not fit in the bag stays in the letter", function(world: test.World)
	local _, bob = send_parcel(world)
	helpers.fill_bag(bob)
	take(bob, 1)
	test.equal(last_told(bob), "You take what fits in your bag. The rest stays in the letter.")
	bob:press("mail", "take:1")
	test.equal(last_told(bob), "Your bag has no room for that.")
	test.equal(attached(world, bob.uid, 1), { ore = 10 })
	bob:drop("stone")
	bob:press("mail", "take:1")
	test.equal({ bob:count("ore"), bob:count("coin") }, { 10, 1100 })
end)

test.case("system mail can hold a full container of stacks with large data", function(world: test.World)
	local ada = world:join("Ada")
	send_system_mail(world, ada.uid, 1, { { item = "stone", count = 256, data = { runes = string.rep("x", 1000) } } })
	take(ada, 1)
	test.equal({ ada:count("stone"), attached(world, ada.uid, 1).stone }, { 13, 243 })
end)

test.case("system mail with a subject that no window could show is an error", function(world: test.World)
	local ada = world:join("Ada")
	local letter = { from = "The King", subject = string.rep("x", 2000) }
	local problem = world:call("mail_error", { uid = ada.uid, letter = letter })
	test.equal(string.match(problem, "subject.*"), "subject must be a string or a message of up to 80 bytes")
	test.equal(world:record("mail_boxes", ada.uid), nil)
end)

test.case("system mail takes a message with no fallback, and shows a missing one as its id", function(world: test.World)
	local ada = world:join("Ada")
	local subject = { message = "king-thanks", name = "Ada" }
	local letter = { from = "The King", subject = subject, body = { message = "gone" } }
	world:call("send_mail", { uid = ada.uid, letter = letter })
	read(ada, 1)
	test.equal(helpers.window(ada, "mail").texts, { "From The King", "Thank you, Ada", "gone", "Days left: 1" })
end)

test.case("an expired letter goes back, and a stale window takes nothing from it", function(world: test.World)
	local ada, bob = send_parcel(world)
	read(bob, 1)
	world:skip(EXPIRY_S + 1)
	bob:press("mail", "take:1")
	test.equal(last_told(bob), "That letter is no longer there.")
	take(ada, 1)
	test.equal({ ada:count("ore"), ada:count("coin"), bob:count("ore") }, { 10, 995, 0 })
end)

test.case("a returned letter that expires is destroyed with its attachments", function(world: test.World)
	local ada, bob = send_parcel(world)
	world:skip(EXPIRY_S + 1)
	world:crash()
	test.equal(attached(world, bob.uid, 1), { ore = 10, coin = 100 })
	world:skip(EXPIRY_S + 1)
	test.equal(attached(world, bob.uid, 1), {})
	test.equal(world:record("mail_boxes", ada.uid).letters, 0)
	test.equal(world:jobs("mail_expire"), {})
end)

test.case("an empty letter that expires does not go back", function(world: test.World)
	local ada, bob = send_parcel(world)
	take(bob, 1)
	world:skip(EXPIRY_S + 1)
	test.equal(world:record("mail_boxes", ada.uid), nil)
	test.equal(world:record("mail_letters", letter_key(bob.uid, 1)), nil)
end)

test.case("deleting a recipient returns players' parcels and destroys all the rest", function(world: test.World)
	local ada, bob = send_parcel(world)
	local uid = bob.uid
	bob:log_out()
	for _ = 1, 7 do
		send_system_mail(world, uid, 15, { { item = "stone" } })
	end
	bob:delete()
	world:wait_until(function()
		return #world:jobs("mail_expire") == 1
	end)
	test.equal(attached(world, uid, 106), {})
	test.equal(world:record("mail_boxes", uid), nil)
	take(ada, 1)
	test.equal({ ada:count("ore"), ada:count("coin") }, { 10, 995 })
	test.equal(send_system_mail(world, uid, 1, {}), false)
end)

test.case("a letter from a deleted sender cannot be returned, but can be taken", function(world: test.World)
	local ada, bob = send_parcel(world)
	read(bob, 1)
	ada:delete()
	bob:press("mail", "return:1")
	test.equal(last_told(bob), "The sender no longer exists.")
	take(bob, 1)
	test.equal(bob:count("ore"), 10)
end)

test.case("a muted player sends no letter, but takes and returns those of others", function(world: test.World)
	local ada, bob = send_parcel(world)
	bob:mute()
	compose(bob)
	send(bob, { to = "Ada", money = "10" })
	test.equal(last_told(bob), "You cannot send letters while you are muted.")
	test.equal(world:record("mail_boxes", ada.uid), nil)
	take(bob, 1)
	test.equal(bob:count("coin"), 1100)
	bob:press("mail", "return:1")
	test.equal(last_told(ada), "A letter of yours has come back.")
end)

test.case("sending closes the draft, and the next draft has none of its attachments", function(world: test.World)
	local ada = send_parcel(world)
	test.equal(helpers.window(ada, "mail").actions, { "compose" })
	ada:press("mail", "compose")
	test.equal(helpers.window(ada, "mail").actions, { "send:3", "inbox" })
end)
