--!strict
-- World events, with spawns, a shared goal and rewards for those who take part. See docs/modules/events.md.
local checks = require("@marchland/checks")
local on = require("@marchland")
local ui = require("@marchland/ui")
local world = require("@marchland/world")

export type Item = checks.Item
export type Event = {
	id: string,
	name: string?,
	description: string?,
	schedule: string?,
	duration_s: number?,
	spawn_group: string?,
	goal: number?,
	kills: { string }?,
	rewards: { Item }?,
	min_contribution: number?,
}
export type Options = { events: { Event }, command: string?, npcs: { string }?, call: string? }

-- An event's latest run. It holds what ending the run needs, so a run ends even if a reload removes its event.
type Run = { number: number, is_active: boolean, name: string, ends_s: number, goal: number?, spawn_group: string? }

local WINDOW = "events"
local PAGE_SIZE = 5
-- Events with one schedule start in one hook, which may make 32 announcements.
local MAX_EVENTS = 32
local MAX_ID_BYTES = 32
local MAX_REWARD_ITEMS = checks.MAX_REWARD_ITEMS
local PARTICIPANTS_PER_JOB = 50
-- Contributions add to the progress without reading it, so that they never conflict. A job watches for the goal.
local GOAL_CHECK_S = 2
-- A query is only a recent view, so the participants are read a while after the last contribution was stored.
local QUERY_DELAY_S = 5

local events = {}
local definitions: { any } = {}
local definitions_by_id: { [string]: any } = {}
local runs: on.Table
local progress: on.Table
local participants: on.Table

local function event_named(id: string): any
	return definitions_by_id[id] or error(`there is no event {id}`, 3)
end

local function name_text(id: string, name: string): any
	return ui.text(`events-name-{id}`, name)
end

local function run_key(id: string, run: Run): string
	return `{id}/{run.number}`
end

local function amount_of(record: any): number
	return if record then record.amount else 0
end

local function is_running(run: Run?): boolean
	return run ~= nil and run.is_active and os.time() < run.ends_s
end

local function schedule_check(id: string, run: Run)
	local at_s = if run.goal then math.min(os.time() + GOAL_CHECK_S, run.ends_s) else run.ends_s
	world.schedule("events_check", id, at_s, nil)
end

local function finish(id: string, run: Run, is_won: boolean)
	run.is_active = false
	runs:set(id, run)
	if run.spawn_group then
		-- A reload may have removed the group, and that must not keep the event from ending.
		pcall(world.set_spawn_group, run.spawn_group, false)
	end
	local arguments = { event = name_text(id, run.name) }
	if is_won and run.goal then
		world.announce(ui.text("events-won", `{run.name} has been won.`, arguments))
	else
		world.announce(ui.text("events-ended", `{run.name} has ended.`, arguments))
	end
	progress:set(run_key(id, run), nil)
	world.schedule("events_settle", run_key(id, run), os.time() + QUERY_DELAY_S, { event = id, is_won = is_won })
end

-- Ends a run whose time is up, with the exact progress.
local function finish_on_time(id: string, run: Run)
	finish(id, run, amount_of(progress:get(run_key(id, run))) >= (run.goal or 0))
end

-- Progress only grows, so a recent value that meets the goal is enough.
local function has_met_goal(id: string, run: Run): boolean
	local goal = run.goal
	return goal ~= nil and amount_of(progress:peek(run_key(id, run))) >= goal
end

local function check_run(_: any, id: string)
	local run = runs:get(id)
	if not run or not run.is_active then
		return
	elseif not is_running(run) then
		finish_on_time(id, run)
	elseif has_met_goal(id, run) then
		finish(id, run, true)
	else
		schedule_check(id, run)
	end
end

-- Pays a page of a run's participants. Each row is removed with its payment, so nobody is paid twice.
local function settle(outcome: { event: string, is_won: boolean }, key: string)
	local event = definitions_by_id[outcome.event]
	local has_rewards = outcome.is_won and event ~= nil and #event.rewards > 0
	local rows = participants:query({ prefix = `{key}/`, limit = PARTICIPANTS_PER_JOB })
	for _, row in rows do
		if has_rewards and amount_of(participants:get(row.key)) >= event.min_contribution then
			local uid = string.sub(row.key, #key + 2)
			world.deliver(uid, "events_reward", { event = event.id, name = event.name, items = event.rewards })
		end
		participants:set(row.key, nil)
	end
	if #rows == PARTICIPANTS_PER_JOB then
		world.schedule("events_settle", key, os.time(), outcome)
	end
end

local function give_reward(player: on.Entity, reward: any)
	checks.give_all(player, reward.items)
	local arguments = { event = name_text(reward.event, reward.name) }
	player:tell(ui.text("events-rewarded", `You have been rewarded for your part in {reward.name}.`, arguments))
end

local function add_status(widgets: { any }, player: on.Entity, id: string, run: Run)
	local minutes = math.ceil((run.ends_s - os.time()) / 60)
	table.insert(widgets, ui.label(ui.text("events-time-left", `Minutes left: {minutes}`, { minutes = minutes })))
	if run.goal then
		local total = math.min(amount_of(progress:peek(run_key(id, run))), run.goal)
		local arguments = { total = total, goal = run.goal }
		table.insert(widgets, ui.label(ui.text("events-progress", `Progress: {total} of {run.goal}`, arguments)))
	end
	local own = amount_of(participants:get(`{run_key(id, run)}/{player.uid}`))
	table.insert(widgets, ui.label(ui.text("events-own-part", `Your part: {own}`, { amount = own })))
end

local function add_event(widgets: { any }, player: on.Entity, event: any)
	local heading = { ui.label(name_text(event.id, event.name)) }
	ui.add_items(heading, event.rewards)
	table.insert(widgets, ui.row(heading))
	if event.description ~= "" then
		table.insert(widgets, ui.label(ui.text(`events-description-{event.id}`, event.description)))
	end
	local run = runs:get(event.id)
	if is_running(run) then
		add_status(widgets, player, event.id, run)
	else
		table.insert(widgets, ui.label(ui.text("events-inactive", "Not under way")))
	end
end

local function show(player: on.Entity, wanted_page: number)
	local shown, page = ui.page(definitions, wanted_page, PAGE_SIZE)
	local widgets = {}
	for _, event in shown do
		add_event(widgets, player, event)
	end
	table.insert(widgets, ui.button(ui.text("events-refresh", "Refresh"), ui.action("page", page)))
	ui.add_pager(widgets, "page", page, #definitions, PAGE_SIZE)
	player:open(WINDOW, { title = ui.text("events-title", "Events"), widgets = widgets })
end

function events.open(player: on.Entity)
	show(player, 1)
end

-- Starts an event, and returns true. Returns false if it is under way.
function events.start(id: string): boolean
	local event = event_named(id)
	local last = runs:get(id)
	if is_running(last) then
		return false
	elseif last and last.is_active then
		-- The job that ends the last run is due too, and jobs that are due together run in any order.
		finish_on_time(id, last)
	end
	local run: Run = {
		number = if last then last.number + 1 else 1,
		is_active = true,
		name = event.name,
		ends_s = os.time() + event.duration_s,
		goal = event.goal,
		spawn_group = event.spawn_group,
	}
	runs:set(id, run)
	if event.spawn_group then
		world.set_spawn_group(event.spawn_group, true)
	end
	schedule_check(id, run)
	world.announce(ui.text("events-started", `{event.name} has begun.`, { event = name_text(id, event.name) }))
	return true
end

-- Ends an event early, and returns true. It pays only if its goal has been met. Returns false if it is not under way.
function events.stop(id: string): boolean
	local run = runs:get(event_named(id).id)
	if not is_running(run) then
		return false
	end
	finish(id, run, run.goal ~= nil and amount_of(progress:get(run_key(id, run))) >= run.goal)
	world.cancel("events_check", id)
	return true
end

-- Tells whether an event is under way. It works in any hook, and may be a second behind.
function events.is_active(id: string): boolean
	return is_running(runs:peek(event_named(id).id))
end

-- Adds to an event's progress and to the player's part in it. Returns false if the event is not under way.
function events.contribute(player: on.Entity, id: string, amount: number): boolean
	if not checks.is_amount(amount, 1) then
		error(`the amount must be a whole number from 1 to {checks.MAX_AMOUNT}, and not {amount}`, 2)
	end
	local run = runs:get(event_named(id).id)
	if not is_running(run) then
		return false
	end
	progress:add(run_key(id, run), "amount", amount)
	participants:add(`{run_key(id, run)}/{player.uid}`, "amount", amount)
	return true
end

-- The recent progress of an event, or 0 if it is not under way.
function events.progress(id: string): number
	local run = runs:get(event_named(id).id)
	return if is_running(run) then amount_of(progress:peek(run_key(id, run))) else 0
end

local function handle_call(request: any): any
	if type(request) ~= "table" or type(request.event) ~= "string" or not definitions_by_id[request.event] then
		return { ok = false, error = "event must be the id of an event" }
	elseif request.action == "start" then
		return { ok = events.start(request.event) }
	elseif request.action == "stop" then
		return { ok = events.stop(request.event) }
	end
	return { ok = false, error = "action must be start or stop" }
end

local function problem_with(event: any): string?
	if not checks.is_word(event.id, MAX_ID_BYTES) or definitions_by_id[event.id] then
		return `its id must be unique, with 1 to {MAX_ID_BYTES} letters, digits or underscores`
	elseif not checks.are_items(event.rewards, 0) then
		return `rewards has up to {MAX_REWARD_ITEMS} items, each with an item's id and a whole count of at least 1`
	end
	for _, name in { "duration_s", "goal", "min_contribution" } do
		if event[name] ~= nil and not checks.is_amount(event[name], 1) then
			return `{name} must be a whole number from 1 to {checks.MAX_AMOUNT}`
		end
	end
	for _, other in definitions do
		if event.spawn_group and event.spawn_group == other.spawn_group then
			return `the event {other.id} has the same spawn_group`
		end
	end
	return nil
end

local function register_event(event: any)
	table.insert(definitions, event)
	definitions_by_id[event.id] = event
	if event.schedule then
		on.cron(event.schedule, function()
			events.start(event.id)
		end)
	end
	for _, npc in event.kills do
		on.kill(npc, function(player: on.Entity)
			events.contribute(player, event.id, 1)
		end)
	end
end

local function register_hooks(config: any)
	ui.open_from(config.npcs, config.command, events.open)
	if config.call then
		on.call(config.call, handle_call)
	end
	on.window(WINDOW, function(player: on.Entity, action: string)
		local _, page = ui.parse_action(action)
		show(player, tonumber(page) or 1)
	end)
	on.job("events_check", check_run)
	on.job("events_settle", settle)
	on.delivery("events_reward", give_reward)
end

function events.setup(options: Options)
	checks.option(#definitions == 0, "events is set up already")
	local config = checks.with_defaults(options, { events = {}, command = "events", npcs = {} }, { "call" })
	checks.option(#config.events >= 1 and #config.events <= MAX_EVENTS, `events must list 1 to {MAX_EVENTS} events`)
	for _, written in config.events do
		checks.option(type(written) == "table" and type(written.id) == "string", "each event needs an id")
		local event = checks.with_defaults(written, {
			id = "",
			name = written.id,
			description = "",
			duration_s = 60 * 60,
			kills = {},
			rewards = {},
			min_contribution = 1,
		}, { "schedule", "spawn_group", "goal" })
		local problem = problem_with(event)
		checks.option(problem == nil, `the event {event.id} is wrong: {problem}`)
		checks.check_items(event.rewards)
		register_event(event)
	end
	runs = world.table("events_runs", { replicated = true })
	progress = world.table("events_progress", { replicated = false })
	participants = world.table("events_participants", { replicated = false })
	register_hooks(config)
end

return events
