extends "stream_transport.gd"
## Carries messages over a socket, each after its length as a varint.

const WireWriter := preload("wire_writer.gd")

const MAX_LENGTH_BYTES := 5


func poll() -> Array[PackedByteArray]:
	var messages := super()
	is_open = _socket.stage == Socket.Stage.OPEN and not error
	return messages


func send(message: PackedByteArray) -> void:
	var writer := WireWriter.new()
	writer.append_varint(message.size())
	_socket.send(writer.bytes + message)


func _parse_next(offset: int, messages: Array[PackedByteArray]) -> int:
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
