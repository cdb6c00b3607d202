extends "transport.gd"
## Carries messages over a socket, each after its length as a varint.

const Socket := preload("socket.gd")
const WireWriter := preload("wire_writer.gd")

const MAX_LENGTH_BYTES := 5

var _socket: Socket
var _received := PackedByteArray()


func _init(socket: Socket) -> void:
	_socket = socket


func poll() -> Array[PackedByteArray]:
	_received.append_array(_socket.receive())
	is_open = _socket.stage == Socket.Stage.OPEN
	var messages: Array[PackedByteArray] = []
	var offset := 0
	while not error:
		var end := _take_message(offset, messages)
		if end == offset:
			break
		offset = end
	if offset > 0:
		_received = _received.slice(offset)
	if _socket.error:
		_fail(_socket.error)
	return messages


func send(message: PackedByteArray) -> void:
	var writer := WireWriter.new()
	writer.append_varint(message.size())
	_socket.send(writer.bytes + message)


func close() -> void:
	_socket.close()


## Adds the message at [param offset] to [param messages] and returns its end, or returns [param offset] if it is not
## all there.
func _take_message(offset: int, messages: Array[PackedByteArray]) -> int:
	var length := 0
	for index in mini(MAX_LENGTH_BYTES, _received.size() - offset):
		var byte := _received[offset + index]
		length |= (byte & 0x7F) << (7 * index)
		if length > MAX_MESSAGE_BYTES or (byte >= 0x80 and index == MAX_LENGTH_BYTES - 1):
			_fail_unreadable(TOO_LONG)
			break
		if byte < 0x80:
			var start := offset + index + 1
			if start + length > _received.size():
				break
			messages.append(_received.slice(start, start + length))
			return start + length
	return offset
