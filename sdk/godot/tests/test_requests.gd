extends "support/test_case.gd"

const STACK := "0193a7c2-5b1e-7c3d-8e4f-0123456789ab"


func test_answers_find_their_requests_in_any_order() -> void:
	join()
	var first := start(client.say.bind("one"))
	var second := start(client.act.bind("fireball"))
	deliver(_refusal(2, Protocol.Refused.Reason.OUT_OF_RANGE))
	expect_equal([first.outcome, second.outcome, second.result.detail], ["pending", "out_of_range", "No"])
	deliver(Frames.done(1))
	expect_equal(first.outcome, "ok")


func test_ids_skip_zero_when_they_wrap() -> void:
	join()
	client._session.requests.last_id = 0xFFFFFFFE
	var calls: Array[Call] = [start(client.respawn), start(client.respawn)]
	var sent := server.received(Protocol.ClientMessage.Kind.RESPAWN)
	expect_equal([sent[0].request_id, sent[1].request_id], [0xFFFFFFFF, 1])
	deliver(Frames.done(0xFFFFFFFF))
	expect_equal([calls[0].outcome, calls[1].outcome], ["ok", "pending"])


func test_a_request_whose_connection_ends_has_an_unknown_outcome() -> void:
	expect_equal(start(client.respawn).outcome, "not_connected")
	join()
	var cut := start(client.consume.bind(STACK))
	reconnect()
	expect_equal([cut.outcome, start(client.respawn).outcome], ["outcome_unknown", "not_connected"])
	deliver(Frames.welcome())
	cut = start(client.respawn)
	client.leave()
	expect_equal(cut.outcome, "outcome_unknown")


func test_a_refusal_with_no_request_is_an_event_even_for_an_unknown_reason() -> void:
	join()
	var events := record(["refused"])
	deliver(_refusal(0, Protocol.Refused.Reason.INTERRUPTED))
	deliver(_refusal(0, 9999))
	expect_equal(events, ["refused interrupted: No", "refused unspecified: No"])


func test_only_a_finished_trade_is_trade_completed() -> void:
	join()
	var events := record(["trade_completed"])
	client.offer_trade(2, [{stack = STACK, count = 3}])
	expect_equal(server.last_message().offer.portions[0].count, 3)
	deliver(Frames.done(1, Protocol.Refused.Action.TRADE))
	expect_equal(events, [])
	var theirs: Protocol.Offer = Frames.fill(Protocol.Offer.new(), {number = 7})
	deliver(Frames.notices([{trading = Frames.fill(Protocol.Trading.new(), {with = 2, theirs = theirs})}]))
	client.accept_trade()
	expect_equal(server.last_message().accept, 7)
	deliver(Frames.done(2, Protocol.Refused.Action.TRADE))
	deliver(Frames.done(0, Protocol.Refused.Action.TRADE))
	expect_equal(events.size(), 2)


func test_arguments_that_would_end_the_session_are_not_sent() -> void:
	join()
	var requests: Array[Callable] = [
		client.equip.bind("sword"),
		client.merge.bind(STACK, ""),
		client.drop.bind(STACK, -1),
		client.animate.bind(256),
		client.select.bind(1 << 40),
		client.act.bind(""),
		client.act_at.bind("meteor", Vector3(0, NAN, 0)),
		client.go_to.bind(Vector3.INF),
		client.turn.bind(NAN),
		client.turn.bind(1e300),
		client.animate.bind(1, -INF),
		client.send_custom.bind("go", [NAN]),
		client.press_button.bind("shop", "buy", {count = 2}),
		client.offer_trade.bind(2, [STACK]),
		client.send_custom.bind("go", Vector3.ONE),
	]
	for request in requests:
		expect_equal(start(request).outcome, "invalid_argument")
	expect_equal(server.connection.received.size(), 1)


func test_a_request_over_the_servers_limit_is_not_sent() -> void:
	join()
	client.say("語".repeat(2000))
	var limit := server.last_message().encode().size()
	deliver(Frames.notices([{account = Frames.account({max_message_bytes = limit})}]))
	expect_equal(start(client.say.bind("語".repeat(2000))).outcome, "pending")
	expect_equal(start(client.say.bind("語".repeat(2000) + "!")).outcome, "too_long")
	expect_equal(server.received(Protocol.ClientMessage.Kind.CHAT).size(), 2)


func test_each_request_sends_its_message() -> void:
	join()
	var cases: Dictionary[String, Callable] = {
		"go_to": client.go_to.bind(Vector3.ZERO),
		"turn": client.turn.bind(90.0),
		"animate": client.animate.bind(3),
		"target": client.select.bind(0),
		"act": client.act_at.bind("meteor", Vector3.ZERO),
		"auto_attack": client.auto_attack,
		"stop_attack": client.stop_attack,
		"pet_order": client.order_pet.bind(Protocol.PetOrder.Kind.STAY),
		"equip": client.equip.bind(STACK),
		"unequip": client.unequip.bind(STACK),
		"pick_up": client.pick_up.bind(4),
		"drop": client.drop.bind(STACK, 1),
		"destroy": client.destroy.bind(STACK, 1),
		"split": client.split.bind(STACK, 1),
		"merge": client.merge.bind(STACK, STACK),
		"cancel_trade": client.cancel_trade,
		"invite": client.invite.bind("Bob"),
		"join_party": client.join_party.bind("Bob"),
		"kick": client.kick.bind("Bob"),
		"leave_party": client.leave_party,
		"chat": client.tell_channel.bind("guild", "Hi"),
		"talk": client.end_talk,
		"window_action": client.press_button.bind("shop", "buy", {count = "2"}),
		"close_window": client.close_window.bind("shop"),
		"custom": client.send_custom.bind("buy", {count = 2}),
		"set_password": client.set_password.bind("", "hunter22"),
		"delete_character": client.delete_character.bind("Alt"),
		"ignore": client.ignore.bind("Bob"),
		"unignore": client.unignore.bind("Bob"),
		"report": client.report.bind("Bob", "Rude"),
	}
	for kind in cases:
		start(cases[kind])
		expect_equal(Protocol.ClientMessage.Kind.find_key(server.last_message().kind), kind.to_upper())
	expect(server.received(Protocol.ClientMessage.Kind.ACT)[0].act.has_point)
	expect_equal(server.received(Protocol.ClientMessage.Kind.WINDOW_ACTION)[0].window_action.values, {count = "2"})
	expect_equal(server.received(Protocol.ClientMessage.Kind.CUSTOM)[0].custom.json, '{"count":2}')


func _refusal(request_id: int, reason: int) -> Protocol.ServerFrame:
	var refused: Protocol.Refused = Frames.fill(Protocol.Refused.new(), {reason = reason, detail = "No"})
	return Frames.notices([{refused = refused, request_id = request_id}])
