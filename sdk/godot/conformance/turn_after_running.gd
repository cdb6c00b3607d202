extends SceneTree
## Turns a player at several moments round the release of a key, and prints its heading as it and an observer see it.

const RUN_MS := 400
const WAIT_MS := 5000
## A stop that undid the turn would have shown by then.
const HOLD_MS := 500
const HEADING := 180.0

var _runner := MarchlandClient.new()
var _observer := MarchlandClient.new()


func _initialize() -> void:
	root.add_child(_runner)
	root.add_child(_observer)
	var url := OS.get_cmdline_user_args()[0]
	await _runner.join(url, {name = "Ada", secret = "a".repeat(32)})
	await _observer.join(url, {name = "Bob", secret = "b".repeat(32)})
	await _steer(Vector3.RIGHT, RUN_MS)
	_runner.turn(HEADING)
	await _report("before the release")
	for delay_ms: int in [0, 30, 60]:
		await _steer(Vector3.LEFT if delay_ms == 30 else Vector3.RIGHT, RUN_MS)
		await _steer(Vector3.ZERO, delay_ms)
		_runner.turn(HEADING)
		await _report("%d ms after" % delay_ms)
	quit()


## Calls `move` at once, and in every frame of the next [param duration_ms].
func _steer(direction: Vector3, duration_ms: int) -> void:
	var end_ms := Time.get_ticks_msec() + duration_ms
	_runner.move(direction, root.get_process_delta_time())
	while Time.get_ticks_msec() < end_ms:
		await process_frame
		_runner.move(direction, root.get_process_delta_time())


func _report(moment: String) -> void:
	var end_ms := Time.get_ticks_msec() + WAIT_MS
	while _headings() != [HEADING, HEADING] and Time.get_ticks_msec() < end_ms:
		await _steer(Vector3.ZERO, 1)
	await _steer(Vector3.ZERO, HOLD_MS)
	print("%s: %s" % [moment, _headings()])


func _headings() -> Array[float]:
	var observed: MarchlandEntity = _observer.entities.get(_runner.me.id)
	return [_runner.me.heading, observed.heading if observed else NAN]
