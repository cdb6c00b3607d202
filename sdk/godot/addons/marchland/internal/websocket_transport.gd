extends "stream_transport.gd"
## Carries messages over a socket as a WebSocket client (RFC 6455).
##
## The engine's [WebSocketPeer] throws away messages that arrive together with the close. The server's Goodbye always
## does, and without its reason a player who was kicked or replaced would log straight back in.

enum Opcode { CONTINUATION = 0, BINARY = 2, CLOSE = 8, PING = 9, PONG = 10 }

const Address := preload("address.gd")

const ACCEPT_SUFFIX := "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
const MAX_RESPONSE_BYTES := 16 << 10
const FINAL_BIT := 0x80
const MASK_BIT := 0x80
const OPCODE_BITS := 0x0F
const RESERVED_BITS := 0x70
## These values of a frame's second byte mean that the length follows in 2 or 8 bytes.
const LENGTH_IN_2_BYTES := 126
const LENGTH_IN_8_BYTES := 127

var _url: String
var _crypto := Crypto.new()
var _expected_accept: String
var _fragments := PackedByteArray()


func _init(socket: Socket, address: Address) -> void:
	super(socket)
	_url = address.url
	var key := Marshalls.raw_to_base64(_crypto.generate_random_bytes(16))
	_expected_accept = Marshalls.raw_to_base64((key + ACCEPT_SUFFIX).sha1_buffer())
	var request: PackedStringArray = [
		"GET %s HTTP/1.1" % address.path,
		"Host: %s" % address.authority,
		"Upgrade: websocket",
		"Connection: Upgrade",
		"Sec-WebSocket-Key: %s" % key,
		"Sec-WebSocket-Version: 13",
	]
	_socket.send(("\r\n".join(request) + "\r\n\r\n").to_ascii_buffer())


func send(message: PackedByteArray) -> void:
	_send_frame(Opcode.BINARY, message)


func _parse_next(offset: int, messages: Array[PackedByteArray]) -> int:
	return _parse_frame(offset, messages) if is_open else _parse_handshake()


## Checks the answer to the handshake and returns its end, or returns 0 if it is not all there.
func _parse_handshake() -> int:
	var text := _received.slice(0, MAX_RESPONSE_BYTES).get_string_from_ascii()
	var length := text.find("\r\n\r\n")
	if length < 0:
		if _received.size() > MAX_RESPONSE_BYTES:
			_fail("%s did not answer in HTTP" % _url)
		return 0
	var lines := text.left(length).split("\r\n")
	if lines[0].get_slice(" ", 1) != "101":
		_fail('%s is not a WebSocket, and answered "%s"' % [_url, lines[0].left(80)])
		return 0
	for line in lines:
		if line.get_slice(":", 0).to_lower() == "sec-websocket-accept":
			is_open = line.get_slice(":", 1).strip_edges() == _expected_accept
	if not is_open:
		_fail("%s answered with the wrong Sec-WebSocket-Accept" % _url)
	return length + 4


## Handles the frame at [param offset] and returns its end, or returns [param offset] if it is not all there.
func _parse_frame(offset: int, messages: Array[PackedByteArray]) -> int:
	var start := offset + 2
	if start > _received.size():
		return offset
	var head := _received[offset]
	var length := _received[offset + 1]
	if head & RESERVED_BITS or length & MASK_BIT:
		_fail_unreadable("the server sent a WebSocket frame that is masked or has a reserved bit")
		return offset
	if length >= LENGTH_IN_2_BYTES:
		start += 2 if length == LENGTH_IN_2_BYTES else 8
		if start > _received.size():
			return offset
		length = 0
		for index in range(offset + 2, start):
			length = mini(length << 8 | _received[index], MAX_MESSAGE_BYTES + 1)
	if _fragments.size() + length > MAX_MESSAGE_BYTES:
		_fail_unreadable(TOO_LONG)
		return offset
	if start + length > _received.size():
		return offset
	_handle_frame(head, _received.slice(start, start + length), messages)
	return start + length


func _handle_frame(head: int, payload: PackedByteArray, messages: Array[PackedByteArray]) -> void:
	match head & OPCODE_BITS:
		Opcode.BINARY, Opcode.CONTINUATION:
			_fragments.append_array(payload)
			if head & FINAL_BIT:
				messages.append(_fragments)
				_fragments = PackedByteArray()
		Opcode.PING:
			_send_frame(Opcode.PONG, payload)
		Opcode.PONG:
			pass
		Opcode.CLOSE:
			_send_frame(Opcode.CLOSE, payload.slice(0, 2))
			var code := payload[0] << 8 | payload[1] if payload.size() >= 2 else 1005
			_fail("the server closed the WebSocket with code %d" % code)
		_:
			_fail_unreadable("the server sent a WebSocket message that is not binary")


func _send_frame(opcode: Opcode, payload: PackedByteArray) -> void:
	var frame: PackedByteArray = [FINAL_BIT | opcode]
	var length := payload.size()
	if length < LENGTH_IN_2_BYTES:
		frame.append(MASK_BIT | length)
	else:
		var width := 2 if length <= 0xFFFF else 8
		frame.append(MASK_BIT | (LENGTH_IN_2_BYTES if width == 2 else LENGTH_IN_8_BYTES))
		for index in range(width - 1, -1, -1):
			frame.append(length >> (8 * index) & 0xFF)
	var mask := _crypto.generate_random_bytes(4)
	frame.append_array(mask)
	for index in length:
		frame.append(payload[index] ^ mask[index % 4])
	_socket.send(frame)
