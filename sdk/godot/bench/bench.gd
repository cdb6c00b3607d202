extends SceneTree
## Times a client whose 500 entities all move at every tick, at 60 frames and 10 ticks a second.
##
## A frame's time covers decoding, interpolation and reading each entity's position. The socket is left out.

const FakeServer := preload("res://tests/support/fake_server.gd")
const Frames := preload("res://tests/support/frames.gd")
const Protocol := preload("res://addons/marchland/protocol.gd")

const ENTITIES := 500
const TICKS := 600
const WARM_UP_TICKS := 30
const FRAMES_PER_TICK := 6
const VIEW_RADIUS_M := 45.0
const TURNS_PER_TICK := 0.1
const JITTER_MS := 30.0

var _random := RandomNumberGenerator.new()
var _welcome: Protocol.ServerFrame
var _ticks: Array[PackedByteArray] = []


func _process(_delta: float) -> bool:
	_random.seed = 1
	_encode_frames()
	print("%d entities, %d ticks of about %d bytes. Milliseconds a frame:" % [ENTITIES, TICKS, _ticks[-1].size()])
	print("%-30s %8s %12s %8s" % ["", "mean", "tick frames", "p99"])
	_measure("Reading each position", false)
	_measure("A spawner moving Node3Ds", true)
	return true


func _encode_frames() -> void:
	var entities: Array[Protocol.Entity] = []
	var positions := PackedVector3Array()
	var headings := PackedInt32Array()
	for index in ENTITIES:
		var distance_m := VIEW_RADIUS_M * sqrt(_random.randf())
		positions.append(Vector3(distance_m, 0, 0).rotated(Vector3.UP, _random.randf() * TAU))
		headings.append(0)
		entities.append(Frames.entity(index + 1, index + 2, "Runner", positions[index]))
	_welcome = Frames.welcome(1, entities)
	for tick in range(1, TICKS + 1):
		var frame := Frames.frame({tick = tick})
		for index in ENTITIES:
			var turn := -1
			if tick == 1 or _random.randf() < TURNS_PER_TICK:
				headings[index] = _random.randi_range(0, 359)
				turn = 360 + headings[index]
			var end := positions[index] + Vector3(0, 0, 0.5).rotated(Vector3.UP, deg_to_rad(headings[index]))
			frame.steps.append_array(Frames.step(index + 1, positions[index], end, turn))
			positions[index] = end
		_ticks.append(frame.encode())


func _measure(title: String, has_spawner: bool) -> void:
	var server := FakeServer.new()
	var client := MarchlandClient.new(server)
	client.join("ws://bench.test/ws", {name = "Ada", secret = "unused"})
	server.send(_welcome)
	client.update()
	var spawner := _add_spawner(client) if has_spawner else null
	for index in TICKS:
		var jitter_ms := _random.randf_range(-JITTER_MS, JITTER_MS)
		server.send_bytes(_ticks[index], (index + 1) * Frames.TICK_MS + jitter_ms)
	var all_ms: Array[float] = []
	var tick_frames_ms: Array[float] = []
	for frame in TICKS * FRAMES_PER_TICK:
		server.time_ms += float(Frames.TICK_MS) / FRAMES_PER_TICK
		var in_flight := server.connection.in_flight.size()
		var frame_ms := _time_frame(client, spawner)
		if frame >= WARM_UP_TICKS * FRAMES_PER_TICK:
			all_ms.append(frame_ms)
			if server.connection.in_flight.size() < in_flight:
				tick_frames_ms.append(frame_ms)
	var moving := client.entities.values().filter(func(entity: MarchlandEntity) -> bool: return entity.is_moving)
	assert(moving.size() == ENTITIES, "Only %d entities were moving" % moving.size())
	all_ms.sort()
	print("%-30s %8.2f %12.2f %8.2f" % [title, _mean(all_ms), _mean(tick_frames_ms), all_ms[int(0.99 * all_ms.size())]])
	if spawner:
		spawner.free()
	client.free()


func _time_frame(client: MarchlandClient, spawner: MarchlandSpawner) -> float:
	var start_us := Time.get_ticks_usec()
	client.update()
	if spawner:
		spawner.notification(Node.NOTIFICATION_PROCESS)
	else:
		var sum := Vector3.ZERO
		for entity: MarchlandEntity in client.entities.values():
			sum += entity.position
		assert(sum.is_finite())
	return (Time.get_ticks_usec() - start_us) / 1000.0


func _add_spawner(client: MarchlandClient) -> MarchlandSpawner:
	var node := Node3D.new()
	var spawner := MarchlandSpawner.new()
	spawner.fallback_scene = PackedScene.new()
	spawner.fallback_scene.pack(node)
	node.free()
	spawner.client = client
	root.add_child(spawner)
	return spawner


func _mean(values: Array[float]) -> float:
	var sum := 0.0
	for value in values:
		sum += value
	return sum / values.size()
