extends PanelContainer
## The latest lines of chat, and a field to type in.

const Controls := preload("../controls.gd")
const Palette := preload("../palette.gd")
const Parts := preload("parts.gd")

const MAX_LINES := 100
const HEIGHT := 122
const COLOURS: Dictionary[MarchlandProtocol.Channel, Color] = {
	MarchlandProtocol.Channel.WORLD: Color("ffb070"),
	MarchlandProtocol.Channel.WHISPER: Color("e9a6d8"),
	MarchlandProtocol.Channel.PARTY: Palette.PLAYER,
	MarchlandProtocol.Channel.JOINED: Palette.FRIEND,
}

@export var client: MarchlandClient
@export var controls: Controls

var _lines: BoxContainer
var _field: LineEdit


func _ready() -> void:
	var column := Parts.box(self)
	var scroll := ScrollContainer.new()
	scroll.custom_minimum_size.y = HEIGHT
	scroll.horizontal_scroll_mode = ScrollContainer.SCROLL_MODE_DISABLED
	scroll.vertical_scroll_mode = ScrollContainer.SCROLL_MODE_SHOW_NEVER
	column.add_child(scroll)
	var bar := scroll.get_v_scroll_bar()
	bar.changed.connect(func() -> void: bar.value = bar.max_value)
	_lines = Parts.box(scroll)
	_lines.add_theme_constant_override("separation", 0)
	_field = Parts.field(column, "Press Enter to chat")
	_field.text_submitted.connect(_on_text_submitted)
	client.chat_received.connect(_on_chat_received)
	client.announced.connect(_add_line.bind(Palette.GOLD))


func _unhandled_key_input(event: InputEvent) -> void:
	if event.is_action_pressed("chat") and client.me:
		_field.grab_focus()
		get_viewport().set_input_as_handled()


func _input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_cancel") and _field.has_focus():
		_field.release_focus()
		get_viewport().set_input_as_handled()


func _on_text_submitted(text: String) -> void:
	_field.clear()
	_field.release_focus()
	var words := text.split(" ", false, 2)
	if words.size() == 3 and words[0] == "/w":
		controls.send(client.whisper.bind(words[1], words[2]))
	elif text.begins_with("/p "):
		controls.send(client.tell_party.bind(text.trim_prefix("/p ")))
	elif text.begins_with("/y "):
		controls.send(client.shout.bind(text.trim_prefix("/y ")))
	elif words:
		controls.send(client.say.bind(text))


func _on_chat_received(line: MarchlandChatLine) -> void:
	var speaker := "%s to %s" % [line.from, line.to] if line.to else line.from
	var colour: Color = COLOURS.get(line.channel, Parts.TEXT)
	_add_line("%s: %s" % [speaker, line.text], colour)


func _add_line(text: String, colour: Color) -> void:
	Parts.paragraph(_lines, text, colour)
	if _lines.get_child_count() > MAX_LINES:
		_lines.get_child(0).free()
