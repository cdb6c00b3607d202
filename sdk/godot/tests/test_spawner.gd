extends "support/test_case.gd"

var _spawner := MarchlandSpawner.new()


func finish() -> void:
	_spawner.free()
	super()


func test_each_entity_gets_its_templates_scene_or_the_fallback() -> void:
	_spawner.scenes["wolf"] = _pack(Sprite2D.new())
	_begin(Body.new())
	var wolf := _spawner.node_of(client.entities[2]) as Sprite2D
	expect_equal([wolf.position, wolf.rotation_degrees], [Vector2(32, 64), 90.0])
	expect((_spawner.node_of(client.me) as Node3D).position == Frames.START)


func test_an_instance_knows_its_entity_when_it_is_ready() -> void:
	_begin(Body.new())
	expect_equal(_spawner.node_of(client.me).get("name_when_ready"), "Ada")


func test_an_instance_shows_a_move_after_the_games_own_nodes() -> void:
	_begin(Node3D.new())
	client.move(Vector3.RIGHT, 0.1)
	_spawner.notification(Node.NOTIFICATION_PROCESS)
	var node := _spawner.node_of(client.me) as Node3D
	expect_near(node.position, Frames.START + Vector3(0.5, 0, 0))
	expect_near(node.basis.z, Vector3.RIGHT)
	expect(client.process_priority < 0 and _spawner.process_priority > 0)


func test_an_instance_stays_through_a_resume_and_is_freed_when_its_entity_leaves() -> void:
	_begin(Node3D.new())
	var node := _spawner.node_of(client.me)
	reconnect()
	deliver(Frames.welcome(7))
	expect(_spawner.node_of(client.me) == node and not node.is_queued_for_deletion())
	client.leave()
	expect(node.is_queued_for_deletion())


func test_a_new_template_gets_its_own_scene() -> void:
	_spawner.scenes["mage"] = _pack(Sprite2D.new())
	_begin(Node3D.new())
	deliver(Frames.frame({updates = [Frames.fill(Protocol.Update.new(), {template = "mage"})]}))
	expect(_spawner.node_of(client.me) is Sprite2D)


func test_the_game_may_free_an_instance() -> void:
	_begin(Node3D.new())
	_spawner.node_of(client.me).free()
	_spawner.notification(Node.NOTIFICATION_PROCESS)
	expect(_spawner.node_of(client.me) == null)
	client.leave()


func _begin(fallback: Node) -> void:
	join({name = "Ada"}, Frames.welcome(1, [Frames.entity(1, 2, "Wolf", Vector3(1, 0, 2))]))
	_spawner.fallback_scene = _pack(fallback)
	_spawner.client = client
	(Engine.get_main_loop() as SceneTree).root.add_child(_spawner)


func _pack(node: Node) -> PackedScene:
	var scene := PackedScene.new()
	scene.pack(node)
	node.free()
	return scene


class Body:
	extends Node3D

	var entity: MarchlandEntity
	var name_when_ready: String

	func _ready() -> void:
		name_when_ready = entity.name
