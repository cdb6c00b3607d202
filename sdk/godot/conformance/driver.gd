extends SceneTree
## Runs one client for the conformance scenarios. sdk/README.md describes the lines that it exchanges with them.

const Json := preload("res://addons/marchland/internal/json.gd")
const Report := preload("report.gd")

const NEWLINE := 10

var _scenario := StreamPeerTCP.new()
var _received := PackedByteArray()
var _client := MarchlandClient.new()
var _report := Report.new(_client)
var _is_holding := false
var _direction := Vector3.ZERO
var _frames: Array[Dictionary] = []


func _initialize() -> void:
	_client.secret_store = MemoryStore.new()
	_scenario.connect_to_host("127.0.0.1", OS.get_cmdline_user_args()[0].to_int())


func _finalize() -> void:
	_client.free()


func _process(delta: float) -> bool:
	var now_ms := Time.get_ticks_usec() / 1000.0
	_client.update()
	if _is_holding:
		_client.move(_direction, delta)
	_record_frame(now_ms)
	_scenario.poll()
	if _scenario.get_status() == StreamPeerTCP.STATUS_CONNECTED:
		_read_commands()
	return _scenario.get_status() in [StreamPeerTCP.STATUS_NONE, StreamPeerTCP.STATUS_ERROR]


func _record_frame(now_ms: float) -> void:
	var positions := {}
	for entity: MarchlandEntity in _client.entities.values():
		if entity.is_player:
			positions[entity.name] = [entity.position.x, entity.position.z]
	_frames.append({ms = now_ms, direction = Report.to_list(_direction), positions = positions})


func _read_commands() -> void:
	if _scenario.get_available_bytes() > 0:
		var bytes: PackedByteArray = _scenario.get_data(_scenario.get_available_bytes())[1]
		_received.append_array(bytes)
	while NEWLINE in _received:
		var end := _received.find(NEWLINE)
		var command: Dictionary = Json.parse(_received.slice(0, end).get_string_from_utf8())
		_received = _received.slice(end + 1)
		_answer(command)


func _answer(command: Dictionary) -> void:
	var arguments: Array = command.args
	var answer := {id = command.id, ok = true}
	match command.call:
		"view":
			answer.view = _report.view()
		"record":
			answer.frames = _frames
			_frames = []
		"hold":
			_is_holding = true
			_direction = _to_vector(arguments[0])
		"leave":
			_client.leave()
		var method:
			if method == "go_to":
				arguments = [_to_vector(arguments[0])]
			var result: MarchlandResult = await Callable(_client, str(method)).callv(arguments)
			answer.merge({ok = result.ok, reason = result.reason, detail = result.detail}, true)
	_scenario.set_no_delay(true)
	_scenario.put_data((Json.stringify(answer) + "\n").to_utf8_buffer())


func _to_vector(list: Variant) -> Vector3:
	var vector := Vector3.ZERO
	for axis in 3:
		vector[axis] = list[axis]
	return vector


class MemoryStore:
	extends MarchlandSecretStore

	var _secrets: Dictionary[String, String] = {}

	func read(key: String) -> Variant:
		return _secrets.get(key, "")

	func write(key: String, secret: String) -> Error:
		_secrets[key] = secret
		return OK
