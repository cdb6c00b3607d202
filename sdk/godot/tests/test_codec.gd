extends "support/test_case.gd"

const Json := preload("res://addons/marchland/internal/json.gd")
const WireWriter := preload("res://addons/marchland/internal/wire_writer.gd")


func test_messages_have_the_bytes_that_protobuf_specifies() -> void:
	var message := Protocol.ClientMessage.new()
	message.target = -1
	message.request_id = 300
	expect_equal(message.encode().hex_encode(), "50ffffffffffffffffff01" + "a006ac02")
	message = Protocol.ClientMessage.new()
	message.go_to = Vector3(1, 0, -2)
	expect_equal(message.encode().hex_encode(), "2a0a" + "0d0000803f" + "1d000000c0")


func test_a_zero_in_a_oneof_or_an_optional_field_is_still_sent() -> void:
	var message := Protocol.ClientMessage.new()
	message.target = 0
	expect_equal(Protocol.ClientMessage.decode(message.encode()).kind, Protocol.ClientMessage.Kind.TARGET)
	expect(Protocol.ServerFrame.decode(Frames.frame({acknowledged_input = 0}).encode()).has_acknowledged_input)
	expect(not Protocol.ServerFrame.decode(PackedByteArray()).has_acknowledged_input)


func test_text_survives_at_every_length_boundary() -> void:
	for letter: String in ["a", "ж", "語", "🐺"]:
		for count: int in [0, 1, 127, 128, 254, 255, 256, 20_000]:
			var text := letter.repeat(count)
			expect_equal(_round_trip(Frames.notices([{on_screen = text}])).notices[0].on_screen, text)


func test_negative_and_64_bit_numbers_survive() -> void:
	for number: int in [1 << 32, (1 << 53) + 1, 0x7FFFFFFFFFFFFFFF, -1]:
		expect_equal(_round_trip(Frames.frame({tick = number})).tick, number)
	for number: int in [-1, -64, -0x80000000, 0x7FFFFFFF]:
		var entity := Frames.entity(1, number, "Bob", Vector3.ZERO, {appearance = {hair = number, face = 0}})
		entity.pose.x = number
		entity = _round_trip(Frames.frame({entered = [entity]})).entered[0]
		expect_equal([entity.id, entity.pose.x, entity.appearance], [number, number, {hair = number, face = 0}])


func test_lists_are_read_packed_or_not() -> void:
	var frame := Protocol.ServerFrame.decode("1805".hex_decode() + "1a0701ac02ffffff7f".hex_decode())
	expect_equal(Array(frame.left), [5, 1, 300, 0xFFFFFFF])


func test_unknown_fields_of_every_wire_type_are_skipped() -> void:
	var writer := WireWriter.new()
	writer.write_varint(900, -5)
	writer.write_string(901, "new")
	writer.write_float(902, 1.5)
	writer.append_varint(903 << 3 | 1)
	writer.bytes.append_array("0102030405060708".hex_decode())
	writer.write_varint(7, 42)
	expect_equal(Protocol.ServerFrame.decode(writer.bytes).tick, 42)


func test_bad_bytes_are_refused() -> void:
	for hex: String in ["0a05", "38", "38ffffffffffffffffffff01", "0a01" + "5a01" + "61", "120180", "00", "0b", "3d00"]:
		expect(Protocol.ServerFrame.decode(hex.hex_decode()) == null, "%s was read" % hex)


func test_a_frame_cut_at_any_byte_never_raises_an_error() -> void:
	var bytes := Frames.frame({entered = [Frames.entity(1, 2, "Bob", Vector3.ONE, {size = Vector3.ONE})]}).encode()
	for length in range(1, bytes.size()):
		expect(Protocol.ServerFrame.decode(bytes.slice(0, length)) == null)


func test_endless_nesting_is_refused() -> void:
	var widget: Protocol.Widget = Frames.fill(Protocol.Widget.new(), {text = "core"})
	for depth in 60:
		widget = Frames.fill(
			Protocol.Widget.new(), {list = Frames.fill(Protocol.WidgetList.new(), {widgets = [widget]})}
		)
	var window: Protocol.ScriptWindow = Frames.fill(Protocol.ScriptWindow.new(), {widgets = [widget]})
	expect(_round_trip(Frames.notices([{window = window}])) == null)


func test_whole_numbers_in_json_stay_whole() -> void:
	expect_equal(Json.parse('{"a": [1, 2.5, {"b": -9007199254740992}]}'), {a = [1, 2.5, {b = -(1 << 53)}]})
	expect_equal(Json.stringify({a = [1, 2.0, 0.1, null, true]}), '{"a":[1,2,0.1,null,true]}')
	expect_equal([Json.parse(""), Json.parse("{")], [null, null])


func test_json_escapes_what_it_must() -> void:
	var text := 'a"\\\n\u000b語'
	expect_equal(Json.stringify(text), r'"a\"\\\u000a\u000b語"')
	expect_equal(Json.parse(Json.stringify(text)), text)


func test_values_that_json_cannot_hold_are_named() -> void:
	var endless := []
	endless.append(endless)
	expect("itself" in Json.find_error(endless))
	endless.clear()
	expect("Vector3" in Json.find_error({at = [Vector3.ONE]}))
	expect("key of type int" in Json.find_error({1: 2}))
	expect("nan" in Json.find_error(NAN))
	expect_equal(Json.find_error({a = PackedStringArray(["b"])}), "")


func _round_trip(frame: Protocol.ServerFrame) -> Protocol.ServerFrame:
	return Protocol.ServerFrame.decode(frame.encode())
