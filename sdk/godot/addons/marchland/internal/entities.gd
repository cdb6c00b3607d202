## The entities in view, kept up to date from the server's frames.

const ChatLine := preload("../chat_line.gd")
const Entity := preload("../entity.gd")
const Events := preload("events.gd")
const Ground := preload("ground.gd")
const Interpolator := preload("interpolator.gd")
const Json := preload("json.gd")
const Protocol := preload("../protocol.gd")
const ServerClock := preload("server_clock.gd")

const UNIT_M := 1.0 / 64.0
const STEP_HAS_Y := 1
const STEP_HAS_TURN := 2
const MAX_INTERVAL_TICKS := 4.0
const STALE_TIMEOUT_MS := 2000.0

var by_id: Dictionary[int, Entity] = {}
## The interpolator of the player's own entity, or null before that is first announced.
var player: Interpolator
## Whether the player's own entity has been announced since the last Entered.
var is_player_announced := false
## What was wrong with the last frame. It is empty if nothing was.
var error := ""

var _events: Events
var _clock: ServerClock
var _ground: Ground
var _world := Protocol.Entered.new()
var _by_slot: Dictionary[int, Interpolator] = {}
## The entities of an earlier connection, which an announced entity may take over, by name and by id.
var _stale_players: Dictionary[String, Entity] = {}
var _stale_others: Dictionary[int, Entity] = {}
var _stale_left_ms := INF
## Whether the player has come back under another id, as it does when the server has restarted.
var _may_have_restarted := false


func _init(events: Events, clock: ServerClock, ground: Ground) -> void:
	_events = events
	_clock = clock
	_ground = ground


## Makes every entity stale, since the server is about to announce the whole view again.
func handle_entered(world: Protocol.Entered) -> void:
	_world = world
	_may_have_restarted = _may_have_restarted or (player != null and player.entity.id != world.id)
	for interpolator: Interpolator in _by_slot.values():
		_make_stale(interpolator.entity)
	_by_slot.clear()
	_stale_left_ms = INF
	is_player_announced = false


## Applies all of a frame but its notices. [param time_ms] is the time of its tick.
func apply(frame: Protocol.ServerFrame, time_ms: float) -> void:
	error = ""
	if frame.steps:
		_apply_steps(frame.steps, time_ms)
	for slot in frame.left:
		_apply_departure(slot)
	if frame.entered:
		_apply_arrivals(frame.entered, time_ms)
	for update in frame.updates:
		_apply_update(update, time_ms)
	for event in frame.events:
		_apply_event(event)


## Moves every entity on by one frame.
func advance(delta_ms: float) -> void:
	var playback_ms := _clock.playback_ms
	for interpolator: Interpolator in _by_slot.values():
		interpolator.advance(delta_ms, playback_ms)
	_stale_left_ms -= delta_ms
	if _stale_left_ms <= 0.0:
		_remove_stale()


## Shows every entity as standing, for as long as no frames come.
func halt() -> void:
	for entity: Entity in by_id.values():
		entity.is_moving = false


func clear() -> void:
	for interpolator: Interpolator in _by_slot.values():
		_remove(interpolator.entity)
	_by_slot.clear()
	_remove_stale()
	player = null
	is_player_announced = false


## This is the hottest loop of the library, so it unpacks each record in place.
func _apply_steps(steps: PackedInt64Array, time_ms: float) -> void:
	var playback_ms := _clock.playback_ms
	var viewpoint := _viewpoint()
	var ticks_per_m := _interval_ticks_per_m()
	var count := steps.size()
	var index := 0
	while index < count:
		var head := steps[index]
		var end := index + 3 + (head & STEP_HAS_Y) + (head >> 1 & 1)
		var interpolator: Interpolator = _by_slot.get(head >> 2)
		if end > count or interpolator == null:
			error = "a step is cut short, or is for the empty slot %d" % (head >> 2)
			return
		var x := steps[index + 1]
		var z := steps[index + 2]
		var offset := Vector3((x >> 1) ^ -(x & 1), 0.0, (z >> 1) ^ -(z & 1))
		if head & STEP_HAS_Y:
			var y := steps[index + 3]
			offset.y = (y >> 1) ^ -(y & 1)
		# Sums of 64ths are exact in a float, up to 262 km.
		var entity := interpolator.entity
		var position := entity.server_position + offset * UNIT_M
		entity.server_position = position
		var interval := clampf(position.distance_to(viewpoint) * ticks_per_m, 1.0, MAX_INTERVAL_TICKS)
		if head & STEP_HAS_TURN:
			var turn := steps[end - 1]
			interpolator.add_pose(time_ms, position, turn % 360, turn >= 360, interval, playback_ms)
		else:
			interpolator.add_pose(
				time_ms, position, interpolator.newest_heading, interpolator.newest_has_course, interval, playback_ms
			)
		index = end


func _viewpoint() -> Vector3:
	return player.newest_position if player else _world.position


## Twice what pacing itself uses, so that an entity's delay has grown before its poses become rare.
func _interval_ticks_per_m() -> float:
	return 2.0 / _world.full_rate_m if _world.full_rate_m > 0.0 else 0.0


func _apply_departure(slot: int) -> void:
	var interpolator := _find(slot)
	if not interpolator:
		return
	_by_slot.erase(slot)
	if interpolator == player:
		# The player's entity is about to be announced again, and the game may rely on `me` meanwhile.
		_make_stale(player.entity)
		_stale_left_ms = INF
	else:
		_remove(interpolator.entity)


## All the certain matches with stale entities are made first, so that no guess takes one of them.
func _apply_arrivals(arrivals: Array[Protocol.Entity], time_ms: float) -> void:
	var kept := arrivals.map(_take_same_stale)
	for index in arrivals.size():
		if kept[index] == null and _may_have_restarted:
			kept[index] = _take_nearest_stale(arrivals[index])
	for index in arrivals.size():
		var entity: Entity = kept[index]
		_apply_arrival(arrivals[index], entity, time_ms)


## [param entity] is the stale entity that [param announced] takes over, or null.
func _apply_arrival(announced: Protocol.Entity, entity: Entity, time_ms: float) -> void:
	if announced.slot in _by_slot:
		error = "the slot %d is announced twice" % announced.slot
		if entity:
			_remove(entity)
		return
	var is_new := entity == null
	if is_new:
		entity = Entity.new(_clock)
	# A stale player whose id is taken keeps waiting, since it may be announced under another id.
	if announced.id in _stale_others:
		_remove(_stale_others[announced.id])
		_stale_others.erase(announced.id)
	_copy_fields(entity, announced)
	by_id[entity.id] = entity
	var interpolator := Interpolator.new(entity, _world.tick_ms)
	var pose := announced.pose if announced.pose else Protocol.Pose.new()
	entity.server_position = Vector3(pose.x, pose.y, pose.z) * UNIT_M
	interpolator.reset(time_ms, entity.server_position, pose.heading, pose.course != 0)
	_update_obstacle(entity)
	_by_slot[announced.slot] = interpolator
	if entity.id == _world.id:
		player = interpolator
		is_player_announced = true
		_stale_left_ms = STALE_TIMEOUT_MS
	for name: String in entity.properties.keys():
		if name not in announced.properties:
			_set_property(entity, name, null, true)
	for name in announced.properties:
		_set_property(entity, name, Json.parse(announced.properties[name]), not is_new)
	_events.push(&"entity_entered" if is_new else &"entity_updated", [entity])


func _make_stale(entity: Entity) -> void:
	entity.is_moving = false
	if entity.is_player:
		_stale_players[entity.name] = entity
	else:
		_stale_others[entity.id] = entity


## Returns the stale entity that [param announced] stands for, or null.
func _take_same_stale(announced: Protocol.Entity) -> Entity:
	var entity: Entity
	if announced.is_player:
		entity = _stale_players.get(announced.name)
		_stale_players.erase(announced.name)
	elif announced.id in _stale_others and _stale_others[announced.id].template == announced.template:
		entity = _stale_others[announced.id]
		_stale_others.erase(announced.id)
	if entity:
		_remove_from_index(entity)
	return entity


## A restart gives NPCs and objects new ids, so each takes over the nearest stale one of its template and name.
func _take_nearest_stale(announced: Protocol.Entity) -> Entity:
	if announced.is_player or announced.pile or not announced.pose:
		return null
	var position := Vector3(announced.pose.x, announced.pose.y, announced.pose.z) * UNIT_M
	var nearest: Entity
	var nearest_m := INF
	for entity: Entity in _stale_others.values():
		var is_alike := entity.template == announced.template and entity.name == announced.name and not entity.pile
		if is_alike and entity.server_position.distance_to(position) < nearest_m:
			nearest = entity
			nearest_m = entity.server_position.distance_to(position)
	if nearest:
		_stale_others.erase(nearest.id)
		_remove_from_index(nearest)
	return nearest


func _remove_stale() -> void:
	for entity: Entity in _stale_players.values() + _stale_others.values():
		_remove(entity)
	_stale_players.clear()
	_stale_others.clear()
	_may_have_restarted = false
	_stale_left_ms = INF


func _copy_fields(entity: Entity, announced: Protocol.Entity) -> void:
	entity.id = announced.id
	entity.name = announced.name
	entity.title = announced.title
	entity.template = announced.template
	entity.race = announced.race
	entity.appearance = announced.appearance
	entity.is_player = announced.is_player
	entity.is_object = announced.is_object
	entity.is_attackable = announced.is_attackable
	entity.talks = announced.talks
	entity.pile = announced.pile
	entity.zone = Vector2i(announced.owner.column, announced.owner.row) if announced.owner else Vector2i.ZERO
	entity.radius_m = announced.radius_m
	entity.height_m = announced.height_m
	entity.size = announced.size
	entity.target = announced.target
	entity.build = announced.build if announced.build else Protocol.Build.new()
	entity.vitals = announced.vitals if announced.vitals else Protocol.Vitals.new()


func _apply_update(update: Protocol.Update, time_ms: float) -> void:
	var interpolator := _find(update.slot)
	if not interpolator:
		return
	var entity := interpolator.entity
	if update.pose:
		_apply_pose(interpolator, update.pose, time_ms)
	if update.has_target:
		entity.target = update.target
	if update.has_template:
		entity.template = update.template
	if update.build:
		entity.build = update.build
	if update.vitals:
		entity.vitals = update.vitals
	if update.owner:
		entity.zone = Vector2i(update.owner.column, update.owner.row)
	for name in update.properties:
		_set_property(entity, name, Json.parse(update.properties[name]), true)
	if entity.is_object:
		_update_obstacle(entity)
	if update.has_target or update.has_template or update.build or update.vitals or update.owner or update.properties:
		_events.push(&"entity_updated", [entity])


func _apply_pose(interpolator: Interpolator, pose: Protocol.Pose, time_ms: float) -> void:
	var position := Vector3(pose.x, pose.y, pose.z) * UNIT_M
	var interval := clampf(position.distance_to(_viewpoint()) * _interval_ticks_per_m(), 1.0, MAX_INTERVAL_TICKS)
	interpolator.entity.server_position = position
	interpolator.add_pose(time_ms, position, pose.heading, pose.course != 0, interval, _clock.playback_ms)


func _set_property(entity: Entity, name: String, value: Variant, emits_signal: bool) -> void:
	var old: Variant = entity.properties.get(name)
	if typeof(old) == typeof(value) and old == value:
		return
	if value == null:
		entity.properties.erase(name)
	else:
		entity.properties[name] = value
	if emits_signal:
		_events.push(&"property_changed", [entity, name, value])


func _update_obstacle(entity: Entity) -> void:
	if entity.vitals.is_blocking:
		var size := Vector2(entity.size.x, entity.size.z).abs()
		var middle := Vector2(entity.server_position.x, entity.server_position.z)
		_ground.obstacles[entity] = Rect2(middle - size / 2.0, size)
	else:
		_ground.obstacles.erase(entity)


func _apply_event(event: Protocol.Event) -> void:
	var interpolator := _find(event.slot)
	if not interpolator:
		return
	var entity := interpolator.entity
	match event.kind:
		Protocol.Event.Kind.ANIMATION:
			_events.push(&"entity_animated", [entity, event.animation])
		Protocol.Event.Kind.SWING:
			_events.push(&"entity_swung", [entity, event.swing])
		Protocol.Event.Kind.HIT:
			_events.push(&"entity_hit", [entity, event.hit])
		Protocol.Event.Kind.INTERRUPTED:
			_events.push(&"entity_interrupted", [entity])
		Protocol.Event.Kind.SAID:
			var line := ChatLine.new()
			line.from = entity.name
			line.text = event.said
			line.entity = entity
			_events.push(&"chat_received", [line])


func _find(slot: int) -> Interpolator:
	if slot not in _by_slot:
		error = "it refers to the empty slot %d" % slot
	return _by_slot.get(slot)


## A stale player's id may be another entity's by now.
func _remove_from_index(entity: Entity) -> void:
	if by_id.get(entity.id) == entity:
		by_id.erase(entity.id)


func _remove(entity: Entity) -> void:
	_remove_from_index(entity)
	_ground.obstacles.erase(entity)
	_events.push(&"entity_left", [entity])
