--!strict
-- The giant calls two rocklings at half health. Its telegraphed Rockfall needs no script: see abilities.toml.
-- An NPC's data ends when it dies or gives up, so each fight has its own rocklings.
local on = require("./marchland")

on.damage("giant", function(giant: on.Entity, _: on.Entity?, amount: number)
	if giant.health - amount < giant.max_health / 2 and not giant:get("has_called") then
		giant:set("has_called", true)
		giant:say({ message = "giant-call" })
		giant:spawn("rockling", giant.x - 3, giant.z)
		giant:spawn("rockling", giant.x + 3, giant.z)
	end
end)
