## JSON in which whole numbers stay whole. The engine reads every number as a float, and writes some values as
## text that is not JSON.

const MAX_DEPTH := 64
## Up to here, a float holds every whole number exactly.
const MAX_EXACT_INTEGER := float(1 << 53)


## Returns null for text that is empty or is not JSON.
static func parse(text: String) -> Variant:
	var parser := JSON.new()
	return _restore_integers(parser.data) if text and parser.parse(text) == OK else null


## Writes a value in which [method find_error] finds nothing.
static func stringify(value: Variant) -> String:
	var parts := PackedStringArray()
	match typeof(value):
		TYPE_STRING, TYPE_STRING_NAME:
			return _quote(str(value))
		TYPE_DICTIONARY:
			for key: Variant in value:
				parts.append("%s:%s" % [_quote(str(key)), stringify(value[key])])
			return "{%s}" % ",".join(parts)
	if _is_list(value):
		for element: Variant in value:
			parts.append(stringify(element))
		return "[%s]" % ",".join(parts)
	return JSON.stringify(_restore_integers(value), "", false, true)


## Says why JSON cannot hold [param value], or returns an empty string if it can.
static func find_error(value: Variant, depth := 0) -> String:
	if depth > MAX_DEPTH:
		return "it is nested more than %d deep, or contains itself" % MAX_DEPTH
	if value is Dictionary or _is_list(value):
		return _find_error_inside(value, depth + 1)
	if value is float:
		var number: float = value
		return "" if is_finite(number) else "it has the number %s" % number
	if typeof(value) in [TYPE_NIL, TYPE_BOOL, TYPE_INT, TYPE_STRING, TYPE_STRING_NAME]:
		return ""
	return "it has a value of type %s" % type_string(typeof(value))


static func _find_error_inside(collection: Variant, depth: int) -> String:
	for element: Variant in collection:
		if collection is Dictionary and not (element is String or element is StringName):
			return "it has a key of type %s" % type_string(typeof(element))
		var error := find_error(collection[element] if collection is Dictionary else element, depth)
		if error:
			return error
	return ""


static func _is_list(value: Variant) -> bool:
	return typeof(value) >= TYPE_ARRAY


static func _quote(text: String) -> String:
	var escaped := text.replace("\\", "\\\\").replace('"', '\\"')
	for code in range(1, 0x20):
		escaped = escaped.replace(char(code), "\\u%04x" % code)
	return '"%s"' % escaped


static func _restore_integers(value: Variant) -> Variant:
	if value is float:
		var number: float = value
		if number == floorf(number) and absf(number) <= MAX_EXACT_INTEGER:
			return int(number)
	elif value is Array:
		var list: Array = value
		return list.map(_restore_integers)
	elif value is Dictionary:
		for key: Variant in value:
			value[key] = _restore_integers(value[key])
	return value
