extends "support/test_case.gd"

const Address := preload("res://addons/marchland/internal/address.gd")
const TcpTransport := preload("res://addons/marchland/internal/tcp_transport.gd")
const Transport := preload("res://addons/marchland/internal/transport.gd")
const WebSocketTransport := preload("res://addons/marchland/internal/websocket_transport.gd")

var _socket := FakeSocket.new(null, null)


func test_urls_are_split() -> void:
	var address := Address.new("WSS://game.test/ws?ping")
	expect_equal([address.host, address.port, address.path, address.is_secure], ["game.test", 443, "/ws?ping", true])
	address = Address.new("tcp://[::1]:9000")
	expect_equal([address.host, address.port, address.is_websocket], ["::1", 9000, false])


func test_bad_urls_are_named() -> void:
	for url: String in [
		"",
		"game.test:80",
		"http://game.test",
		"ws://",
		"ws://a:0",
		"ws://a:70000",
		"tcp://a:1/ws",
		"tcp://a",
		"tls://a"
	]:
		expect('"%s"' % url in Address.new(url).error, url)
	expect(Address.new("ws://a/ws\r\nCookie: b").error != "")


func test_tcp_messages_survive_a_byte_at_a_time() -> void:
	var transport := TcpTransport.new(_socket)
	var texts := ["", "a".repeat(127), "ж".repeat(64), "語".repeat(85), "🐺".repeat(5000)]
	for text: String in texts:
		transport.send(text.to_utf8_buffer())
	expect_equal(_trickle(transport, _socket.sent), texts)
	_socket.arriving = _socket.sent
	expect_equal(transport.poll().size(), texts.size())


func test_tcp_refuses_a_message_over_16_mib_at_its_length() -> void:
	for length: String in ["81808008", "8080808080"]:
		var transport := TcpTransport.new(FakeSocket.new(null, null, length.hex_decode()))
		transport.poll()
		expect(transport.is_unreadable)


func test_tcp_delivers_what_came_with_the_close() -> void:
	var transport := TcpTransport.new(_socket)
	_socket.arriving = "0161".hex_decode()
	_socket.error = "closed"
	expect_equal([transport.poll().size(), transport.error], [1, "closed"])


func test_websocket_messages_of_each_length_survive_a_byte_at_a_time() -> void:
	var transport := WebSocketTransport.new(_socket, Address.new(URL))
	var bytes := _handshake_answer() + "820161".hex_decode()
	bytes += "827e0080".hex_decode() + "b".repeat(128).to_utf8_buffer()
	bytes += "827f0000000000010000".hex_decode() + "c".repeat(65536).to_utf8_buffer()
	expect_equal(_trickle(transport, bytes), ["a", "b".repeat(128), "c".repeat(65536)])


func test_websocket_joins_fragments_and_answers_a_ping_between_them() -> void:
	var transport := _open_websocket()
	expect_equal(_trickle(transport, ("020161" + "890170" + "800162").hex_decode()), ["ab"])
	expect_equal([_socket.sent[0], _socket.sent[6] ^ _socket.sent[2]], [0x8A, 0x70])


func test_websocket_masks_what_it_sends() -> void:
	_open_websocket().send("x".repeat(300).to_utf8_buffer())
	expect_equal(_socket.sent.slice(0, 4).hex_encode(), "82fe012c")
	for index in 300:
		expect_equal(char(_socket.sent[8 + index] ^ _socket.sent[4 + index % 4]), "x")


func test_websocket_delivers_what_came_with_the_close() -> void:
	var transport := _open_websocket()
	_socket.arriving = ("820161" + "880203f0").hex_decode()
	expect_equal(transport.poll().size(), 1)
	expect("1008" in transport.error and not transport.is_unreadable)


func test_websocket_refuses_huge_masked_and_text_frames() -> void:
	for frame: String in ["827f0000000001000001", "827fffffffffffffffff", "8281", "810161", "c200"]:
		var transport := _open_websocket()
		_socket.arriving = frame.hex_decode()
		transport.poll()
		expect(transport.is_unreadable, frame)


func test_websocket_names_a_failed_handshake() -> void:
	var answers: Dictionary[String, String] = {
		"HTTP/1.1 404 Not Found\r\n\r\n": "404", "HTTP/1.1 101 OK\r\n\r\n": "Sec-WebSocket-Accept"
	}
	for answer: String in answers:
		var transport := WebSocketTransport.new(FakeSocket.new(null, null, answer.to_ascii_buffer()), Address.new(URL))
		transport.poll()
		expect(answers[answer] in transport.error and not transport.is_open)


func _handshake_answer() -> PackedByteArray:
	var key := _socket.sent.get_string_from_ascii().get_slice("Sec-WebSocket-Key: ", 1).get_slice("\r", 0)
	var accept := Marshalls.raw_to_base64((key + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11").sha1_buffer())
	_socket.sent.clear()
	return ("HTTP/1.1 101 Switching Protocols\r\nsec-websocket-accept: %s\r\n\r\n" % accept).to_ascii_buffer()


func _open_websocket() -> Transport:
	_socket = FakeSocket.new(null, null)
	var transport := WebSocketTransport.new(_socket, Address.new(URL))
	_socket.arriving = _handshake_answer()
	transport.poll()
	expect(transport.is_open)
	return transport


func _trickle(transport: Transport, bytes: PackedByteArray) -> Array[String]:
	var texts: Array[String] = []
	for byte in bytes:
		_socket.arriving = [byte]
		for message in transport.poll():
			texts.append(message.get_string_from_utf8())
	return texts


class FakeSocket:
	extends "res://addons/marchland/internal/socket.gd"

	var arriving: PackedByteArray
	var sent := PackedByteArray()

	func _init(address: Address, tls_options: TLSOptions, first_bytes := PackedByteArray()) -> void:
		super(address, tls_options)
		arriving = first_bytes
		stage = Stage.OPEN

	func receive() -> PackedByteArray:
		var bytes := arriving
		arriving = PackedByteArray()
		return bytes

	func send(bytes: PackedByteArray) -> void:
		sent.append_array(bytes)
