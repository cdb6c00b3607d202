local on = require("./marchland")

on.command("remember", function(player, text)
	player:set("words", { text })
	player:give("medal")
end)

on.command("recall", function(player, text)
	if player:get("words")[1] == text then
		player:give("medal")
	end
end)
