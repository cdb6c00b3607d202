extends HBoxContainer
## A slot for each of the player's first ten abilities, on the keys 1 to 9 and 0.

const Controls := preload("../controls.gd")
const HotbarSlot := preload("hotbar_slot.gd")
const Parts := preload("parts.gd")

const KEYS: Array[Key] = [KEY_1, KEY_2, KEY_3, KEY_4, KEY_5, KEY_6, KEY_7, KEY_8, KEY_9, KEY_0]

@export var client: MarchlandClient
@export var controls: Controls


func _ready() -> void:
	client.sheet_changed.connect(_rebuild)


func _unhandled_key_input(event: InputEvent) -> void:
	var key := event as InputEventKey
	var index := KEYS.find(key.physical_keycode)
	if key.pressed and not key.echo and index >= 0 and index < get_child_count():
		controls.use(client.sheet.abilities[index])


func _rebuild() -> void:
	Parts.clear(self)
	for index in mini(client.sheet.abilities.size(), KEYS.size()):
		var ability := client.sheet.abilities[index]
		var slot := HotbarSlot.new(client, ability, OS.get_keycode_string(KEYS[index]))
		slot.pressed.connect(controls.use.bind(ability))
		add_child(slot)
