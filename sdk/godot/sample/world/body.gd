extends Node3D
## A figure made of primitives, to the measure of an entity. It faces +Z.

const Palette := preload("../palette.gd")
const Shapes := preload("shapes.gd")

const SKIN := Color("e8bd96")
const LEATHER := Color("4a372b")
const WOOD := Color("8a5f38")
const STEEL := Color("c8d0d8")

## The joints that swing in a stride. Each swings against the one before it.
var limbs: Array[Node3D] = []
var weapon_arm: Node3D


func _init(entity: MarchlandEntity) -> void:
	var colour := Palette.of(entity.template)
	if entity.pile:
		_add(self, Shapes.gem, colour, Vector3(0, 0.35, 0), Vector3(0.4, 0.55, 0.4))
	elif entity.is_object:
		_build_object(entity)
	elif entity.height_m >= 2.5 * entity.radius_m:
		_build_person(entity, colour)
		scale = Vector3.ONE * entity.height_m / 1.6
	else:
		_build_beast(colour)
		scale = Vector3.ONE * maxf(entity.height_m, 0.55)


func _build_object(entity: MarchlandEntity) -> void:
	if "ore" in entity.template.split("_"):
		_add(self, Shapes.rock, Palette.of("rock"), Vector3.UP * 0.3, Vector3(1.6, 1.3, 1.4))
		return
	var size := Vector3(entity.size.x, entity.height_m, entity.size.z) if entity.size else Vector3(1, 0.7, 0.8)
	_add(self, Shapes.box, WOOD, Vector3.UP * size.y / 2.0, size)
	_add(self, Shapes.box, LEATHER, Vector3.UP * size.y * 0.7, Vector3(size.x + 0.06, 0.1, size.z + 0.06))


func _build_person(entity: MarchlandEntity, colour: Color) -> void:
	_add(self, Shapes.tapered, colour, Vector3(0, 0.82, 0), Vector3(0.68, 0.8, 0.54))
	_add(self, Shapes.tapered, LEATHER, Vector3(0, 0.76, 0), Vector3(0.64, 0.09, 0.52))
	_add(self, Shapes.ball, SKIN if not entity.is_attackable else colour, Vector3(0, 1.42, 0), Vector3.ONE * 0.48)
	for side: float in [-1.0, 1.0]:
		_add(self, Shapes.box, Color.BLACK, Vector3(0.09 * side, 1.44, 0.22), Vector3(0.05, 0.08, 0.04))
		_add_limb(Vector3(0.13 * side, 0.5, 0), Vector3(0.17, 0.5, 0.2), LEATHER)
	for side: float in [1.0, -1.0]:
		weapon_arm = _add_limb(Vector3(0.34 * side, 1.14, 0), Vector3(0.15, 0.5, 0.17), colour.darkened(0.2))
	if entity.appearance.get("mage", 0):
		_add(self, Shapes.cone, colour, Vector3(0, 1.84, 0), Vector3(0.48, 0.55, 0.48))
		_add(self, Shapes.tapered, colour.darkened(0.2), Vector3(0, 1.59, 0), Vector3(0.8, 0.05, 0.8))
		_add(weapon_arm, Shapes.box, WOOD, Vector3(0, -0.45, 0.25), Vector3(0.06, 0.06, 1.1))
		_add(weapon_arm, Shapes.gem, Palette.PLAYER, Vector3(0, -0.45, 0.85), Vector3.ONE * 0.22)
	elif entity.is_player:
		_add(self, Shapes.ball, STEEL, Vector3(0, 1.55, -0.03), Vector3(0.52, 0.34, 0.52))
		_add(weapon_arm, Shapes.box, STEEL, Vector3(0, -0.48, 0.45), Vector3(0.04, 0.11, 0.85))
	else:
		_add(self, Shapes.ball, colour.darkened(0.5), Vector3(0, 1.53, -0.05), Vector3(0.5, 0.34, 0.48))


func _build_beast(colour: Color) -> void:
	_add(self, Shapes.ball, colour, Vector3(0, 0.62, 0), Vector3(0.68, 0.66, 1.35))
	_add(self, Shapes.ball, colour, Vector3(0, 0.86, 0.66), Vector3.ONE * 0.52)
	_add(self, Shapes.box, colour.lightened(0.25), Vector3(0, 0.8, 0.96), Vector3(0.2, 0.17, 0.3))
	_add(self, Shapes.ball, colour.darkened(0.3), Vector3(0, 0.78, -0.8), Vector3(0.16, 0.16, 0.5))
	for side: float in [-1.0, 1.0]:
		_add(self, Shapes.cone, colour.darkened(0.3), Vector3(0.15 * side, 1.17, 0.6), Vector3(0.17, 0.28, 0.17))
	for corner: Vector2 in [Vector2(-1, 1), Vector2(1, 1), Vector2(1, -1), Vector2(-1, -1)]:
		_add_limb(Vector3(0.19 * corner.x, 0.48, 0.38 * corner.y), Vector3(0.14, 0.48, 0.14), colour.darkened(0.3))


func _add_limb(joint_position: Vector3, size: Vector3, colour: Color) -> Node3D:
	var joint := Node3D.new()
	joint.position = joint_position
	add_child(joint)
	_add(joint, Shapes.box, colour, Vector3.DOWN * size.y / 2.0, size)
	limbs.append(joint)
	return joint


func _add(parent: Node3D, mesh: Mesh, colour: Color, middle: Vector3, size: Vector3) -> void:
	var part := MeshInstance3D.new()
	part.mesh = mesh
	part.material_override = Shapes.material(colour)
	part.position = middle
	part.scale = size
	parent.add_child(part)
