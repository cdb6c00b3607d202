--!strict
-- The reeve's quest. `hares` is nil before it, counts the kills during it, and is "paid" after it.
local on = require("./marchland")

local NEEDED = 3

on.talk("reeve", function(player: on.Entity, reeve: on.Entity, choice: string?)
	local hares = player:get("hares")
	if hares == "paid" then
		player:ask({ message = "hares-thanks" })
	elseif hares == nil and choice == "accept" then
		player:set("hares", 0)
		player:ask({ message = "hares-hint" })
	elseif hares == nil then
		local accept = { id = "accept", text = { message = "hares-accept" } }
		player:ask({ message = "hares-offer", needed = NEEDED }, { accept })
	elseif hares < NEEDED then
		player:ask({ message = "hares-so-far", count = hares, needed = NEEDED })
	else
		player:set("hares", "paid")
		player:give("coin", 50)
		player:give_experience(100)
		reeve:say({ message = "hares-cheer", name = player.name })
		player:ask({ message = "hares-reward" })
	end
end)

on.kill("hare", function(player: on.Entity)
	local hares = player:get("hares")
	if type(hares) == "number" and hares < NEEDED then
		player:set("hares", hares + 1)
		local message = if hares + 1 == NEEDED then "hares-return" else "hares-progress"
		player:tell({ message = message, count = hares + 1, needed = NEEDED })
	end
end)

on.command("quest", function(player: on.Entity)
	local hares = player:get("hares")
	if type(hares) == "number" then
		player:tell({ message = "hares-progress", count = hares, needed = NEEDED })
	else
		player:tell({ message = if hares == nil then "hares-available" else "hares-none" })
	end
end)

return { NEEDED = NEEDED }
