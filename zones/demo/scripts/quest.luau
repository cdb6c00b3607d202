--!strict
-- The reeve's quest. `hares` is nil before it, counts the kills during it, and is "paid" after it.
local on = require("./marchland")

local NEEDED = 3

on.talk("reeve", function(player: on.Entity, reeve: on.Entity, choice: string?)
	local hares = player:get("hares")
	if hares == "paid" then
		player:ask("The gardens are safe, thanks to you. The troll in the east cave is another matter.")
	elseif hares == nil and choice == "accept" then
		player:set("hares", 0)
		player:ask("They graze north and west of the village.")
	elseif hares == nil then
		player:ask(`Hares are eating our gardens. Will you hunt {NEEDED}?`, { { id = "accept", text = "I will." } })
	elseif hares < NEEDED then
		player:ask(`That is {hares} of {NEEDED} hares so far.`)
	else
		player:set("hares", "paid")
		player:give("coin", 50)
		player:give_experience(100)
		reeve:say(`Three cheers for {player.name}!`)
		player:ask("Well hunted. Here are 50 coins; the pedlar will be glad of them.")
	end
end)

on.kill("hare", function(player: on.Entity)
	local hares = player:get("hares")
	if type(hares) == "number" and hares < NEEDED then
		player:set("hares", hares + 1)
		player:tell(if hares + 1 == NEEDED then "Return to the reeve." else `Hares: {hares + 1} of {NEEDED}.`)
	end
end)

on.command("quest", function(player: on.Entity)
	local hares = player:get("hares")
	if type(hares) == "number" then
		player:tell(`Hares: {hares} of {NEEDED}.`)
	else
		player:tell(if hares == nil then "The reeve has work for you." else "You have no quest.")
	end
end)

return { NEEDED = NEEDED }
