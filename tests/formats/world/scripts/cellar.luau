local on = require("@marchland")
local world = require("@marchland/world")

on.call("dig", function()
	local cellar = world.instance("cellar", "deep")
	cellar:open()
	cellar:set("barrels", 3)
end)
