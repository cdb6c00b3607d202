--!strict
-- /quests opens a window with a line for each quest, from the data that quest.luau and escort.luau keep.
local on = require("./marchland")
local hunt = require("./quest")

on.command("quests", function(player: on.Entity)
	local widgets = {}
	local function add(text: on.Text)
		table.insert(widgets, { type = "text", text = text })
	end

	local hares = player:get("hares")
	if hares == "paid" then
		add({ message = "log-hares-done" })
	elseif hares then
		add({ message = "log-hares", left = hunt.NEEDED - hares })
	end
	local escort = player:get("escort")
	if escort then
		add({ message = `log-escort-{escort}` })
	end
	if #widgets == 0 then
		add({ message = "log-empty" })
	end
	player:open("quests", { title = { message = "log-title" }, widgets = widgets })
end)
