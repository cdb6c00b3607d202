--!strict
-- The herbalist walks to the marsh, across the zone border at x = 96, and robbers attack her on the way.
-- A player's `escort` is nil before the quest, and then "walking", "failed" or "done".
local on = require("./marchland")

local HOME_X = 131
local ROUTE: { on.Point } = { { x = 103, z = 145 }, { x = 93, z = 157 }, { x = 85, z = 167 } }
local AMBUSH_S = 10
local DEADLINE_S = 180
local REWARD = 30

on.talk("herbalist", function(player: on.Entity, herbalist: on.Entity, choice: string?)
	if player:get("escort") == "done" then
		player:ask({ message = "escort-thanks" })
	elseif herbalist.x < HOME_X - 1 then
		player:tell({ message = "escort-hurry" })
	elseif choice == "accept" then
		player:set("escort", "walking")
		player:after(DEADLINE_S, "escort_ended", false)
		herbalist:say({ message = "escort-start" })
		herbalist:follow_route(ROUTE)
		herbalist:after(AMBUSH_S, "escort_ambush")
	else
		player:ask({ message = "escort-offer" }, { { id = "accept", text = { message = "escort-accept" } } })
	end
end)

on.timer("escort_ambush", function(herbalist: on.Entity)
	herbalist:say({ message = "escort-ambush" })
	herbalist:spawn("robber", herbalist.x - 4, herbalist.z - 2)
	herbalist:spawn("robber", herbalist.x - 4, herbalist.z + 2)
end)

-- An NPC's hook cannot pay a player, so it starts a timer that does. That timer replaces the deadline's.
local function finish(herbalist: on.Entity, is_safe: boolean)
	for _, player in herbalist:players_near(if is_safe then 15 else 45) do
		player:after(0, "escort_ended", is_safe)
	end
end

on.arrive("herbalist", function(herbalist: on.Entity, has_arrived: boolean)
	finish(herbalist, has_arrived)
	herbalist:despawn()
end)

on.death("herbalist", function(herbalist: on.Entity)
	finish(herbalist, false)
end)

on.timer("escort_ended", function(player: on.Entity, is_safe: boolean)
	if player:get("escort") ~= "walking" then
		return
	elseif is_safe then
		player:set("escort", "done")
		player:give("coin", REWARD)
		player:give_experience(100)
		player:tell({ message = "escort-done", coins = REWARD })
	else
		player:set("escort", "failed")
		player:tell({ message = "escort-failed" })
	end
end)
