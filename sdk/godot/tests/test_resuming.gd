extends "support/test_case.gd"


func test_waits_double_up_to_five_seconds_and_start_over_after_a_resume() -> void:
	join()
	server.is_down = true
	server.connection.error = "cut"
	run_for(30_000)
	expect(server.connections.size() > 8)
	for index in range(1, server.connections.size()):
		var most_ms := minf(250.0 * (1 << index - 1), 5000.0)
		var wait_ms := server.connections[index].opened_ms - server.connections[index - 1].opened_ms
		expect_between(wait_ms, most_ms / 2.0, most_ms + 2.0 * FRAME_MS)
	server.is_down = false
	reconnect()
	deliver(Frames.welcome())
	var dropped_ms := server.time_ms
	reconnect()
	expect_between(server.time_ms - dropped_ms, 125.0, 250.0 + 2.0 * FRAME_MS)


func test_a_silent_server_is_dropped_ten_seconds_after_a_ping() -> void:
	join()
	server.answers_pings = false
	run_for(11_900)
	expect_equal(
		[client.state, server.received(Protocol.ClientMessage.Kind.PING).size()], [MarchlandClient.State.PLAYING, 5]
	)
	run_for(200)
	expect_equal(client.state, MarchlandClient.State.RESUMING)


func test_a_stall_of_the_game_is_not_taken_for_silence() -> void:
	join()
	run_frame(2000)
	run_frame(60_000)
	expect_equal(client.state, MarchlandClient.State.PLAYING)


func test_pings_keep_within_a_short_idle_timeout_and_time_the_round_trip() -> void:
	join({name = "Ada"}, Frames.welcome(1, [], {idle_timeout_s = 3}))
	run_frame(1000)
	server.send(Frames.notices([{pong = Frames.fill(Protocol.Pong.new(), {nonce = server.last_message().ping})}]))
	run_frame(80)
	expect_equal(client.round_trip_ms, 80.0)
	client.leave()
	expect_equal(client.round_trip_ms, 0.0)


func test_being_kicked_or_replaced_ends_the_session_but_a_stopping_server_does_not() -> void:
	var events := record(["disconnected"])
	for reason: Protocol.Goodbye.Reason in [Protocol.Goodbye.Reason.KICKED, Protocol.Goodbye.Reason.REPLACED]:
		join()
		deliver(Frames.goodbye(reason))
	expect_equal(events, ["disconnected kicked: Bye", "disconnected replaced: Bye"])
	join()
	deliver(Frames.goodbye(Protocol.Goodbye.Reason.STOPPING))
	expect_equal(client.state, MarchlandClient.State.RESUMING)


func test_a_refused_resume_is_tried_again_only_if_the_reason_is_temporary() -> void:
	var events := record(["disconnected"])
	join()
	reconnect()
	deliver(Frames.login_refused(Protocol.LoginRefused.Reason.UNAVAILABLE))
	expect_equal(client.state, MarchlandClient.State.RESUMING)
	reconnect()
	deliver(Frames.login_refused(Protocol.LoginRefused.Reason.BANNED))
	expect_equal([client.state, events], [MarchlandClient.State.DISCONNECTED, ["disconnected banned: "]])


func test_a_resume_names_its_client_and_gives_way_to_a_login_elsewhere() -> void:
	var events := record(["disconnected"])
	join()
	var first := server.hello()
	expect(first.client_id > 0 and not first.is_resuming)
	reconnect()
	expect_equal([server.hello().client_id, server.hello().is_resuming], [first.client_id, true])
	deliver(Frames.login_refused(Protocol.LoginRefused.Reason.REPLACED))
	expect_equal([client.state, events], [MarchlandClient.State.DISCONNECTED, ["disconnected replaced: "]])
	join()
	expect(server.hello().client_id != first.client_id and not server.hello().is_resuming)


func test_a_connection_that_does_not_open_fails_after_ten_seconds() -> void:
	var joined := start(client.join.bind(URL, {name = "Ada"}))
	server.connection.is_open = false
	run_for(9900)
	expect_equal(joined.outcome, "pending")
	run_for(200)
	expect_equal(joined.outcome, "connection_failed")


func test_the_state_changes_before_pending_requests_fail() -> void:
	join()
	var pending := start(client.respawn)
	var outcomes: Array[String] = []
	client.state_changed.connect(func(_state: int) -> void: outcomes.append(pending.outcome))
	reconnect()
	expect_equal([outcomes, pending.outcome], [["pending"], "outcome_unknown"])


func test_a_frame_that_makes_no_sense_ends_the_session() -> void:
	var short_tile: Protocol.Terrain = Frames.fill(Protocol.Terrain.new(), {added = [Protocol.TerrainTile.new()]})
	var frames: Array[PackedByteArray] = [
		"0a05".hex_decode(),
		Frames.frame({steps = PackedInt64Array([0, 1])}).encode(),
		Frames.frame({steps = PackedInt64Array([40, 1, 1])}).encode(),
		Frames.frame({left = PackedInt64Array([9])}).encode(),
		Frames.frame({entered = [Frames.entity(0, 5, "Twin")]}).encode(),
		Frames.notices([{terrain = short_tile}]).encode(),
	]
	var events := record(["disconnected"])
	for bytes in frames:
		join()
		server.send_bytes(bytes)
		client.update()
		expect(events.size() == 1 and events[0].begins_with("disconnected malformed"), bytes.hex_encode())
		events.clear()


func test_entities_stay_the_same_objects_and_the_missing_leave_later() -> void:
	join({name = "Ada"}, Frames.welcome(1, [Frames.entity(1, 2, "Wolf"), Frames.entity(2, 3, "Hare")]))
	var before: Dictionary[int, MarchlandEntity] = client.entities.duplicate()
	var events := record(["entity_entered", "entity_updated", "entity_left"])
	reconnect()
	expect_equal([client.state, client.entities.size(), events], [MarchlandClient.State.RESUMING, 3, []])
	deliver(Frames.welcome(1, [Frames.entity(5, 2, "Wolf", Vector3(3, 0, 0))]))
	expect(client.entities[1] == before[1] and client.entities[2] == before[2])
	expect_near(client.entities[2].position, Vector3(3, 0, 0))
	run_for(1900)
	expect_equal(events, ["entity_updated Wolf#2", "entity_updated Ada#1"])
	run_for(200)
	expect_equal([events[-1], client.entities.size()], ["entity_left Hare#3", 2])


func test_players_stay_the_same_objects_when_they_swap_ids() -> void:
	join({name = "Ada"}, Frames.welcome(1, [Frames.entity(1, 2, "Bob", Vector3.ZERO, {is_player = true})]))
	var ada := client.me
	var bob := client.entities[2]
	var events := record(["entity_entered", "entity_left"])
	reconnect()
	deliver(Frames.welcome(2, [Frames.entity(1, 1, "Bob", Vector3.ZERO, {is_player = true})]))
	run_for(3000)
	expect(client.me == ada and client.entities[2] == ada and client.entities[1] == bob)
	expect_equal([ada.id, bob.id, events], [2, 1, []])


func test_npcs_with_new_ids_take_over_the_nearest_of_their_kind_only_after_a_restart() -> void:
	var expected_ids: Dictionary[int, Array] = {11: [13, 12], 1: [2, 3]}
	for own_id in expected_ids:
		client.leave()
		join({name = "Ada"}, Frames.welcome(1, [_rat(1, 2, 2.0), _rat(2, 3, 9.0)]))
		var rats: Array[MarchlandEntity] = [client.entities[2], client.entities[3]]
		reconnect()
		deliver(Frames.welcome(own_id, [_rat(1, 12, 8.0), _rat(2, 13, 3.0)]))
		run_for(3000)
		expect_equal([[rats[0].id, rats[1].id], client.entities.size()], [expected_ids[own_id], 3])


func test_an_id_that_now_means_something_else_leaves_first() -> void:
	join({name = "Ada"}, Frames.welcome(1, [Frames.entity(1, 2, "Wolf")]))
	var events := record(["entity_entered", "entity_left"])
	reconnect()
	deliver(Frames.welcome(1, [Frames.entity(1, 2, "Hare")]))
	run_for(3000)
	expect_equal([events, client.entities[2].name], [["entity_left Wolf#2", "entity_entered Hare#2"], "Hare"])


func test_what_the_server_does_not_repeat_is_emptied() -> void:
	join()
	var window: Protocol.ScriptWindow = Frames.fill(Protocol.ScriptWindow.new(), {name = "shop", is_open = true})
	deliver(
		Frames.notices([{party = Frames.fill(Protocol.Party.new(), {id = 4})}, {window = window}, {instance = "a"}])
	)
	var events := record(["party_changed", "window_closed", "instance_changed", "trade_changed"])
	reconnect()
	expect_equal([client.party.id, events], [4, []])
	deliver(Frames.welcome())
	expect_equal([client.party.id, client.windows, client.instance], [0, {}, ""])
	expect_equal(events, ["party_changed", "instance_changed", "window_closed shop"])


func _rat(slot: int, id: int, x: float) -> Protocol.Entity:
	return Frames.entity(slot, id, "Rat", Vector3(x, 0, 0))
