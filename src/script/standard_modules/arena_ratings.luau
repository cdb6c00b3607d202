--!strict
-- The Elo ratings and the ladders of arenas. `arenas.setup` turns it on. See docs/modules/arenas.md.
local on = require("@marchland")
local world = require("@marchland/world")

export type Standing = { arena: string, uid: string, rating: number, wins: number, losses: number, draws: number }
export type Outcome = "wins" | "losses" | "draws"
-- A player of a match, with the rating that it had at the start. `team` is 1 or 2.
export type Participant = { uid: string, team: number, rating: number, has_left: boolean }
export type Options = { start_rating: number, k_factor: number }

-- A team that is rated this much higher is expected to win ten times as often as it loses.
local ELO_SCALE = 400
local MAX_ROWS = 100

local arena_ratings = {}
local config: Options
local standings: on.Table

local function standing_key(arena: string, uid: string): string
	return `{uid}/{arena}`
end

function arena_ratings.get(arena: string, uid: string): Standing
	return standings:get(standing_key(arena, uid))
		or { arena = arena, uid = uid, rating = config.start_rating, wins = 0, losses = 0, draws = 0 }
end

local function average_rating(participants: { Participant }, team: number): number
	local sum = 0
	for _, participant in participants do
		sum += if participant.team == team then participant.rating else 0
	end
	return sum / (#participants / 2)
end

-- What each player of a team gains if `winner` wins, or in a draw. The other team loses exactly as much.
local function team_change(participants: { Participant }, team: number, winner: number?): number
	local lead = average_rating(participants, 1) - average_rating(participants, 2)
	local expected = 1 / (1 + 10 ^ (-lead / ELO_SCALE))
	local actual = if winner == 1 then 1 elseif winner == 2 then 0 else 0.5
	local change = math.round(config.k_factor * (actual - expected))
	return if team == 1 then change else -change
end

-- Returns the change of each player's rating, by uid. A player who has left is rated as for a loss, and those of its
-- team who stayed share the rest of the team's total. So the changes sum to zero.
function arena_ratings.changes(participants: { Participant }, winner: number?): { [string]: number }
	local changes = {}
	for team = 1, 2 do
		local loss = team_change(participants, team, 3 - team)
		local remainder = team_change(participants, team, winner) * #participants / 2
		local stayed = {}
		for _, participant in participants do
			if participant.team == team and participant.has_left then
				changes[participant.uid] = loss
				remainder -= loss
			elseif participant.team == team then
				table.insert(stayed, participant.uid)
			end
		end
		for index, uid in stayed do
			changes[uid] = remainder // (#stayed - index + 1)
			remainder -= changes[uid]
		end
	end
	return changes
end

-- Counts a match in a player's standing, and returns the new rating.
function arena_ratings.record(arena: string, uid: string, outcome: Outcome, change: number): number
	local standing: any = arena_ratings.get(arena, uid)
	standing.rating += change
	standing[outcome] += 1
	standings:set(standing_key(arena, uid), standing)
	return standing.rating
end

-- Lists the best standings of an arena, each with the character's `name`. The list is a recent view.
function arena_ratings.ladder(arena: string, count: number): { any }
	local rows = standings:query({ index = "by_rating", prefix = { arena }, descending = true, limit = count })
	local uids = {}
	for _, row in rows do
		table.insert(uids, row.value.uid)
	end
	local characters = world.characters(uids)
	local ladder = {}
	for _, row in rows do
		local character = characters[row.value.uid]
		if character then
			row.value.name = character.name
			table.insert(ladder, row.value)
		end
	end
	return ladder
end

function arena_ratings.setup(options: Options)
	config = options
	standings = world.table("arenas_ratings", { indexes = { by_rating = { "arena", "rating" } }, replicated = false })
	on.character_deleted(function(uid: string)
		for _, row in standings:query({ prefix = `{uid}/`, limit = MAX_ROWS }) do
			standings:set(row.key, nil)
		end
	end)
end

return arena_ratings
