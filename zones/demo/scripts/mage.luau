--!strict
-- The mage's scripted spells. Their ranges, costs and cooldowns are in abilities.toml, with the other spells.
local on = require("./marchland")

local BLINK_M = 8
local BURN_PER_STACK = 2

-- A push stops at a wall or a closed door, where a teleport would pass through.
on.ability("blink", function(mage: on.Entity)
	local heading = math.rad(mage.heading)
	mage:push(BLINK_M * math.sin(heading), BLINK_M * math.cos(heading))
end)

on.ability("drain_life", function(mage: on.Entity, targets: { on.Entity })
	for _, target in targets do
		local amount = math.min(math.floor(mage:stat("magic_attack")), target.health)
		mage:damage(target, amount)
		mage:heal(mage, amount)
	end
end)

-- The mage deals the damage, and so gets the threat and the kill. With the mage out of sight, the fire is harmless.
on.effect_tick("burning", function(victim: on.Entity, mage: on.Entity?, stacks: number)
	if mage then
		mage:damage(victim, BURN_PER_STACK * stacks)
	end
end)
