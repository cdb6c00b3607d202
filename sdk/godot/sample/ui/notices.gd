extends VBoxContainer
## Announcements and refusals, which fade, and the notice that stays while the client reconnects.

const Controls := preload("../controls.gd")
const Palette := preload("../palette.gd")
const Parts := preload("parts.gd")

const SHOWN_S := 3.0
const FADE_S := 0.6
const MAX_NOTICES := 4

@export var client: MarchlandClient
@export var controls: Controls

var _reconnecting: Label


func _ready() -> void:
	_reconnecting = _add_label("Reconnecting…", Color.WHITE)
	_reconnecting.hide()
	client.state_changed.connect(_on_state_changed)
	client.announced.connect(_show_briefly.bind(Palette.GOLD))
	client.refused.connect(_show_refusal)
	controls.failed.connect(_show_refusal)


func _on_state_changed(state: MarchlandClient.State) -> void:
	_reconnecting.visible = state == MarchlandClient.State.RESUMING


func _show_refusal(result: MarchlandResult) -> void:
	_show_briefly(result.detail, Palette.ENEMY.lightened(0.3))


func _show_briefly(text: String, colour: Color) -> void:
	if get_child_count() > MAX_NOTICES:
		get_child(_reconnecting.get_index() + 1).free()
	var label := _add_label(text, colour)
	var tween := label.create_tween()
	tween.tween_property(label, "modulate:a", 0.0, FADE_S).set_delay(SHOWN_S)
	tween.tween_callback(label.queue_free)


func _add_label(text: String, colour: Color) -> Label:
	var label := Parts.paragraph(self, text, colour)
	label.horizontal_alignment = HORIZONTAL_ALIGNMENT_CENTER
	label.add_theme_font_size_override("font_size", 20)
	label.add_theme_constant_override("outline_size", 6)
	label.add_theme_color_override("font_outline_color", Color(0, 0, 0, 0.8))
	return label
