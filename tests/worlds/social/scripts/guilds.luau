--!strict
local guilds = require("@marchland/guilds")
local on = require("@marchland")
local support = require("./support")

support.report_amount_errors("guilds_wrong_costs", guilds.setup, function(amount: number)
	return { cost = amount }
end)

guilds.setup({
	npcs = { "herald" },
	cost = 100,
	invitation_s = 600,
	filter = function(text: string): string?
		return (string.gsub(text, "darn", "****"))
	end,
})

on.call("membership", guilds.membership)

on.chat(function(_: on.Entity?, _: on.Channel, text: string)
	return (string.gsub(text, "heck", "h*ck"))
end)
