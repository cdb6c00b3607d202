extends "transport.gd"
## Carries messages over the browser's WebSocket, in a Web export.

## A hidden tab runs no frames, so the queue must hold all that comes until the server drops the idle connection.
const MAX_QUEUED_MESSAGES := 1 << 16
const OUTBOUND_BYTES := 1 << 20

var _peer := WebSocketPeer.new()
var _url: String


func _init(url: String) -> void:
	_url = url
	# The engine drops what does not fit, and its default of 64 KiB is less than the first frame in a crowd.
	_peer.inbound_buffer_size = MAX_MESSAGE_BYTES
	_peer.outbound_buffer_size = OUTBOUND_BYTES
	_peer.max_queued_packets = MAX_QUEUED_MESSAGES
	if _peer.connect_to_url(url) != OK:
		_fail("cannot connect to %s" % url)


func poll() -> Array[PackedByteArray]:
	_peer.poll()
	var messages: Array[PackedByteArray] = []
	while _peer.get_available_packet_count() > 0:
		messages.append(_peer.get_packet())
	if _peer.get_ready_state() == WebSocketPeer.STATE_CLOSED:
		_fail("the WebSocket to %s closed with code %d" % [_url, _peer.get_close_code()])
	is_open = _peer.get_ready_state() == WebSocketPeer.STATE_OPEN
	return messages


func send(message: PackedByteArray) -> void:
	if is_open:
		_peer.send(message)


func close() -> void:
	_peer.close()
