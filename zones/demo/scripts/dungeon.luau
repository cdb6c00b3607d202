--!strict
-- Each party has its own crypt, and each player is paid for the Bone King once a day. The sexton or /dungeon leads in.
local dungeons = require("@marchland/dungeons")

dungeons.setup({
	dungeons = {
		{
			id = "crypt",
			name = "The Old Crypt",
			map = "crypt",
			at = { 15, 19 },
			boss = "bone_king",
			lockout = "daily",
			npcs = { "sexton" },
			difficulties = {
				{ id = "normal", name = "Normal", rewards = { { item = "coin", count = 20 } } },
				{
					id = "heroic",
					name = "Heroic",
					min_level = 3,
					spawn_group = "crypt_heroic",
					effect = "heroic",
					rewards = { { item = "coin", count = 60 }, { item = "tonic", count = 1 } },
				},
			},
		},
	},
})
