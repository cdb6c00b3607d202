local on = require("@marchland")
local world = require("@marchland/world")

local books = world.table("books", { indexes = { by_year = { "year" } } })

on.call("stock", function()
	books:set("long", { year = 2, text = string.rep("x", 16000) })
	books:set("short", { year = 1, text = "y" })
	world.container("chest"):give("hat", 1, { name = "Top Hat" })
	world.schedule("remind", "later", 5e10, "tea")
	world.deliver(assert(world.find_character("Di")), "greet", "hello")
	return "stocked"
end)

on.call("inspect", function()
	local rows = books:query({ index = "by_year" })
	return { rows[1].key, #rows[2].value.text, world.container("chest"):stacks()[1].data.name }
end)

on.job("remind", function() end)

on.delivery("greet", function(player, word)
	player:tell(word)
end)
