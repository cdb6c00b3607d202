## Joins the parts of a client: it passes the link's frames to the view and the predictor, and keeps the state.

## The values are those of [enum MarchlandClient.State].
enum State { DISCONNECTED, CONNECTING, LOBBY, PLAYING, RESUMING }

const Address := preload("address.gd")
const Credentials := preload("credentials.gd")
const Events := preload("events.gd")
const Link := preload("link.gd")
const Options := preload("options.gd")
const Platform := preload("platform.gd")
const Predictor := preload("predictor.gd")
const Protocol := preload("../protocol.gd")
const Requests := preload("requests.gd")
const Result := preload("../result.gd")
const SecretStore := preload("../secret_store.gd")
const Transport := preload("transport.gd")
const Validation := preload("validation.gd")
const View := preload("view.gd")

## How long a connection stays open after logging out. Closing it with bytes unread could lose the request.
const LINGER_MS := 2000.0
## How long a join may go with no update before the game is warned.
const UPDATE_WARNING_MS := 2000.0

var state := State.DISCONNECTED
var view: View
var requests: Requests
var predictor: Predictor
## The current link, or null while disconnected.
var link: Link
## The latest secret, which outlasts the link.
var secret := ""
var token := "":
	set(value):
		token = value
		if link and link.credentials.hello.token and value:
			link.credentials.hello.token = value

var _platform: Platform
var _events: Events
## The result of the `join` or `play` that is under way, or null.
var _login: Requests.Pending
var _last_update_ms: float
var _is_updating := false
var _has_updated_since_join := false
var _has_warned_of_no_updates := false
## Connections that have logged out, with the time at which each is closed.
var _lingering: Dictionary[Transport, float] = {}


func _init(emitter: Object, platform: Platform) -> void:
	_platform = platform
	_last_update_ms = platform.now_ms()
	_events = Events.new(emitter)
	requests = Requests.new(_events)
	view = View.new(_events, requests)
	view.player_placed.connect(_on_player_placed)
	predictor = Predictor.new(view.ground)
	predictor.input_made.connect(_on_input_made)
	predictor.corrected.connect(_on_corrected)


## Returns a Result at once if the login cannot begin, and otherwise a Signal that will give one. So do [method play]
## and [method request]. Either can be awaited.
func join(url: String, options: Dictionary, store: SecretStore) -> Variant:
	if link:
		return Result.new("already_connected", "the client has joined already, so call leave() first")
	var address := Address.new(url)
	var error := address.error if address.error else Options.find_join_error(options)
	if error:
		return Result.new("invalid_argument", error)
	var hello := Options.to_hello(options)
	var pem: String = options.get("certificate", "")
	var certificate := Options.to_certificate(pem) if pem else null
	if pem and not certificate:
		return Result.new("invalid_argument", 'the option "certificate" is not a certificate in PEM form')
	var credentials := Credentials.new(address.host, hello, store)
	error = credentials.load_guest_secret()
	if error:
		return Result.new("secret_store_failed", error)
	token = hello.token
	link = Link.new(_platform, address, certificate, credentials)
	link.dropped.connect(_on_dropped)
	link.ended.connect(_on_ended)
	link.play_refused.connect(_resolve_login)
	secret = hello.secret
	_login = Requests.Pending.new(_events)
	_set_state(State.CONNECTING)
	_has_updated_since_join = false
	_platform.call_later(UPDATE_WARNING_MS, _warn_if_not_updated)
	return _login.completed


func play(name: String, options: Dictionary) -> Variant:
	if _has_chosen_character():
		return Result.new("already_connected", "a character has been chosen already")
	if state != State.LOBBY:
		return Result.new("not_connected", "the client is not in the lobby")
	var error := Options.find_error(options, Options.PLAY)
	if error:
		return Result.new("invalid_argument", error)
	var message := Protocol.ClientMessage.new()
	message.play = Options.to_play(name, options)
	error = _find_size_error(message)
	if error:
		return Result.new("too_long", error)
	link.play(message)
	_login = Requests.Pending.new(_events)
	return _login.completed


func request(message: Protocol.ClientMessage) -> Variant:
	var error := Validation.find_error(message)
	if error:
		return Result.new("invalid_argument", error)
	if state != State.PLAYING and state != State.LOBBY:
		return Result.new("not_connected", "there is no connection to the server")
	message.request_id = requests.next_id()
	error = _find_size_error(message)
	if error:
		return Result.new("too_long", error)
	predictor.flush()
	var pending := requests.begin(message)
	link.send(message)
	return pending.completed


func leave() -> void:
	if link:
		predictor.stop()
		_end(Result.new("cancelled", "the client left before the login had finished"), true)
		_events.flush()


## Logs out with no signals, for a client that is being freed.
func log_out_silently() -> void:
	if not link:
		return
	predictor.stop()
	var transport := link.log_out()
	if transport:
		transport.poll()
		transport.close()


## Does one frame's work.
func update() -> void:
	if _is_updating:
		return
	_is_updating = true
	_has_updated_since_join = true
	var now_ms := _platform.now_ms()
	var delta_ms := now_ms - _last_update_ms
	_last_update_ms = now_ms
	view.clock.set_local_time(now_ms)
	_events.flush()
	_receive(now_ms)
	if state == State.PLAYING:
		view.entities.advance(delta_ms)
		predictor.advance(delta_ms)
	_close_lingering(now_ms)
	_events.flush()
	_is_updating = false


func _warn_if_not_updated() -> void:
	if link and not _has_updated_since_join and not _has_warned_of_no_updates:
		_has_warned_of_no_updates = true
		push_warning(
			"join() cannot complete. Add the MarchlandClient to the scene tree, or call update() in every frame"
		)


func _has_chosen_character() -> bool:
	if state == State.LOBBY:
		return _login != null
	return link != null and not link.credentials.hello.lobby


## The server would end the connection over a message that is too long. One that names no limit gives 0.
func _find_size_error(message: Protocol.ClientMessage) -> String:
	var size := message.encode().size()
	var limit := view.account.max_message_bytes
	if limit > 0 and size > limit:
		return "the request has %d bytes, and the server takes at most %d" % [size, limit]
	return ""


func _receive(now_ms: float) -> void:
	var current := link
	if not current:
		return
	current.poll(now_ms)
	# A listener may leave, and even join again, after any frame.
	while link == current:
		var frame := current.next_frame()
		if not frame:
			current.update_timers()
			return
		_apply(frame)
		_events.flush()


func _apply(frame: Protocol.ServerFrame) -> void:
	secret = link.credentials.hello.secret
	view.apply(frame)
	if view.error:
		link.reject_frame(view.error)
	if link.has_failed():
		return
	if state == State.PLAYING:
		predictor.reconcile(frame)
	elif view.is_complete():
		_complete_login(State.PLAYING)
	elif state != State.LOBBY and link.credentials.hello.lobby and frame.notices.any(_is_account):
		_complete_login(State.LOBBY)


func _is_account(notice: Protocol.Notice) -> bool:
	return notice.kind == Protocol.Notice.Kind.ACCOUNT


func _complete_login(new_state: State) -> void:
	link.handle_login_completed()
	_set_state(new_state)
	_resolve_login(Result.new())


func _resolve_login(result: Result) -> void:
	if _login:
		_login.complete(result)
		_login = null


func _set_state(new_state: State) -> void:
	if state == new_state:
		return
	state = new_state
	# A listener to any other state would expect a view, which is gone once the game has left.
	if state in [State.CONNECTING, State.DISCONNECTED]:
		_events.push_essential(&"state_changed", [state])
	else:
		_events.push(&"state_changed", [state])


func _end(login_result: Result, drops_pending_events: bool) -> void:
	var transport := link.log_out()
	if transport:
		_lingering[transport] = _platform.now_ms() + LINGER_MS
	link = null
	predictor.reset(null, 0.0)
	if drops_pending_events:
		_events.replace_pending_events(view.clear)
	else:
		view.clear()
	_set_state(State.DISCONNECTED)
	requests.fail_pending()
	_resolve_login(login_result)


func _close_lingering(now_ms: float) -> void:
	for transport: Transport in _lingering.keys():
		transport.poll()
		if transport.error or now_ms >= _lingering[transport]:
			transport.close()
			_lingering.erase(transport)


func _on_dropped() -> void:
	predictor.reset(view.entities.player, view.world.tick_ms)
	view.suspend()
	_set_state(State.RESUMING)
	requests.fail_pending()
	_resolve_login(Result.new("outcome_unknown", "the connection dropped before the character was in the world"))


func _on_ended(result: Result) -> void:
	# A first login that fails is reported by its own result.
	var had_joined := state != State.CONNECTING
	_end(result, false)
	if had_joined:
		_events.push(&"disconnected", [result])


func _on_player_placed() -> void:
	predictor.reset(view.entities.player, view.world.tick_ms)


func _on_input_made(input: Protocol.MoveInput) -> void:
	input.last_received_tick = view.tick
	var message := Protocol.ClientMessage.new()
	message.move_input = input
	link.send(message)


func _on_corrected(distance_m: float) -> void:
	_events.push(&"corrected", [distance_m])
