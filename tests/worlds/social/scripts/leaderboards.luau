--!strict
local leaderboards = require("@marchland/leaderboards")
local on = require("@marchland")
local support = require("./support")

support.report_amount_errors("leaderboards_wrong_rewards", leaderboards.setup, function(amount: number)
	local items = { { item = "coin", count = amount } }
	return { boards = { { id = "wrong", rewards = { { top = 1, items = items } } } } }
end)

leaderboards.setup({
	boards = {
		{
			id = "points",
			name = "Points",
			season_end = "0 2 * * *",
			rewards = {
				{ top = 1, items = { { item = "coin", count = 100 }, { item = "hat", count = 1 } } },
				{ top = 3, items = { { item = "coin", count = 10 } } },
			},
		},
		{ id = "race", name = "Race", lowest_first = true },
	},
})

on.command("points", function(player: on.Entity, amount: string)
	local is_added = pcall(leaderboards.add, player, "points", tonumber(amount) :: number)
	player:tell(if is_added then `Points: {leaderboards.score(player.uid, "points")}` else "Refused.")
end)

on.command("race", function(player: on.Entity, seconds: string)
	player:tell(if leaderboards.submit(player, "race", tonumber(seconds) or 0) then "A best time." else "Too slow.")
end)

on.call("top", function(board: string)
	return leaderboards.top(board, 100)
end)

on.call("end_season", leaderboards.end_season)
