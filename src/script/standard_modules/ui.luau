--!strict
-- Widgets and text for the windows of the standard modules.
local on = require("@marchland")

local ui = {}

-- Text that a world can reword or translate, by giving its own Fluent message the id `message`.
function ui.text(message: string, english: string, arguments: { [string]: any }?): on.Text
	local text: { [string]: any } = if arguments then table.clone(arguments) else {}
	text.message = message
	text.fallback = english
	return text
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

function ui.item(item: string, count: number?, data: any): any
	return { type = "item", item = item, count = count, data = data }
end

-- Shows a stack, even one of an item that the world no longer has.
function ui.stack(stack: { item: string, count: number, data: any }): any
	return ui.item(stack.item, stack.count, stack.data or {})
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

-- The buttons that turn a page. Their action is `name`, with the number of the page to show.
function ui.pager(name: string, page: number, has_next: boolean): any
	return ui.row({
		ui.button(ui.text("page-previous", "Previous"), ui.action(name, page - 1), page > 1),
		ui.button(ui.text("page-next", "Next"), ui.action(name, page + 1), has_next),
	})
end

return ui
