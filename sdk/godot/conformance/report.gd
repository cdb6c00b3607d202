## Describes a client's view and its events as the conformance scenarios expect them.

const Protocol := preload("res://addons/marchland/protocol.gd")

var _client: MarchlandClient
var _events: Array[Array] = []
var _object_numbers: Dictionary[MarchlandEntity, int] = {}


func _init(client: MarchlandClient) -> void:
	_client = client
	for event: String in ["bag_changed", "trade_completed", "teleported"]:
		client.connect(event, func() -> void: _events.append([event]))
	for event: String in ["window_closed", "invited", "corrected"]:
		client.connect(event, func(value: Variant) -> void: _events.append([event, value]))
	for event: String in ["disconnected", "refused"]:
		client.connect(event, func(result: MarchlandResult) -> void: _events.append([event, result.reason]))
	for event: String in ["entity_entered", "entity_left"]:
		client.connect(event, func(entity: MarchlandEntity) -> void: _events.append([event, entity.name]))
	client.entity_entered.connect(_number_of)
	client.state_changed.connect(_on_state_changed)
	client.entity_hit.connect(_on_entity_hit)
	client.property_changed.connect(_on_property_changed)
	client.chat_received.connect(_on_chat_received)
	client.custom_received.connect(_on_custom_received)
	client.window_changed.connect(_on_window_changed)


static func to_list(vector: Vector3) -> Array[float]:
	return [vector.x, vector.y, vector.z]


func view() -> Dictionary:
	var cooldowns := {}
	for ability in _client.sheet.abilities:
		cooldowns[ability.cooldown_group] = _client.cooldown_left_ms(ability.cooldown_group)
	cooldowns["consumables"] = _client.cooldown_left_ms("consumables")
	var windows := {}
	for window: Protocol.ScriptWindow in _client.windows.values():
		windows[window.name] = {title = window.title, texts = [], actions = []}
		_collect_widgets(window.widgets, windows[window.name])
	var theirs := _client.trade.theirs
	return {
		state = _name_of(_client.state, MarchlandClient.State),
		secret = _client.secret,
		me = _client.me.id if _client.me else 0,
		characters = _each(_client.account.characters, "name"),
		entities = _client.entities.values().map(_describe_entity),
		bag = _client.bag.stacks.map(_pick.bind(["id", "item", "count"])),
		abilities = _each(_client.sheet.abilities, "id"),
		cooldowns_left_ms = cooldowns,
		party = _client.party.members,
		trade =
		{
			with = _client.trade.with,
			theirs = (theirs.stacks.map(_pick.bind(["item", "count"])) as Variant) if theirs else null,
			requests = _client.trade.suitors,
		},
		dialogue = {text = _client.dialogue.text, choices = _each(_client.dialogue.choices, "id")},
		windows = windows,
		catalog =
		{
			items = _names(_client.catalog.items),
			abilities = _names(_client.catalog.abilities),
			effects = _names(_client.catalog.effects),
		},
		events = _events,
	}


func _describe_entity(entity: MarchlandEntity) -> Dictionary:
	var effects := {}
	for id in entity.vitals.effects:
		effects[id] = entity.effect_left_ms(id)
	return {
		id = entity.id,
		object = _number_of(entity),
		name = entity.name,
		template = entity.template,
		position = to_list(entity.position),
		server_position = to_list(entity.server_position),
		zone = [entity.zone.x, entity.zone.y],
		resources = entity.vitals.resources,
		is_dead = entity.vitals.is_dead,
		properties = entity.properties,
		cast_left_ms = entity.cast_left_ms(),
		effects_left_ms = effects,
	}


func _collect_widgets(widgets: Array[Protocol.Widget], window: Variant) -> void:
	var texts: Array = window["texts"]
	var actions: Array = window["actions"]
	for widget in widgets:
		match widget.kind:
			Protocol.Widget.Kind.TEXT:
				texts.append(widget.text)
			Protocol.Widget.Kind.BUTTON:
				actions.append(widget.button.action)
			Protocol.Widget.Kind.LIST:
				_collect_widgets(widget.list.widgets, window)


func _number_of(entity: MarchlandEntity) -> int:
	return _object_numbers.get_or_add(entity, _object_numbers.size() + 1)


func _name_of(value: int, values: Dictionary) -> String:
	return str(values.find_key(value)).to_lower()


func _each(messages: Array, field: String) -> Array:
	return messages.map(func(message: Object) -> Variant: return message.get(field))


func _pick(message: Object, fields: Array) -> Dictionary:
	var picked := {}
	for field: String in fields:
		picked[field] = message.get(field)
	return picked


func _names(definitions: Dictionary) -> Dictionary:
	var names := {}
	for id: String in definitions:
		names[id] = definitions[id]["name"]
	return names


func _on_state_changed(state: MarchlandClient.State) -> void:
	_events.append(["state_changed", _name_of(state, MarchlandClient.State)])


func _on_entity_hit(entity: MarchlandEntity, hit: Protocol.Hit) -> void:
	_events.append(["entity_hit", entity.name, hit.amount])


func _on_property_changed(entity: MarchlandEntity, name: String, value: Variant) -> void:
	_events.append(["property_changed", entity.name, name, value])


func _on_chat_received(line: MarchlandChatLine) -> void:
	_events.append(["chat_received", _name_of(line.channel, Protocol.Channel), line.from, line.text])


func _on_custom_received(name: String, value: Variant) -> void:
	_events.append(["custom_received", name, value])


func _on_window_changed(window: Protocol.ScriptWindow) -> void:
	_events.append(["window_changed", window.name])
