## The base of every test file. Each test gets a new instance, with a client and a server on virtual time.

const FakeServer := preload("fake_server.gd")
const Frames := preload("frames.gd")
const Protocol := preload("res://addons/marchland/protocol.gd")

const URL := "ws://game.test/ws"
const FRAME_MS := 1000.0 / 60.0

## What the engine has logged during this test.
var errors: Array[String]
var server := FakeServer.new()
var store := MemoryStore.new()
var client := MarchlandClient.new(server)

var _expectations := 0


func _init() -> void:
	client.secret_store = store


func finish() -> void:
	if is_instance_valid(client):
		client.leave()
		client.free()
	if _expectations == 0:
		push_error("The test has checked nothing")


func expect(condition: bool, what := "The condition is false") -> void:
	_expectations += 1
	if not condition:
		push_error(what)


## Also tells 1 from 1.0, at any depth.
func expect_equal(actual: Variant, expected: Variant) -> void:
	var is_equal := _canonical(actual) == _canonical(expected)
	expect(is_equal, "Expected %s, found %s" % [_canonical(expected), _canonical(actual)])


func expect_between(actual: float, least: float, most: float) -> void:
	expect(actual >= least and actual <= most, "Expected %f to %f, found %f" % [least, most, actual])


func expect_near(actual: Vector3, expected: Vector3, tolerance_m := 0.002) -> void:
	expect(actual.distance_to(expected) <= tolerance_m, "Expected %s, found %s" % [expected, actual])


## Runs [param action], which must log one error that contains [param text].
func expect_error(text: String, action: Callable) -> void:
	var earlier := errors.size()
	print('An error with "%s" is expected here:' % text)
	action.call()
	var is_logged := errors.size() == earlier + 1 and text in errors[earlier]
	if is_logged:
		errors.pop_back()
	expect(is_logged, 'Expected one error with "%s"' % text)


## Starts a request. Its result appears in the returned object.
func start(request: Callable) -> Call:
	var started := Call.new()
	started.run(request)
	return started


## Records each emission of the signals, as text such as "entity_left Bob#2".
func record(names: Array[String]) -> Array[String]:
	var lines: Array[String] = []
	for name in names:
		var append := func(...arguments: Array) -> void:
			lines.append(" ".join([name] + arguments.map(func(argument: Variant) -> String: return str(argument))))
		client.connect(name, append)
	return lines


func run_frame(duration_ms := FRAME_MS) -> void:
	server.time_ms += duration_ms
	client.update()


func run_for(duration_ms: float) -> void:
	for frame in roundi(duration_ms / FRAME_MS):
		run_frame()


## Sends the client a frame, and lets it read that.
func deliver(frame: Protocol.ServerFrame) -> void:
	server.send(frame)
	client.update()


## Joins as Ada, whose id is 1 and whose slot is 0, on open ground.
func join(options := {name = "Ada"}, welcome := Frames.welcome()) -> void:
	var joined := start(client.join.bind(URL, options))
	client.update()
	deliver(welcome)
	expect_equal(joined.outcome, "ok")


## Drops the connection, and waits until the client has opened another and sent its Hello.
func reconnect() -> void:
	var count := server.connections.size()
	server.connection.error = "The line was cut"
	for frame in 400:
		if server.connections.size() == count:
			run_frame()
	expect_equal(server.connections.size(), count + 1)


func _canonical(value: Variant) -> String:
	return JSON.stringify(value)


## A request that may have completed.
class Call:
	## The reasons whose details the library writes itself.
	const OWN_REASONS: Array[String] = [
		"already_connected",
		"cancelled",
		"invalid_argument",
		"not_connected",
		"outcome_unknown",
		"secret_store_failed",
		"too_long"
	]

	var result: MarchlandResult
	## "pending", "ok" or the reason.
	var outcome := "pending"

	var _sentence_marks := RegEx.create_from_string(r"^[A-Z]|\.( |$)")

	func run(request: Callable) -> void:
		# A coroutine does not keep its object alive, so this variable does.
		var this := self
		result = await request.call()
		if not result.ok and result.reason in OWN_REASONS and _sentence_marks.search(result.detail):
			push_error("This detail is not in lower case with no full stop: %s" % result.detail)
		this.outcome = "ok" if result.ok else result.reason


class MemoryStore:
	extends MarchlandSecretStore

	var secrets: Dictionary[String, String] = {}
	var can_read := true
	var can_write := true

	func read(key: String) -> Variant:
		return secrets.get(key, "") if can_read else null

	func write(key: String, secret: String) -> Error:
		if not can_write:
			return ERR_FILE_CANT_WRITE
		secrets[key] = secret
		return OK
