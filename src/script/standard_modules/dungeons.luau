--!strict
-- Dungeons on instanced maps, with difficulties and lockouts. See docs/modules/dungeons.md.
local checks = require("@marchland/checks")
local dungeon_runs = require("@marchland/dungeon_runs")
local on = require("@marchland")
local ui = require("@marchland/ui")
local world = require("@marchland/world")

export type Item = checks.Item
export type Difficulty = {
	id: string,
	name: string?,
	min_level: number?,
	spawn_group: string?,
	effect: string?,
	rewards: { Item }?,
}
export type Dungeon = {
	id: string,
	name: string?,
	map: string,
	at: { number },
	boss: string,
	lockout: string?,
	difficulties: { Difficulty }?,
	npcs: { string }?,
	objects: { string }?,
}
export type Options = { dungeons: { Dungeon }, command: string?, daily_reset: string?, weekly_reset: string? }

type Run = dungeon_runs.Run

local WINDOW = "dungeons"
local MAX_DUNGEONS = 32
local MAX_DIFFICULTIES = 8
local MAX_REWARD_ITEMS = checks.MAX_REWARD_ITEMS
-- A button's action has 64 bytes, and holds a dungeon's id and a difficulty's.
local MAX_ID_BYTES = 24
local LOCKOUTS = { "daily", "weekly", "none" }
-- No world has a larger view.
local WHOLE_VIEW_M = 1000

local dungeons = {}
local definitions: { any } = {}
local definitions_by_id: { [string]: any } = {}
local periods: on.Table

local function dungeon_named(id: string): any
	return definitions_by_id[id] or error(`there is no dungeon {id}`, 3)
end

local function find_difficulty(dungeon: any, id: string?): any
	for _, difficulty in dungeon.difficulties do
		if difficulty.id == id then
			return difficulty
		end
	end
	return nil
end

-- A run whose difficulty a reload has removed counts as one of the first difficulty.
local function difficulty_of(dungeon: any, run: Run): any
	return find_difficulty(dungeon, run.difficulty) or dungeon.difficulties[1]
end

local function name_text(dungeon: any): on.Text
	return ui.text(`dungeons-name-{dungeon.id}`, dungeon.name)
end

local function difficulty_text(difficulty: any): on.Text
	return ui.text(`dungeons-difficulty-{difficulty.id}`, difficulty.name)
end

local function level_text(difficulty: any): on.Text
	local level = difficulty.min_level
	return ui.text("dungeons-needs-level", `You need level {level}.`, { level = level })
end

-- Lockouts

-- A reset only raises this number. A lockout with an earlier number is over, so no player's data has to be cleared.
local function period_number(lockout: string): number
	return periods:get(lockout) or 1
end

local function lockout_key(dungeon: any): string
	return `dungeons/{dungeon.id}/lockout`
end

local function is_locked(player: on.Entity, dungeon: any): boolean
	local lockout = player:get(lockout_key(dungeon))
	if not lockout or lockout.kind == "none" or dungeon.lockout == "none" then
		return false
	end
	return lockout.period >= period_number(lockout.kind)
end

local function locked_text(dungeon: any): on.Text
	if dungeon.lockout == "weekly" then
		return ui.text("dungeons-locked-weekly", "You are locked out until the weekly reset.")
	end
	return ui.text("dungeons-locked-daily", "You are locked out until the daily reset.")
end

-- The run that the player would enter. For a locked player that is only the run that it is saved to.
local function run_for(player: on.Entity, dungeon: any): Run?
	if is_locked(player, dungeon) then
		return dungeon_runs.current(dungeon, player:get(lockout_key(dungeon)).run)
	end
	return dungeon_runs.find_unfinished(player, dungeon)
end

-- The boss

-- The players in view of the boss, by their uids. Lists of entities leave out the dead, but parties do not.
local function witnesses(boss: on.Entity, killer: on.Entity?): { [string]: on.Entity }
	local nearby = boss:players_near(WHOLE_VIEW_M)
	local credited = if killer then killer.owner or killer else nil
	if credited and credited.is_player then
		table.insert(nearby, credited)
	end
	local found = {}
	for _, player in nearby do
		for _, member in player:party_members() do
			found[member.uid] = member
		end
	end
	return found
end

-- `on.kill` can run at a later login, in another place. A timer is stored with the kill too, and can name the run.
local function credit_kill(dungeon: any, boss: on.Entity, killer: on.Entity?)
	local run = dungeon_runs.containing(boss, dungeon)
	if not run or run.is_cleared then
		return
	end
	for _, player in witnesses(boss, killer) do
		player:after(0, "dungeons_kill", { dungeon = dungeon.id, run = run })
	end
end

-- The reward and the lockout are one transaction, and this is the only place that pays.
local function reward_kill(player: on.Entity, kill: { dungeon: string, run: Run })
	local dungeon = definitions_by_id[kill.dungeon]
	if not dungeon then
		return
	end
	dungeon_runs.mark_cleared(dungeon, kill.run)
	local difficulty = difficulty_of(dungeon, kill.run)
	local last = player:get(lockout_key(dungeon))
	if last and last.run.id == kill.run.id then
		return
	elseif is_locked(player, dungeon) then
		player:tell(locked_text(dungeon))
	elseif player.level < difficulty.min_level then
		player:tell(level_text(difficulty))
	else
		local lockout = { kind = dungeon.lockout, period = period_number(dungeon.lockout), run = kill.run }
		player:set(lockout_key(dungeon), lockout)
		checks.give_all(player, difficulty.rewards)
		player:tell(ui.text("dungeons-cleared", `You have cleared {dungeon.name}.`, { dungeon = name_text(dungeon) }))
	end
end

local function apply_effect(dungeon: any, npc: on.Entity)
	local run = dungeon_runs.containing(npc, dungeon)
	local effect = if run and not npc.owner then difficulty_of(dungeon, run).effect else nil
	if effect and not npc:has_effect(effect) then
		npc:afflict(effect)
		-- The effect may raise the NPC's maximum health, but only once this hook is over.
		npc:after(0, "dungeons_heal", nil)
	end
end

-- Entering

local function enter(player: on.Entity, dungeon: any, wanted: any): on.Text?
	local run = run_for(player, dungeon)
	local difficulty = if run then difficulty_of(dungeon, run) else wanted or dungeon.difficulties[1]
	if player.is_dead then
		return ui.text("dungeons-dead", "You cannot enter while you are dead.")
	elseif player.is_in_combat then
		return ui.text("dungeons-in-combat", "You cannot enter during a fight.")
	elseif not run and is_locked(player, dungeon) then
		return locked_text(dungeon)
	elseif wanted and wanted ~= difficulty then
		return ui.text("dungeons-other-difficulty", "Your instance has another difficulty.")
	elseif player.level < difficulty.min_level then
		return level_text(difficulty)
	end
	local entered = run or dungeon_runs.open(player, dungeon, difficulty)
	if not entered then
		return ui.text("dungeons-full", "Too many instances are open. Try again later.")
	end
	dungeon_runs.enter(player, dungeon, entered)
	return nil
end

local function reset(player: on.Entity, dungeon: any): on.Text
	local run = run_for(player, dungeon)
	if is_locked(player, dungeon) then
		return locked_text(dungeon)
	elseif run and not dungeon_runs.close_if_empty(dungeon, run) then
		return ui.text("dungeons-occupied", "Someone is still inside.")
	end
	return ui.text("dungeons-was-reset", "The instance has been reset.")
end

-- Windows

local function difficulty_row(player: on.Entity, dungeon: any, difficulty: any): any
	local text = ui.text("dungeons-enter", `Enter: {difficulty.name}`, { difficulty = difficulty_text(difficulty) })
	local has_level = player.level >= difficulty.min_level
	local widgets = { ui.button(text, ui.action("enter", `{dungeon.id}/{difficulty.id}`), has_level) }
	if not has_level then
		table.insert(widgets, ui.label(level_text(difficulty)))
	end
	if not is_locked(player, dungeon) then
		ui.add_items(widgets, difficulty.rewards)
	end
	return ui.row(widgets)
end

local function show_dungeon(player: on.Entity, dungeon: any)
	local run = run_for(player, dungeon)
	local widgets = {}
	if is_locked(player, dungeon) then
		table.insert(widgets, ui.label(locked_text(dungeon)))
		if run then
			table.insert(widgets, ui.label(ui.text("dungeons-saved", "The instance that you cleared is still open.")))
			table.insert(widgets, difficulty_row(player, dungeon, difficulty_of(dungeon, run)))
		end
	elseif run then
		table.insert(widgets, ui.label(ui.text("dungeons-under-way", "You or your party have an instance.")))
		table.insert(widgets, difficulty_row(player, dungeon, difficulty_of(dungeon, run)))
		table.insert(widgets, ui.button(ui.text("dungeons-reset", "Reset"), ui.action("reset", dungeon.id)))
	else
		for _, difficulty in dungeon.difficulties do
			table.insert(widgets, difficulty_row(player, dungeon, difficulty))
		end
	end
	player:open(WINDOW, { title = name_text(dungeon), widgets = widgets })
end

local function show_list(player: on.Entity)
	local widgets = {}
	for _, dungeon in definitions do
		table.insert(widgets, ui.button(name_text(dungeon), ui.action("show", dungeon.id)))
	end
	player:open(WINDOW, { title = ui.text("dungeons-title", "Dungeons"), widgets = widgets })
end

local function handle_action(player: on.Entity, action: string)
	local verb, argument = ui.parse_action(action)
	local ids = string.split(argument, "/")
	local dungeon = definitions_by_id[ids[1]]
	if not dungeon then
		player:close(WINDOW)
		return
	end
	local difficulty = find_difficulty(dungeon, ids[2])
	if verb == "enter" and difficulty then
		local refusal = enter(player, dungeon, difficulty)
		if not refusal then
			player:close(WINDOW)
			return
		end
		player:tell(refusal)
	elseif verb == "reset" then
		player:tell(reset(player, dungeon))
	end
	show_dungeon(player, dungeon)
end

-- Opens a dungeon's window. With no id it lists the dungeons, unless there is only one.
function dungeons.open(player: on.Entity, id: string?)
	if id or #definitions == 1 then
		show_dungeon(player, dungeon_named(id or definitions[1].id))
	else
		show_list(player)
	end
end

-- Takes the player into a dungeon, and returns true. Otherwise tells the player why not, and returns false.
function dungeons.enter(player: on.Entity, id: string, difficulty_id: string?): boolean
	local dungeon = dungeon_named(id)
	local difficulty = find_difficulty(dungeon, difficulty_id)
	if difficulty_id and not difficulty then
		error(`the dungeon {id} has no difficulty {difficulty_id}`, 2)
	end
	local refusal = enter(player, dungeon, difficulty)
	if refusal then
		player:tell(refusal)
	end
	return refusal == nil
end

function dungeons.is_locked(player: on.Entity, id: string): boolean
	return is_locked(player, dungeon_named(id))
end

-- Setup

local function problem_with_difficulty(dungeon: any, difficulty: any): string?
	if not checks.is_word(difficulty.id, MAX_ID_BYTES) or find_difficulty(dungeon, difficulty.id) then
		return `a difficulty's id must be unique, with 1 to {MAX_ID_BYTES} letters, digits or underscores`
	elseif not checks.is_amount(difficulty.min_level, 1) then
		return "min_level must be a whole number of at least 1"
	elseif not checks.are_items(difficulty.rewards, 0) then
		return `rewards has up to {MAX_REWARD_ITEMS} items, each with an item's id and a whole count of at least 1`
	end
	return nil
end

local function problem_with(dungeon: any): string?
	if not checks.is_word(dungeon.id, MAX_ID_BYTES) or definitions_by_id[dungeon.id] then
		return `its id must be unique, with 1 to {MAX_ID_BYTES} letters, digits or underscores`
	elseif dungeon.map == "" or dungeon.boss == "" then
		return "it needs a map and a boss"
	elseif type(dungeon.at[1]) ~= "number" or type(dungeon.at[2]) ~= "number" then
		return "at must be a point, like { 4, 4 }"
	elseif not table.find(LOCKOUTS, dungeon.lockout) then
		return `lockout must be one of {table.concat(LOCKOUTS, ", ")}, and not {dungeon.lockout}`
	elseif #dungeon.difficulties < 1 or #dungeon.difficulties > MAX_DIFFICULTIES then
		return `it needs 1 to {MAX_DIFFICULTIES} difficulties`
	end
	for _, other in definitions do
		if other.map == dungeon.map then
			return `the dungeon {other.id} has the same map`
		end
	end
	return nil
end

local function register_dungeon(dungeon: any)
	world.check_instanced_map(dungeon.map)
	world.check_npc(dungeon.boss)
	table.insert(definitions, dungeon)
	definitions_by_id[dungeon.id] = dungeon
	dungeon_runs.register(dungeon)

	local function open(player: on.Entity)
		show_dungeon(player, dungeon)
	end
	ui.open_from(dungeon.npcs, nil, open)
	for _, object in dungeon.objects do
		on.interact(object, open)
	end
	on.death(dungeon.boss, function(boss: on.Entity, killer: on.Entity?)
		credit_kill(dungeon, boss, killer)
	end)
	for _, difficulty in dungeon.difficulties do
		if difficulty.effect then
			world.check_effect(difficulty.effect)
			on.spawn("*", function(npc: on.Entity)
				apply_effect(dungeon, npc)
			end)
			break
		end
	end
end

local function register_reset(lockout: string, expression: string)
	on.cron(expression, function()
		periods:set(lockout, period_number(lockout) + 1)
	end)
end

local function register_hooks(config: any)
	register_reset("daily", config.daily_reset)
	register_reset("weekly", config.weekly_reset)
	ui.open_from({}, config.command, function(player: on.Entity, text: string)
		local id = checks.trim(text)
		dungeons.open(player, if definitions_by_id[id] then id else nil)
	end)
	on.window(WINDOW, handle_action)
	on.timer("dungeons_kill", reward_kill)
	on.timer("dungeons_heal", function(npc: on.Entity)
		npc:heal(npc, npc.max_health)
	end)
end

function dungeons.setup(options: Options)
	checks.option(#definitions == 0, "dungeons is set up already")
	local config = checks.with_defaults(options, {
		dungeons = {},
		command = "dungeon",
		daily_reset = "0 0 * * *",
		weekly_reset = "0 0 * * MON",
	})
	local count = #config.dungeons
	checks.option(count >= 1 and count <= MAX_DUNGEONS, `dungeons must list 1 to {MAX_DUNGEONS} dungeons`)
	for _, written in config.dungeons do
		checks.option(type(written) == "table" and type(written.id) == "string", "each dungeon needs an id")
		local dungeon = checks.with_defaults(written, {
			id = "",
			name = written.id,
			map = "",
			at = {},
			boss = "",
			lockout = "daily",
			difficulties = { { id = "normal", name = "Normal" } },
			npcs = {},
			objects = {},
		})
		local problem = problem_with(dungeon)
		checks.option(problem == nil, `the dungeon {dungeon.id} is wrong: {problem}`)
		local written_difficulties = dungeon.difficulties
		dungeon.difficulties = {}
		for _, entry in written_difficulties do
			checks.option(type(entry) == "table" and type(entry.id) == "string", "each difficulty needs an id")
			local defaults = { id = "", name = entry.id, min_level = 1, rewards = {} }
			local difficulty = checks.with_defaults(entry, defaults, { "spawn_group", "effect" })
			problem = problem_with_difficulty(dungeon, difficulty)
			checks.option(problem == nil, `the dungeon {dungeon.id} is wrong: {problem}`)
			checks.check_items(difficulty.rewards)
			table.insert(dungeon.difficulties, difficulty)
		end
		register_dungeon(dungeon)
	end
	periods = world.table("dungeons_periods", { replicated = false })
	dungeon_runs.setup()
	register_hooks(config)
end

return dungeons
