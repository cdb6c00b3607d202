--!strict
local test = require("./marchland")
local support = require("./support")

local function accept(player: test.Player, npc: string, quest: string)
	player:talk(npc)
	player:press(`quests_{npc}`, `accept:{quest}`)
end

local function complete(player: test.Player, npc: string, quest: string)
	player:talk(npc)
	support.press(player, `quests_{npc}`, `^complete:%d+:{quest}$`)
end

local function status(player: test.Player, quest: string): string
	player:say(`/status {quest}`)
	return support.last_shown(player)
end

local function actions_at(player: test.Player, npc: string): { string }
	player:talk(npc)
	return assert(player:window(`quests_{npc}`)).actions
end

local function hunt_rats(player: test.Player)
	accept(player, "elder", "rats")
	player:kill("rat")
	player:kill("rat")
end

test.case("kills count from acceptance to the goal, and the reward is paid once", function(world: test.World)
	local ada = world:join("Ada")
	ada:kill("rat")
	accept(ada, "elder", "rats")
	ada:kill("rat")
	test.equal(support.last_shown(ada), "Rats killed: 1/2")
	test.equal(actions_at(ada, "elder"), {})
	ada:kill("rat")
	ada:kill("rat")
	test.equal(ada:get("quests/rats"), { rat = 2 })
	complete(ada, "elder", "rats")
	test.equal({ ada:count("coin"), ada:count("potion"), ada.experience }, { 10, 25, 30 })
	test.equal(ada:received("completed"), { "rats" })
	ada:say("/start rats")
	test.equal(ada:received("started"), { false })
	test.equal(status(ada, "rats"), "done")
end)

test.case("a quest waits for its level and prerequisites, and can end at another NPC", function(world: test.World)
	local ada = world:join("Ada")
	test.equal(actions_at(ada, "elder"), { "accept:rats" })
	test.equal(status(ada, "errand"), "locked")
	hunt_rats(ada)
	complete(ada, "elder", "rats")
	ada:give_experience(100)
	test.equal(actions_at(ada, "elder"), { "accept:errand", "accept:veteran" })
	accept(ada, "elder", "errand")
	test.equal(actions_at(ada, "elder"), { "accept:veteran" })
	complete(ada, "hunter", "errand")
	test.equal(ada:stacks("sword")[1].data.durability, 20)
	test.equal(ada:stacks("gem")[1].data, { bound = true })
end)

test.case("the parts that repeated quests take and pay sum to the whole", function(world: test.World)
	local ada = world:join("Ada")
	ada:give("pelt", 4)
	ada:give("pelt", 6, { bound = true })
	for _ = 1, 3 do
		accept(ada, "hunter", "pelts")
		complete(ada, "hunter", "pelts")
	end
	accept(ada, "hunter", "pelts")
	test.equal({ ada:count("pelt"), ada:count("coin") }, { 1, 21 })
	test.equal(status(ada, "pelts"), "active")
end)

test.case("a cooldown outlasts a crash, but not a clock that is set back", function(world: test.World)
	local ada = world:join("Ada")
	accept(ada, "hunter", "alms")
	complete(ada, "hunter", "alms")
	world:crash()
	world:skip(3500)
	test.equal(actions_at(ada, "hunter"), { "accept:pelts" })
	world:skip(100)
	test.equal(status(ada, "alms"), "available")
	world:set_record("quests_history", ada.uid, { alms = math.floor(world.time) + 86_400 })
	test.equal(status(ada, "alms"), "available")
end)

test.case("the log follows kills, and abandoning forgets them", function(world: test.World)
	local ada = world:join("Ada")
	accept(ada, "elder", "rats")
	ada:say("/quests")
	ada:kill("rat")
	local texts = { "Rats", "They eat the grain.", "Rats killed: 1/2", "Reward", "30 experience" }
	test.equal(support.texts(ada, "quests"), texts)
	ada:press("quests", "abandon:rats")
	test.equal(support.texts(ada, "quests"), { "There are no quests." })
	accept(ada, "elder", "rats")
	test.equal(support.texts(ada, "quests")[3], "Rats killed: 0/2")
end)

test.case("a script starts a quest, one kill counts for several, and a crash keeps it", function(world: test.World)
	local ada = world:join("Ada")
	ada:say("/start secret")
	hunt_rats(ada)
	world:crash()
	test.equal({ status(ada, "rats"), status(ada, "secret") }, { "ready", "active" })
	ada:kill("bandit")
	complete(ada, "elder", "secret")
	test.equal(ada:received("completed"), { "secret" })
end)

test.case("a full log takes no more quests", function(world: test.World)
	local ada = world:join("Ada")
	for _, quest in { "rats", "pelts", "secret" } do
		ada:say(`/start {quest}`)
	end
	accept(ada, "hunter", "alms")
	test.equal(support.last_shown(ada), "Your quest log is full.")
	test.equal(status(ada, "alms"), "available")
end)

test.case("a stale window pays nothing for dropped items, an abandoned quest or old terms", function(world: test.World)
	local ada = world:join("Ada")
	ada:give("pelt", 3)
	accept(ada, "hunter", "pelts")
	ada:drop("pelt")
	support.press(ada, "quests_hunter", "^complete")
	test.equal(support.last_shown(ada), "You have not finished that quest.")

	ada:pick_up("pelt")
	support.press_old(ada, "quests_hunter", "complete:1:pelts")
	test.equal(support.last_shown(ada), "That quest has changed.")

	ada:say("/quests")
	ada:press("quests", "abandon:pelts")
	support.press(ada, "quests_hunter", "^complete")
	test.equal(support.last_shown(ada), "You have not finished that quest.")
	test.equal({ ada:count("pelt"), ada:count("coin") }, { 3, 0 })
end)

test.case("a stale window does not accept a quest again", function(world: test.World)
	local ada = world:join("Ada")
	ada:talk("elder")
	ada:say("/start rats")
	ada:kill("rat")
	ada:press("quests_elder", "accept:rats")
	test.equal(support.last_shown(ada), "You cannot take that quest now.")
	test.equal(ada:get("quests/rats"), { rat = 1 })
end)

test.case("a full bag keeps the quest ready, and pays no part of the reward", function(world: test.World)
	local ada = world:join("Ada")
	hunt_rats(ada)
	ada:give("coin")
	support.fill_bag(ada)
	test.refused("bag_full", function()
		complete(ada, "elder", "rats")
	end)
	test.equal({ ada:count("coin"), ada.experience }, { 1, 0 })
	test.equal(status(ada, "rats"), "ready")
end)

test.case("removed quests give up their place in a full history, and deletion removes it", function(world: test.World)
	local ada = world:join("Ada")
	local uid = ada.uid
	local history = { rats = 1 } :: { [string]: number }
	for index = 1, 299 do
		history[string.format("%032d", index)] = 4_000_000_000
	end
	world:set_record("quests_history", uid, history)
	accept(ada, "hunter", "alms")
	complete(ada, "hunter", "alms")
	local length = 0
	for _ in world:record("quests_history", uid) do
		length += 1
	end
	test.equal(length, 300)
	test.equal({ status(ada, "rats"), status(ada, "alms") }, { "done", "done" })
	ada:delete()
	world:wait(2)
	test.equal(world:record("quests_history", uid), nil)
end)

test.case("huge, negative, fractional and NaN rewards and counts stop the load", function(world: test.World)
	local message = "quest 1: money and experience must be whole numbers from 0 to 1000000000"
	support.expect_amount_errors(world, "quests_wrong_money", message)
	message = "quest 1: the count of collect ore must be a whole number from 1 to 1000000000"
	support.expect_amount_errors(world, "quests_wrong_counts", message)
	test.equal(support.errors(world, "quests_wrong_options"), {
		"quest 1: it needs a giver or a turn_in, each an NPC's id of up to 57 bytes",
		"quest 1: it requires a, which is not among the quests before it",
		"quest 1: a repeatable quest needs an objective or a cooldown_s, or it would pay without end",
		"quest 1: collect ore is listed twice",
	})
end)

test.case("a kill objective with no text names its NPC", function(world: test.World)
	local ada = world:join("Ada")
	ada:say("/start secret")
	ada:kill("bandit")
	test.equal(table.find(ada.shown, "Kill Road Bandit: 1/1") ~= nil, true)
end)

test.case("a full bag does not let a player roll a reward again until it joins a stack", function(world: test.World)
	local ada = world:join("Ada")
	ada:give("gem", 1, { carats = 2 })
	support.fill_bag(ada)
	ada:say("/start lottery")
	for _ = 1, 10 do
		complete(ada, "hunter", "lottery")
		test.equal(support.last_shown(ada), "Make room in your bag first.")
	end
	ada:drop("stone")
	complete(ada, "hunter", "lottery")
	test.equal(ada:count("gem"), 2)
end)
