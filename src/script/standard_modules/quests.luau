--!strict
-- Quests that NPCs give and reward, with things to kill and to collect, and a log of those under way.
local on = require("@marchland")
local checks = require("@marchland/checks")
local ui = require("@marchland/ui")
local world = require("@marchland/world")

export type ObjectiveOptions = { kill: string?, collect: string?, count: number?, text: string? }

export type RewardItemOptions = { item: string, count: number?, data: any? }

export type QuestOptions = {
	id: string,
	title: string,
	text: string?,
	giver: string?,
	turn_in: string?,
	level: number?,
	requires: { string }?,
	objectives: { ObjectiveOptions }?,
	money: number?,
	experience: number?,
	items: { RewardItemOptions }?,
	repeatable: boolean?,
	cooldown_s: number?,
}

export type Options = {
	quests: { QuestOptions },
	command: string?,
	currency: string?,
	max_active: number?,
	on_complete: ((player: on.Entity, id: string) -> ())?,
}

export type Status = "locked" | "available" | "active" | "ready" | "done"

type Objective = { kill: string?, collect: string?, count: number, text: string? }

type Quest = {
	id: string,
	title: string,
	text: string,
	giver: string?,
	turn_in: string,
	level: number,
	requires: { string },
	objectives: { Objective },
	money: number,
	experience: number,
	items: { checks.Item },
	repeatable: boolean,
	cooldown_s: number,
}

type Config = {
	quests: { Quest },
	command: string,
	currency: string,
	max_active: number,
	on_complete: ((player: on.Entity, id: string) -> ())?,
}

-- A player's kills for one active quest, by the id of the NPC.
type Kills = { [string]: number }

-- When a player last completed each quest, by the id of the quest.
type History = { [string]: number }

local PAGE_SIZE = 4
-- These two keep a player's history within the size of a record.
local MAX_QUESTS = 300
local MAX_ID_BYTES = 32
local MAX_NPC_ID_BYTES = 57
local MAX_ACTIVE = 50
local MAX_LIST_LENGTH = 8
local MAX_TITLE_BYTES = 100
local MAX_TEXT_BYTES = 1024
-- One kill can advance every active quest, but a hook may make only 32 requests to a player.
local MAX_NOTICES = 4
local HISTORY_TABLE = "quests_history"
local LOG_WINDOW = "quests"

local quests = {}

local config: Config = nil :: any
local quests_by_id: { [string]: Quest } = {}

local function npc_window(npc: string): string
	return `quests_{npc}`
end

-- Returns nil unless the quest is active.
local function get_kills(player: on.Entity, quest: Quest): Kills?
	return player:get(`quests/{quest.id}`)
end

local function set_kills(player: on.Entity, quest: Quest, kills: Kills?)
	player:set(`quests/{quest.id}`, kills)
end

local function get_history(player: on.Entity): History
	return world.table(HISTORY_TABLE):get(player.uid) or {}
end

-- A quest that the world has removed stays in the history in case it comes back, until its place is needed.
local function add_to_history(player: on.Entity, quest: Quest)
	local history = get_history(player)
	history[quest.id] = os.time()
	local length = 0
	for _ in history do
		length += 1
	end
	for id in history do
		if length > MAX_QUESTS and not quests_by_id[id] then
			history[id] = nil
			length -= 1
		end
	end
	world.table(HISTORY_TABLE):set(player.uid, history)
end

local function list_active(player: on.Entity): { Quest }
	local active = {}
	for _, quest in config.quests do
		if get_kills(player, quest) then
			table.insert(active, quest)
		end
	end
	return active
end

local function progress_of(player: on.Entity, objective: Objective, kills: Kills): number
	local count = if objective.collect then player:count(objective.collect) else kills[objective.kill :: string]
	return math.min(count or 0, objective.count)
end

local function is_ready(player: on.Entity, quest: Quest, kills: Kills): boolean
	for _, objective in quest.objectives do
		if progress_of(player, objective, kills) < objective.count then
			return false
		end
	end
	return true
end

-- A completion that lies in the future means that the clock was set back, which must not lengthen the wait.
local function can_repeat(quest: Quest, completed_s: number): boolean
	local elapsed_s = os.time() - completed_s
	return quest.repeatable and (elapsed_s >= quest.cooldown_s or elapsed_s < 0)
end

local function status_of(player: on.Entity, quest: Quest, history: History): Status
	local kills = get_kills(player, quest)
	if kills then
		return if is_ready(player, quest, kills) then "ready" else "active"
	elseif history[quest.id] and not can_repeat(quest, history[quest.id]) then
		return "done"
	end
	for _, id in quest.requires do
		if not history[id] then
			return "locked"
		end
	end
	return if player.level >= quest.level then "available" else "locked"
end

local function checksum(quest: Quest): number
	local terms = `{quest.money} {config.currency} {quest.experience}`
	for _, objective in quest.objectives do
		terms ..= ` -{objective.count} {objective.collect}`
	end
	for _, reward in quest.items do
		terms ..= ` +{reward.count} {reward.item}`
	end
	return checks.checksum(terms)
end

local function title_of(quest: Quest): on.Text
	return ui.text(`quests-title-{quest.id}`, quest.title)
end

local function describe_kills(quest: Quest, objective: Objective, done: number): on.Text
	local npc_name, npc_text = ui.npc_name(objective.kill :: string)
	local english = objective.text or `Kill {npc_name}`
	local name = ui.text(`quests-kill-{quest.id}-{objective.kill}`, english, { npc = npc_text })
	local arguments = { objective = name, done = done, count = objective.count }
	return ui.text("quests-kills", `{english}: {done}/{objective.count}`, arguments)
end

local function objective_widget(player: on.Entity, quest: Quest, objective: Objective): any
	local done = progress_of(player, objective, get_kills(player, quest) or {})
	if objective.collect then
		local arguments = { done = done, count = objective.count }
		local text = ui.text("quests-collected", `Collect: {done}/{objective.count}`, arguments)
		return ui.row({ ui.item(objective.collect, objective.count), ui.label(text) })
	end
	return ui.label(describe_kills(quest, objective, done))
end

local function reward_widgets(quest: Quest): { any }
	local widgets = {}
	if quest.money > 0 then
		table.insert(widgets, ui.item(config.currency, quest.money))
	end
	ui.add_items(widgets, quest.items)
	if quest.experience > 0 then
		local text = ui.text("quests-experience", `{quest.experience} experience`, { amount = quest.experience })
		table.insert(widgets, ui.label(text))
	end
	return widgets
end

local function quest_widget(player: on.Entity, quest: Quest, button: any): any
	local widgets = { ui.row({ ui.label(title_of(quest)), button }) }
	if quest.text ~= "" then
		table.insert(widgets, ui.label(ui.text(`quests-text-{quest.id}`, quest.text)))
	end
	for _, objective in quest.objectives do
		table.insert(widgets, objective_widget(player, quest, objective))
	end
	local rewards = reward_widgets(quest)
	if #rewards > 0 then
		table.insert(widgets, ui.row({ ui.label(ui.text("quests-reward", "Reward")), table.unpack(rewards) }))
	end
	return { type = "list", widgets = widgets }
end

-- Returns the widgets for one page of `all`. `button_of` makes the button beside each title.
local function page_widgets(player: on.Entity, all: { Quest }, wanted_page: number, button_of: (Quest) -> any): { any }
	local shown, page = ui.page(all, wanted_page, PAGE_SIZE)
	local widgets = {}
	for _, quest in shown do
		table.insert(widgets, quest_widget(player, quest, button_of(quest)))
	end
	if #all == 0 then
		table.insert(widgets, ui.label(ui.text("quests-none", "There are no quests.")))
	end
	ui.add_pager(widgets, "page", page, #all, PAGE_SIZE)
	return widgets
end

local function show_log(player: on.Entity, page: number)
	local widgets = page_widgets(player, list_active(player), page, function(quest: Quest)
		return ui.button(ui.text("quests-abandon", "Abandon"), ui.action("abandon", quest.id))
	end)
	player:open(LOG_WINDOW, { title = ui.text("quests-log", "Quest log"), widgets = widgets })
end

local function refresh_log(player: on.Entity)
	if player:is_open(LOG_WINDOW) then
		show_log(player, 1)
	end
end

local function npc_button(player: on.Entity, npc: string, quest: Quest): any
	local kills = get_kills(player, quest)
	if not kills then
		return ui.button(ui.text("quests-accept", "Accept"), ui.action("accept", quest.id))
	end
	local action = ui.action("complete", `{checksum(quest)}:{quest.id}`)
	local can_complete = quest.turn_in == npc and is_ready(player, quest, kills)
	return ui.button(ui.text("quests-complete", "Complete"), action, can_complete)
end

local function show_npc(player: on.Entity, npc: string, page: number)
	local history = get_history(player)
	local listed = {}
	for _, quest in config.quests do
		if get_kills(player, quest) then
			if quest.turn_in == npc then
				table.insert(listed, quest)
			end
		elseif quest.giver == npc and status_of(player, quest, history) == "available" then
			table.insert(listed, quest)
		end
	end
	local widgets = page_widgets(player, listed, page, function(quest: Quest)
		return npc_button(player, npc, quest)
	end)
	player:open(npc_window(npc), { title = ui.text("quests-title", "Quests"), widgets = widgets })
end

local function tell_about(player: on.Entity, quest: Quest, message: string, english: string)
	player:tell(ui.text(message, `{english}: {quest.title}`, { quest = title_of(quest) }))
end

local function tell_changed(player: on.Entity)
	player:tell(ui.text("quests-changed", "That quest has changed."))
end

local function accept(player: on.Entity, quest: Quest): boolean
	if status_of(player, quest, get_history(player)) ~= "available" then
		player:tell(ui.text("quests-unavailable", "You cannot take that quest now."))
		return false
	elseif #list_active(player) >= config.max_active then
		player:tell(ui.text("quests-log-full", "Your quest log is full."))
		return false
	end
	set_kills(player, quest, {})
	tell_about(player, quest, "quests-accepted", "Quest accepted")
	refresh_log(player)
	return true
end

local function give_rewards(player: on.Entity, quest: Quest)
	if quest.money > 0 then
		player:give(config.currency, quest.money)
	end
	for _, reward in quest.items do
		local data: any = reward.data
		if type(reward.data) == "function" then
			data = data(reward.item, player)
		end
		player:give(reward.item, reward.count, data)
	end
	player:give_experience(quest.experience)
end

-- Whether the rewards fit whatever data is rolled for them. If that depended on the roll, a player with a full bag
-- could try for free until the data equalled that of a stack in the bag.
local function has_room_for_any_roll(player: on.Entity, quest: Quest): boolean
	local places = checks.places_for(config.currency, quest.money)
	local rolled_item: string? = nil
	for _, reward in quest.items do
		places += checks.places_for(reward.item, reward.count)
		local item = world.item(reward.item)
		if type(reward.data) == "function" and item and item.stack > 1 then
			rolled_item = reward.item
		end
	end
	return rolled_item == nil or checks.free_places(player, rolled_item) >= places
end

-- The server refuses the whole hook if the rewards do not fit in the bag, so the quest then stays active.
local function complete(player: on.Entity, quest: Quest)
	local kills = get_kills(player, quest)
	if not kills or not is_ready(player, quest, kills) then
		player:tell(ui.text("quests-unfinished", "You have not finished that quest."))
		return
	elseif not has_room_for_any_roll(player, quest) then
		player:tell(ui.text("quests-no-room", "Make room in your bag first."))
		return
	end
	for _, objective in quest.objectives do
		if objective.collect then
			player:take(objective.collect, objective.count)
		end
	end
	give_rewards(player, quest)
	set_kills(player, quest, nil)
	add_to_history(player, quest)
	tell_about(player, quest, "quests-completed", "Quest completed")
	refresh_log(player)
	if config.on_complete then
		config.on_complete(player, quest.id)
	end
end

local function press_accept(player: on.Entity, npc: string, id: string)
	local quest = quests_by_id[id]
	if quest and quest.giver == npc then
		accept(player, quest)
	else
		tell_changed(player)
	end
end

local function press_complete(player: on.Entity, npc: string, argument: string)
	local shown_checksum, id = ui.parse_action(argument)
	local quest = quests_by_id[id]
	if quest and quest.turn_in == npc and checksum(quest) == tonumber(shown_checksum) then
		complete(player, quest)
	else
		tell_changed(player)
	end
end

local function handle_npc_action(player: on.Entity, npc: string, action: string)
	local name, argument = ui.parse_action(action)
	if name == "accept" then
		press_accept(player, npc, argument)
	elseif name == "complete" then
		press_complete(player, npc, argument)
	end
	show_npc(player, npc, if name == "page" then tonumber(argument) or 1 else 1)
end

local function handle_log_action(player: on.Entity, action: string)
	local name, argument = ui.parse_action(action)
	if name == "abandon" then
		local quest = quests_by_id[argument]
		if quest and get_kills(player, quest) then
			set_kills(player, quest, nil)
			tell_about(player, quest, "quests-abandoned", "Quest abandoned")
		else
			tell_changed(player)
		end
	end
	show_log(player, if name == "page" then tonumber(argument) or 1 else 1)
end

-- Counts a kill for one quest. Returns the progress to tell the player, or nil if the kill does not advance it.
local function advance(player: on.Entity, quest: Quest, npc: string): on.Text?
	local kills = get_kills(player, quest) or {}
	local done = (kills[npc] or 0) + 1
	for _, objective in quest.objectives do
		if objective.kill == npc and done <= objective.count then
			kills[npc] = done
			set_kills(player, quest, kills)
			return describe_kills(quest, objective, done)
		end
	end
	return nil
end

local function count_kill(player: on.Entity, npc: string)
	local advanced = 0
	for _, quest in list_active(player) do
		local notice = advance(player, quest, npc)
		if notice then
			advanced += 1
			if advanced <= MAX_NOTICES then
				player:tell(notice)
			end
		end
	end
	if advanced > 0 then
		refresh_log(player)
	end
end

local function quest_with_id(id: string): Quest
	return quests_by_id[id] or error(`quests.setup has no quest {id}`, 3)
end

-- Says how far a player is with a quest. It reads a record, so it works only in a transaction.
function quests.status(player: on.Entity, id: string): Status
	return status_of(player, quest_with_id(id), get_history(player))
end

-- Gives a player a quest, wherever the player is. If it cannot be taken, tells the player why and returns false.
function quests.start(player: on.Entity, id: string): boolean
	return accept(player, quest_with_id(id))
end

function quests.open_log(player: on.Entity)
	show_log(player, 1)
end

local function check_item_ids()
	local pays_money = false
	for _, quest in config.quests do
		pays_money = pays_money or quest.money > 0
		checks.check_items(quest.items)
		for _, objective in quest.objectives do
			if objective.collect then
				world.check_item(objective.collect)
			end
		end
	end
	checks.check_currency(config.currency, pays_money)
end

local function register_npc_hooks()
	local is_quest_npc: { [string]: boolean } = {}
	local is_target: { [string]: boolean } = {}
	for _, quest in config.quests do
		is_quest_npc[quest.giver or quest.turn_in] = true
		is_quest_npc[quest.turn_in] = true
		for _, objective in quest.objectives do
			if objective.kill then
				is_target[objective.kill] = true
			end
		end
	end
	for npc in is_target do
		on.kill(npc, count_kill)
	end
	for npc in is_quest_npc do
		on.talk(npc, function(player: on.Entity)
			show_npc(player, npc, 1)
		end)
		on.window(npc_window(npc), function(player: on.Entity, action: string)
			handle_npc_action(player, npc, action)
		end)
	end
end

local function register_hooks()
	local history = world.table(HISTORY_TABLE, { replicated = false })
	on.character_deleted(function(uid: string)
		history:set(uid, nil)
	end)
	on.command(config.command, quests.open_log)
	on.window(LOG_WINDOW, handle_log_action)
	register_npc_hooks()
end

local function is_npc(value: any): boolean
	return checks.is_string(value, MAX_NPC_ID_BYTES) and value ~= "*"
end

local function find_objectives_problem(objectives: { Objective }): string?
	local is_listed = {}
	for _, objective in objectives do
		local is_kill = is_npc(objective.kill) and objective.collect == nil
		local is_collect = checks.is_string(objective.collect, 64) and objective.kill == nil
		local name = if is_kill then `kill {objective.kill}` else `collect {objective.collect}`
		if not is_kill and not is_collect then
			return "an objective needs either kill, an NPC's id, or collect, an item's id"
		elseif not checks.is_amount(objective.count, 1) then
			return `the count of {name} must be a whole number from 1 to {checks.MAX_AMOUNT}`
		elseif objective.text ~= nil and not (is_kill and checks.is_string(objective.text, MAX_TITLE_BYTES)) then
			return `only an objective with kill has a text, of up to {MAX_TITLE_BYTES} bytes`
		elseif is_listed[name] then
			return `{name} is listed twice`
		end
		is_listed[name] = true
	end
	return nil
end

local function find_rewards_problem(quest: Quest): string?
	if not checks.is_amount(quest.money, 0) or not checks.is_amount(quest.experience, 0) then
		return `money and experience must be whole numbers from 0 to {checks.MAX_AMOUNT}`
	end
	for _, reward in quest.items do
		if reward.item == "" or not checks.is_amount(reward.count, 1) then
			return `each of items needs an item, and a count that is a whole number from 1 to {checks.MAX_AMOUNT}`
		elseif reward.data ~= nil and type(reward.data) ~= "table" and type(reward.data) ~= "function" then
			return `the data of {reward.item} must be a table or a function`
		end
	end
	return nil
end

-- A prerequisite must be listed before its quest, which rules out circles.
local function find_conditions_problem(quest: Quest, earlier: { [string]: Quest }): string?
	if not checks.is_amount(quest.level, 1) then
		return "the level must be a whole number of at least 1"
	elseif not checks.is_amount(quest.cooldown_s, 0) or (quest.cooldown_s > 0 and not quest.repeatable) then
		return "cooldown_s must be a whole number, and is only for a repeatable quest"
	elseif quest.repeatable and quest.cooldown_s == 0 and #quest.objectives == 0 then
		return "a repeatable quest needs an objective or a cooldown_s, or it would pay without end"
	end
	for _, id in quest.requires do
		if not earlier[id] then
			return `it requires {id}, which is not among the quests before it`
		end
	end
	return nil
end

local function find_quest_problem(quest: Quest, earlier: { [string]: Quest }): string?
	if not checks.is_string(quest.id, MAX_ID_BYTES) or not string.match(quest.id, "^[%w_-]+$") or earlier[quest.id] then
		return `it needs an id of its own, of up to {MAX_ID_BYTES} letters, digits, dashes or underscores`
	elseif not checks.is_string(quest.title, MAX_TITLE_BYTES) or #quest.text > MAX_TEXT_BYTES then
		return `it needs a title of up to {MAX_TITLE_BYTES} bytes, and its text can have {MAX_TEXT_BYTES}`
	elseif not is_npc(quest.turn_in) or not is_npc(quest.giver or quest.turn_in) then
		return `it needs a giver or a turn_in, each an NPC's id of up to {MAX_NPC_ID_BYTES} bytes`
	elseif math.max(#quest.objectives, #quest.items, #quest.requires) > MAX_LIST_LENGTH then
		return `objectives, items and requires can each have {MAX_LIST_LENGTH} entries`
	end
	return find_objectives_problem(quest.objectives)
		or find_rewards_problem(quest)
		or find_conditions_problem(quest, earlier)
end

local function find_problem(options: Config): string?
	if #options.quests < 1 or #options.quests > MAX_QUESTS then
		return `there must be 1 to {MAX_QUESTS} quests`
	elseif not checks.is_amount(options.max_active, 1) or options.max_active > MAX_ACTIVE then
		return `the option max_active must be a whole number from 1 to {MAX_ACTIVE}`
	elseif options.on_complete ~= nil and type(options.on_complete) ~= "function" then
		return "the option on_complete must be a function"
	end
	return nil
end

local QUEST_DEFAULTS = {
	id = "",
	title = "",
	text = "",
	level = 1,
	requires = {},
	objectives = {},
	money = 0,
	experience = 0,
	items = {},
	repeatable = false,
	cooldown_s = 0,
}

function quests.setup(options: Options)
	local defaults = { quests = {}, command = "quests", currency = "coin", max_active = 20 }
	local merged: Config = checks.with_defaults(options, defaults, { "on_complete" })
	local problem = find_problem(merged)
	checks.option(not problem, problem or "")

	local list: { Quest } = {}
	local by_id: { [string]: Quest } = {}
	for index, entry in merged.quests do
		checks.option(type(entry) == "table", `quest {index} must be a table`)
		local quest = checks.with_defaults(entry, QUEST_DEFAULTS, { "giver", "turn_in" })
		quest.turn_in = quest.turn_in or quest.giver
		quest.objectives = {}
		quest.items = {}
		for _, objective in entry.objectives or {} do
			checks.option(type(objective) == "table", `quest {index}: each of objectives must be a table`)
			local filled = checks.with_defaults(objective, { count = 1 }, { "kill", "collect", "text" })
			table.insert(quest.objectives, filled)
		end
		for _, reward in entry.items or {} do
			checks.option(type(reward) == "table", `quest {index}: each of items must be a table`)
			table.insert(quest.items, checks.with_defaults(reward, { item = "", count = 1 }, { "data" }))
		end
		problem = find_quest_problem(quest, by_id)
		checks.option(not problem, `quest {index}: {problem}`)
		table.insert(list, quest)
		by_id[quest.id] = quest
	end
	merged.quests = list

	checks.option(config == nil, "quests.setup can be called only once, with every quest")
	config = merged
	quests_by_id = by_id
	check_item_ids()
	register_hooks()
end

return quests
