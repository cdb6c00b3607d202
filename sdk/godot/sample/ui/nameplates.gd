extends Control
## Draws names, health bars and speech over entities' heads, and the numbers that rise from hits.

const Palette := preload("../palette.gd")

const NAME_RANGE_M := 22.0
const PLATE_SIZE := Vector2(76, 22)
const BAR_SIZE := Vector2(54, 6)
const NUMBER_MS := 1300.0
const SPEECH_MS := 5000.0
const MAX_SPEECH_LENGTH := 48

@export var client: MarchlandClient

var _numbers: Array[Caption] = []
var _drift_px := 1.0
var _speech: Dictionary[MarchlandEntity, Caption] = {}


func _ready() -> void:
	client.entity_hit.connect(_on_entity_hit)
	client.chat_received.connect(_on_chat_received)
	client.entity_left.connect(func(entity: MarchlandEntity) -> void: _speech.erase(entity))


func _process(_delta: float) -> void:
	while _numbers and _numbers[0].age_ms() > NUMBER_MS:
		_numbers.pop_front()
	queue_redraw()


func _draw() -> void:
	if not client.me:
		return
	var camera := get_viewport().get_camera_3d()
	var taken: Array[Rect2] = []
	# A plate that would cover another is left out, so the target's and the player's come first.
	for entity: MarchlandEntity in (
		[client.entities.get(client.me.target, client.me), client.me] + client.entities.values()
	):
		var head := _above_head(entity)
		if head.distance_to(client.me.position) > NAME_RANGE_M or camera.is_position_behind(head):
			continue
		var point := camera.unproject_position(head).round()
		var plate := Rect2(point - PLATE_SIZE / 2.0, PLATE_SIZE)
		if not taken.any(plate.intersects):
			taken.append(plate)
			_draw_plate(entity, point)
	for entity in _speech:
		var head := _above_head(entity)
		if _speech[entity].age_ms() < SPEECH_MS and not camera.is_position_behind(head):
			_draw_bubble(_speech[entity].text, camera.unproject_position(head).round() + Vector2(0, -34))
	for number in _numbers:
		var progress := number.age_ms() / NUMBER_MS
		var point := camera.unproject_position(number.position) + Vector2(number.drift_px, -24.0) * sqrt(progress)
		_draw_text(number.text, point, 24, Color(number.colour, 1.0 - pow(progress, 4.0)))


func _above_head(entity: MarchlandEntity) -> Vector3:
	return entity.position + Vector3.UP * (0.8 if entity.pile else entity.height_m * 1.15 + 0.5)


func _draw_plate(entity: MarchlandEntity, point: Vector2) -> void:
	var most: int = entity.build.max_resources.get(client.world.health, 0)
	var health: int = entity.vitals.resources.get(client.world.health, 0)
	if most > 0 and not entity.vitals.is_dead and (health < most or entity.id == client.me.target):
		var bar := Rect2(point - Vector2(BAR_SIZE.x / 2.0, 0), BAR_SIZE)
		draw_rect(bar.grow(1), Color(0, 0, 0, 0.75))
		bar.size.x *= float(health) / most
		draw_rect(bar, Palette.ENEMY if entity.is_attackable else Palette.FRIEND)
	var colour := Palette.PLAYER if entity.is_player else Palette.GOLD if entity.talks else Color.WHITE
	_draw_text(entity.name, point + Vector2(0, -5), 13, colour)


func _draw_bubble(text: String, point: Vector2) -> void:
	var font := get_theme_default_font()
	var width := font.get_string_size(text, HORIZONTAL_ALIGNMENT_LEFT, -1, 13).x
	draw_style_box(
		get_theme_stylebox("panel", "PanelContainer"), Rect2(point.x - width / 2.0 - 8, point.y - 17, width + 16, 25)
	)
	draw_string(font, point - Vector2(width / 2.0, 0), text, HORIZONTAL_ALIGNMENT_LEFT, -1, 13)


func _draw_text(text: String, point: Vector2, font_size: int, colour: Color) -> void:
	var font := get_theme_default_font()
	var start := point - Vector2(font.get_string_size(text, HORIZONTAL_ALIGNMENT_LEFT, -1, font_size).x / 2.0, 0)
	draw_string_outline(font, start, text, HORIZONTAL_ALIGNMENT_LEFT, -1, font_size, 5, Color(0, 0, 0, 0.8 * colour.a))
	draw_string(font, start, text, HORIZONTAL_ALIGNMENT_LEFT, -1, font_size, colour)


func _on_entity_hit(entity: MarchlandEntity, hit: MarchlandProtocol.Hit) -> void:
	var number := Caption.new(str(hit.amount))
	number.position = entity.position + Vector3.UP * entity.height_m * 0.7
	# Numbers drift to alternate sides, so that two in a row stay apart.
	_drift_px = -signf(_drift_px) * randf_range(40.0, 80.0)
	number.drift_px = _drift_px
	number.colour = Palette.ENEMY if entity == client.me else Palette.GOLD
	match hit.outcome:
		MarchlandProtocol.Hit.Outcome.CRITICAL:
			number.text += "!"
		MarchlandProtocol.Hit.Outcome.HEALED:
			number.text = "+" + number.text
			number.colour = Palette.FRIEND
		MarchlandProtocol.Hit.Outcome.MISSED, MarchlandProtocol.Hit.Outcome.EVADED:
			number.text = "Miss"
			number.colour = Palette.MUTED
	_numbers.append(number)


func _on_chat_received(line: MarchlandChatLine) -> void:
	if line.entity:
		var is_long := line.text.length() > MAX_SPEECH_LENGTH
		_speech[line.entity] = Caption.new(line.text.left(MAX_SPEECH_LENGTH) + "…" if is_long else line.text)


## Text that is shown for a while.
class Caption:
	var text: String
	var colour: Color
	var position: Vector3
	var drift_px: float

	var _began_ms := Time.get_ticks_msec()

	func _init(shown: String) -> void:
		text = shown

	func age_ms() -> float:
		return Time.get_ticks_msec() - _began_ms
