## Finds the requests that must not be sent. The server ends the session over some of them, and the wire's 32 bits
## would turn others into a different request.

const Protocol := preload("../protocol.gd")

const INT32_MAX := 0x7FFFFFFF
const UINT32_MAX := 0xFFFFFFFF
const FLOAT32_MAX := 3.4028234e38
const MAX_ANIMATION_ID := 255
const UUID_PATTERN := r"^[[:xdigit:]]{8}(-?[[:xdigit:]]{4}){3}-?[[:xdigit:]]{12}\z"

static var _uuid := RegEx.create_from_string(UUID_PATTERN)


## Says what is wrong with [param message], or returns an empty string.
static func find_error(message: Protocol.ClientMessage) -> String:
	var errors := PackedStringArray()
	match message.kind:
		Protocol.ClientMessage.Kind.GO_TO:
			errors = [_check_position(message.go_to)]
		Protocol.ClientMessage.Kind.TURN:
			errors = [_check_finite("a heading", message.turn)]
		Protocol.ClientMessage.Kind.ANIMATE:
			errors.append(_check_range("an animation's id", message.animate.id, MAX_ANIMATION_ID))
			errors.append(_check_finite("an animation's value", message.animate.value))
		Protocol.ClientMessage.Kind.TARGET:
			errors = [_check_entity(message.target)]
		Protocol.ClientMessage.Kind.ACT:
			errors = [_check_ability(message.act.ability), _check_entity(message.act.target)]
			errors.append(_check_position(message.act.point))
		Protocol.ClientMessage.Kind.AUTO_ATTACK:
			errors = [_check_entity(message.auto_attack.target)]
		Protocol.ClientMessage.Kind.PET_ORDER:
			errors = [_check_entity(message.pet_order.target)]
		Protocol.ClientMessage.Kind.PICK_UP:
			errors = [_check_entity(message.pick_up)]
		Protocol.ClientMessage.Kind.TALK:
			errors = [_check_entity(message.talk.npc)]
		Protocol.ClientMessage.Kind.EQUIP:
			errors = [_check_stack(message.equip)]
		Protocol.ClientMessage.Kind.UNEQUIP:
			errors = [_check_stack(message.unequip)]
		Protocol.ClientMessage.Kind.CONSUME:
			errors = [_check_stack(message.consume)]
		Protocol.ClientMessage.Kind.DROP:
			errors = _check_portions([message.drop])
		Protocol.ClientMessage.Kind.DESTROY:
			errors = _check_portions([message.destroy])
		Protocol.ClientMessage.Kind.SPLIT:
			errors = _check_portions([message.split])
		Protocol.ClientMessage.Kind.MERGE:
			errors = [_check_stack(message.merge.from), _check_stack(message.merge.into)]
		Protocol.ClientMessage.Kind.OFFER:
			errors = _check_portions(message.offer.portions)
			errors.append(_check_entity(message.offer.with))
	for error in errors:
		if error:
			return error
	return ""


static func _check_portions(portions: Array[Protocol.Portion]) -> PackedStringArray:
	var errors := PackedStringArray()
	for portion in portions:
		errors.append(_check_stack(portion.stack))
		errors.append(_check_range("a count", portion.count, UINT32_MAX))
	return errors


static func _check_stack(id: String) -> String:
	return "" if _uuid.search(id) else '"%s" is not the id of a stack in bag.stacks' % id


static func _check_ability(id: String) -> String:
	return "" if id else "the ability's id is empty"


static func _check_position(position: Vector3) -> String:
	return "" if position.is_finite() else "a position must be finite, not %s" % position


static func _check_finite(what: String, value: float) -> String:
	return "" if absf(value) <= FLOAT32_MAX else "%s must be a finite number of 32 bits, not %s" % [what, value]


static func _check_entity(id: int) -> String:
	return _check_range("an entity's id", id, INT32_MAX)


static func _check_range(what: String, value: int, most: int) -> String:
	return "" if value >= 0 and value <= most else "%s must be from 0 to %d, not %d" % [what, most, value]
