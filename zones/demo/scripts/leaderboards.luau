--!strict
-- /top ranks the week's hunters. A more dangerous kill scores more points.
local on = require("./marchland")
local leaderboards = require("@marchland/leaderboards")

local POINTS: { [string]: number } = { boar = 1, wolf = 2, bandit = 3, giant = 20, troll = 50 }

leaderboards.setup({
	boards = {
		{
			id = "hunters",
			name = "Hunters of the week",
			season_end = "0 0 * * MON",
			rewards = {
				{ top = 1, items = { { item = "coin", count = 500 } } },
				{ top = 10, items = { { item = "coin", count = 50 } } },
			},
		},
	},
})

for npc, points in POINTS do
	on.kill(npc, function(player: on.Entity)
		leaderboards.add(player, "hunters", points)
	end)
end
