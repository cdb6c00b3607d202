extends Node
## Turns keys and clicks into movement and requests.

## A request of the player's was refused.
signal failed(result: MarchlandResult)

const CLICK_RADIUS_PX := 34.0
const REACH_M := 1.0
const SEARCH_RADIUS_M := 25.0
const ROUTE_INTERVAL_S := 0.5

@export var client: MarchlandClient

## The entity that the player is running to, or null. Within [member _range_m] of it, [member _request] is made.
var _goal: MarchlandEntity
var _range_m: float
var _request: Callable
var _next_route_s := 0.0


func _process(delta: float) -> void:
	if client.state != MarchlandClient.State.PLAYING:
		return
	var keys := Input.get_vector("move_left", "move_right", "move_up", "move_down")
	if get_viewport().gui_get_focus_owner() is LineEdit:
		keys = Vector2.ZERO
	var camera := get_viewport().get_camera_3d()
	client.move(Vector3(keys.x, 0, keys.y).rotated(Vector3.UP, camera.rotation.y), delta)
	if keys or (_goal and _goal.id not in client.entities):
		_goal = null
	if _goal:
		_run_to_goal(delta)


func _unhandled_input(event: InputEvent) -> void:
	if client.state != MarchlandClient.State.PLAYING:
		return
	var click := event as InputEventMouseButton
	if click and click.pressed and click.button_index == MOUSE_BUTTON_LEFT:
		get_viewport().gui_release_focus()
		_click(click.position)
	elif event.is_action_pressed("next_target"):
		var enemy := _nearest(func(entity: MarchlandEntity) -> bool: return _is_enemy(entity) and entity != _target())
		if enemy:
			send(client.select.bind(enemy.id))
	elif event.is_action_pressed("interact"):
		_interact(_nearest(func(entity: MarchlandEntity) -> bool: return entity.talks))
	elif event.is_action_pressed("pick_up"):
		_interact(_nearest(func(entity: MarchlandEntity) -> bool: return entity.pile != null))
	elif event.is_action_pressed("ui_cancel"):
		send(client.end_talk if client.dialogue.npc else client.select.bind(0))


## Makes a request, and reports it if it is refused.
func send(request: Callable) -> void:
	var result: MarchlandResult = await request.call()
	if not result.ok:
		failed.emit(result)


## Uses an ability, after running into range of the target. The primary one repeats.
func use(ability: MarchlandProtocol.Ability) -> void:
	var request := client.act.bind(ability.id)
	if ability.has_button and ability.button == MarchlandProtocol.GearButton.PRIMARY:
		request = client.auto_attack
	if ability.is_aimed and _target():
		_approach(_target(), ability.range_m, request)
	else:
		send(request)


func _click(point: Vector2) -> void:
	var camera := get_viewport().get_camera_3d()
	var clicked: MarchlandEntity
	var nearest_px := CLICK_RADIUS_PX
	for entity: MarchlandEntity in client.entities.values():
		var middle := entity.position + Vector3.UP * entity.height_m / 2.0
		var distance_px := camera.unproject_position(middle).distance_to(point)
		if distance_px < nearest_px and entity != client.me and not camera.is_position_behind(middle):
			clicked = entity
			nearest_px = distance_px
	if clicked:
		_interact(clicked)
		return
	var ground := Plane(Vector3.UP, client.me.position.y)
	var hit: Variant = ground.intersects_ray(camera.project_ray_origin(point), camera.project_ray_normal(point))
	if hit != null:
		_goal = null
		send(client.go_to.bind(hit))


func _interact(entity: MarchlandEntity) -> void:
	if not entity:
		return
	if entity.pile:
		_approach(entity, REACH_M, client.pick_up.bind(entity.id))
	elif entity.talks:
		_approach(entity, REACH_M, client.talk.bind(entity.id))
	elif entity != _target():
		send(client.select.bind(entity.id))
	elif _is_enemy(entity) and client.sheet.abilities:
		use(client.sheet.abilities[0])


func _approach(entity: MarchlandEntity, range_m: float, request: Callable) -> void:
	_goal = entity
	_range_m = range_m
	_request = request
	_next_route_s = 0.0


func _run_to_goal(delta: float) -> void:
	# The server judges the range, so its positions are the ones to compare.
	var away := client.me.server_position - _goal.server_position
	var touching_m := client.me.radius_m + _goal.radius_m
	if away.length() <= touching_m + _range_m:
		_goal = null
		send(_request)
		return
	_next_route_s -= delta
	if _next_route_s <= 0.0:
		_next_route_s = ROUTE_INTERVAL_S
		var place := _goal.server_position + away.normalized() * (touching_m + _range_m * 0.7)
		var is_in_wall := is_nan(client.terrain.ground_height(place))
		var result := await client.go_to(_goal.server_position if is_in_wall else place)
		if not result.ok:
			_goal = null
			failed.emit(result)


func _target() -> MarchlandEntity:
	return client.entities.get(client.me.target)


func _is_enemy(entity: MarchlandEntity) -> bool:
	return entity.is_attackable and not entity.vitals.is_dead and entity.vitals.pet_owner == 0


func _nearest(is_wanted: Callable) -> MarchlandEntity:
	var nearest: MarchlandEntity
	var nearest_m := SEARCH_RADIUS_M
	for entity: MarchlandEntity in client.entities.values():
		var distance_m := entity.position.distance_to(client.me.position)
		if distance_m < nearest_m and is_wanted.call(entity):
			nearest = entity
			nearest_m = distance_m
	return nearest
