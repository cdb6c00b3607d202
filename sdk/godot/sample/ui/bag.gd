extends PanelContainer
## The player's items, each with a button to use, wear or take it off.

const Controls := preload("../controls.gd")
const Palette := preload("../palette.gd")
const Parts := preload("parts.gd")

const ROW_HEIGHT := 32
const MAX_ROWS := 12

@export var client: MarchlandClient
@export var controls: Controls

var _title: Label
var _scroll := ScrollContainer.new()
var _rows: BoxContainer


func _ready() -> void:
	hide()
	var column := Parts.box(self)
	_title = Parts.label(column, "Bag", Palette.GOLD)
	_scroll.horizontal_scroll_mode = ScrollContainer.SCROLL_MODE_DISABLED
	column.add_child(_scroll)
	_rows = Parts.box(_scroll)
	client.bag_changed.connect(_rebuild)
	client.catalog_changed.connect(_rebuild)


func _unhandled_key_input(event: InputEvent) -> void:
	if event.is_action_pressed("bag"):
		visible = not visible


func _rebuild() -> void:
	Parts.clear(_rows)
	var carried := 0
	for stack in client.bag.stacks:
		carried += 0 if stack.worn else 1
		_add_row(stack)
	_title.text = "Bag  %d / %d" % [carried, client.bag.size]
	_scroll.custom_minimum_size.y = ROW_HEIGHT * mini(client.bag.stacks.size(), MAX_ROWS)


func _add_row(stack: MarchlandProtocol.Stack) -> void:
	var row := Parts.box(_rows, false)
	row.custom_minimum_size.y = ROW_HEIGHT - 4
	Parts.label(row, "•", Palette.of(stack.item)).add_theme_font_size_override("font_size", 20)
	var text := Parts.item_name(client, stack.item, stack.data)
	var caption := Parts.label(row, "%s × %d" % [text, stack.count] if stack.count > 1 else text)
	caption.size_flags_horizontal = SIZE_EXPAND_FILL
	caption.text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
	var item: MarchlandProtocol.Item = client.bag.items.get(stack.item, MarchlandProtocol.Item.new())
	if stack.worn:
		Parts.button(row, "Take off", controls.send.bind(client.unequip.bind(stack.id)))
	elif item.slot:
		Parts.button(row, "Equip", controls.send.bind(client.equip.bind(stack.id)))
	elif item.is_consumable:
		Parts.button(row, "Use", controls.send.bind(client.consume.bind(stack.id)))
