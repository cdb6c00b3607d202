## Moves the player at once, sends the moves as numbered inputs, and reconciles them with the server's answers.
##
## The player is shown at the predicted position plus a smoothing offset, which absorbs each correction and fades.

## An input is ready to send.
signal input_made(input: Protocol.MoveInput)
## The server disagreed, and the predicted position moved by this much.
signal corrected(distance_m: float)

const Ground := preload("ground.gd")
const Interpolator := preload("interpolator.gd")
const Protocol := preload("../protocol.gd")

const MAX_CALL_MS := 250.0
const IDLE_STOP_MS := 250.0
const MAX_UNACKNOWLEDGED_MS := 3000.0
const ROUNDING_M := 0.02
const SMOOTHING_DECAY_MS := 100.0
const NEGLIGIBLE_OFFSET_M := 0.001
const NEGLIGIBLE_MS := 0.001
const MAX_NUMBER := 0xFFFFFFFF

var last_number := 0

var _ground: Ground
var _player: Interpolator
var _tick_ms: float
var _is_predicting := false
var _is_running := false
var _position: Vector3
var _heading: float
var _smoothing_offset: Vector3
## The time since [method move] was last called.
var _idle_ms := 0.0
var _pending_input := InputRecord.new()
var _sent: Array[InputRecord] = []
var _unacknowledged_ms := 0.0
var _acknowledged_position: Vector3


func _init(ground: Ground) -> void:
	_ground = ground


## Drops all inputs and the smoothing offset. [param player] moves the entity whenever nothing is predicted.
func reset(player: Interpolator, tick_ms: float) -> void:
	_player = player
	_tick_ms = tick_ms
	_is_predicting = false
	_is_running = false
	_smoothing_offset = Vector3.ZERO
	_pending_input = InputRecord.new()
	_sent.clear()
	_unacknowledged_ms = 0.0


## Runs the player for [param delta_ms]. A [param heading] of NAN faces the way of travel.
func move(direction: Vector3, delta_ms: float, heading: float) -> void:
	var entity := _player.entity
	var velocity := Vector3(direction.x, 0.0, direction.z).limit_length() * entity.build.run_speed_mps
	if velocity == Vector3.ZERO or entity.vitals.is_dead:
		stop()
		return
	if not _is_predicting:
		_begin()
	_is_running = true
	_idle_ms = 0.0
	_heading = fposmod(rad_to_deg(atan2(velocity.x, velocity.z)) if is_nan(heading) else heading, 360.0)
	var left_ms := minf(delta_ms, MAX_CALL_MS)
	while left_ms > 0.0 and _unacknowledged_ms < MAX_UNACKNOWLEDGED_MS:
		var part_ms := minf(left_ms, _tick_ms - _pending_input.duration_ms)
		left_ms -= part_ms
		_run(velocity * part_ms / 1000.0, part_ms)
		if _pending_input.duration_ms >= _tick_ms - NEGLIGIBLE_MS:
			_send(false)
	_show()


## Tells the server that the player stands still, if it was running.
func stop() -> void:
	if _is_running:
		_is_running = false
		_send(true)
		_show()


## Sends the movement that is not sent yet.
func flush() -> void:
	if _pending_input.duration_ms > 0.0:
		_send(false)


## Fades the smoothing offset and shows the player. It follows the interpolators in each frame.
func advance(delta_ms: float) -> void:
	if not _is_predicting and _smoothing_offset == Vector3.ZERO:
		return
	if _idle_ms == 0.0:
		# The game called move() in the last frame. However long that frame took, it must not count as a stop.
		_idle_ms = minf(delta_ms, IDLE_STOP_MS / 2.0)
	else:
		_idle_ms += delta_ms
	if _idle_ms >= IDLE_STOP_MS:
		stop()
	_smoothing_offset *= exp(-delta_ms / SMOOTHING_DECAY_MS)
	if _smoothing_offset.length() < NEGLIGIBLE_OFFSET_M:
		_smoothing_offset = Vector3.ZERO
	_show()


## Compares the prediction with the server's position, once [param frame] has been applied to the view.
func reconcile(frame: Protocol.ServerFrame) -> void:
	if not _is_predicting:
		return
	if frame.has_acknowledged_input:
		_acknowledge(frame.acknowledged_input)
	var difference := _player.newest_position - _acknowledged_position
	if Vector2(difference.x, difference.z).length() > ROUNDING_M:
		_replay()
	if not _is_running and _sent.is_empty():
		_is_predicting = false
		_smoothing_offset += _position - _player.newest_position
		_player.skip_to_newest()
	_show()


func _begin() -> void:
	_is_predicting = true
	_position = _player.newest_position
	_acknowledged_position = _position
	_smoothing_offset = _player.entity.position - _position


func _run(offset: Vector3, duration_ms: float) -> void:
	var end := _ground.slide(_position, offset)
	_pending_input.offset += end - _position
	_pending_input.duration_ms += duration_ms
	_smoothing_offset.y += _position.y - end.y
	_position = end


func _send(stops: bool) -> void:
	last_number = (last_number + 1) & MAX_NUMBER
	var input := Protocol.MoveInput.new()
	input.number = last_number
	input.offset = Vector3(_pending_input.offset.x, 0.0, _pending_input.offset.z)
	input.heading = _heading
	input.stops = stops
	_pending_input.number = last_number
	_pending_input.end = _position
	_sent.append(_pending_input)
	_unacknowledged_ms += _pending_input.duration_ms
	_pending_input = InputRecord.new()
	input_made.emit(input)


## Numbers wrap, so the input is found by equality. One from before a teleport is not found at all.
func _acknowledge(number: int) -> void:
	for index in _sent.size():
		if _sent[index].number == number:
			_acknowledged_position = _sent[index].end
			for acknowledged in index + 1:
				_unacknowledged_ms -= _sent[acknowledged].duration_ms
			_sent = _sent.slice(index + 1)
			return


func _replay() -> void:
	_acknowledged_position = _player.newest_position
	var position := _acknowledged_position
	for sent in _sent:
		position = _ground.slide(position, sent.offset)
		sent.end = position
	var end := _ground.slide(position, _pending_input.offset)
	_pending_input.offset = end - position
	var distance_m := end.distance_to(_position)
	_smoothing_offset += _position - end
	_position = end
	corrected.emit(distance_m)


func _show() -> void:
	var entity := _player.entity
	if _is_predicting:
		entity.position = _position + _smoothing_offset
		entity.heading = _heading
		entity.is_moving = _is_running and _unacknowledged_ms < MAX_UNACKNOWLEDGED_MS
	else:
		_player.restore()
		entity.position += _smoothing_offset


## One input, as the predictor remembers it.
class InputRecord:
	var number: int
	var offset: Vector3
	var duration_ms: float
	## The position that it led to.
	var end: Vector3
