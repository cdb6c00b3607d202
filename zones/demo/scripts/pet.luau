--!strict
-- The kennel master lends a hound. Following, fighting and taking orders need no script.
local on = require("./marchland")

on.talk("kennel_master", function(player: on.Entity, _: on.Entity, choice: string?)
	if choice == "take" then
		player:summon("hound")
		player:tell({ message = "pet-taken" })
	elseif choice == "return" then
		player:dismiss()
	elseif player.pet then
		player:ask({ message = "pet-ask-back" }, { { id = "return", text = { message = "pet-return" } } })
	else
		player:ask({ message = "pet-offer" }, { { id = "take", text = { message = "pet-take" } } })
	end
end)
