--!strict
-- Two against two, until the first player falls. The arena master or /arena has the queue and the ladder.
local arenas = require("@marchland/arenas")

arenas.setup({
	arenas = {
		{
			id = "pairs",
			name = "The Proving Ground",
			map = "arena",
			teams = {
				{ faction = "red", name = "Red", at = { 9, 9 } },
				{ faction = "blue", name = "Blue", at = { 17, 9 } },
			},
			team_size = 2,
			score_to_win = 1,
			duration_s = 90,
			npcs = { "arena_master" },
		},
	},
})
