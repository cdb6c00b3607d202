--!strict
-- Rated matches between two teams, with a queue and a ladder. See docs/modules/arenas.md.
local arena_match = require("@marchland/arena_match")
local arena_queue = require("@marchland/arena_queue")
local arena_ratings = require("@marchland/arena_ratings")
local checks = require("@marchland/checks")
local on = require("@marchland")
local ui = require("@marchland/ui")
local world = require("@marchland/world")

export type Team = { faction: string, name: string?, at: { number } }
export type Arena = {
	id: string,
	name: string?,
	map: string,
	teams: { Team },
	team_size: number?,
	score_to_win: number?,
	duration_s: number?,
	respawn_s: number?,
	absence_s: number?,
	party_wait_s: number?,
	min_level: number?,
	npcs: { string }?,
}
export type Options = { arenas: { Arena }, command: string?, start_rating: number?, k_factor: number? }

local WINDOW = "arenas"
local MAX_ARENAS = 32
local MAX_ID_BYTES = 32
local LADDER_LENGTH = 10
local DAY_S = 24 * 60 * 60
-- The largest value of each of an arena's numbers. The least is 1.
local MAXIMUMS: { [string]: number } = {
	team_size = 8,
	score_to_win = checks.MAX_AMOUNT,
	duration_s = DAY_S,
	respawn_s = DAY_S,
	absence_s = DAY_S,
	party_wait_s = DAY_S,
	min_level = checks.MAX_AMOUNT,
}

local arenas = {}
local definitions: { any } = {}
local definitions_by_id: { [string]: any } = {}

local function arena_named(id: string): any
	return definitions_by_id[id] or error(`there is no arena {id}`, 3)
end

local function name_text(arena: any): on.Text
	return ui.text(`arenas-name-{arena.id}`, arena.name)
end

-- Puts the player in an arena's queue, and returns true. Otherwise tells the player why not, and returns false.
function arenas.join(player: on.Entity, id: string): boolean
	local refusal = arena_queue.join(player, arena_named(id))
	player:tell(refusal or ui.text("arenas-joined-queue", "You have joined the queue."))
	return refusal == nil
end

-- Takes the player out of its queue, and returns true. Returns false if it is in none.
function arenas.leave(player: on.Entity): boolean
	local has_left = arena_queue.leave(player)
	if has_left then
		player:tell(ui.text("arenas-left-queue", "You have left the queue."))
	end
	return has_left
end

function arenas.is_playing(player: on.Entity): boolean
	return arena_match.is_playing(player)
end

function arenas.rating(uid: string, id: string): number
	return arena_ratings.get(arena_named(id).id, uid).rating
end

-- Windows

local function add_match(widgets: { any }, match: arena_match.Match)
	local seconds = match.left_s
	table.insert(widgets, ui.label(arena_match.score_text(match)))
	table.insert(widgets, ui.label(ui.text("arenas-time-left", `Seconds left: {seconds}`, { seconds = seconds })))
	table.insert(widgets, ui.button(ui.text("arenas-forfeit", "Forfeit"), ui.action("forfeit", match.arena)))
end

local function add_queue(widgets: { any }, player: on.Entity, arena: any)
	local count = arena_queue.length(arena.id)
	table.insert(widgets, ui.label(ui.text("arenas-waiting", `In the queue: {count}`, { count = count })))
	if arena_queue.arena_of(player) then
		table.insert(widgets, ui.button(ui.text("arenas-leave", "Leave the queue"), ui.action("leave", arena.id)))
	else
		table.insert(widgets, ui.button(ui.text("arenas-join", "Join the queue"), ui.action("join", arena.id)))
	end
end

local function standing_text(standing: arena_ratings.Standing): on.Text
	local record = `Won {standing.wins}, lost {standing.losses}, drawn {standing.draws}.`
	return ui.text("arenas-standing", `Your rating is {standing.rating}. {record}`, {
		rating = standing.rating,
		wins = standing.wins,
		losses = standing.losses,
		draws = standing.draws,
	})
end

local function show_arena(player: on.Entity, arena: any)
	local size = arena.team_size
	local rules = `{size} against {size}. Points to win: {arena.score_to_win}.`
	local widgets = {
		ui.label(ui.text("arenas-rules", rules, { size = size, points = arena.score_to_win })),
		ui.label(standing_text(arena_ratings.get(arena.id, player.uid))),
	}
	local match = arena_match.of(player)
	if match then
		add_match(widgets, match)
	else
		add_queue(widgets, player, arena)
	end
	local ladder_button = ui.button(ui.text("arenas-ladder", "Ladder"), ui.action("ladder", arena.id))
	local refresh_button = ui.button(ui.text("arenas-refresh", "Refresh"), ui.action("show", arena.id))
	table.insert(widgets, ui.row({ ladder_button, refresh_button }))
	player:open(WINDOW, { title = name_text(arena), widgets = widgets })
end

local function show_ladder(player: on.Entity, arena: any)
	local widgets = {}
	for rank, standing in arena_ratings.ladder(arena.id, LADDER_LENGTH) do
		local arguments = { rank = rank, name = standing.name, rating = standing.rating }
		local text = ui.text("arenas-ladder-row", `{rank}. {standing.name}: {standing.rating}`, arguments)
		table.insert(widgets, ui.label(text))
	end
	if #widgets == 0 then
		table.insert(widgets, ui.label(ui.text("arenas-ladder-empty", "Nobody has played yet.")))
	end
	table.insert(widgets, ui.button(ui.text("arenas-back", "Back"), ui.action("show", arena.id)))
	player:open(WINDOW, { title = name_text(arena), widgets = widgets })
end

local function show_list(player: on.Entity)
	local widgets = {}
	for _, arena in definitions do
		table.insert(widgets, ui.button(name_text(arena), ui.action("show", arena.id)))
	end
	player:open(WINDOW, { title = ui.text("arenas-title", "Arenas"), widgets = widgets })
end

local function handle_action(player: on.Entity, action: string)
	local verb, id = ui.parse_action(action)
	local arena = definitions_by_id[id]
	if verb == "forfeit" then
		arena_match.forfeit(player)
		player:close(WINDOW)
	elseif not arena then
		player:close(WINDOW)
	elseif verb == "ladder" then
		show_ladder(player, arena)
	else
		if verb == "join" then
			arenas.join(player, id)
		elseif verb == "leave" then
			arenas.leave(player)
		end
		show_arena(player, arena)
	end
end

-- Opens an arena's window. With no id it lists the arenas, unless there is only one.
function arenas.open(player: on.Entity, id: string?)
	if id or #definitions == 1 then
		show_arena(player, arena_named(id or definitions[1].id))
	else
		show_list(player)
	end
end

-- Setup

local function is_team(team: any): boolean
	if type(team) ~= "table" or type(team.faction) ~= "string" or type(team.at) ~= "table" then
		return false
	end
	return type(team.at[1]) == "number" and type(team.at[2]) == "number"
end

local function problem_with(arena: any): string?
	if not checks.is_word(arena.id, MAX_ID_BYTES) or definitions_by_id[arena.id] then
		return `its id must be unique, with 1 to {MAX_ID_BYTES} letters, digits or underscores`
	elseif arena.map == "" then
		return "it needs a map"
	elseif #arena.teams ~= 2 or not is_team(arena.teams[1]) or not is_team(arena.teams[2]) then
		return "it needs two teams, each with a faction and a point at"
	elseif arena.teams[1].faction == arena.teams[2].faction then
		return "its teams need different factions"
	end
	for _, name in checks.sorted_keys(MAXIMUMS) do
		if not checks.is_amount(arena[name], 1) or arena[name] > MAXIMUMS[name] then
			return `{name} must be a whole number from 1 to {MAXIMUMS[name]}`
		end
	end
	return nil
end

local function register_arena(arena: any)
	world.check_instanced_map(arena.map)
	world.check_faction(arena.teams[1].faction)
	world.check_faction(arena.teams[2].faction, arena.teams[1].faction)
	table.insert(definitions, arena)
	definitions_by_id[arena.id] = arena
	ui.open_from(arena.npcs, nil, function(player: on.Entity)
		show_arena(player, arena)
	end)
end

function arenas.setup(options: Options)
	checks.option(#definitions == 0, "arenas is set up already")
	local config = checks.with_defaults(options, { arenas = {}, command = "arena", start_rating = 1500, k_factor = 32 })
	checks.option(#config.arenas >= 1 and #config.arenas <= MAX_ARENAS, `arenas must list 1 to {MAX_ARENAS} arenas`)
	checks.option(checks.is_amount(config.start_rating, 0), "start_rating must be a whole number of at least 0")
	checks.option(checks.is_amount(config.k_factor, 0), "k_factor must be a whole number of at least 0")
	local maps = {}
	for _, written in config.arenas do
		checks.option(type(written) == "table" and type(written.id) == "string", "each arena needs an id")
		local arena = checks.with_defaults(written, {
			id = "",
			name = written.id,
			map = "",
			teams = {},
			team_size = 2,
			score_to_win = 5,
			duration_s = 300,
			respawn_s = 5,
			absence_s = 30,
			party_wait_s = 15,
			min_level = 1,
			npcs = {},
		})
		local problem = problem_with(arena)
		checks.option(problem == nil, `the arena {arena.id} is wrong: {problem}`)
		arena.teams = table.clone(arena.teams)
		for index, team in arena.teams do
			arena.teams[index] = checks.with_defaults(team, { faction = "", name = team.faction, at = {} })
		end
		register_arena(arena)
		maps[arena.map] = true
	end
	arena_ratings.setup({ start_rating = config.start_rating, k_factor = config.k_factor })
	arena_match.setup(maps, WINDOW)
	arena_queue.setup(definitions_by_id)
	ui.open_from({}, config.command, function(player: on.Entity, text: string)
		local id = checks.trim(text)
		arenas.open(player, if definitions_by_id[id] then id else nil)
	end)
	on.window(WINDOW, handle_action)
end

return arenas
