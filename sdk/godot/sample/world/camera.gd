extends Camera3D
## Looks down on the player from the south. The wheel zooms.

const PITCH_DEGREES := 42.0
const MIN_DISTANCE_M := 10.0
const MAX_DISTANCE_M := 36.0
const ZOOM_STEP := 1.1

@export var client: MarchlandClient

var _distance_m := 24.0


func _ready() -> void:
	rotation_degrees.x = -PITCH_DEGREES


func _process(_delta: float) -> void:
	if client.me:
		position = client.me.position + Vector3.UP + basis.z * _distance_m


func _unhandled_input(event: InputEvent) -> void:
	var wheel := event as InputEventMouseButton
	if wheel and wheel.pressed and wheel.button_index in [MOUSE_BUTTON_WHEEL_UP, MOUSE_BUTTON_WHEEL_DOWN]:
		var factor := ZOOM_STEP if wheel.button_index == MOUSE_BUTTON_WHEEL_DOWN else 1.0 / ZOOM_STEP
		_distance_m = clampf(_distance_m * factor, MIN_DISTANCE_M, MAX_DISTANCE_M)
