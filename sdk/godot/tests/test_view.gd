extends "support/test_case.gd"


func test_the_example_step_of_the_protocol_is_applied() -> void:
	join({name = "Ada"}, Frames.welcome(1, [Frames.entity(5, 2, "Wolf")]))
	deliver(Frames.frame({tick = 1, steps = PackedInt64Array([22, 3, 64, 450, 21, 0, 0, 128])}))
	run_for(500)
	expect_near(client.entities[2].position, Vector3(-2.0 / 64.0, 1, 0.5), 0.0)
	expect_equal(client.entities[2].heading, 90.0)


func test_properties_are_parsed_and_their_changes_announced() -> void:
	join({name = "Ada"}, Frames.welcome(1, [Frames.entity(1, 2, "Bob", Vector3.ZERO, {properties = {rank = "3"}})]))
	expect_equal(client.entities[2].properties, {rank = 3})
	var events := record(["property_changed", "entity_updated"])
	_update({slot = 1, properties = {rank = "null", title = '"Сэр"'}})
	expect_equal(client.entities[2].properties, {title = "Сэр"})
	expect_equal(
		events, ["property_changed Bob#2 rank <null>", "property_changed Bob#2 title Сэр", "entity_updated Bob#2"]
	)


func test_cooldowns_casts_and_effects_count_down_on_the_worlds_clock() -> void:
	join({name = "Ada"}, Frames.welcome(1, [], {clock_ms = 50_000}))
	deliver(Frames.notices([{cooldowns = Frames.fill(Protocol.Cooldowns.new(), {ready_ms = {fire = 51_000}})}]))
	var cast: Protocol.Cast = Frames.fill(Protocol.Cast.new(), {ends_ms = 52_000})
	var effect: Protocol.ActiveEffect = Frames.fill(Protocol.ActiveEffect.new(), {id = "burning", ends_ms = 53_000})
	_update({vitals = Frames.fill(Protocol.Vitals.new(), {cast = cast, effect_details = [effect]})})
	run_frame(400)
	expect_equal(_times_left(), [600.0, 1600.0, 2600.0])
	run_frame(5000)
	expect_equal(_times_left(), [0.0, 0.0, 0.0])


func test_chat_has_its_speaker_only_on_the_say_channel() -> void:
	join()
	var lines: Array[MarchlandChatLine] = []
	client.chat_received.connect(func(line: MarchlandChatLine) -> void: lines.append(line))
	var whisper: Protocol.Chat = Frames.fill(Protocol.Chat.new(), {channel = Protocol.Channel.WHISPER, from = "Bob"})
	deliver(Frames.notices([{chat = whisper}]))
	deliver(Frames.frame({events = [Frames.fill(Protocol.Event.new(), {said = "[b]Hi"})]}))
	expect_equal([lines[0].channel, lines[0].from, lines[0].entity], [Protocol.Channel.WHISPER, "Bob", null])
	expect(lines[1].entity == client.me and lines[1].from == "Ada" and lines[1].text == "[b]Hi")


func test_unknown_notices_and_events_are_ignored() -> void:
	join()
	server.send_bytes(("0a03" + "f00501" + "3203" + "f00501").hex_decode())
	run_frame()
	expect_equal(client.state, MarchlandClient.State.PLAYING)


func test_a_listener_sees_the_whole_frame_applied() -> void:
	join()
	var sizes: Array[int] = []
	client.entity_entered.connect(func(_entity: MarchlandEntity) -> void: sizes.append(client.entities.size()))
	deliver(_two_arrivals())
	expect_equal(sizes, [3, 3])


func test_a_listener_that_fails_harms_nothing() -> void:
	join()
	client.entity_entered.connect(func(entity: MarchlandEntity) -> void: entity.pile.count += 1, CONNECT_ONE_SHOT)
	var events := record(["entity_entered"])
	expect_error("count", deliver.bind(_two_arrivals()))
	expect_equal(events, ["entity_entered Wolf#2", "entity_entered Hare#3"])


func test_a_listener_may_leave_and_hears_only_of_what_it_had_seen() -> void:
	join()
	var events := record(["entity_entered", "entity_left", "announced"])
	client.entity_entered.connect(func(_entity: MarchlandEntity) -> void: client.leave())
	server.send(_two_arrivals())
	deliver(Frames.notices([{on_screen = "Too late"}]))
	expect_equal(events, ["entity_entered Wolf#2", "entity_left Ada#1", "entity_left Wolf#2"])
	expect_equal([client.state, client.entities], [MarchlandClient.State.DISCONNECTED, {}])


func test_a_listener_may_leave_and_join_again() -> void:
	join()
	var rejoin := func(_entity: MarchlandEntity) -> void:
		client.leave()
		client.join(URL, {name = "Ada"})
	client.entity_entered.connect(rejoin, CONNECT_ONE_SHOT)
	deliver(_two_arrivals())
	deliver(Frames.welcome(9))
	expect_equal(
		[client.state, client.entities.keys(), server.connections.size()], [MarchlandClient.State.PLAYING, [9], 2]
	)


func test_a_listener_may_join_again_when_disconnected() -> void:
	join()
	client.disconnected.connect(func(_result: MarchlandResult) -> void: client.join(URL, {name = "Ada"}))
	deliver(Frames.goodbye(Protocol.Goodbye.Reason.KICKED))
	deliver(Frames.welcome(9))
	expect_equal([client.state, client.me.id], [MarchlandClient.State.PLAYING, 9])


func test_the_client_runs_while_the_tree_is_paused() -> void:
	var tree := Engine.get_main_loop() as SceneTree
	tree.root.add_child(client)
	tree.paused = true
	expect(client.can_process())
	tree.paused = false


func _update(fields: Dictionary) -> void:
	deliver(Frames.frame({updates = [Frames.fill(Protocol.Update.new(), fields)]}))


func _two_arrivals() -> Protocol.ServerFrame:
	return Frames.frame({tick = 1, entered = [Frames.entity(1, 2, "Wolf"), Frames.entity(2, 3, "Hare")]})


func _times_left() -> Array[float]:
	return [client.cooldown_left_ms("fire"), client.me.cast_left_ms(), client.me.effect_left_ms("burning")]
