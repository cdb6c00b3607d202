extends SceneTree
## Plays the sample as a person would, through input events alone, and prints each thing that it has seen happen.
## test_godot_sample.py runs it inside a new project. It reads the client only to know where to click and when.

const TIMEOUT_MS := 60_000
const GOLEM_FIELD := Vector3(145, 0, 116)

var _main: Node
var _client: MarchlandClient


func _initialize() -> void:
	root.size = Vector2i(1280, 720)
	var scene: PackedScene = load("res://main.tscn")
	_main = scene.instantiate()
	root.add_child(_main)
	_client = _main.get_node("Client")
	await _log_in()
	await _walk()
	await _chat()
	if _client.world.world == "Thornvale":
		await _use_the_bag()
		await _talk_and_use_a_window()
		await _fight()
	await _outlast_a_restart()
	quit()


func _log_in() -> void:
	await _until("login screen", _shows.bind("Hud/Login", "Play"))
	await _type("Ada")
	await _press(KEY_ENTER)
	await _until("world", func() -> bool: return _client.me != null and not _shows("Hud/Login", "Play"))
	await _until(
		"ground", func() -> bool: return _main.get_node("Ground").get_child_count() == _client.terrain.tiles.size()
	)


func _walk() -> void:
	var start := _client.me.position
	_send_key(KEY_D, true)
	await _until("walked east", func() -> bool: return _client.me.server_position.x > start.x + 0.5)
	_send_key(KEY_D, false)
	await _until("stopped", _is_at_rest)
	await _click(root.get_camera_3d().unproject_position(_clear_ground_near(start)))
	await _until("ran to a click", func() -> bool: return _client.me.is_moving)
	await _until("stopped", _is_at_rest)


func _chat() -> void:
	var start := _client.me.position
	await _press(KEY_ENTER)
	await _type("wasd [b]Grüße")
	await _press(KEY_ENTER)
	await _until("chat", _shows.bind("Hud/Chat", "Ada: wasd [b]Grüße"))
	await _until("typing moved nobody", func() -> bool: return _client.me.position == start)


func _use_the_bag() -> void:
	await _press(KEY_B)
	await _until("bag", _shows.bind("Hud/Bag", "× 3"))
	await _click_button("Hud/Bag", "Take off")
	await _click_button("Hud/Bag", "Equip")
	await _until("worn again", _shows.bind("Hud/Bag", "Take off"))
	await _click_button("Hud/Bag", "Use")
	await _until("potion drunk", _shows.bind("Hud/Bag", "× 2"))
	var potions := _client.bag.stacks.filter(func(stack: MarchlandProtocol.Stack) -> bool: return stack.count == 2)
	var potion: MarchlandProtocol.Stack = potions[0]
	await _client.drop(potion.id, 1)
	# The server does not let a player take its own drop back at once.
	await _until("picked up", _shows.bind("Hud/Bag", "× 2"), _press.bind(KEY_F))
	await _press(KEY_B)


func _talk_and_use_a_window() -> void:
	await _client.go_to(Vector3(141, 0, 144))
	await _until("by the pedlar", func() -> bool: return _client.me.position.distance_to(Vector3(141, 0, 144)) < 0.1)
	await _press(KEY_E)
	await _until("dialogue", _shows.bind("Hud/Dialogue", "Pedlar"))
	await _click_button("Hud/Dialogue", "Goodbye")
	await _press(KEY_ENTER)
	await _type("/quests")
	await _press(KEY_ENTER)
	await _click_button("Hud/Windows", "Close")
	await _until("window closed", func() -> bool: return _client.windows.is_empty())


func _fight() -> void:
	await _client.go_to(GOLEM_FIELD)
	await _until("out of the village", func() -> bool: return _client.me.position.distance_to(GOLEM_FIELD) < 0.1)
	await _press(KEY_Q)
	await _until("target", _shows.bind("Hud/Target", "Straw Golem"))
	var golem := _client.entities[_client.me.target]
	await _press(_key_of("firebolt"))
	await _until("cast bar", _shows.bind("Hud/CastBar", "Firebolt"))
	await _until("damage", func() -> bool: return golem.vitals.resources["hp"] < 1000)
	var is_cooling := func() -> bool: return _client.cooldown_left_ms("frost") > 0.0
	await _until("cooldown", is_cooling, _press.bind(_key_of("frost_lance")))


func _outlast_a_restart() -> void:
	var spawner: MarchlandSpawner = _main.get_node("Spawner")
	var node := spawner.node_of(_client.me)
	print("restart the server")
	await _until("reconnecting", _shows.bind("Hud/Notices", "Reconnecting"))
	await _until("back", func() -> bool: return not _shows("Hud/Notices", "Reconnecting"))
	await _until("same node", func() -> bool: return _client.me != null and spawner.node_of(_client.me) == node)


func _is_at_rest() -> bool:
	return not _client.me.is_moving and _client.me.position == _client.me.server_position


## A place a few metres away, at which a click meets no wall and no entity.
func _clear_ground_near(middle: Vector3) -> Vector3:
	for degrees in range(0, 360, 15):
		var place := middle + Vector3(3, 0, 0).rotated(Vector3.UP, deg_to_rad(degrees))
		var is_near := func(entity: MarchlandEntity) -> bool: return entity.position.distance_to(place) < 2.5
		if not is_nan(_client.terrain.ground_height(place)) and not _client.entities.values().any(is_near):
			return place
	return middle


func _key_of(ability_id: String) -> Key:
	var is_it := func(ability: MarchlandProtocol.Ability) -> bool: return ability.id == ability_id
	return (KEY_1 + _client.sheet.abilities.find_custom(is_it)) as Key


## Waits for [param condition]. Meanwhile [param attempt] is repeated twice a second.
func _until(what: String, condition: Callable, attempt := Callable()) -> void:
	var deadline_ms := Time.get_ticks_msec() + TIMEOUT_MS
	var next_attempt_ms := 0
	while not condition.call():
		if Time.get_ticks_msec() > deadline_ms:
			push_error("Waited in vain for: %s" % what)
			quit(1)
		elif attempt and Time.get_ticks_msec() >= next_attempt_ms:
			next_attempt_ms = Time.get_ticks_msec() + 500
			await attempt.call()
		await process_frame
	print(what)


func _shows(panel: String, text: String) -> bool:
	return _find(panel, text) != null


func _find(panel: String, text: String) -> Control:
	for control: Control in _main.get_node(panel).find_children("*", "Control", true, false):
		if (control is Label or control is Button) and control.is_visible_in_tree() and text in control.get("text"):
			return control
	return null


func _click_button(panel: String, text: String) -> void:
	await _until("button %s" % text, _shows.bind(panel, text))
	# Containers take a few frames to place new controls.
	for frame in 10:
		await process_frame
	await _click(_find(panel, text).get_global_rect().get_center())


func _click(point: Vector2) -> void:
	for is_pressed: bool in [true, false]:
		var event := InputEventMouseButton.new()
		event.position = root.get_final_transform() * point
		event.button_index = MOUSE_BUTTON_LEFT
		event.pressed = is_pressed
		Input.parse_input_event(event)
		await process_frame


func _type(text: String) -> void:
	for letter in text:
		await _press(OS.find_keycode_from_string(letter), letter.unicode_at(0))


func _press(key: Key, unicode := 0) -> void:
	for is_pressed: bool in [true, false]:
		_send_key(key, is_pressed, unicode)
		await process_frame


func _send_key(key: Key, is_pressed: bool, unicode := 0) -> void:
	var event := InputEventKey.new()
	event.keycode = key
	event.physical_keycode = key
	event.unicode = unicode
	event.pressed = is_pressed
	Input.parse_input_event(event)
