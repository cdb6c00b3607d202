--!strict
-- The queues of arenas, which make teams of the players who wait. `arenas.setup` turns it on.
-- See docs/modules/arenas.md.
local arena_match = require("@marchland/arena_match")
local on = require("@marchland")
local ui = require("@marchland/ui")
local world = require("@marchland/world")

type Entry = { uid: string, party: string, joined_s: number }
-- The members of one party who will be on one team, or a player with no party.
type Group = { Entry }
type Teams = { { string } }

-- A queue is one record, and `world.characters` describes this many.
local MAX_QUEUED = 100
local RETRY_S = 2
local QUEUE_KEY = "arenas_queue"

local arena_queue = {}
local arenas_by_id: { [string]: any }
local queues: on.Table

local function read_queue(id: string): { Entry }
	return queues:get(id) or {}
end

-- Stores a queue, and has a job look for a match in it.
local function write_queue(id: string, entries: { Entry }, delay_s: number)
	queues:set(id, if #entries > 0 then entries else nil)
	local arena = arenas_by_id[id]
	if arena and #entries >= 2 * arena.team_size then
		world.schedule("arenas_matchmaking", id, os.time() + delay_s, nil)
	end
end

local function index_of(entries: { Entry }, uid: string): number?
	for index, entry in entries do
		if entry.uid == uid then
			return index
		end
	end
	return nil
end

-- Matchmaking

-- A party that does not fill a team waits a while, so that its other members can join the queue too.
local function is_ready(arena: any, group: Group): boolean
	local first = group[1]
	local is_alone = first.party == `player:{first.uid}`
	-- The difference is negative if the clock has been set back.
	local has_waited = math.abs(os.time() - first.joined_s) >= arena.party_wait_s
	return is_alone or #group == arena.team_size or has_waited
end

-- Groups a queue by party, in the order of joining. Members of a party cannot fight each other, so those beyond one
-- team are left for a later match.
local function ready_groups(arena: any, entries: { Entry }): { Group }
	local groups: { Group } = {}
	local groups_by_party: { [string]: Group } = {}
	for _, entry in entries do
		local group = groups_by_party[entry.party]
		if not group then
			groups_by_party[entry.party] = { entry }
			table.insert(groups, groups_by_party[entry.party])
		elseif #group < arena.team_size then
			table.insert(group, entry)
		end
	end
	local ready = {}
	for _, group in groups do
		if is_ready(arena, group) then
			table.insert(ready, group)
		end
	end
	return ready
end

local function with_group(teams: Teams, team: number, group: Group): Teams
	local extended = { table.clone(teams[1]), table.clone(teams[2]) }
	for _, entry in group do
		table.insert(extended[team], entry.uid)
	end
	return extended
end

-- Fills two teams with whole groups, and prefers the earlier groups. It keeps one way to reach each pair of sizes.
local function fill_teams(groups: { Group }, team_size: number): Teams?
	local candidates: { Teams } = { { {}, {} } }
	local is_reached: { [string]: boolean } = {}
	for _, group in groups do
		for _, teams in table.clone(candidates) do
			for team = 1, 2 do
				local sizes = { #teams[1], #teams[2] }
				sizes[team] += #group
				local key = `{sizes[1]}/{sizes[2]}`
				if sizes[1] == team_size and sizes[2] == team_size then
					return with_group(teams, team, group)
				elseif sizes[team] <= team_size and not is_reached[key] then
					is_reached[key] = true
					table.insert(candidates, with_group(teams, team, group))
				end
			end
		end
	end
	return nil
end

-- `on.logout` does not run after a crash, so a queue can hold players who are offline or deleted.
local function online_entries(entries: { Entry }): { Entry }
	local uids = {}
	for _, entry in entries do
		table.insert(uids, entry.uid)
	end
	local characters = world.characters(uids)
	local online = {}
	for _, entry in entries do
		local character = characters[entry.uid]
		if character and character.is_online then
			table.insert(online, entry)
		end
	end
	return online
end

-- Starts one match if it can. At the limit on instances, the players keep their places and the job tries again.
local function make_match(_: any, id: string)
	local arena = arenas_by_id[id]
	if not arena then
		queues:set(id, nil)
		return
	end
	local entries = online_entries(read_queue(id))
	local teams = fill_teams(ready_groups(arena, entries), arena.team_size)
	if not teams or not arena_match.start(arena, teams) then
		write_queue(id, entries, RETRY_S)
		return
	end
	local waiting = {}
	for _, entry in entries do
		if not table.find(teams[1], entry.uid) and not table.find(teams[2], entry.uid) then
			table.insert(waiting, entry)
		end
	end
	write_queue(id, waiting, 0)
end

-- Joining and leaving

function arena_queue.length(id: string): number
	return #read_queue(id)
end

-- The id of the arena that the player is waiting for, if any.
function arena_queue.arena_of(player: on.Entity): string?
	local id = player:get(QUEUE_KEY)
	return if id and index_of(read_queue(id), player.uid) then id else nil
end

-- Puts the player in an arena's queue. Returns why not, if it cannot join.
function arena_queue.join(player: on.Entity, arena: any): on.Text?
	local entries = read_queue(arena.id)
	if arena_queue.arena_of(player) or arena_match.is_playing(player) then
		return ui.text("arenas-busy", "You are in a queue or a match already.")
	elseif player.is_dead then
		return ui.text("arenas-dead", "You cannot join a queue while you are dead.")
	elseif player.level < arena.min_level then
		return ui.text("arenas-needs-level", `You need level {arena.min_level}.`, { level = arena.min_level })
	elseif #entries >= MAX_QUEUED then
		return ui.text("arenas-queue-full", "The queue is full. Try again later.")
	end
	table.insert(entries, { uid = player.uid, party = player.party_key, joined_s = os.time() })
	write_queue(arena.id, entries, 0)
	player:set(QUEUE_KEY, arena.id)
	return nil
end

-- Takes the player out of its queue, and returns true. Returns false if it is in none.
function arena_queue.leave(player: on.Entity): boolean
	local id = player:get(QUEUE_KEY)
	if not id then
		return false
	end
	player:set(QUEUE_KEY, nil)
	local entries = read_queue(id)
	local index = index_of(entries, player.uid)
	if index then
		table.remove(entries, index)
		write_queue(id, entries, 0)
	end
	return index ~= nil
end

function arena_queue.setup(definitions_by_id: { [string]: any })
	arenas_by_id = definitions_by_id
	queues = world.table("arenas_queues", { replicated = false })
	on.job("arenas_matchmaking", make_match)
	on.logout(function(player: on.Entity)
		arena_queue.leave(player)
	end)
	-- A crash has ended the player's party, so its place in a queue no longer says whom it plays with.
	on.login(function(player: on.Entity)
		if arena_queue.leave(player) then
			player:tell(ui.text("arenas-left-queue", "You have left the queue."))
		end
	end)
end

return arena_queue
