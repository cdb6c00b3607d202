--!strict
-- The courier carries players' letters, and one from the reeve to whoever slays the troll.
local on = require("./marchland")
local mail = require("@marchland/mail")
local ui = require("@marchland/ui")

mail.setup({ npcs = { "courier" } })

on.kill("troll", function(player: on.Entity)
	mail.send(player.uid, {
		from = "The Reeve",
		subject = ui.text("troll-letter-subject", "With the village's thanks"),
		body = ui.text("troll-letter-body", "We all sleep better now. These will bring you home from your travels."),
		items = { { item = "hearthstone", count = 2 } },
	})
end)
