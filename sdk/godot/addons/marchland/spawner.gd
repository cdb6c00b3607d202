class_name MarchlandSpawner
extends Node
## Keeps an instance of a scene for each entity in view, as its own child.
##
## A [Node3D] is kept at the entity's position, with its +Z side to the front. A [Node2D] is kept at the entity's X
## and Z, and turned if [member rotates] with its +X side to the front. If the scene's script has a variable
## [code]entity[/code], it is set to the [MarchlandEntity] before [method Node._ready].

## An instance has been added for [param entity].
signal spawned(entity: Entity, node: Node)
## The instance for [param entity] is about to be freed.
signal despawned(entity: Entity, node: Node)

const Client := preload("client.gd")
const Entity := preload("entity.gd")

## After the game's own nodes, so that the player's instance shows a move in the frame that made it.
const PROCESS_PRIORITY := 1000

## The client whose entities are shown.
@export var client: Client:
	set = _set_client
## The scene for each [member MarchlandEntity.template].
@export var scenes: Dictionary[String, PackedScene] = {}
## The scene for any other template. With none, such an entity gets no instance.
@export var fallback_scene: PackedScene
## Whether instances are turned to their entities' headings.
@export var rotates := true
## The scale at which a [Node2D] is placed.
@export var pixels_per_metre := 32.0

var _instances: Dictionary[Entity, Instance] = {}


func _init() -> void:
	process_priority = PROCESS_PRIORITY


func _ready() -> void:
	_spawn_all()


func _process(_delta: float) -> void:
	for instance: Instance in _instances.values():
		instance.follow(rotates, pixels_per_metre)


## The instance for [param entity], or null if it has none.
func node_of(entity: Entity) -> Node:
	if entity in _instances and is_instance_valid(_instances[entity].node):
		return _instances[entity].node
	return null


func _set_client(new_client: Client) -> void:
	if is_instance_valid(client):
		client.entity_entered.disconnect(_spawn)
		client.entity_updated.disconnect(_on_entity_updated)
		client.entity_left.disconnect(_despawn)
	for entity: Entity in _instances.keys():
		_despawn(entity)
	client = new_client
	if client:
		client.entity_entered.connect(_spawn)
		client.entity_updated.connect(_on_entity_updated)
		client.entity_left.connect(_despawn)
	_spawn_all()


func _spawn_all() -> void:
	if client and is_node_ready():
		for entity: Entity in client.entities.values():
			_spawn(entity)


func _scene_for(entity: Entity) -> PackedScene:
	return scenes.get(entity.template, fallback_scene)


func _spawn(entity: Entity) -> void:
	var scene := _scene_for(entity)
	if not scene or entity in _instances or not is_node_ready():
		return
	var instance := Instance.new(entity, scene)
	_instances[entity] = instance
	instance.follow(rotates, pixels_per_metre)
	add_child(instance.node)
	spawned.emit(entity, instance.node)


func _despawn(entity: Entity) -> void:
	var node := node_of(entity)
	_instances.erase(entity)
	if node:
		despawned.emit(entity, node)
		node.queue_free()


## A player's template changes with its class.
func _on_entity_updated(entity: Entity) -> void:
	if entity not in _instances or _instances[entity].scene != _scene_for(entity):
		_despawn(entity)
		_spawn(entity)


## One entity's node.
class Instance:
	var scene: PackedScene
	var node: Node

	var _entity: Entity
	var _node_3d: Node3D
	var _node_2d: Node2D
	var _heading := NAN

	func _init(entity: Entity, from_scene: PackedScene) -> void:
		_entity = entity
		scene = from_scene
		node = scene.instantiate()
		_node_3d = node as Node3D
		_node_2d = node as Node2D
		if &"entity" in node:
			node.set(&"entity", entity)

	## Does nothing once the game has freed the node.
	func follow(rotates: bool, pixels_per_metre: float) -> void:
		if _node_3d:
			_node_3d.position = _entity.position
			if rotates and _heading != _entity.heading:
				_heading = _entity.heading
				_node_3d.rotation.y = deg_to_rad(_heading)
		elif _node_2d:
			_node_2d.position = Vector2(_entity.position.x, _entity.position.z) * pixels_per_metre
			if rotates:
				_node_2d.rotation_degrees = 90.0 - _entity.heading
