--!strict
-- Which instance of a dungeon belongs to a player or a party. `dungeons.setup` turns it on.
-- See docs/modules/dungeons.md.
local on = require("@marchland")
local world = require("@marchland/world")

-- One instance of a dungeon, from its opening to its closing. A later instance can have the same key, but not the id.
export type Run = { id: string, key: string, difficulty: string, is_cleared: boolean }

local RUN_KEY = "dungeons_run"
local MAX_PARTIES_PER_RUN = 100

local dungeon_runs = {}
local parties: on.Table

local function run_at(dungeon: any, key: string): Run?
	return world.instance(dungeon.map, key):get(RUN_KEY)
end

local function last_run_key(dungeon: any): string
	return `dungeons/{dungeon.id}/run`
end

local function party_record_key(player: on.Entity, dungeon: any): string
	return `{dungeon.id}/{player.party_key}`
end

local function is_in_party(player: on.Entity): boolean
	return player.party_key ~= `player:{player.uid}`
end

local function unless_cleared(run: Run?): Run?
	return if run and not run.is_cleared then run else nil
end

local function now_ms(): number
	return math.floor(os.clock() * 1000)
end

-- Makes an open instance a run of this difficulty.
local function start(dungeon: any, key: string, difficulty: any): Run
	local run = { id = `{dungeon.id}/{key}/{now_ms()}`, key = key, difficulty = difficulty.id, is_cleared = false }
	local instance = world.instance(dungeon.map, key)
	instance:set(RUN_KEY, run)
	if difficulty.spawn_group then
		instance:set_spawn_group(difficulty.spawn_group, true)
	end
	return run
end

-- The present state of a run that was stored earlier; nil if its instance has closed.
function dungeon_runs.current(dungeon: any, stored: Run?): Run?
	local run = if stored then run_at(dungeon, stored.key) else nil
	return if run and stored and run.id == stored.id then run else nil
end

-- The run that an entity is in. It works in any hook of that entity.
function dungeon_runs.containing(entity: on.Entity, dungeon: any): Run?
	local key = if entity.map == dungeon.map then entity.instance else nil
	return if key then run_at(dungeon, key) else nil
end

-- Finds a run whose boss lives: the party's, or else the one that the player was last in.
function dungeon_runs.find_unfinished(player: on.Entity, dungeon: any): Run?
	local function if_unfinished(stored: Run?): Run?
		return unless_cleared(dungeon_runs.current(dungeon, stored))
	end
	local last = if_unfinished(player:get(last_run_key(dungeon)))
	-- A warp opens the instance that has the party's key, and leaves no record.
	local by_warp = unless_cleared(run_at(dungeon, player.party_key))
	if is_in_party(player) then
		return if_unfinished(parties:get(party_record_key(player, dungeon))) or by_warp or last
	end
	return last or by_warp
end

-- Opens a new run. Returns nil at a limit on instances.
function dungeon_runs.open(player: on.Entity, dungeon: any, difficulty: any): Run?
	-- A warp leads to the party's key, so use that unless a cleared run has it.
	local key = if run_at(dungeon, player.party_key) then `{player.party_key}/{now_ms()}` else player.party_key
	local instance = world.instance(dungeon.map, key)
	local is_open = pcall(instance.open, instance)
	return if is_open then start(dungeon, key, difficulty) else nil
end

-- Takes the player into a run. Unless it is cleared, it becomes the run of the player and of its party.
function dungeon_runs.enter(player: on.Entity, dungeon: any, run: Run)
	if not run.is_cleared then
		player:set(last_run_key(dungeon), run)
		if is_in_party(player) then
			parties:set(party_record_key(player, dungeon), run)
		end
	end
	player:teleport(dungeon.map, dungeon.at[1], dungeon.at[2], run.key)
end

function dungeon_runs.mark_cleared(dungeon: any, stored: Run)
	local run = unless_cleared(dungeon_runs.current(dungeon, stored))
	if run then
		run.is_cleared = true
		world.instance(dungeon.map, run.key):set(RUN_KEY, run)
	end
end

-- Closes a run's instance, and returns true. Returns false if a player is in it.
function dungeon_runs.close_if_empty(dungeon: any, run: Run): boolean
	local instance = world.instance(dungeon.map, run.key)
	if #instance:players() > 0 then
		return false
	end
	instance:close()
	return true
end

local function forget_parties(_: string, data: { [string]: any })
	local run: Run? = data[RUN_KEY]
	if not run then
		return
	end
	for _, row in parties:query({ index = "by_run", prefix = { run.id }, limit = MAX_PARTIES_PER_RUN }) do
		local stored = parties:get(row.key)
		if stored and stored.id == run.id then
			parties:set(row.key, nil)
		end
	end
end

function dungeon_runs.register(dungeon: any)
	-- An instance that a warp or an operator opens has the first difficulty.
	on.instance_open(dungeon.map, function(key: string)
		if world.instance(dungeon.map, key):is_open() and not run_at(dungeon, key) then
			start(dungeon, key, dungeon.difficulties[1])
		end
	end)
	on.instance_close(dungeon.map, forget_parties)
end

function dungeon_runs.setup()
	parties = world.table("dungeons_parties", { indexes = { by_run = { "id" } }, replicated = false })
end

return dungeon_runs
