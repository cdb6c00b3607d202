extends Node3D
## Shows actions in the world: swings, missiles, the ground that an ability covers, and the ring under the target.

const Actor := preload("actor.gd")
const Palette := preload("../palette.gd")
const Shapes := preload("shapes.gd")

const ABOVE_GROUND := Vector3(0, 0.06, 0)
const FLIGHT_S := 0.35
const FADE_S := 0.5
const TRAIL_LENGTH := 6

@export var client: MarchlandClient
@export var spawner: MarchlandSpawner

var _ring: MeshInstance3D
## The effect of each entity's latest action, which an interruption cancels.
var _latest: Dictionary[MarchlandEntity, Node3D] = {}


func _ready() -> void:
	_ring = _add_mesh(self, Shapes.arc(0.85), Shapes.glow(Palette.GOLD))
	client.entity_swung.connect(_on_entity_swung)
	client.entity_interrupted.connect(_cancel)
	client.entity_left.connect(_cancel)


func _process(_delta: float) -> void:
	var target: MarchlandEntity = client.entities.get(client.me.target) if client.me else null
	_ring.visible = target != null
	if target:
		_ring.position = target.position + 2.0 * ABOVE_GROUND
		_ring.scale = Vector3.ONE * (target.radius_m + 0.5)


func _on_entity_swung(entity: MarchlandEntity, swing: MarchlandProtocol.Swing) -> void:
	var actor := spawner.node_of(entity) as Actor
	if actor:
		actor.swing()
	var target: MarchlandEntity = client.entities.get(swing.target)
	var lands_in_s := swing.duration_ms / (1000.0 if swing.is_cast else 2000.0)
	var colour := Palette.of(swing.ability) if entity.is_player else Palette.ENEMY
	if swing.has_radius_m:
		_latest[entity] = _show_area(entity, swing, colour, lands_in_s)
	elif target and swing.kind == MarchlandProtocol.Ability.Kind.SHOT:
		_latest[entity] = _show_missile(entity, target, colour, lands_in_s)


func _cancel(entity: MarchlandEntity) -> void:
	if entity in _latest and is_instance_valid(_latest[entity]):
		_latest[entity].queue_free()
	_latest.erase(entity)


func _show_area(entity: MarchlandEntity, swing: MarchlandProtocol.Swing, colour: Color, lands_in_s: float) -> Node3D:
	var degrees := swing.angle_deg if swing.angle_deg > 0.0 else 360.0
	var fill := Shapes.glow(Color(colour, 0.3))
	var area := _add_mesh(self, Shapes.arc(0.0, degrees), fill)
	_add_mesh(area, Shapes.arc(0.965, degrees), Shapes.glow(colour))
	area.position = (swing.point if swing.has_point and swing.angle_deg == 0.0 else entity.position) + ABOVE_GROUND
	area.scale = Vector3.ONE * maxf(swing.radius_m, 0.1)
	# The shown heading lags behind the swing, so a cone is aimed at its target where there is one.
	var target: MarchlandEntity = client.entities.get(swing.target, entity)
	var aim := target.position - entity.position
	area.rotation.y = atan2(aim.x, aim.z) if aim else deg_to_rad(entity.heading)
	var tween := area.create_tween()
	tween.tween_property(fill, "albedo_color:a", 0.55, lands_in_s)
	tween.tween_property(fill, "albedo_color:a", 0.0, FADE_S)
	tween.tween_callback(area.queue_free)
	return area


func _show_missile(from: MarchlandEntity, to: MarchlandEntity, colour: Color, lands_in_s: float) -> Node3D:
	var missile := Node3D.new()
	missile.hide()
	add_child(missile)
	for index in TRAIL_LENGTH:
		var strength := 1.0 - float(index) / TRAIL_LENGTH
		var tint := Color(colour.lightened(0.5 if index == 0 else 0.0), strength)
		var spark := _add_mesh(missile, Shapes.ball, Shapes.glow(tint))
		spark.position.z = 0.26 * index
		spark.scale = Vector3.ONE * 0.5 * strength
	var fly := func(progress: float) -> void:
		var start := from.position + Vector3.UP * from.height_m * 0.7
		var end := to.position + Vector3.UP * to.height_m * 0.6
		missile.position = start.lerp(end, progress)
		missile.rotation.y = atan2(start.x - end.x, start.z - end.z)
		missile.show()
	var tween := missile.create_tween()
	tween.tween_interval(maxf(0.0, lands_in_s - FLIGHT_S))
	tween.tween_method(fly, 0.0, 1.0, FLIGHT_S)
	tween.tween_callback(missile.queue_free)
	return missile


func _add_mesh(parent: Node3D, mesh: Mesh, material: Material) -> MeshInstance3D:
	var node := MeshInstance3D.new()
	node.mesh = mesh
	node.material_override = material
	node.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	parent.add_child(node)
	return node
