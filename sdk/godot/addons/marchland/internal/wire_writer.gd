## Writes the protobuf fields of one message. Each method takes the field's number and its value.

const WireReader := preload("wire_reader.gd")

const INT64_MAX := 0x7FFFFFFFFFFFFFFF

var bytes := PackedByteArray()


static func to_zigzag(value: int) -> int:
	return 2 * value if value >= 0 else -2 * value - 1


func write_varint(number: int, value: int) -> void:
	append_varint(number << 3 | WireReader.WIRE_VARINT)
	append_varint(value)


func write_zigzag(number: int, value: int) -> void:
	write_varint(number, to_zigzag(value))


func write_bool(number: int, value: bool) -> void:
	write_varint(number, int(value))


func write_float(number: int, value: float) -> void:
	append_varint(number << 3 | WireReader.WIRE_FIXED32)
	bytes.resize(bytes.size() + 4)
	bytes.encode_float(bytes.size() - 4, value)


func write_string(number: int, value: String) -> void:
	write_bytes(number, value.to_utf8_buffer())


func write_bytes(number: int, value: PackedByteArray) -> void:
	append_varint(number << 3 | WireReader.WIRE_DELIMITED)
	append_varint(value.size())
	bytes.append_array(value)


func write_point(number: int, value: Vector3) -> void:
	var start := bytes.size()
	for axis in 3:
		if value[axis] != 0.0:
			write_float(axis + 1, value[axis])
	_enclose(number, start)


func write_varints(number: int, values: PackedInt64Array) -> void:
	var start := bytes.size()
	for value in values:
		append_varint(value)
	_enclose(number, start)


func write_zigzags(number: int, values: PackedInt64Array) -> void:
	var start := bytes.size()
	for value in values:
		append_varint(to_zigzag(value))
	_enclose(number, start)


## Appends a number with no tag before it.
func append_varint(value: int) -> void:
	if value < 0:
		# GDScript does not shift negative numbers, so the sign bit is moved apart from the rest.
		bytes.append(value & 0x7F | 0x80)
		value = (value & INT64_MAX) >> 7 | 1 << 56
	while value >= 0x80:
		bytes.append(value & 0x7F | 0x80)
		value >>= 7
	bytes.append(value)


## Turns all that was written from [param start] on into one delimited field.
func _enclose(number: int, start: int) -> void:
	var content := bytes.slice(start)
	bytes.resize(start)
	write_bytes(number, content)
