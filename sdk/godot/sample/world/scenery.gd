extends Node3D
## The walls, trees, rocks and grass of one tile, chosen by its cells' letters. Each shape is drawn as one MultiMesh.

const Shapes := preload("shapes.gd")

const CELLS := 32
const NO_GROUND := -32768
const MAX_HOUSE_CELLS := 6
const EAVES_M := 2.8
const ROOF_SLOPE := 0.55
const PLASTER := Color("c9b893")
const ROOF := Color("9c4a35")
const STONE := Color("8f897d")
const BARK := Color("5e4330")
const NEEDLES := Color("2f6b45")
const LEAVES := Color("5c9a3c")
const BLADES := Color("6f9c48")
const FLOWERS: Array[Color] = [Color("fff3c4"), Color("f2c744"), Color("e9a6d8")]

var _random := RandomNumberGenerator.new()
var _cell_m: float
var _terrain: MarchlandTerrain
var _batches: Dictionary[Mesh, Batch] = {}


func _init(tile: MarchlandProtocol.TerrainTile, map: MarchlandProtocol.Map, terrain: MarchlandTerrain) -> void:
	# A tile looks the same each time that it comes into view.
	_random.seed = hash(Vector2i(tile.column, tile.row))
	_cell_m = map.cell_m
	_terrain = terrain
	var bounds := Rect2(map.min.x, map.min.z, map.max.x - map.min.x, map.max.z - map.min.z)
	var height := base_height(tile)
	for z in CELLS:
		for x in CELLS:
			var index := z * CELLS + x
			var is_blocked := tile.heights[index] == NO_GROUND
			height = height if is_blocked else tile.heights[index]
			var foot := Vector3(x + 0.5, height, z + 0.5) * _cell_m
			var cell := Vector2i(tile.column, tile.row) * CELLS + Vector2i(x, z)
			if bounds.has_point((Vector2(cell) + Vector2(0.5, 0.5)) * _cell_m):
				_add_cell(cell, tile.letters.substr(index, 1), is_blocked, foot)
	for mesh in _batches:
		add_child(_batches[mesh].to_node(mesh))


## The height of the tile's first cell that has ground.
static func base_height(tile: MarchlandProtocol.TerrainTile) -> int:
	for height in tile.heights:
		if height != NO_GROUND:
			return height
	return 0


func _add_cell(cell: Vector2i, letter: String, is_blocked: bool, foot: Vector3) -> void:
	if letter == "T":
		_add_tree(foot)
	elif letter == "@" and _is_in_house(cell):
		_add_house_part(cell, foot)
	elif letter == "@":
		_add_wall(foot)
	elif is_blocked and letter != "W":
		var size := Vector3(1.3, _random.randf_range(0.9, 1.6), 1.3) * _cell_m
		_add(Shapes.rock, STONE.darkened(0.15), foot + Vector3.UP * size.y * 0.2, size, _random.randf() * TAU)
	elif letter in ["G", "S"] and _random.randf() < 0.12 * _cell_m * _cell_m:
		_add_tuft(foot + _scatter(0.4 * _cell_m))
	elif letter == "." and _random.randf() < 0.06 * _cell_m * _cell_m:
		var size := Vector3(1, 0.5, 0.8) * _random.randf_range(0.15, 0.3)
		_add(Shapes.rock, STONE, foot + _scatter(0.4 * _cell_m), size, _random.randf() * TAU)


func _add_tree(foot: Vector3) -> void:
	var size := _cell_m * _random.randf_range(0.9, 1.25)
	var turn := _random.randf() * TAU
	_add(Shapes.tapered, BARK, foot + Vector3.UP * size * 0.4, Vector3(0.24, 0.8, 0.24) * size)
	if _random.randf() < 0.4:
		_add(Shapes.rock, LEAVES, foot + Vector3.UP * size * 1.2, Vector3(1.4, 1.2, 1.4) * size, turn)
		_add(Shapes.rock, LEAVES, foot + Vector3.UP * size * 1.65 + _scatter(0.3 * size), Vector3.ONE * size * 0.8)
		return
	for tier in 3:
		var width := 1.35 - 0.33 * tier
		var middle := foot + Vector3.UP * size * (0.9 + 0.45 * tier)
		_add(Shapes.cone, NEEDLES.lightened(0.05 * tier), middle, Vector3(width, 0.9, width) * size, turn + tier)


func _add_wall(foot: Vector3) -> void:
	for course in 2:
		var width := _cell_m * _random.randf_range(0.95, 1.0)
		_add(Shapes.box, STONE, foot + Vector3.UP * (0.3 + 0.6 * course), Vector3(width, 0.58, width))
	_add(Shapes.box, STONE.lightened(0.1), foot + Vector3.UP * 1.35, Vector3(0.55 * _cell_m, 0.35, 0.55 * _cell_m))


## A small block of wall cells is drawn as a house.
func _is_in_house(cell: Vector2i) -> bool:
	if _count_walls(cell, Vector2i.UP) + _count_walls(cell, Vector2i.DOWN) >= MAX_HOUSE_CELLS:
		return false
	for corner: Vector2i in [Vector2i(-1, -1), Vector2i(1, -1), Vector2i(-1, 1), Vector2i(1, 1)]:
		if (
			_is_wall(cell + corner)
			and _is_wall(cell + Vector2i(corner.x, 0))
			and _is_wall(cell + Vector2i(0, corner.y))
		):
			return true
	return false


## The ridge runs along X. Each half of a cell is on one slope of the roof.
func _add_house_part(cell: Vector2i, foot: Vector3) -> void:
	var north := _count_walls(cell, Vector2i.UP) + 0.5
	var south := _count_walls(cell, Vector2i.DOWN) + 0.5
	for half: float in [-0.25, 0.25]:
		var slope := ROOF_SLOPE if north + half < south - half else -ROOF_SLOPE
		var height := EAVES_M + ROOF_SLOPE * _cell_m * minf(north + half, south - half)
		var top := foot + Vector3(0, height, half * _cell_m)
		var sheared := Basis(Vector3.RIGHT * _cell_m, Vector3.UP * 2.0 * height, Vector3(0, slope, 1) * _cell_m / 2.0)
		_add_transformed(Shapes.box, PLASTER, Transform3D(sheared, top + Vector3.DOWN * height))
		var tiles := Basis(Vector3.RIGHT, -0.85 * atan(slope)) * Basis.from_scale(Vector3(1.1, 0.08, 0.75) * _cell_m)
		_add_transformed(Shapes.box, ROOF, Transform3D(tiles, top + Vector3.UP * _random.randf_range(0.1, 0.13)))
	if south < 1.0 or north < 1.0:
		_add(Shapes.box, BARK, foot + Vector3.UP * 1.7, Vector3(0.35 * _cell_m, 0.9, _cell_m + 0.1))


## The wall cells that follow [param cell] in one direction, counted as far as a house can reach.
func _count_walls(cell: Vector2i, direction: Vector2i) -> int:
	var count := 0
	while count < MAX_HOUSE_CELLS and _is_wall(cell + direction * (count + 1)):
		count += 1
	return count


func _is_wall(cell: Vector2i) -> bool:
	var tile: MarchlandProtocol.TerrainTile = _terrain.tiles.get(Vector2i((Vector2(cell) / CELLS).floor()))
	return tile != null and tile.letters.substr(posmod(cell.y, CELLS) * CELLS + posmod(cell.x, CELLS), 1) == "@"


func _add_tuft(foot: Vector3) -> void:
	for blade in 3:
		var size := Vector3(0.12, _random.randf_range(0.25, 0.45), 0.12)
		_add(Shapes.cone, BLADES, foot + _scatter(0.14) + Vector3.UP * size.y / 2.0, size)
	if _random.randf() < 0.3:
		_add(Shapes.gem, FLOWERS[_random.randi() % FLOWERS.size()], foot + Vector3.UP * 0.42, Vector3.ONE * 0.18)


func _scatter(reach_m: float) -> Vector3:
	return Vector3(_random.randf_range(-reach_m, reach_m), 0, _random.randf_range(-reach_m, reach_m))


func _add(mesh: Mesh, colour: Color, middle: Vector3, size: Vector3, turn := 0.0) -> void:
	_add_transformed(mesh, colour, Transform3D(Basis(Vector3.UP, turn) * Basis.from_scale(size), middle))


func _add_transformed(mesh: Mesh, colour: Color, placement: Transform3D) -> void:
	if mesh not in _batches:
		_batches[mesh] = Batch.new()
	_batches[mesh].transforms.append(placement)
	_batches[mesh].colours.append(colour.darkened(_random.randf() * 0.14))


## All the copies of one shape.
class Batch:
	var transforms: Array[Transform3D] = []
	var colours := PackedColorArray()

	func to_node(mesh: Mesh) -> MultiMeshInstance3D:
		var node := MultiMeshInstance3D.new()
		node.material_override = Shapes.material(Color.WHITE)
		node.multimesh = MultiMesh.new()
		node.multimesh.transform_format = MultiMesh.TRANSFORM_3D
		node.multimesh.use_colors = true
		node.multimesh.mesh = mesh
		node.multimesh.instance_count = transforms.size()
		for index in transforms.size():
			node.multimesh.set_instance_transform(index, transforms[index])
			node.multimesh.set_instance_color(index, colours[index])
		return node
