extends "res://addons/marchland/internal/platform.gd"
## A virtual clock and network, whose far end a test plays. It answers nothing but pings by itself.

const Protocol := preload("res://addons/marchland/protocol.gd")

var time_ms := 0.0
var answers_pings := true
## Whether new connections fail.
var is_down := false
var connections: Array[Connection] = []
## The latest connection.
var connection: Connection
## What the client has asked to have called later.
var timers: Array[Callable] = []


func _init() -> void:
	random.seed = 1


func now_ms() -> float:
	if connection:
		connection.now_ms = time_ms
		connection.answers_pings = answers_pings
	return time_ms


func call_later(_delay_ms: float, callback: Callable) -> void:
	timers.append(callback)


func open(_address: Address, _certificate: X509Certificate) -> Transport:
	connection = Connection.new()
	connection.opened_ms = time_ms
	connection.is_open = not is_down
	connection.error = "Cannot connect" if is_down else ""
	connections.append(connection)
	return connection


## Frames keep their order, as over TCP.
func send(frame: Protocol.ServerFrame, delay_ms := 0.0) -> void:
	send_bytes(frame.encode(), delay_ms)


func send_bytes(bytes: PackedByteArray, delay_ms := 0.0) -> void:
	connection.arrivals_ms.append(time_ms + delay_ms)
	connection.in_flight.append(bytes)


## The messages of one kind that the client has sent on the latest connection.
func received(kind: Protocol.ClientMessage.Kind) -> Array[Protocol.ClientMessage]:
	return connection.received.filter(func(message: Protocol.ClientMessage) -> bool: return message.kind == kind)


func last_message() -> Protocol.ClientMessage:
	return connection.received[-1]


func hello() -> Protocol.Hello:
	return connection.received[0].hello


class Connection:
	extends Transport

	var opened_ms: float
	var now_ms: float
	var answers_pings := true
	var is_closed := false
	var received: Array[Protocol.ClientMessage] = []
	var arrivals_ms: Array[float] = []
	var in_flight: Array[PackedByteArray] = []

	var _owes_answer := false

	func poll() -> Array[PackedByteArray]:
		var messages: Array[PackedByteArray] = []
		while in_flight and arrivals_ms[0] <= now_ms:
			arrivals_ms.pop_front()
			messages.append(in_flight.pop_front())
		if _owes_answer:
			# An empty frame shows that the server is alive, and leaves the client's clock alone.
			messages.append(PackedByteArray())
			_owes_answer = false
		return messages

	func send(message: PackedByteArray) -> void:
		received.append(Protocol.ClientMessage.decode(message))
		if answers_pings and received[-1].kind == Protocol.ClientMessage.Kind.PING:
			_owes_answer = true

	func close() -> void:
		is_closed = true
