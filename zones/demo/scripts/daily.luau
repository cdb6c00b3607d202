--!strict
-- The innkeeper has a gift each day, which grows with a streak. The first is enough to try the village's services.
local daily = require("@marchland/daily")

daily.setup({
	npcs = { "innkeeper" },
	open_at_login = false,
	login_rewards = {
		{ { item = "coin", count = 30 } },
		{ { item = "potion", count = 5 } },
		{ { item = "coin", count = 100 } },
	},
})
