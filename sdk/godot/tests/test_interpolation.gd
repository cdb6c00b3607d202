extends "support/test_case.gd"
## A wolf runs along X while the player stands, over a line with 150 ms of delay and 30 ms of jitter.

const FULL_RATE_M := 24.0
const RUNNING := 360 + 90
const STANDING := 90

var _random := RandomNumberGenerator.new()
var _wolf: MarchlandEntity
var _position: Vector3
var _sent_position: Vector3
var _tick := 0
## The wolf's speed on screen in each frame.
var _speeds: Array[float] = []


func test_motion_is_smooth_at_every_tick() -> void:
	_begin(Vector3(-12, 0, 0))
	_run(45, 5.0)
	_expect_smooth(60, 4.0, 6.0)


func test_motion_is_smooth_at_every_second_tick() -> void:
	_begin(Vector3(-15, 0, 35))
	_run(60, 5.0)
	_expect_smooth(60, 4.0, 6.0)


func test_motion_is_smooth_at_every_fourth_tick() -> void:
	_begin(Vector3(-15, 0, 60))
	_run(100, 5.0)
	_expect_smooth(90, 4.0, 6.0)


func test_motion_is_smooth_while_crossing_between_rates_both_ways() -> void:
	_begin(Vector3(-70, 0, 3))
	_run(280, 5.0)
	_expect_smooth(90, 3.5, 6.5)


func test_a_start_from_rest_neither_jumps_nor_freezes() -> void:
	for distance_m: float in [5.0, 30.0, 60.0]:
		_begin(Vector3(0, 0, distance_m))
		_run(31, 0.0)
		_run(20, 5.0)
		var first := _speeds.find_custom(func(speed: float) -> bool: return speed > 0.0)
		expect_between(first * FRAME_MS - 3100.0, 150.0, 900.0)
		# The first pose may hold one tick of running, which is then shown over as many as four.
		_expect_smooth(first + 1, 1.0, 7.6)


func test_a_stop_ends_exactly_at_the_servers_position() -> void:
	_begin(Vector3.ZERO)
	_run(20, 5.0)
	expect(_wolf.is_moving)
	_run(10, 0.0)
	expect_near(_wolf.position, _position, 0.01)
	expect(not _wolf.is_moving)
	_expect_smooth(0, 0.0, 7.6)


func test_a_stall_is_not_extrapolated_and_is_caught_up_without_a_jump() -> void:
	_begin(Vector3(-23, 0, 0))
	_run(12, 5.0)
	_run(9, 5.0, 1000.0)
	expect_near(_wolf.position, _wolf.server_position, 0.0)
	_run(70, 5.0)
	_expect_smooth(0, 0.0, 7.6)
	expect_between(_position.x - _wolf.position.x, 0.0, 2.0)


func test_a_teleport_is_not_interpolated() -> void:
	_begin(Vector3.ZERO)
	deliver(Frames.frame({tick = 1, steps = Frames.step(1, _position, _position + Vector3(30, 0, 0))}))
	expect_near(_wolf.position, _position + Vector3(30, 0, 0))


func test_a_heading_turns_the_shorter_way() -> void:
	_begin(Vector3.ZERO)
	deliver(Frames.frame({tick = 1, steps = Frames.step(1, _position, _position, 340)}))
	var headings: Array[float] = []
	for frame in 60:
		run_frame()
		headings.append(_wolf.heading)
	expect(headings.all(func(heading: float) -> bool: return heading == 0.0 or heading >= 340.0), str(headings))
	expect(headings.any(func(heading: float) -> bool: return heading > 341.0))
	expect_equal(headings[-1], 340.0)


func _begin(offset: Vector3) -> void:
	client.leave()
	_random.seed = 7
	_position = Frames.START + offset
	_sent_position = _position
	_tick = 0
	_speeds.clear()
	server.time_ms = 150.0
	join({name = "Ada"}, Frames.welcome(1, [Frames.entity(1, 2, "Wolf", _position)], {full_rate_m = FULL_RATE_M}))
	_wolf = client.entities[2]


func _run(ticks: int, speed_mps: float, delay_ms := 150.0) -> void:
	for tick in ticks:
		_tick += 1
		var was_running := _wolf.is_moving or _position != _sent_position
		_position.x += speed_mps * Frames.TICK_MS / 1000.0
		var distance_m := _position.distance_to(Frames.START)
		var interval := 1 if distance_m <= FULL_RATE_M else 2 if distance_m <= 2.0 * FULL_RATE_M else 4
		if _tick % interval == 0 and (speed_mps > 0.0 or was_running):
			var steps := Frames.step(1, _sent_position, _position, RUNNING if speed_mps > 0.0 else STANDING)
			var arrival_ms := _tick * Frames.TICK_MS + delay_ms + _random.randf_range(-30.0, 30.0)
			server.send(Frames.frame({tick = _tick, steps = steps}), arrival_ms - server.time_ms)
			_sent_position = _position
		for frame in 6:
			var before := _wolf.position.x
			run_frame()
			_speeds.append((_wolf.position.x - before) * 1000.0 / FRAME_MS)


func _expect_smooth(first_frame: int, least_mps: float, most_mps: float) -> void:
	var speeds := _speeds.slice(first_frame)
	var slowest: float = speeds.min()
	var fastest: float = speeds.max()
	expect_between(slowest, least_mps, most_mps)
	expect_between(fastest, least_mps, most_mps)
