extends HBoxContainer
## A panel for each window that the world's scripts have opened.

const Controls := preload("../controls.gd")
const Palette := preload("../palette.gd")
const Parts := preload("parts.gd")

const WIDTH := 440
const MAX_HEIGHT := 400.0

@export var client: MarchlandClient
@export var controls: Controls

var _panels: Dictionary[String, PanelContainer] = {}


func _ready() -> void:
	client.window_changed.connect(_on_window_changed)
	client.window_closed.connect(_on_window_closed)


func _on_window_changed(window: MarchlandProtocol.ScriptWindow) -> void:
	if window.name not in _panels:
		_panels[window.name] = PanelContainer.new()
		add_child(_panels[window.name])
	var panel := _panels[window.name]
	panel.size_flags_vertical = SIZE_SHRINK_CENTER
	Parts.clear(panel)
	var column := Parts.box(panel)
	var heading := Parts.box(column, false)
	Parts.paragraph(heading, window.title, Palette.GOLD)
	Parts.button(heading, "Close", controls.send.bind(client.close_window.bind(window.name)))
	var scroll := ScrollContainer.new()
	scroll.custom_minimum_size.x = WIDTH
	scroll.horizontal_scroll_mode = ScrollContainer.SCROLL_MODE_DISABLED
	column.add_child(scroll)
	var content := Parts.box(scroll)
	content.resized.connect(func() -> void: scroll.custom_minimum_size.y = minf(content.size.y, MAX_HEIGHT))
	_add_widgets(content, window.widgets, window.name, {})


func _on_window_closed(window: String) -> void:
	if window in _panels:
		_panels[window].queue_free()
		_panels.erase(window)


## [param values] is shared by all of a window's widgets: inputs write to it, and buttons send it.
func _add_widgets(
	parent: Control, widgets: Array[MarchlandProtocol.Widget], window: String, values: Dictionary
) -> void:
	for widget in widgets:
		match widget.kind:
			MarchlandProtocol.Widget.Kind.TEXT:
				Parts.paragraph(parent, widget.text)
			MarchlandProtocol.Widget.Kind.ITEM:
				var text := Parts.item_name(client, widget.item.item, widget.item.data)
				Parts.paragraph(parent, "%s × %d" % [text, widget.item.count], Palette.PLAYER)
			MarchlandProtocol.Widget.Kind.BUTTON:
				var request := client.press_button.bind(window, widget.button.action, values)
				var button := Parts.button(parent, widget.button.text, controls.send.bind(request))
				button.disabled = not widget.button.is_enabled
			MarchlandProtocol.Widget.Kind.INPUT:
				values[widget.input.id] = widget.input.value
				if widget.input.label:
					Parts.label(parent, widget.input.label, Palette.MUTED)
				var field := Parts.field(parent, "", widget.input.value)
				field.text_changed.connect(func(text: String) -> void: values[widget.input.id] = text)
			MarchlandProtocol.Widget.Kind.LIST:
				_add_widgets(Parts.box(parent, not widget.list.is_horizontal), widget.list.widgets, window, values)
