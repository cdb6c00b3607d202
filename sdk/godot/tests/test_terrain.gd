extends "support/test_case.gd"
## Cells are 1 m wide. The first row of each map is at Z = 0.

const Ground := preload("res://addons/marchland/internal/ground.gd")

var _ground := Ground.new()


func test_a_walker_stops_a_margin_from_a_wall_and_slides_along_it() -> void:
	_draw(["..#", "..#", "..#", "..#"])
	expect_near(_ground.slide(Vector3(0.5, 0, 0.5), Vector3(5, 0, 0)), Vector3(1.8, 0, 0.5))
	expect_near(_ground.slide(Vector3(1.5, 0, 0.5), Vector3(2, 0, 2)), Vector3(1.8, 0, 2.5))


func test_a_walker_goes_round_an_outer_corner_and_stays_in_an_inner_one() -> void:
	_draw(["..#...", "......", "......", "....#.", "...##."])
	expect(_ground.slide(Vector3(1.8, 0, 0.5), Vector3(2, 0, 2)).x > 2.9)
	expect_near(_ground.slide(Vector3(3.5, 0, 3.5), Vector3(3, 0, 3)), Vector3(3.8, 0, 3.8))


func test_a_walker_cannot_slip_between_diagonal_walls() -> void:
	_draw([".#", "#."])
	expect_near(_ground.slide(Vector3(0.5, 0, 0.5), Vector3(2, 0, 2)), Vector3(0.8, 0, 0.8))


func test_a_walker_put_against_a_wall_follows_it_and_is_not_pushed_back() -> void:
	_draw(["..#", "..#", "..#"])
	expect_near(_ground.slide(Vector3(1.99, 0, 0.5), Vector3(1, 0, 2)), Vector3(1.99, 0, 2.5))
	expect_near(_ground.slide(Vector3(2.0, 0, 0.5), Vector3(-1, 0, 0)), Vector3(1, 0, 0.5), 0.02)


func test_missing_tiles_and_the_bounds_are_walls() -> void:
	_draw([])
	expect_near(_ground.slide(Vector3(1, 0, 1), Vector3(-3, 0, 0)), Vector3(0.2, 0, 1))
	var small: Protocol.Map = Frames.fill(Protocol.Map.new(), {max = Vector3(5.5, 0, 5.5), cell_m = 1})
	_ground.set_map(small)
	expect_near(_ground.slide(Vector3(1, 0, 1), Vector3(9, 0, 0)), Vector3(5.3, 0, 1))
	expect(is_nan(_ground.height_at(Vector3(6, 0, 1))))


func test_a_walker_climbs_steps_but_not_cliffs() -> void:
	_draw(["0124"])
	expect_near(_ground.slide(Vector3(0.5, 0, 0.5), Vector3(5, 0, 0)), Vector3(2.8, 2, 0.5))


func test_a_walker_keeps_to_its_layer_on_and_under_a_bridge() -> void:
	_draw([".5.", ".5.", ".5."], [32 + 1, 0])
	expect_near(_ground.slide(Vector3(0.5, 0, 1.5), Vector3(2, 0, 0)), Vector3(2.5, 0, 1.5))
	expect_near(_ground.slide(Vector3(1.5, 5, 0.5), Vector3(2, 0, 2)), Vector3(1.8, 5, 2.5))
	expect_equal([_ground.height_at(Vector3(1.5, 1, 1.5)), _ground.height_at(Vector3(1.5, 4, 1.5))], [0.0, 5.0])


func test_a_step_must_be_one_that_can_be_taken_back() -> void:
	_draw(["11"], [0, 0])
	expect_near(_ground.slide(Vector3(0.5, 0, 0.5), Vector3(1, 0, 0)), Vector3(0.8, 0, 0.5))


func test_a_door_blocks_a_walker_unless_it_closed_on_it() -> void:
	_draw([])
	_ground.obstacles[client] = Rect2(3, 0, 1, 2)
	expect_near(_ground.slide(Vector3(1, 0, 1), Vector3(5, 0, 0)), Vector3(2.8, 0, 1))
	expect_near(_ground.slide(Vector3(3.5, 0, 1), Vector3(2, 0, 0)), Vector3(5.5, 0, 1))


func test_a_random_walk_never_enters_a_wall() -> void:
	_draw(["..#....#", "....#..#", ".#.....#", "...##..#", "#......#", "########"])
	var random := RandomNumberGenerator.new()
	random.seed = 3
	var position := Vector3(0.5, 0, 0.5)
	for move in 2000:
		var end := _ground.slide(position, Vector3(0.5, 0, 0).rotated(Vector3.UP, random.randf() * TAU))
		for part in 11:
			expect(not is_nan(_ground.height_at(position.lerp(end, part / 10.0))), "%s to %s" % [position, end])
		position = end


func _draw(rows: Array[String], lower_layers := PackedInt64Array()) -> void:
	var tile := Frames.tile(rows)
	tile.lower_layers = lower_layers
	_ground.set_map(Frames.map())
	_ground.max_step = 1
	_ground.add_tile(tile)
