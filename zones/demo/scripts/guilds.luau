--!strict
-- The innkeeper's first gift pays for a guild. /guild opens its window, which has a button for the guild bank.
local guilds = require("@marchland/guilds")

guilds.setup({ cost = 10 })
