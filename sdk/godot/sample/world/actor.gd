extends Node3D
## Shows and animates one entity. The spawner sets [member entity], and keeps this node at its position.

const Body := preload("body.gd")

const STRIDE_RADIANS_PER_S := 11.0
const SWING_S := 0.45

var entity: MarchlandEntity

var _body: Body
var _stride := 0.0
var _swing_left_s := 0.0


func _ready() -> void:
	_body = Body.new(entity)
	add_child(_body)


func _process(delta: float) -> void:
	var blend := 1.0 - exp(-14.0 * delta)
	if entity.pile:
		_body.rotate_y(2.0 * delta)
	elif entity.is_object:
		var is_long := maxf(entity.size.x, entity.size.z) >= 2.0 * minf(entity.size.x, entity.size.z)
		var is_open_door := entity.size != Vector3.ZERO and is_long and not entity.vitals.is_blocking
		_body.scale.y = lerpf(_body.scale.y, 0.05 if is_open_door else 1.0, blend)
		# A footprint lies along the world's axes, whatever the heading.
		_body.global_rotation.y = 0.0
	else:
		_animate_creature(delta, blend)


func swing() -> void:
	_swing_left_s = SWING_S


func _animate_creature(delta: float, blend: float) -> void:
	_stride += STRIDE_RADIANS_PER_S * delta
	_swing_left_s = maxf(0.0, _swing_left_s - delta)
	var step := 0.8 * sin(_stride) if entity.is_moving else 0.0
	var strike := sin(PI * _swing_left_s / SWING_S)
	for index in _body.limbs.size():
		var limb := _body.limbs[index]
		var angle := step if index % 2 == 0 else -step
		if limb == _body.weapon_arm and (entity.vitals.cast or _swing_left_s > 0.0):
			angle = -1.3 if entity.vitals.cast else -2.0 * strike
		limb.rotation.x = lerpf(limb.rotation.x, angle, blend)
	_body.position.z = 0.25 * strike
	_body.rotation.z = lerpf(_body.rotation.z, PI / 2.0 if entity.vitals.is_dead else 0.0, blend)
