--!strict
-- The troll fights in three phases: plain, then shielded by the bats that it calls, then enraged.
-- An NPC's data and timers end when it dies or gives up, so each fight starts at the first.
local on = require("./marchland")

on.enter("lair", function(player: on.Entity)
	player:tell({ message = "troll-lair" })
end)

local function is_guarded(troll: on.Entity): boolean
	for _, npc in troll:npcs_near(12) do
		if npc.template == "bat" then
			return true
		end
	end
	return false
end

on.damage("troll", function(troll: on.Entity, _: on.Entity?, amount: number): number
	local phase = troll:get("phase") or 1
	local left = (troll.health - amount) / troll.max_health
	if phase == 1 and left < 2 / 3 then
		troll:set("phase", 2)
		troll:say({ message = "troll-call" })
		troll:spawn("bat", troll.x - 2, troll.z)
		troll:spawn("bat", troll.x + 2, troll.z)
	elseif phase == 2 and left < 1 / 3 then
		troll:set("phase", 3)
		troll:say({ message = "troll-rage" })
		troll:afflict("enraged")
		troll:after(4, "stamp")
	end
	return if phase == 2 and is_guarded(troll) then amount / 2 else amount
end)

on.timer("stamp", function(troll: on.Entity)
	for rank, player in troll:players_near(8) do
		if rank > 8 then
			break
		end
		player:afflict("slowed")
		player:tell({ message = "troll-stamp" })
	end
	troll:after(12, "stamp")
end)

on.death("troll", function(troll: on.Entity)
	troll:say({ message = "troll-death" })
end)
