extends ColorRect
## The login screen. It takes its defaults from `-- --url=… --name=… --class=…`, and joins at once if it has a name.

const Palette := preload("../palette.gd")
const Parts := preload("parts.gd")

const DEFAULT_URL := "ws://127.0.0.1:8080/ws"

@export var client: MarchlandClient

var _url: LineEdit
var _name: LineEdit
var _class: LineEdit
var _status: Label


func _ready() -> void:
	var panel := PanelContainer.new()
	add_child(panel)
	panel.custom_minimum_size.x = 340
	panel.set_anchors_and_offsets_preset(PRESET_CENTER)
	panel.grow_horizontal = GROW_DIRECTION_BOTH
	panel.grow_vertical = GROW_DIRECTION_BOTH
	var column := Parts.box(panel)
	column.add_theme_constant_override("separation", 10)
	Parts.label(column, "Marchland", Palette.GOLD).add_theme_font_size_override("font_size", 30)
	_name = Parts.field(column, "Name", _argument("name"))
	_class = Parts.field(column, "Class, or empty for any", _argument("class"))
	_url = Parts.field(column, "Server", _argument("url", DEFAULT_URL))
	Parts.button(column, "Play", _join)
	_status = Parts.paragraph(column, "", Palette.MUTED)
	for field: LineEdit in [_name, _class, _url]:
		field.text_submitted.connect(_join.unbind(1))
	client.disconnected.connect(_show_failure)
	_name.grab_focus()
	if _name.text:
		_join()


func _join() -> void:
	if client.state != MarchlandClient.State.DISCONNECTED:
		return
	_status.text = "Connecting…"
	var options := {
		"name": _name.text.strip_edges(), "class": _class.text.strip_edges(), "language": OS.get_locale_language()
	}
	var result := await client.join(_url.text.strip_edges(), options)
	if result.ok:
		hide()
	else:
		_show_failure(result)


func _show_failure(result: MarchlandResult) -> void:
	_status.text = result.detail
	show()


func _argument(key: String, default := "") -> String:
	for argument in OS.get_cmdline_user_args():
		if argument.begins_with("--%s=" % key):
			return argument.trim_prefix("--%s=" % key)
	return default
