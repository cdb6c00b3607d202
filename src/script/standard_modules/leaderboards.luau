--!strict
-- Leaderboards, with seasons and rewards for the top places. See docs/modules/leaderboards.md.
local checks = require("@marchland/checks")
local on = require("@marchland")
local ui = require("@marchland/ui")
local world = require("@marchland/world")

export type Item = checks.Item
-- What each place down to `top` wins, unless an earlier reward of the list covers that place.
export type Reward = { top: number, items: { Item } }
export type Board = {
	id: string,
	name: string?,
	lowest_first: boolean?,
	season_end: string?,
	rewards: { Reward }?,
	keep_seasons: number?,
}
export type Options = { boards: { Board }, command: string?, npcs: { string }? }
export type Entry = { uid: string, score: number }

local WINDOW = "leaderboards"
local PAGE_SIZE = 10
-- The most rows of one query.
local MAX_PLACES = 100
local MAX_ID_BYTES = 32
local MAX_REWARD_ITEMS = checks.MAX_REWARD_ITEMS
local MAX_SCORE = 1e15
-- A query is only a recent view, so a job that must see the last scores waits this long.
local QUERY_DELAY_S = 5

local leaderboards = {}
local boards: { any } = {}
local boards_by_id: { [string]: any } = {}
local seasons: on.Table
local scores: on.Table

local function board_named(id: string): any
	return boards_by_id[id] or error(`there is no leaderboard {id}`, 3)
end

local function check_score(score: number)
	if type(score) ~= "number" or not (math.abs(score) <= MAX_SCORE) then
		error(`a score must be a number within {MAX_SCORE} of 0, and not {score}`, 3)
	end
end

local function name_text(board: any): any
	return ui.text(`leaderboards-name-{board.id}`, board.name)
end

-- Every score reads the season with `get`, so none can land in a season that has ended.
local function season_of(board: any): number
	return seasons:get(board.id) or 1
end

local function score_of(board: any, season: number, uid: string): number?
	local row = scores:get(`{board.id}/{season}/{uid}`)
	return if row then row.score else nil
end

local function store_score(board: any, uid: string, score: number)
	local season = season_of(board)
	scores:set(`{board.id}/{season}/{uid}`, {
		board = board.id,
		season = season,
		uid = uid,
		score = score,
		-- Of equal scores the earlier ranks higher, whichever way the index is read.
		tiebreak = if board.lowest_first then os.time() else -os.time(),
	})
end

local function top_entries(board: any, season: number, count: number): { Entry }
	local rows = scores:query({
		index = "by_score",
		prefix = { board.id, season } :: { any },
		descending = not board.lowest_first,
		limit = count,
	})
	local entries = {}
	for _, row in rows do
		table.insert(entries, { uid = row.value.uid, score = row.value.score })
	end
	return entries
end

local function characters_of(entries: { Entry }): { [string]: on.Character }
	local uids = {}
	for _, entry in entries do
		table.insert(uids, entry.uid)
	end
	return world.characters(uids)
end

local function reward_for(board: any, place: number): { Item }?
	for _, reward in board.rewards do
		if place <= reward.top then
			return reward.items
		end
	end
	return nil
end

local function end_season(board: any)
	local season = season_of(board)
	seasons:set(board.id, season + 1)
	local ended = { board = board.id, season = season }
	world.schedule("leaderboards_pay", `{board.id}/{season}`, os.time() + QUERY_DELAY_S, ended)
end

local function pay_season(ended: { board: string, season: number })
	local board = boards_by_id[ended.board]
	if not board then
		return
	end
	for place, entry in top_entries(board, ended.season, MAX_PLACES) do
		local items = reward_for(board, place)
		if items then
			local prize = { board = board.id, name = board.name, place = place, items = items }
			world.deliver(entry.uid, "leaderboards_reward", prize)
		end
	end
	local english = `Season {ended.season} of {board.name} has ended.`
	world.announce(ui.text("leaderboards-season-ended", english, { season = ended.season, board = name_text(board) }))
	world.schedule("leaderboards_prune", board.id, os.time(), ended.season - board.keep_seasons)
end

local function give_reward(player: on.Entity, prize: any)
	checks.give_all(player, prize.items)
	local english = `You have won a reward for place {prize.place} in {prize.name}.`
	local board = name_text({ id = prize.board, name = prize.name })
	player:tell(ui.text("leaderboards-rewarded", english, { place = prize.place, board = board }))
end

-- Removes a page of a board's scores from `last_season` and before.
local function prune(last_season: number, id: string)
	local rows = scores:query({ index = "by_score", prefix = id, limit = MAX_PLACES })
	for _, row in rows do
		if row.value.season > last_season then
			return
		end
		scores:set(row.key, nil)
	end
	if #rows == MAX_PLACES then
		world.schedule("leaderboards_prune", id, os.time(), last_season)
	end
end

local function forget_character(_: any, uid: string)
	local rows = scores:query({ index = "by_character", prefix = uid, limit = MAX_PLACES })
	for _, row in rows do
		scores:set(row.key, nil)
	end
	if #rows == MAX_PLACES then
		world.schedule("leaderboards_forget", uid, os.time(), nil)
	end
end

local function place_row(board: any, place: number, name: string, score: number): any
	local arguments = { place = place, name = name, score = score }
	local widgets = { ui.label(ui.text("leaderboards-place", `{place}. {name}: {score}`, arguments)) }
	ui.add_items(widgets, reward_for(board, place) or {})
	return ui.row(widgets)
end

local function add_places(widgets: { any }, board: any, season: number, wanted_page: number)
	local entries = top_entries(board, season, MAX_PLACES)
	local shown, page = ui.page(entries, wanted_page, PAGE_SIZE)
	local characters = characters_of(shown)
	for index, entry in shown do
		local character = characters[entry.uid]
		if character then
			table.insert(widgets, place_row(board, (page - 1) * PAGE_SIZE + index, character.name, entry.score))
		end
	end
	ui.add_pager(widgets, `show:{board.id}:{season}`, page, #entries, PAGE_SIZE)
end

local function season_row(board: any, season: number, current: number): any
	local has_earlier = season > math.max(1, current - board.keep_seasons)
	return ui.row({
		ui.label(ui.text("leaderboards-season", `Season {season}`, { season = season })),
		ui.button(ui.text("leaderboards-earlier", "Earlier"), `show:{board.id}:{season - 1}:1`, has_earlier),
		ui.button(ui.text("leaderboards-later", "Later"), `show:{board.id}:{season + 1}:1`, season < current),
	})
end

local function show_board(player: on.Entity, board: any, wanted_season: number?, page: number)
	local current = season_of(board)
	local season = wanted_season or current
	local widgets = {}
	if board.season_end or current > 1 then
		table.insert(widgets, season_row(board, season, current))
	end
	add_places(widgets, board, season, page)
	local score = score_of(board, season, player.uid)
	if score then
		table.insert(widgets, ui.label(ui.text("leaderboards-own-score", `Your score: {score}`, { score = score })))
	end
	if #boards > 1 then
		table.insert(widgets, ui.button(ui.text("leaderboards-all", "All boards"), "boards:1"))
	end
	player:open(WINDOW, { title = name_text(board), widgets = widgets })
end

local function show_boards(player: on.Entity, wanted_page: number)
	local shown, page = ui.page(boards, wanted_page, PAGE_SIZE)
	local widgets = {}
	for _, board in shown do
		table.insert(widgets, ui.button(name_text(board), ui.action("show", board.id)))
	end
	ui.add_pager(widgets, "boards", page, #boards, PAGE_SIZE)
	player:open(WINDOW, { title = ui.text("leaderboards-title", "Leaderboards"), widgets = widgets })
end

-- The actions are `boards:PAGE`, `show:BOARD` and `show:BOARD:SEASON:PAGE`.
local function handle_action(player: on.Entity, action: string)
	local verb, argument = ui.parse_action(action)
	local parts = string.split(argument, ":")
	local board = boards_by_id[parts[1]]
	if verb == "show" and board then
		show_board(player, board, tonumber(parts[2] or ""), tonumber(parts[3] or "") or 1)
	else
		show_boards(player, tonumber(argument) or 1)
	end
end

local function open_default(player: on.Entity)
	if #boards == 1 then
		show_board(player, boards[1], nil, 1)
	else
		show_boards(player, 1)
	end
end

-- Opens a board, or by default the list of boards.
function leaderboards.open(player: on.Entity, id: string?)
	if id then
		show_board(player, board_named(id), nil, 1)
	else
		open_default(player)
	end
end

-- Adds to the player's score in this season, and returns the sum.
function leaderboards.add(player: on.Entity, id: string, amount: number): number
	local board = board_named(id)
	check_score(amount)
	local old = score_of(board, season_of(board), player.uid)
	local score = math.clamp((old or 0) + amount, -MAX_SCORE, MAX_SCORE)
	if score ~= old then
		store_score(board, player.uid, score)
	end
	return score
end

-- Keeps a score if it is the player's best of this season, and tells whether it was.
function leaderboards.submit(player: on.Entity, id: string, score: number): boolean
	local board = board_named(id)
	check_score(score)
	local best = score_of(board, season_of(board), player.uid)
	local is_better = best == nil or (if board.lowest_first then score < best else score > best)
	if is_better then
		store_score(board, player.uid, score)
	end
	return is_better
end

function leaderboards.score(uid: string, id: string): number?
	local board = board_named(id)
	return score_of(board, season_of(board), uid)
end

-- Lists the first places of this season: by default 10, and up to 100.
function leaderboards.top(id: string, count: number?): { Entry }
	local board = board_named(id)
	return top_entries(board, season_of(board), count or PAGE_SIZE)
end

function leaderboards.end_season(id: string)
	end_season(board_named(id))
end

local function problem_with(board: any): string?
	if not checks.is_word(board.id, MAX_ID_BYTES) or boards_by_id[board.id] then
		return `its id must be unique, with 1 to {MAX_ID_BYTES} letters, digits or underscores`
	elseif not checks.is_amount(board.keep_seasons, 1) then
		return "keep_seasons must be a whole number of at least 1"
	end
	local last_top = 0
	for _, reward in board.rewards do
		if type(reward) ~= "table" or not checks.is_amount(reward.top, last_top + 1) or reward.top > MAX_PLACES then
			return `each reward's top must be a whole number above the one before, and at most {MAX_PLACES}`
		elseif not checks.are_items(reward.items, 1) then
			return `a reward has 1 to {MAX_REWARD_ITEMS} items, each with an item's id and a whole count of at least 1`
		end
		last_top = reward.top
	end
	return nil
end

local function register_hooks(config: any)
	ui.open_from(config.npcs, config.command, open_default)
	for _, board in boards do
		if board.season_end then
			on.cron(board.season_end, function()
				end_season(board)
			end)
		end
	end
	on.window(WINDOW, handle_action)
	on.delivery("leaderboards_reward", give_reward)
	on.job("leaderboards_pay", pay_season)
	on.job("leaderboards_prune", prune)
	on.job("leaderboards_forget", forget_character)
	on.character_deleted(function(uid: string)
		world.schedule("leaderboards_forget", uid, os.time() + QUERY_DELAY_S, nil)
	end)
end

function leaderboards.setup(options: Options)
	checks.option(#boards == 0, "leaderboards is set up already")
	local config = checks.with_defaults(options, { boards = {}, command = "top", npcs = {} })
	checks.option(#config.boards > 0, "boards must list at least one board")
	for _, written in config.boards do
		checks.option(type(written) == "table" and type(written.id) == "string", "each board needs an id")
		local defaults = { id = "", name = written.id, lowest_first = false, rewards = {}, keep_seasons = 1 }
		local board = checks.with_defaults(written, defaults, { "season_end" })
		local problem = problem_with(board)
		checks.option(problem == nil, `the board {board.id} is wrong: {problem}`)
		for _, reward in board.rewards do
			checks.check_items(reward.items)
		end
		table.insert(boards, board)
		boards_by_id[board.id] = board
	end
	seasons = world.table("leaderboards_seasons", { replicated = false })
	scores = world.table("leaderboards_scores", {
		indexes = { by_score = { "board", "season", "score", "tiebreak" }, by_character = { "uid" } },
		replicated = false,
	})
	register_hooks(config)
end

return leaderboards
