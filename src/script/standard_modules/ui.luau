--!strict
-- Widgets and text for the windows of the standard modules. See docs/modules.md.
local on = require("@marchland")
local checks = require("@marchland/checks")
local world = require("@marchland/world")

local ui = {}

-- Text that a world can reword or translate, by giving its own Fluent message the id `message`.
function ui.text(message: string, english: string, arguments: { [string]: any }?): on.Text
	local text: { [string]: any } = if arguments then table.clone(arguments) else {}
	text.message = message
	text.fallback = english
	return text
end

-- The name of an item or an NPC, as the message that translates it.
local function name_text(kind: string, id: string, name: string): on.Text
	return ui.text(`{kind}-{(string.gsub(id, "[^%w_]", "-"))}`, name)
end

-- An item's name in the world's default language, or its id if the world no longer has it.
function ui.item_name(id: string): string
	local item = world.item(id)
	return if item then item.name else id
end

-- An NPC's name in the world's default language, and the same as text to translate.
function ui.npc_name(id: string): (string, on.Text)
	local npc = world.npc(id)
	local name = if npc then npc.name else id
	return name, name_text("npc", if npc then npc.id else id, name)
end

-- A text about items. `english` has `$items` in the place of their count and name. A translation gets `$count` and
-- `$item`, besides any `arguments`.
function ui.items_text(
	message: string,
	english: string,
	item: string,
	count: number,
	arguments: { [string]: any }?
): on.Text
	local name = ui.item_name(item)
	local all_arguments: { [string]: any } = if arguments then table.clone(arguments) else {}
	all_arguments.item = name_text("item", checks.current_id(item), name)
	all_arguments.count = count
	local filled = string.gsub(english, "%$(%a+)", { items = `{count} {name}` })
	return ui.text(message, filled, all_arguments)
end

function ui.label(text: on.Text): any
	return { type = "text", text = text }
end

function ui.button(text: on.Text, action: string, is_enabled: boolean?): any
	return { type = "button", text = text, action = action, enabled = is_enabled }
end

function ui.input(id: string, label: on.Text, value: string?): any
	return { type = "input", id = id, label = label, value = value }
end

-- A client may hide a count of 1, so show a price with `ui.items_text` instead.
function ui.item(item: string, count: number?, data: any): any
	return { type = "item", item = item, count = count, data = data }
end

-- Shows a stack, even one of an item that the world no longer has.
function ui.stack(stack: { item: string, count: number, data: any }): any
	return ui.item(stack.item, stack.count, stack.data or {})
end

function ui.add_items(widgets: { any }, items: { checks.Item })
	for _, item in items do
		table.insert(widgets, ui.item(item.item, item.count))
	end
end

function ui.row(widgets: { any }): any
	return { type = "list", horizontal = true, widgets = widgets }
end

-- The name of a button's action, with the argument that `ui.parse_action` gives back.
function ui.action(name: string, argument: string | number): string
	return `{name}:{argument}`
end

function ui.parse_action(action: string): (string, string)
	local name, argument = string.match(action, "^([^:]*):?(.*)$")
	return name or action, argument or ""
end

-- Returns one page of a list, and that page's number. A number past either end gives the page at that end.
function ui.page<T>(list: { T }, number: number, size: number): ({ T }, number)
	local page = math.clamp(number, 1, math.max(1, math.ceil(#list / size)))
	return table.move(list, (page - 1) * size + 1, math.min(page * size, #list), 1, {}), page
end

-- Adds buttons that turn the page, if a list of `length` entries has more than one. Their action is `name`, with the
-- number of the page to show.
function ui.add_pager(widgets: { any }, name: string, page: number, length: number, size: number)
	if length <= size then
		return
	end
	local previous_button = ui.button(ui.text("page-previous", "Previous"), ui.action(name, page - 1), page > 1)
	local next_button = ui.button(ui.text("page-next", "Next"), ui.action(name, page + 1), page * size < length)
	table.insert(widgets, ui.row({ previous_button, next_button }))
end

-- Makes talking to any of `npcs` call `open`, and so does the slash command unless it is nil or empty.
function ui.open_from(npcs: { string }, command: string?, open: (player: on.Entity, ...any) -> ())
	for _, npc in npcs do
		on.talk(npc, open)
	end
	if command and command ~= "" then
		on.command(command, open)
	end
end

return ui
