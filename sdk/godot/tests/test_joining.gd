extends "support/test_case.gd"

const KEY := "game.test/ada"


func test_a_guest_has_its_secret_stored_before_it_connects_and_uses_it_again() -> void:
	client.join(URL, {name = "Ada"})
	var secret := store.secrets[KEY]
	expect(secret.length() == 32 and secret.is_valid_hex_number())
	client.leave()
	join({name = "ADA"})
	expect_equal([server.hello().secret, client.secret], [secret, secret])
	expect(server.hello().wants_catalog and server.hello().wants_terrain and server.hello().wants_ticks)


func test_joining_waits_for_the_player_and_the_whole_catalog() -> void:
	var states := record(["state_changed"])
	var joined := start(client.join.bind(URL, {name = "Ada"}))
	var welcome := Frames.welcome()
	welcome.notices[3].catalog = Frames.fill(Protocol.Catalog.new(), {items = {coin = Protocol.Item.new()}})
	deliver(welcome)
	expect_equal([joined.outcome, client.catalog.items.size()], ["pending", 0])
	var last := {part = 1, is_last = true, items = {sword = Protocol.Item.new()}}
	deliver(Frames.notices([{catalog = Frames.fill(Protocol.Catalog.new(), last)}]))
	expect_equal([joined.outcome, client.catalog.items.keys(), client.me.name], ["ok", ["coin", "sword"], "Ada"])
	expect_equal(
		states,
		["state_changed %d" % MarchlandClient.State.CONNECTING, "state_changed %d" % MarchlandClient.State.PLAYING]
	)


func test_a_password_is_replaced_by_its_secret_and_neither_is_stored() -> void:
	var welcome := Frames.welcome()
	welcome.notices[0].account = Frames.account({kind = Protocol.Account.Kind.PASSWORD, secret = "issued"})
	join({name = "Ada", password = "hunter22", sign_up = true}, welcome)
	expect_equal([server.hello().password, server.hello().secret], ["hunter22", ""])
	reconnect()
	expect_equal([server.hello().password, server.hello().sign_up, server.hello().secret], ["", false, "issued"])
	expect_equal(store.secrets, {})


func test_a_token_is_ignored_by_a_session_that_began_without_one() -> void:
	join()
	client.token = "late"
	reconnect()
	expect_equal(server.hello().token, "")


func test_a_resume_uses_the_latest_token() -> void:
	join({name = "Ada", token = "first"})
	client.token = "second"
	reconnect()
	expect_equal([server.hello().token, store.secrets], ["second", {}])


func test_the_lobby_survives_a_refused_choice_and_is_skipped_on_resuming() -> void:
	join({name = "Owner", lobby = true}, Frames.notices([{account = Frames.account()}]))
	var played := start(client.play.bind("Taken"))
	deliver(Frames.login_refused(Protocol.LoginRefused.Reason.NAME_TAKEN))
	expect_equal([played.outcome, client.state], ["name_taken", MarchlandClient.State.LOBBY])
	played = start(client.play.bind("ada", {"class": "mage", "appearance": {hair = 2}}))
	expect_equal([server.last_message().play.class_id, server.last_message().play.appearance], ["mage", {hair = 2}])
	deliver(Frames.welcome())
	expect_equal([played.outcome, client.state], ["ok", MarchlandClient.State.PLAYING])
	reconnect()
	expect_equal([server.hello().name, server.hello().lobby], ["Ada", false])


func test_bad_options_are_named_and_nothing_is_opened() -> void:
	var cases := {
		"nmae": {nmae = "Ada"},
		"name": {},
		"password": {name = "Ada", password = 12345678},
		"sign_up": {name = "Ada", sign_up = true},
		"hair": {name = "Ada", appearance = {hair = "red"}},
		"client_version": {name = "Ada", client_version = -1},
		"certificate": {name = "Ada", certificate = "cert.pem"},
	}
	for culprit: String in cases:
		var result := start(client.join.bind(URL, cases[culprit])).result
		expect(result.reason == "invalid_argument" and culprit in result.detail, str(result))
		expect("12345678" not in result.detail)
	expect_equal([server.connections.size(), store.secrets], [0, {}])


func test_joining_twice_is_refused() -> void:
	join()
	expect_equal(start(client.join.bind(URL, {name = "Bob"})).outcome, "already_connected")


func test_a_first_login_is_tried_once() -> void:
	var events := record(["disconnected"])
	server.is_down = true
	var joined := start(client.join.bind(URL, {name = "Ada"}))
	run_for(6000)
	expect_equal([joined.outcome, server.connections.size(), events], ["connection_failed", 1, []])


func test_a_login_that_never_ends_fails_after_a_minute() -> void:
	server.answers_pings = false
	var joined := start(client.join.bind(URL, {name = "Ada"}))
	run_for(59_000)
	expect_equal(joined.outcome, "pending")
	run_for(2000)
	expect_equal(joined.outcome, "connection_failed")


func test_a_version_mismatch_says_which_side_is_too_old() -> void:
	var cases := [
		[Frames.goodbye(Protocol.Goodbye.Reason.VERSION, 2), "client_too_old"],
		[Frames.login_refused(Protocol.LoginRefused.Reason.OLD_CLIENT), "client_too_old"],
		[Frames.goodbye(Protocol.Goodbye.Reason.VERSION, 0), "server_too_old"],
		[Frames.notices([{account = Frames.account({revision = 0})}]), "server_too_old"],
	]
	for case: Array in cases:
		var joined := start(client.join.bind(URL, {name = "Ada"}))
		var answer: Protocol.ServerFrame = case[0]
		deliver(answer)
		expect_equal([joined.outcome, client.state], [case[1], MarchlandClient.State.DISCONNECTED])


func test_leaving_logs_out_and_empties_the_view() -> void:
	join()
	var events := record(["entity_left", "disconnected"])
	client.leave()
	expect_equal(server.last_message().kind, Protocol.ClientMessage.Kind.LOG_OUT)
	expect_equal([client.me, client.entities, client.terrain.tiles, events], [null, {}, {}, ["entity_left Ada#1"]])
	run_for(2100)
	expect(server.connection.is_closed)


func test_freeing_the_client_logs_out() -> void:
	join()
	client.free()
	expect_equal(server.last_message().kind, Protocol.ClientMessage.Kind.LOG_OUT)


func test_silence_counts_in_the_lobby_but_not_while_a_play_is_unanswered() -> void:
	_join_lobby()
	server.answers_pings = false
	run_for(5000)
	var played := start(client.play.bind("Ada"))
	run_for(59_000)
	expect_equal(played.outcome, "pending")
	deliver(Frames.login_refused(Protocol.LoginRefused.Reason.NAME_TAKEN))
	run_for(12_100)
	expect_equal(client.state, MarchlandClient.State.RESUMING)


func test_a_second_play_is_refused() -> void:
	expect_equal(start(client.play.bind("Ada")).outcome, "not_connected")
	_join_lobby()
	client.play("Ada")
	expect_equal(start(client.play.bind("Alt")).outcome, "already_connected")
	deliver(Frames.welcome())
	expect_equal(start(client.play.bind("Alt")).outcome, "already_connected")
	reconnect()
	expect_equal(start(client.play.bind("Alt")).outcome, "already_connected")


func test_leaving_cancels_a_play() -> void:
	_join_lobby()
	var played := start(client.play.bind("Ada"))
	client.leave()
	expect_equal(played.outcome, "cancelled")


func test_a_join_that_is_left_in_the_same_frame_is_cancelled_and_raises_both_states() -> void:
	var states := record(["state_changed"])
	var joined := start(client.join.bind(URL, {name = "Ada"}))
	client.leave()
	expect_equal(joined.outcome, "cancelled")
	expect_equal(
		states, [_state_event(MarchlandClient.State.CONNECTING), _state_event(MarchlandClient.State.DISCONNECTED)]
	)


func test_the_account_changes_before_the_lobby_is_entered() -> void:
	var events := record(["state_changed", "account_changed"])
	_join_lobby()
	expect_equal(events.slice(1), ["account_changed", _state_event(MarchlandClient.State.LOBBY)])


func test_a_join_that_nothing_updates_warns_once() -> void:
	join()
	server.timers[-1].call()
	expect_equal(errors, [])
	client.leave()
	client.join(URL, {name = "Ada"})
	expect_error("scene tree", server.timers[-1])
	client.leave()
	client.join(URL, {name = "Ada"})
	server.timers[-1].call()
	expect_equal(errors, [])


func _join_lobby() -> void:
	join({name = "Ada", lobby = true}, Frames.notices([{account = Frames.account()}]))


func _state_event(state: MarchlandClient.State) -> String:
	return "state_changed %d" % state
