local on = require("./marchland")

on.command("brew", function(player)
	player:after(20, "brewed", "tea")
end)

on.timer("brewed", function(player, drink)
	player:tell(drink)
end)
