local on = require("./marchland")

on.talk("vendor", function(player, _, choice)
	if not choice then
		return player:ask("Thirsty?", { { id = "shop", text = "Yes" } })
	end
	player:open("shop", {
		title = "Théière",
		widgets = {
			{ type = "text", text = "Tea costs 2." },
			{
				type = "list",
				widgets = {
					{ type = "input", id = "title", label = "Your title" },
					{ type = "button", text = "Buy", action = "tea" },
				},
			},
		},
	})
end)

on.window("shop", function(player, _, values)
	player:take("coin", 2)
	player:give("tea")
	player:set("title", values.title)
end)

on.message("echo", function(player, value)
	player:send("echo", value)
end)

on.message("gift", function(player)
	player:give("tea")
end)
