extends "transport.gd"
## Cuts a socket's stream of bytes into messages. Each kind of framing extends this class.

const Socket := preload("socket.gd")

var _socket: Socket
## The bytes that have arrived and are not yet parsed.
var _received := PackedByteArray()


func _init(socket: Socket) -> void:
	_socket = socket


func poll() -> Array[PackedByteArray]:
	_received.append_array(_socket.receive())
	var messages: Array[PackedByteArray] = []
	var offset := 0
	while not error:
		var end := _parse_next(offset, messages)
		if end == offset:
			break
		offset = end
	if offset > 0:
		_received = _received.slice(offset)
	if _socket.error:
		_fail(_socket.error)
	return messages


func close() -> void:
	_socket.close()


## Parses the frame at [param offset] of the received bytes, and adds any message that it completes to the array.
## Returns the frame's end, or [param offset] if it is not all there.
func _parse_next(offset: int, _messages: Array[PackedByteArray]) -> int:
	return offset
