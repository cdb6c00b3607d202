extends "support/test_case.gd"
## The server applies inputs at each tick, and its frames take 300 ms to arrive.

const DELAY_MS := 300.0
const FRAME_M := Frames.RUN_SPEED_MPS * FRAME_MS / 1000.0

var _position := Frames.START
var _sent_position := Frames.START
var _teleport_tick := 0
var _applied := 0
var _frame := 0
var _longest_step_m := 0.0
var _corrections: Array[float] = []


func _init() -> void:
	super()
	client.corrected.connect(_on_corrected)


func test_the_player_moves_in_the_call() -> void:
	join()
	client.move(Vector3(3, 9, 0), 0.02)
	expect_near(client.me.position, Frames.START + Vector3(0.1, 0, 0))
	expect(client.me.is_moving and client.me.heading == 90.0)
	client.move(Vector3(0, 0, 0.5), 0.02, -45.0)
	expect_near(client.me.position, Frames.START + Vector3(0.1, 0, 0.05))
	expect_equal(client.me.heading, 315.0)


func test_each_input_holds_one_tick_and_the_last_stops() -> void:
	join()
	for frame in 7:
		client.move(Vector3.RIGHT, 0.033)
	client.move(Vector3.ZERO, 0.033)
	client.move(Vector3.ZERO, 0.033)
	var inputs := _inputs()
	expect_equal(inputs.map(func(input: Protocol.MoveInput) -> bool: return input.stops), [false, false, true])
	expect_near(inputs[1].offset, Vector3(0.5, 0, 0))
	expect_near(inputs[2].offset, Vector3(0.155, 0, 0))


func test_a_request_comes_after_the_movement_before_it() -> void:
	join()
	client.move(Vector3.RIGHT, 0.02)
	client.pick_up(4)
	expect_equal(server.connection.received[-2].kind, Protocol.ClientMessage.Kind.MOVE_INPUT)


func test_a_route_or_an_attack_sends_no_stop_of_its_own() -> void:
	join()
	for request: Callable in [client.go_to.bind(Vector3.ONE), client.auto_attack]:
		client.move(Vector3.RIGHT, 0.02)
		start(request)
	expect_equal(_inputs().map(func(input: Protocol.MoveInput) -> bool: return input.stops), [false, false])


func test_leaving_sends_the_last_movement_first() -> void:
	for end_session: Callable in [client.leave, func() -> void: client.free()]:
		join()
		client.move(Vector3.RIGHT, 0.02)
		end_session.call()
		expect_near(server.connection.received[-2].move_input.offset, Vector3(0.1, 0, 0))
		expect_equal(server.last_message().kind, Protocol.ClientMessage.Kind.LOG_OUT)


func test_an_input_names_the_last_tick_received() -> void:
	join()
	deliver(Frames.frame({tick = 7}))
	client.move(Vector3.RIGHT, 0.1)
	expect_equal(_inputs()[0].last_received_tick, 7)


func test_a_negative_delta_counts_as_zero() -> void:
	join()
	client.move(Vector3.RIGHT, -1.0)
	expect_near(client.me.position, Frames.START)
	client.move(Vector3.RIGHT, 0.1)
	expect_near(_inputs()[0].offset, Vector3(0.5, 0, 0))


func test_the_player_stops_once_move_is_no_longer_called_but_not_after_one_long_frame() -> void:
	join()
	client.move(Vector3.RIGHT, 0.02)
	run_frame(400)
	client.move(Vector3.RIGHT, 0.4)
	expect_near(client.me.position, Frames.START + Vector3(0.1 + 1.25, 0, 0))
	expect(not _inputs()[-1].stops)
	run_for(270)
	expect(_inputs()[-1].stops and not client.me.is_moving)


func test_an_honest_run_is_never_corrected_while_input_numbers_wrap() -> void:
	join()
	client._session.predictor.last_number = 0xFFFFFFFF - 5
	_play(240, Vector3(1, 0, 0.37).normalized())
	_play(60, Vector3.ZERO)
	expect_equal([_corrections, _inputs()[5].number], [[], 0])
	expect_between(_longest_step_m, FRAME_M - 0.001, FRAME_M + 0.001)
	expect_near(client.me.position, client.me.server_position, 0.0)
	expect_near(client.me.position, Frames.START + Vector3(1, 0, 0.37).normalized() * 20.0, 0.02)


func test_a_knock_back_is_blended_in_with_no_snap() -> void:
	join()
	_play(60, Vector3.RIGHT)
	_position.z += 2.0
	_play(90, Vector3.RIGHT)
	expect_equal(_corrections.size(), 1)
	expect_between(_corrections[0], 1.98, 2.02)
	expect_between(_longest_step_m, FRAME_M, 0.35)
	expect_near(client.me.position, Frames.START + Vector3(12.5, 0, 2), 0.02)


func test_a_teleport_drops_the_inputs_in_flight() -> void:
	join()
	var events := record(["teleported"])
	_play(60, Vector3.RIGHT)
	_teleport_tick = 11
	while events.is_empty():
		_play(1, Vector3.RIGHT)
	expect_near(client.me.position, Vector3(2 + FRAME_M, 0, 20))
	_play(59, Vector3.RIGHT)
	_play(60, Vector3.ZERO)
	expect_equal(_corrections, [])
	expect_near(client.me.position, Vector3(7, 0, 20), 0.02)


func test_the_server_moves_the_player_smoothly_before_and_after_prediction() -> void:
	join()
	_play(30, Vector3.RIGHT)
	for tick in 20:
		_play(6, Vector3.ZERO)
		_position.z += 0.5 if tick > 5 else 0.0
	_play(60, Vector3.RIGHT)
	_play(90, Vector3.ZERO)
	expect_between(_longest_step_m, FRAME_M, 0.35)
	expect_near(client.me.position, _position, 0.02)


func test_the_player_waits_after_three_seconds_with_no_acknowledgement() -> void:
	join()
	for frame in 300:
		client.move(Vector3.RIGHT, FRAME_MS / 1000.0)
	expect_near(client.me.position, Frames.START + Vector3(15, 0, 0))
	expect(not client.me.is_moving)


func test_the_player_stands_still_while_resuming_or_dead() -> void:
	join()
	reconnect()
	client.move(Vector3.RIGHT, 0.1)
	var welcome := Frames.welcome()
	welcome.entered[0].vitals = Frames.fill(Protocol.Vitals.new(), {is_dead = true})
	deliver(welcome)
	client.move(Vector3.RIGHT, 0.1)
	expect_near(client.me.position, Frames.START)
	expect_equal(_inputs(), [])


func test_a_closed_door_stops_the_player_until_it_opens() -> void:
	var closed: Protocol.Vitals = Frames.fill(Protocol.Vitals.new(), {is_blocking = true})
	var fields := {is_object = true, size = Vector3(1, 0, 2), vitals = closed}
	join({name = "Ada"}, Frames.welcome(1, [Frames.entity(1, 2, "Door", Vector3(6.5, 0, 4.5), fields)]))
	_play(60, Vector3.RIGHT)
	expect_near(client.me.position, Vector3(5.8, 0, 4.5))
	deliver(Frames.frame({updates = [Frames.fill(Protocol.Update.new(), {slot = 1, vitals = Protocol.Vitals.new()})]}))
	_play(30, Vector3.ZERO)
	_play(12, Vector3.RIGHT)
	expect_near(client.me.position, Vector3(6.8, 0, 4.5), 0.01)


func test_numbers_that_are_not_finite_are_an_error_and_move_nothing() -> void:
	join()
	expect_error("finite", client.move.bind(Vector3(NAN, 0, 0), 0.1))
	expect_near(client.me.position, Frames.START)


func _inputs() -> Array[Protocol.MoveInput]:
	var inputs: Array[Protocol.MoveInput] = []
	for message in server.received(Protocol.ClientMessage.Kind.MOVE_INPUT):
		inputs.append(message.move_input)
	return inputs


func _play(frames: int, direction: Vector3) -> void:
	for frame in frames:
		var before := client.me.position
		_frame += 1
		if _frame % 6 == 0:
			_run_tick(roundi(_frame / 6.0))
		run_frame()
		client.move(direction, FRAME_MS / 1000.0)
		_longest_step_m = maxf(_longest_step_m, before.distance_to(client.me.position))


func _run_tick(tick: int) -> void:
	var frame := Protocol.ServerFrame.new()
	if tick == _teleport_tick:
		_position = Vector3(2, 0, 20)
		frame = Frames.notices([{teleported = Frames.fill(Protocol.Teleported.new(), {position = _position})}])
	for input: Protocol.MoveInput in _inputs().slice(_applied):
		_applied += 1
		frame.acknowledged_input = input.number
		if tick < _teleport_tick or input.last_received_tick >= _teleport_tick:
			_position += input.offset
	frame.tick = tick
	if _position != _sent_position:
		frame.steps = Frames.step(0, _sent_position, _position)
		_sent_position = _position
	server.send(frame, DELAY_MS)


func _on_corrected(distance_m: float) -> void:
	_corrections.append(distance_m)
