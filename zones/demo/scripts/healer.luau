--!strict
-- The healer's scripted spells. `affects` in abilities.toml decides who can be among the targets.
local on = require("./marchland")

local AILMENTS = { "poisoned", "burning", "slowed", "stunned" }

on.ability("cleanse", function(_: on.Entity, friends: { on.Entity })
	for _, friend in friends do
		for _, effect in AILMENTS do
			friend:remove_effect(effect)
		end
	end
end)

on.ability("revive", function(healer: on.Entity, fallen: { on.Entity })
	for _, player in fallen do
		if player.is_player then
			player:revive(50)
			player:tell({ message = "healer-revived", healer = healer.name })
		end
	end
end)
