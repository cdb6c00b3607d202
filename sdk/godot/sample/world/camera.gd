extends Camera3D
## Follows the player, at first from the south. Dragging with the right button turns it, and the wheel zooms.

const PITCH_DEGREES := 38.0
const MIN_PITCH_DEGREES := 20.0
const MAX_PITCH_DEGREES := 80.0
const DEGREES_PER_PX := 0.25
const MIN_DISTANCE_M := 10.0
const MAX_DISTANCE_M := 36.0
const ZOOM_STEP := 1.1

@export var client: MarchlandClient

var _distance_m := 26.0


func _ready() -> void:
	rotation_degrees.x = -PITCH_DEGREES


func _process(_delta: float) -> void:
	if client.me:
		position = client.me.position + Vector3.UP + basis.z * _distance_m


func _unhandled_input(event: InputEvent) -> void:
	var drag := event as InputEventMouseMotion
	if drag and drag.button_mask & MOUSE_BUTTON_MASK_RIGHT:
		var turned := rotation_degrees - Vector3(drag.relative.y, drag.relative.x, 0) * DEGREES_PER_PX
		rotation_degrees = Vector3(clampf(turned.x, -MAX_PITCH_DEGREES, -MIN_PITCH_DEGREES), turned.y, 0)
	var wheel := event as InputEventMouseButton
	if wheel and wheel.pressed and wheel.button_index in [MOUSE_BUTTON_WHEEL_UP, MOUSE_BUTTON_WHEEL_DOWN]:
		var factor := ZOOM_STEP if wheel.button_index == MOUSE_BUTTON_WHEEL_DOWN else 1.0 / ZOOM_STEP
		_distance_m = clampf(_distance_m * factor, MIN_DISTANCE_M, MAX_DISTANCE_M)
