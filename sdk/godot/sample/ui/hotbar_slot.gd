extends Button
## One ability's button, with its key and its cooldown.

const Palette := preload("../palette.gd")

const SIZE := Vector2(62, 66)
const ICON_MIDDLE := Vector2(31, 27)

var _client: MarchlandClient
var _ability: MarchlandProtocol.Ability
var _key: String
var _title: String


func _init(client: MarchlandClient, ability: MarchlandProtocol.Ability, key: String) -> void:
	_client = client
	_ability = ability
	_key = key
	custom_minimum_size = SIZE
	focus_mode = FOCUS_NONE
	_title = ability.name if ability.name else "Attack" if ability.is_aimed else ability.id.capitalize()
	tooltip_text = ("%s\n%s" % [_title, ability.description]).strip_edges()


func _ready() -> void:
	add_theme_stylebox_override("normal", get_theme_stylebox("panel", "PanelContainer"))


func _process(_delta: float) -> void:
	queue_redraw()


func _draw() -> void:
	var font := get_theme_default_font()
	_draw_icon(Palette.of(_ability.id))
	draw_string(font, Vector2(5, 14), _key, HORIZONTAL_ALIGNMENT_LEFT, -1, 11, Palette.GOLD)
	draw_string(font, Vector2(1, 59), _title, HORIZONTAL_ALIGNMENT_CENTER, size.x - 2, 10)
	var left_ms := _client.cooldown_left_ms(_ability.cooldown_group)
	if left_ms > 0.0:
		var height := (size.y - 4) * left_ms / maxf(left_ms, _ability.cooldown_ms)
		draw_rect(Rect2(2, size.y - 2 - height, size.x - 4, height), Color(0, 0, 0, 0.62))
		var seconds := str(ceili(left_ms / 1000.0))
		draw_string_outline(font, Vector2(0, 35), seconds, HORIZONTAL_ALIGNMENT_CENTER, size.x, 20, 5, Color.BLACK)
		draw_string(font, Vector2(0, 35), seconds, HORIZONTAL_ALIGNMENT_CENTER, size.x, 20)


func _draw_icon(colour: Color) -> void:
	draw_set_transform(ICON_MIDDLE, PI / 4.0)
	match _ability.kind:
		MarchlandProtocol.Ability.Kind.MELEE:
			draw_colored_polygon(
				[Vector2(0, -20), Vector2(4, -13), Vector2(3, 8), Vector2(-3, 8), Vector2(-4, -13)], colour
			)
			draw_rect(Rect2(-8, 8, 16, 3), Palette.GOLD)
			draw_rect(Rect2(-2, 11, 4, 7), Palette.GOLD)
		MarchlandProtocol.Ability.Kind.SHOT:
			draw_colored_polygon([Vector2(-8, -5), Vector2(8, -5), Vector2(0, 21)], colour.darkened(0.25))
			draw_circle(Vector2(0, -6), 8, colour, true, -1, true)
			draw_circle(Vector2(0, -7), 4, colour.lightened(0.7), true, -1, true)
		MarchlandProtocol.Ability.Kind.HEAL:
			draw_set_transform(ICON_MIDDLE)
			draw_rect(Rect2(-13, -4, 26, 8), colour)
			draw_rect(Rect2(-4, -13, 8, 26), colour)
		MarchlandProtocol.Ability.Kind.AREA:
			draw_circle(Vector2.ZERO, 14, colour, false, 2, true)
			draw_circle(Vector2.ZERO, 8, colour, false, 2, true)
			draw_circle(Vector2.ZERO, 3, colour.lightened(0.7), true, -1, true)
		_:
			draw_rect(Rect2(-10, -10, 20, 20), colour, false, 2, true)
			draw_rect(Rect2(-5, -5, 10, 10), colour.lightened(0.5))
	draw_set_transform(Vector2.ZERO)
