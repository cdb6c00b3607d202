--!strict
-- A vein pays the first player who uses it, and is back after its spawn's `respawn_s`.
-- `deplete` and `give` are one transaction, so two players cannot both be paid.
local on = require("./marchland")

local YIELD = 2

on.interact("ore_vein", function(player: on.Entity, vein: on.Entity)
	vein:deplete()
	player:give("ore", YIELD)
	player:tell({ message = "ore-mined", count = YIELD })
end)
