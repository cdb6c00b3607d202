## Reads protobuf values from the bytes of one message.
##
## Bad bytes set [member has_failed] and move [member offset] to the end, so callers check only once, afterwards.

const MAX_DEPTH := 100
const WIRE_VARINT := 0
const WIRE_FIXED64 := 1
const WIRE_DELIMITED := 2
const WIRE_FIXED32 := 5
const ENTRY_KEY_TAG := 1 << 3 | WIRE_DELIMITED

var offset := 0
var has_failed := false

var _bytes: PackedByteArray
var _size: int
var _depth := 0


func _init(bytes: PackedByteArray) -> void:
	_bytes = bytes
	_size = bytes.size()


## Begins a message, and returns the offset of its end. The outermost message has no length before it.
func open_message() -> int:
	_depth += 1
	if _depth == 1:
		return _size
	if _depth > MAX_DEPTH:
		_fail()
	return _read_end()


## Ends a message, whose last field must not have run past [param end].
func close_message(end: int) -> void:
	_depth -= 1
	if offset != end:
		_fail()


func read_varint() -> int:
	var value := 0
	var shift := 0
	while offset < _size and shift < 64:
		var byte := _bytes[offset]
		offset += 1
		if byte < 0x80:
			return value | byte << shift
		value |= (byte & 0x7F) << shift
		shift += 7
	_fail()
	return 0


func read_zigzag() -> int:
	var value := read_varint() & 0xFFFFFFFF
	return (value >> 1) ^ -(value & 1)


func read_bool() -> bool:
	return read_varint() != 0


func read_float() -> float:
	_advance(4)
	return 0.0 if has_failed else _bytes.decode_float(offset - 4)


func read_string() -> String:
	return _read_bytes().get_string_from_utf8()


func read_point() -> Vector3:
	var point := Vector3.ZERO
	var end := open_message()
	while offset < end:
		var tag := read_varint()
		var axis := (tag >> 3) - 1
		if tag & 7 == WIRE_FIXED32 and axis >= Vector3.AXIS_X and axis <= Vector3.AXIS_Z:
			point[axis] = read_float()
		else:
			skip(tag)
	close_message(end)
	return point


## Reads a packed list of 32-bit numbers. Every move goes through this loop, so it makes no call for each number.
func read_varints() -> PackedInt64Array:
	var values := PackedInt64Array()
	var value := 0
	var shift := 0
	for byte in _read_bytes():
		if byte >= 0x80:
			value |= (byte & 0x7F) << shift
			shift += 7
			if shift > 28:
				break
		elif shift:
			values.append(value | byte << shift)
			value = 0
			shift = 0
		else:
			values.append(byte)
	if shift:
		_fail()
	return values


func read_zigzags() -> PackedInt64Array:
	var values := read_varints()
	for index in values.size():
		var value := values[index]
		values[index] = (value >> 1) ^ -(value & 1)
	return values


## Reads one entry of a map into [param map]. An entry with no value has [param zero].
func read_entry(map: Dictionary, value_tag: int, read_value: Callable, zero: Variant) -> void:
	var key := ""
	var value: Variant = zero
	var end := open_message()
	while offset < end:
		var tag := read_varint()
		if tag == ENTRY_KEY_TAG:
			key = read_string()
		elif tag == value_tag:
			value = read_value.call()
		else:
			skip(tag)
	close_message(end)
	map[key] = value


## Passes over the value of a field that this library does not know.
func skip(tag: int) -> void:
	if tag < 1 << 3:
		_fail()
		return
	match tag & 7:
		WIRE_VARINT:
			read_varint()
		WIRE_FIXED64:
			_advance(8)
		WIRE_DELIMITED:
			offset = _read_end()
		WIRE_FIXED32:
			_advance(4)
		_:
			_fail()


func _read_bytes() -> PackedByteArray:
	var end := _read_end()
	var bytes := _bytes.slice(offset, end)
	offset = end
	return bytes


func _read_end() -> int:
	var length := read_varint()
	if length < 0 or length > _size - offset:
		_fail()
		return _size
	return offset + length


func _advance(count: int) -> void:
	offset += count
	if offset > _size:
		_fail()


func _fail() -> void:
	has_failed = true
	offset = _size
