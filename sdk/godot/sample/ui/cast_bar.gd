extends ProgressBar
## The progress of the player's cast.

const Parts := preload("parts.gd")

@export var client: MarchlandClient

var _caption: Label


func _ready() -> void:
	_caption = Parts.style_bar(self, Color("d98a2b"), 20)


func _process(_delta: float) -> void:
	visible = client.me != null and client.me.cast_left_ms() > 0.0
	if visible:
		var cast := client.me.vitals.cast
		value = 1.0 - client.me.cast_left_ms() / maxf(cast.duration_ms, 1.0)
		_caption.text = cast.name
