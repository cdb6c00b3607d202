## One session with a server: it logs in, pings, and connects again when the connection is lost.
##
## In each frame, call [method poll], then [method next_frame] until it returns null, and then [method update_timers].

## The connection was lost, and the link will try again.
signal dropped
## The session is over for good.
signal ended(result: Result)
## The server has refused the character that was chosen in the lobby.
signal play_refused(result: Result)

const Address := preload("address.gd")
const Credentials := preload("credentials.gd")
const Platform := preload("platform.gd")
const Protocol := preload("../protocol.gd")
const Reasons := preload("reasons.gd")
const Result := preload("../result.gd")
const Transport := preload("transport.gd")

const VERSION := 1
const REVISION := 1
const PING_INTERVAL_MS := 2000.0
const SILENCE_TIMEOUT_MS := 10_000.0
const LOGIN_TIMEOUT_MS := 60_000.0
const FIRST_BACKOFF_MS := 250.0
const MAX_BACKOFF_MS := 5000.0
const MAX_CLIENT_ID := 0x7FFFFFFF
const FINAL_GOODBYES: Array[Protocol.Goodbye.Reason] = [
	Protocol.Goodbye.Reason.REPLACED, Protocol.Goodbye.Reason.KICKED, Protocol.Goodbye.Reason.MALFORMED
]
const RETRYABLE_REFUSALS: Array[Protocol.LoginRefused.Reason] = [
	Protocol.LoginRefused.Reason.UNAVAILABLE,
	Protocol.LoginRefused.Reason.LIMIT,
	Protocol.LoginRefused.Reason.ALREADY_ONLINE,
]

var credentials: Credentials
var round_trip_ms := 0.0

var _platform: Platform
var _address: Address
var _certificate: X509Certificate
var _transport: Transport
## The messages that have arrived and are not yet read, with the oldest last.
var _inbox: Array[PackedByteArray] = []
var _now_ms: float
var _has_ever_logged_in := false
var _has_sent_hello := false
## The server reads no pings while it works on a Hello or a Play, so its silence then means nothing.
var _is_awaiting_hello_answer := false
var _is_awaiting_play := false
var _backoff_ms := FIRST_BACKOFF_MS
var _ping_interval_ms := PING_INTERVAL_MS
## Local times, each INF while it is not awaited.
var _retry_at_ms := INF
var _ping_at_ms := INF
var _answer_due_ms := INF
var _login_due_ms := INF
## Why the server has said that this connection is over. It takes effect once the rest of that frame is applied.
var _failure: Result
var _is_failure_final := false


func _init(platform: Platform, address: Address, certificate: X509Certificate, first_credentials: Credentials) -> void:
	_platform = platform
	_address = address
	_certificate = certificate
	credentials = first_credentials
	credentials.hello.version = VERSION
	credentials.hello.client_id = platform.random.randi_range(1, MAX_CLIENT_ID)
	credentials.hello.wants_catalog = true
	credentials.hello.wants_terrain = true
	credentials.hello.wants_ticks = true
	_now_ms = platform.now_ms()
	_open()


func poll(now_ms: float) -> void:
	_now_ms = now_ms
	if now_ms >= _retry_at_ms:
		_open()
	if not _transport:
		return
	_inbox = _transport.poll()
	_inbox.reverse()
	if _transport.is_open and not _has_sent_hello:
		_send_hello()


## Returns the next frame that has arrived, or null.
func next_frame() -> Protocol.ServerFrame:
	if _inbox.is_empty() or _failure:
		return null
	var bytes: PackedByteArray = _inbox.pop_back()
	var frame := Protocol.ServerFrame.decode(bytes)
	if not frame:
		reject_frame("it is not a ServerFrame")
		return null
	_answer_due_ms = INF
	for notice in frame.notices:
		_handle_notice(notice)
	return frame


## Acts on failures and timers. It comes after the frames, so that the game's own stall is not taken for silence.
func update_timers() -> void:
	if not _transport:
		return
	if _failure:
		_lose_connection(_failure, _is_failure_final)
	elif _transport.is_unreadable:
		_lose_connection(Result.new("malformed", _transport.error), true)
	elif _transport.error:
		_lose_connection(Result.new("connection_failed", _transport.error), false)
	elif _now_ms >= _answer_due_ms:
		_lose_connection(Result.new("connection_failed", "%s has not answered for 10 s" % _address.authority), false)
	elif _now_ms >= _login_due_ms:
		_lose_connection(Result.new("connection_failed", "the login has not finished within 60 s"), false)
	elif _now_ms >= _ping_at_ms:
		_ping()


func send(message: Protocol.ClientMessage) -> void:
	if _transport:
		_transport.send(message.encode())


## Sends the message that chooses a character in the lobby.
func play(message: Protocol.ClientMessage) -> void:
	_is_awaiting_play = true
	_answer_due_ms = INF
	_login_due_ms = _now_ms + LOGIN_TIMEOUT_MS
	send(message)


## Tells the link that the player has reached the lobby or the world.
func handle_login_completed() -> void:
	_has_ever_logged_in = true
	_is_awaiting_hello_answer = false
	_login_due_ms = INF
	_backoff_ms = FIRST_BACKOFF_MS


func has_failed() -> bool:
	return _failure != null


## Ends the session because of a frame that makes no sense.
func reject_frame(cause: String) -> void:
	_fail(Result.new("malformed", "cannot read a frame from the server: %s" % cause), true)


## Ends the session. Returns the connection if it is still open, to be polled until the server has closed it.
func log_out() -> Transport:
	var transport := _transport
	if transport and transport.is_open:
		var message := Protocol.ClientMessage.new()
		message.log_out = true
		send(message)
	elif transport:
		transport.close()
		transport = null
	_transport = null
	_retry_at_ms = INF
	_inbox.clear()
	return transport


func _open() -> void:
	_transport = _platform.open(_address, _certificate)
	_has_sent_hello = false
	_is_awaiting_play = false
	_failure = null
	_retry_at_ms = INF
	_ping_at_ms = INF
	_answer_due_ms = _now_ms + SILENCE_TIMEOUT_MS
	_login_due_ms = _now_ms + LOGIN_TIMEOUT_MS


func _send_hello() -> void:
	_has_sent_hello = true
	_is_awaiting_hello_answer = true
	_answer_due_ms = INF
	_ping_at_ms = _now_ms + _ping_interval_ms
	var message := Protocol.ClientMessage.new()
	message.hello = credentials.hello
	send(message)


func _ping() -> void:
	_ping_at_ms = _now_ms + _ping_interval_ms
	if not _is_awaiting_hello_answer and not _is_awaiting_play:
		_answer_due_ms = minf(_answer_due_ms, _now_ms + SILENCE_TIMEOUT_MS)
	var message := Protocol.ClientMessage.new()
	# The Pong brings this time back, so no list of pings is needed.
	message.ping = int(_now_ms)
	send(message)


func _handle_notice(notice: Protocol.Notice) -> void:
	match notice.kind:
		Protocol.Notice.Kind.ACCOUNT:
			credentials.handle_account(notice.account)
			if notice.account.revision < REVISION:
				var detail := "the server speaks revision %d of the protocol, and this game needs revision %d"
				_fail(Result.new("server_too_old", detail % [notice.account.revision, REVISION]), true)
		Protocol.Notice.Kind.ACCEPTED:
			_is_awaiting_hello_answer = false
			_is_awaiting_play = false
			credentials.handle_accepted(notice.accepted)
		Protocol.Notice.Kind.ENTERED:
			if notice.entered.idle_timeout_s > 0:
				_ping_interval_ms = minf(PING_INTERVAL_MS, notice.entered.idle_timeout_s * 1000.0 / 3.0)
				_ping_at_ms = minf(_ping_at_ms, _now_ms + _ping_interval_ms)
		Protocol.Notice.Kind.PONG:
			round_trip_ms = int(_now_ms) - notice.pong.nonce
		Protocol.Notice.Kind.LOGIN_REFUSED:
			_handle_refusal(notice.login_refused)
		Protocol.Notice.Kind.GOODBYE:
			_handle_goodbye(notice.goodbye)


func _handle_refusal(refusal: Protocol.LoginRefused) -> void:
	var result := Reasons.from_login_refusal(refusal)
	if _is_awaiting_play:
		_is_awaiting_play = false
		_login_due_ms = INF
		play_refused.emit(result)
	else:
		_fail(result, refusal.reason not in RETRYABLE_REFUSALS)


func _handle_goodbye(goodbye: Protocol.Goodbye) -> void:
	if goodbye.reason != Protocol.Goodbye.Reason.VERSION:
		_fail(Reasons.from_goodbye(goodbye), goodbye.reason in FINAL_GOODBYES)
		return
	var detail := "the server speaks version %d of the protocol, and this game speaks version %d"
	var reason := "client_too_old" if goodbye.version > VERSION else "server_too_old"
	_fail(Result.new(reason, detail % [goodbye.version, VERSION]), true)


func _fail(result: Result, is_final: bool) -> void:
	if not _failure:
		_failure = result
		_is_failure_final = is_final


func _lose_connection(result: Result, is_final: bool) -> void:
	if is_final or not _has_ever_logged_in:
		ended.emit(result)
		return
	_transport.close()
	_transport = null
	_inbox.clear()
	credentials.hello.is_resuming = true
	# The random part keeps all the players of a restarted server from coming back at once.
	_retry_at_ms = _now_ms + _backoff_ms * _platform.random.randf_range(0.5, 1.0)
	_backoff_ms = minf(2.0 * _backoff_ms, MAX_BACKOFF_MS)
	dropped.emit()
