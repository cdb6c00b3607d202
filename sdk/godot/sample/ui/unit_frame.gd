extends PanelContainer
## The name, resources and effects of the player or of its target.

const Palette := preload("../palette.gd")
const Parts := preload("parts.gd")

const OTHER_RESOURCES: Array[Color] = [Color("b08a34"), Color("3c74c9"), Color("8a5bc0")]

@export var client: MarchlandClient
@export var shows_target := false

var _name: Label
var _level: Label
var _bars: BoxContainer
var _effects: Label
var _resources: Array[String] = []


func _ready() -> void:
	var column := Parts.box(self)
	var heading := Parts.box(column, false)
	_name = Parts.label(heading, "", Palette.GOLD)
	_name.size_flags_horizontal = SIZE_EXPAND_FILL
	_level = Parts.label(heading, "", Palette.MUTED)
	_bars = Parts.box(column)
	_effects = Parts.paragraph(column, "", Palette.MUTED)


func _process(_delta: float) -> void:
	var entity := client.me
	if entity and shows_target:
		entity = client.entities.get(entity.target)
	visible = entity != null
	if not entity:
		return
	_name.text = entity.name
	_level.text = "Level %d" % entity.build.level
	_show_resources(entity)
	var effects := PackedStringArray()
	for effect in entity.vitals.effect_details:
		effects.append("%s %d s" % [effect.name, ceili(entity.effect_left_ms(effect.id) / 1000.0)])
	_effects.text = ", ".join(effects)
	_effects.visible = not effects.is_empty()


func _show_resources(entity: MarchlandEntity) -> void:
	var most := entity.build.max_resources
	var resources: Array[String] = most.keys().filter(func(id: String) -> bool: return most[id] > 0)
	resources.sort()
	if client.world.health in resources:
		resources.erase(client.world.health)
		resources.push_front(client.world.health)
	if resources != _resources:
		_rebuild_bars(resources)
	for index in resources.size():
		var bar: ProgressBar = _bars.get_child(index)
		var caption: Label = bar.get_child(0)
		var left: int = entity.vitals.resources.get(resources[index], 0)
		bar.value = float(left) / most[resources[index]]
		caption.text = "%d / %d %s" % [left, most[resources[index]], resources[index]]
		if resources[index] == client.world.health:
			bar.self_modulate = (Palette.ENEMY if entity.is_attackable else Palette.FRIEND).darkened(0.25)


func _rebuild_bars(resources: Array[String]) -> void:
	_resources = resources
	Parts.clear(_bars)
	for index in resources.size():
		var bar := ProgressBar.new()
		_bars.add_child(bar)
		Parts.style_bar(bar, OTHER_RESOURCES[(index - 1) % OTHER_RESOURCES.size()], 16)
