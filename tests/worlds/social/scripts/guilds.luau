--!strict
local guilds = require("@marchland/guilds")
local on = require("@marchland")

guilds.setup({
	npcs = { "herald" },
	cost = 100,
	invitation_s = 600,
	filter = function(text: string): string?
		return (string.gsub(text, "darn", "****"))
	end,
})

on.call("membership", guilds.membership)
