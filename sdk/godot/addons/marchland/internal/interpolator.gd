## Moves one entity along the poses that the server has sent.
##
## A cursor on the world's clock runs along one segment between two poses, and later poses wait in a queue. The cursor
## never passes the newest pose, and it changes speed to follow its goal, so nothing is extrapolated and nothing jumps.
## [method advance] runs for every entity in every frame, so all that it needs is worked out when a segment begins.

const Entity := preload("../entity.gd")

const MAX_GAP_TICKS := 20.0
const GAP_DECAY := 0.95
const CATCH_UP_MS := 500.0
const MAX_LAG_MS := 2000.0
const MIN_TELEPORT_M := 10.0
## The length of a segment between two poses of the same tick.
const MIN_SEGMENT_MS := 1.0

var entity: Entity
var newest_position: Vector3
var newest_heading: float
var newest_has_course: bool

var _tick_ms: float
var _newest_ms: float
var _recent_gap_ticks := 0.0
var _delay_ms := 0.0
var _cursor_ms: float
var _is_at_end := true
var _end_ms: float
var _end_position: Vector3
var _end_heading: float
## The segment's change in position and heading for each millisecond.
var _velocity: Vector3
var _turn_rate: float
var _queued_times := PackedFloat64Array()
## Positions, with the heading as W.
var _queued_poses := PackedVector4Array()


func _init(moved: Entity, tick_ms: float) -> void:
	entity = moved
	_tick_ms = tick_ms


## Drops all poses, and shows the entity at this one.
func reset(time_ms: float, position: Vector3, heading: float, has_course: bool) -> void:
	_queued_times.clear()
	_queued_poses.clear()
	_newest_ms = time_ms
	newest_position = position
	newest_heading = heading
	newest_has_course = has_course
	_end_ms = time_ms
	_end_position = position
	_end_heading = heading
	_stop_at_end()


## Shows the entity at its newest pose at once.
func skip_to_newest() -> void:
	reset(_newest_ms, newest_position, newest_heading, newest_has_course)


## Adds the pose of the tick at [param time_ms]. Pacing may leave [param interval_ticks] between this entity's poses.
func add_pose(
	time_ms: float, position: Vector3, heading: float, has_course: bool, interval_ticks: float, playback_ms: float
) -> void:
	var gap_ticks := (time_ms - _newest_ms) / _tick_ms
	if newest_has_course and gap_ticks <= MAX_GAP_TICKS:
		_recent_gap_ticks = maxf(gap_ticks, GAP_DECAY * _recent_gap_ticks)
		_delay_ms = (maxf(interval_ticks, _recent_gap_ticks) + 1.0) * _tick_ms
	else:
		_delay_ms = (maxf(interval_ticks, _recent_gap_ticks) + 1.0) * _tick_ms
		_stand_until(time_ms - interval_ticks * _tick_ms, playback_ms - _delay_ms)
	var distance_m := position.distance_to(newest_position)
	if distance_m > MIN_TELEPORT_M and distance_m > 2.0 * entity.build.run_speed_mps * (time_ms - _newest_ms) / 1000.0:
		reset(time_ms, position, heading, has_course)
		return
	_newest_ms = maxf(time_ms, _newest_ms + MIN_SEGMENT_MS)
	newest_position = position
	newest_heading = heading
	newest_has_course = has_course
	_queued_times.append(_newest_ms)
	_queued_poses.append(Vector4(position.x, position.y, position.z, heading))
	_is_at_end = false


## Moves the cursor on by one frame, and puts the entity there.
func advance(delta_ms: float, playback_ms: float) -> void:
	if _is_at_end:
		return
	var lag_ms := playback_ms - _delay_ms - _cursor_ms
	if lag_ms > MAX_LAG_MS:
		_cursor_ms += lag_ms
	else:
		# The lag is taken as it would be after a step at normal speed, so that the cursor settles on its goal.
		_cursor_ms += delta_ms * clampf(1.0 + (lag_ms - delta_ms) / CATCH_UP_MS, 0.5, 1.5)
	while _cursor_ms >= _end_ms:
		if not _queued_times:
			_stop_at_end()
			return
		_begin_segment()
	entity.position = _end_position + _velocity * (_cursor_ms - _end_ms)
	if _turn_rate:
		entity.heading = fposmod(_end_heading + _turn_rate * (_cursor_ms - _end_ms), 360.0)


## Puts the entity at the cursor again, after something else has moved it.
func restore() -> void:
	entity.position = _end_position + _velocity * (_cursor_ms - _end_ms)
	entity.heading = fposmod(_end_heading + _turn_rate * (_cursor_ms - _end_ms), 360.0)
	entity.is_moving = _velocity != Vector3.ZERO


## Repeats the newest pose at [param time_ms], so that the next move begins then and not when the entity stopped.
func _stand_until(time_ms: float, goal_ms: float) -> void:
	var is_later := time_ms > _newest_ms
	_newest_ms = maxf(time_ms, _newest_ms)
	if _is_at_end:
		_end_ms = _newest_ms
		_cursor_ms = minf(goal_ms, _newest_ms)
	elif is_later:
		_queued_times.append(time_ms)
		_queued_poses.append(Vector4(newest_position.x, newest_position.y, newest_position.z, newest_heading))


func _begin_segment() -> void:
	var duration_ms := _queued_times[0] - _end_ms
	var pose := _queued_poses[0]
	var position := Vector3(pose.x, pose.y, pose.z)
	_queued_times.remove_at(0)
	_queued_poses.remove_at(0)
	if _turn_rate:
		entity.heading = _end_heading
	entity.is_moving = position != _end_position
	_velocity = (position - _end_position) / duration_ms
	_turn_rate = 0.0 if pose.w == _end_heading else wrapf(pose.w - _end_heading, -180.0, 180.0) / duration_ms
	_end_ms += duration_ms
	_end_position = position
	_end_heading = pose.w


func _stop_at_end() -> void:
	_is_at_end = true
	_cursor_ms = _end_ms
	_velocity = Vector3.ZERO
	_turn_rate = 0.0
	restore()
