## The controls that panels are built from. All text goes into plain labels, so no player or script can inject markup.

const TEXT := Color("f0ede3")


static func label(parent: Control, text: String, colour := TEXT) -> Label:
	var node := Label.new()
	node.text = text
	node.auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	node.add_theme_color_override("font_color", colour)
	parent.add_child(node)
	return node


static func paragraph(parent: Control, text: String, colour := TEXT) -> Label:
	var node := label(parent, text, colour)
	node.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	node.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	node.custom_minimum_size.x = 120
	return node


## The button takes no focus, so that keys keep steering the player.
static func button(parent: Control, text: String, on_pressed: Callable) -> Button:
	var node := Button.new()
	node.text = text
	node.focus_mode = Control.FOCUS_NONE
	node.pressed.connect(on_pressed)
	parent.add_child(node)
	return node


static func field(parent: Control, placeholder: String, text := "") -> LineEdit:
	var node := LineEdit.new()
	node.placeholder_text = placeholder
	node.text = text
	node.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	parent.add_child(node)
	return node


static func box(parent: Control, is_vertical := true) -> BoxContainer:
	var node := BoxContainer.new()
	node.vertical = is_vertical
	node.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	parent.add_child(node)
	return node


## Styles a bar whose value runs from 0 to 1, and returns the label across it.
static func style_bar(bar: ProgressBar, colour: Color, height: float) -> Label:
	bar.max_value = 1.0
	bar.step = 0.0
	bar.show_percentage = false
	bar.self_modulate = colour
	bar.custom_minimum_size.y = height
	var caption := label(bar, "")
	caption.add_theme_font_size_override("font_size", int(height) - 5)
	caption.horizontal_alignment = HORIZONTAL_ALIGNMENT_CENTER
	caption.vertical_alignment = VERTICAL_ALIGNMENT_CENTER
	caption.set_anchors_and_offsets_preset(Control.PRESET_FULL_RECT)
	caption.grow_vertical = Control.GROW_DIRECTION_BOTH
	return caption


static func clear(parent: Control) -> void:
	for child in parent.get_children():
		parent.remove_child(child)
		child.queue_free()


## The name of a stack. A script may have given it one of its own.
static func item_name(client: MarchlandClient, item: String, data: String) -> String:
	var fields: Variant = JSON.parse_string(data) if data else null
	if fields is Dictionary and "name" in fields:
		return str(fields["name"])
	return client.catalog.items[item].name if item in client.catalog.items else item
