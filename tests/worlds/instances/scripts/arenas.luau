--!strict
local arenas = require("@marchland/arenas")
local support = require("./support")

local DUEL: arenas.Arena = {
	id = "duel",
	name = "Duel",
	map = "pit",
	teams = {
		{ faction = "red", name = "Red", at = { 12, 16 } },
		{ faction = "blue", name = "Blue", at = { 18, 16 } },
	},
	team_size = 1,
	score_to_win = 2,
	duration_s = 60,
	respawn_s = 3,
	absence_s = 10,
	npcs = { "herald" },
}

local function duel_with(changes: any): any
	return { arenas = { support.changed(DUEL, changes) } }
end

support.report_errors("arenas_wrong_options", arenas.setup, {
	duel_with({ team_size = 9 }),
	duel_with({ duration_s = 0.5 }),
	duel_with({ teams = { DUEL.teams[1] } }),
	duel_with({ teams = { DUEL.teams[1], DUEL.teams[1] } }),
})

arenas.setup({
	arenas = {
		DUEL,
		support.changed(DUEL, { id = "pairs", team_size = 2, npcs = {} }),
		support.changed(DUEL, { id = "trios", team_size = 3, npcs = {} }),
		support.changed(DUEL, { id = "veterans", min_level = 5, npcs = {} }),
	},
})
