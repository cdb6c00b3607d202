--!strict
-- A match in an arena, from the players' arrival to their return. `arenas.setup` turns it on.
-- See docs/modules/arenas.md.
local arena_ratings = require("@marchland/arena_ratings")
local checks = require("@marchland/checks")
local on = require("@marchland")
local ui = require("@marchland/ui")
local world = require("@marchland/world")

type Team = { faction: string, name: string, at: { number }, score: number }
type Member = { uid: string, team: number, rating: number, has_left: boolean, has_arrived: boolean, absent_s: number }
-- A match holds its own rules, so it ends even if a reload removes its arena. Its key is also that of its instance.
export type Match = {
	key: string,
	arena: string,
	map: string,
	teams: { Team },
	members: { Member },
	has_begun: boolean,
	left_s: number,
	score_to_win: number,
	respawn_s: number,
	absence_s: number,
}
-- What a player had before a match, and gets back after it.
type Origin = { match: string, map: string, x: number, z: number, instance: string?, faction: string? }
type Result = { match: string, outcome: arena_ratings.Outcome?, rating: number?, change: number? }

-- A match counts time in runs of its job, so time in which the server is down or stalled does not count.
local CHECK_S = 2
-- The list of an instance's players is only a recent view, so one check does not prove that a player has gone.
local ELSEWHERE_S = 2 * CHECK_S
-- The instance outlasts its match, so that players go straight back and not by way of the map's exit.
local CLOSE_DELAY_S = 5
local ORIGIN_KEY = "arenas_origin"

local arena_match = {}
local window: string
local matches: on.Table
local match_keys: on.Table
local counters: on.Table

local function channel_of(key: string): string
	return `arenas/{key}`
end

local function schedule_check(key: string)
	world.schedule("arenas_check", key, os.time() + CHECK_S, nil)
end

-- Returns the match that a player is playing, or has been called to, and its place in it.
local function find_match(uid: string): (Match?, Member)
	local key = match_keys:get(uid)
	local match: Match? = if key then matches:get(key) else nil
	if match then
		for _, member in match.members do
			if member.uid == uid then
				return match, member
			end
		end
	end
	return nil, nil :: any
end

-- The open instance of a match; nil if it has closed, or a reload has removed the map.
local function open_instance(map: string, key: string): on.Instance?
	local has_map, instance = pcall(world.instance, map, key)
	return if has_map and instance:is_open() then instance else nil
end

local function describe_members(match: Match): { [string]: on.Character }
	local uids = {}
	for _, member in match.members do
		table.insert(uids, member.uid)
	end
	return world.characters(uids)
end

local function team_text(team: Team): on.Text
	return ui.text(`arenas-team-{(string.gsub(team.faction, "[^%w_]", "-"))}`, team.name)
end

function arena_match.score_text(match: Match): on.Text
	local first = match.teams[1]
	local second = match.teams[2]
	return ui.text("arenas-score", `{first.name} {first.score}, {second.name} {second.score}`, {
		first = team_text(first),
		first_score = first.score,
		second = team_text(second),
		second_score = second.score,
	})
end

-- Ending

-- Removes a match. This is one transaction with the changes of rating, so those count once.
local function remove(match: Match)
	matches:set(match.key, nil)
	for _, member in match.members do
		-- A player who has left may be in another match by now.
		if not member.has_left then
			match_keys:set(member.uid, nil)
		end
	end
	world.cancel("arenas_check", match.key)
	world.schedule("arenas_close", match.key, os.time() + CLOSE_DELAY_S, match.map)
end

local function cancel(match: Match)
	remove(match)
	for _, member in match.members do
		world.deliver(member.uid, "arenas_result", { match = match.key })
	end
end

local function outcome_for(member: Member, winner: number?): arena_ratings.Outcome
	if member.has_left or (winner and winner ~= member.team) then
		return "losses"
	end
	return if winner then "wins" else "draws"
end

local function finish(match: Match, winner: number?)
	remove(match)
	local changes = arena_ratings.changes(match.members :: any, winner)
	local characters = describe_members(match)
	for _, member in match.members do
		if characters[member.uid] then
			local outcome: arena_ratings.Outcome = outcome_for(member, winner)
			local change = changes[member.uid]
			local rating = arena_ratings.record(match.arena, member.uid, outcome, change)
			local result = { match = match.key, outcome = outcome, rating = rating, change = change }
			world.deliver(member.uid, "arenas_result", result)
		end
	end
end

local function leading_team(match: Match): number?
	local lead = match.teams[1].score - match.teams[2].score
	return if lead > 0 then 1 elseif lead < 0 then 2 else nil
end

-- Stores a match that has changed, or ends it if it is decided. Returns whether it goes on.
local function update(match: Match): boolean
	local remaining = { 0, 0 }
	for _, member in match.members do
		remaining[member.team] += if member.has_left then 0 else 1
	end
	local total = remaining[1] + remaining[2]
	local best_score = math.max(match.teams[1].score, match.teams[2].score)
	if total == 0 or (not match.has_begun and total < #match.members) then
		cancel(match)
	elseif remaining[1] == 0 or remaining[2] == 0 then
		finish(match, if remaining[1] == 0 then 2 else 1)
	elseif best_score >= match.score_to_win or match.left_s <= 0 then
		finish(match, leading_team(match))
	else
		matches:set(match.key, match)
		return true
	end
	return false
end

local function mark_left(member: Member)
	member.has_left = true
	match_keys:set(member.uid, nil)
end

-- Counts how long each player has been away, and takes out those who have been away for too long.
local function check_presence(match: Match, instance: on.Instance)
	local is_inside = {}
	for _, character in instance:players() do
		is_inside[character.uid] = character.is_online
	end
	local characters = describe_members(match)
	for _, member in match.members do
		local character = characters[member.uid]
		local is_present = member.has_arrived and is_inside[member.uid]
		local is_elsewhere = member.has_arrived and character ~= nil and character.is_online
		member.absent_s = if is_present then 0 else member.absent_s + CHECK_S
		if not member.has_left and member.absent_s >= (if is_elsewhere then ELSEWHERE_S else match.absence_s) then
			mark_left(member)
			world.deliver(member.uid, "arenas_leave", match.key)
		end
	end
end

local function check(_: any, key: string)
	local match: Match? = matches:get(key)
	if not match then
		return
	end
	local instance = open_instance(match.map, key)
	if not instance then
		cancel(match)
		return
	end
	check_presence(match, instance)
	if match.has_begun then
		match.left_s -= CHECK_S
	end
	if update(match) then
		schedule_check(key)
	end
end

-- Players

local function restore(player: on.Entity)
	if player.is_dead then
		player:revive()
	else
		player:heal(player, player.max_health)
	end
end

-- Gives the player back its place and its faction, unless it has them already.
local function send_back(player: on.Entity, key: string)
	local origin: Origin? = player:get(ORIGIN_KEY)
	if not origin or origin.match ~= key then
		return
	end
	player:set(ORIGIN_KEY, nil)
	player:cancel("arenas_respawn")
	player:leave(channel_of(key))
	player:close(window)
	restore(player)
	-- A reload may have removed the faction.
	if not pcall(player.set_faction, player, origin.faction) then
		player:set_faction(nil)
	end
	-- A player who has gone into another instance stays there.
	if player.instance and player.instance ~= key then
		return
	end
	local instance = origin.instance
	local open_key = if instance and open_instance(origin.map, instance) then instance else nil
	-- The place may be gone, as when it was in an instance that has closed.
	local has_returned = pcall(player.teleport, player, origin.map, origin.x, origin.z, open_key)
	if not has_returned and player.instance == key then
		player:leave_instance()
	end
end

local function place_at_start(player: on.Entity, match: Match, member: Member)
	local team = match.teams[member.team]
	restore(player)
	player:set_faction(team.faction)
	player:teleport(match.map, team.at[1], team.at[2], match.key)
end

local function has_everyone_arrived(match: Match): boolean
	for _, member in match.members do
		if not member.has_arrived then
			return false
		end
	end
	return true
end

local function arrive(player: on.Entity, key: string)
	local match, member = find_match(player.uid)
	if not match or match.key ~= key or not open_instance(match.map, key) then
		return
	end
	player:set(ORIGIN_KEY, {
		match = key,
		map = player.map,
		x = player.x,
		z = player.z,
		instance = player.instance,
		faction = player.faction,
	})
	place_at_start(player, match, member)
	player:join(channel_of(key), false)
	player:close(window)
	local team = match.teams[member.team]
	player:tell(ui.text("arenas-your-team", `Your team is {team.name}.`, { team = team_text(team) }))
	member.has_arrived = true
	member.absent_s = 0
	match.has_begun = has_everyone_arrived(match)
	if match.has_begun then
		world.announce(ui.text("arenas-begun", "The match has begun."), channel_of(key))
	end
	update(match)
end

local function is_inside(player: on.Entity, match: Match): boolean
	return player.map == match.map and player.instance == match.key
end

local function count_death(player: on.Entity)
	if not player:get(ORIGIN_KEY) then
		return
	end
	local match, member = find_match(player.uid)
	if not match then
		return
	end
	player:after(match.respawn_s, "arenas_respawn", nil)
	if match.has_begun and is_inside(player, match) then
		match.teams[3 - member.team].score += 1
		world.announce(arena_match.score_text(match), channel_of(match.key))
		update(match)
	end
end

local function respawn(player: on.Entity)
	local match, member = find_match(player.uid)
	if match and player.is_dead and is_inside(player, match) and open_instance(match.map, match.key) then
		place_at_start(player, match, member)
	end
end

local function refuse_respawn(player: on.Entity): (boolean, on.Text?)
	if player:get(ORIGIN_KEY) then
		return false, ui.text("arenas-respawn-soon", "You will be back in the match in a moment.")
	end
	return true, nil
end

-- A server that stops logs everyone out. So a later check decides the match, and cancels it if nobody is left.
local function log_out(player: on.Entity)
	local match, member = find_match(player.uid)
	if match then
		mark_left(member)
		matches:set(match.key, match)
		schedule_check(match.key)
		send_back(player, match.key)
	end
end

-- Only a crash lets a player log in while it is still in a match.
local function resume(player: on.Entity)
	local origin: Origin? = player:get(ORIGIN_KEY)
	if not origin then
		return
	end
	local match, member = find_match(player.uid)
	if not match then
		send_back(player, origin.match)
		return
	end
	player:join(channel_of(match.key), false)
	member.absent_s = 0
	update(match)
	if player.is_dead then
		player:after(match.respawn_s, "arenas_respawn", nil)
	end
end

local function result_text(result: Result): on.Text
	if not result.outcome then
		return ui.text("arenas-cancelled", "The match has been cancelled. Your rating stays as it was.")
	end
	local change = string.format("%+d", result.change :: number)
	local rating = `Your rating is {result.rating} ({change}).`
	local arguments = { rating = result.rating, change = change }
	if result.outcome == "wins" then
		return ui.text("arenas-won", `You have won. {rating}`, arguments)
	elseif result.outcome == "losses" then
		return ui.text("arenas-lost", `You have lost. {rating}`, arguments)
	end
	return ui.text("arenas-drawn", `The match is a draw. {rating}`, arguments)
end

-- The match that the player is playing, or has been called to.
function arena_match.of(player: on.Entity): Match?
	return (find_match(player.uid))
end

-- Tells whether the player is in a match, or has yet to be sent back from one.
function arena_match.is_playing(player: on.Entity): boolean
	return player:get(ORIGIN_KEY) ~= nil or match_keys:get(player.uid) ~= nil
end

-- Takes the player out of its match, and returns true. Returns false if it is in none.
function arena_match.forfeit(player: on.Entity): boolean
	local match, member = find_match(player.uid)
	if not match then
		return false
	end
	mark_left(member)
	update(match)
	send_back(player, match.key)
	return true
end

-- Opens an instance and calls two teams of uids to it. Returns false at the limit on instances.
function arena_match.start(arena: any, teams: { { string } }): boolean
	local number = (counters:get(arena.id) or 0) + 1
	local key = `{arena.id}/{number}`
	local instance = world.instance(arena.map, key)
	if not pcall(instance.open, instance) then
		return false
	end
	counters:set(arena.id, number)
	local match: Match = {
		key = key,
		arena = arena.id,
		map = arena.map,
		teams = {},
		members = {},
		has_begun = false,
		left_s = arena.duration_s,
		score_to_win = arena.score_to_win,
		respawn_s = arena.respawn_s,
		absence_s = arena.absence_s,
	}
	for index, team in arena.teams :: { any } do
		match.teams[index] = { faction = team.faction, name = team.name, at = team.at, score = 0 }
		for _, uid in teams[index] do
			table.insert(match.members, {
				uid = uid,
				team = index,
				rating = arena_ratings.get(arena.id, uid).rating,
				has_left = false,
				has_arrived = false,
				absent_s = 0,
			})
			match_keys:set(uid, key)
			world.deliver(uid, "arenas_call", key)
		end
	end
	matches:set(key, match)
	schedule_check(key)
	return true
end

-- `window_name` is the window to close when a player arrives or is sent back.
function arena_match.setup(maps: { [string]: any }, window_name: string)
	window = window_name
	matches = world.table("arenas_matches", { replicated = false })
	match_keys = world.table("arenas_players", { replicated = false })
	counters = world.table("arenas_counters", { replicated = false })
	for _, map in checks.sorted_keys(maps) do
		on.instance_close(map, function(key: string)
			local match: Match? = matches:get(key)
			if match and match.map == map then
				cancel(match)
			end
		end)
	end
	on.job("arenas_check", check)
	on.job("arenas_close", function(map: string, key: string)
		local instance = open_instance(map, key)
		if instance then
			instance:close()
		end
	end)
	on.delivery("arenas_call", arrive)
	on.delivery("arenas_leave", send_back)
	on.delivery("arenas_result", function(player: on.Entity, result: Result)
		send_back(player, result.match)
		player:tell(result_text(result))
	end)
	on.player_death(count_death)
	on.timer("arenas_respawn", respawn)
	on.respawn(refuse_respawn)
	on.login(resume)
	on.logout(log_out)
end

return arena_match
