## The tiles round the player, and collision with them. Heights are counted in cells.

const Protocol := preload("../protocol.gd")

const TILE_CELLS := 32
const NO_GROUND := -32768
const MAX_MARGIN_M := 0.2
const MAX_MARGIN_CELLS := 0.4
const SIDE_PROBE_MARGINS := 0.9
const MAX_PART_M := 0.1
## Positions are rounded to 64ths of a metre, which can put a walker just inside a wall.
const ROUNDING_M := 1.0 / 64.0

var tiles: Dictionary[Vector2i, Protocol.TerrainTile] = {}
var max_step := 0
## The rectangles on X and Z of the objects that are blocking, by their entities.
var obstacles: Dictionary[Object, Rect2] = {}

var _cell_m := 1.0
var _margin_m := MAX_MARGIN_M
var _bounds := Rect2()
## For each tile, the heights that lie under the top one, as a PackedInt64Array for each cell that has any.
var _lower_layers: Dictionary[Vector2i, Dictionary] = {}


static func is_valid_tile(tile: Protocol.TerrainTile) -> bool:
	return tile.heights.size() == TILE_CELLS * TILE_CELLS and tile.lower_layers.size() % 2 == 0


func set_map(map: Protocol.Map) -> void:
	_cell_m = map.cell_m if map.cell_m > 0.0 else 1.0
	_margin_m = minf(MAX_MARGIN_M, MAX_MARGIN_CELLS * _cell_m)
	_bounds = Rect2(map.min.x, map.min.z, map.max.x - map.min.x, map.max.z - map.min.z).abs()


func add_tile(tile: Protocol.TerrainTile) -> void:
	var layers: Dictionary[int, PackedInt64Array] = {}
	for pair in range(0, tile.lower_layers.size(), 2):
		var heights: PackedInt64Array = layers.get_or_add(tile.lower_layers[pair], PackedInt64Array())
		heights.append(tile.lower_layers[pair + 1])
	var key := Vector2i(tile.column, tile.row)
	tiles[key] = tile
	_lower_layers[key] = layers


func remove_tile(key: Vector2i) -> void:
	tiles.erase(key)
	_lower_layers.erase(key)


## The height in metres of the layer nearest to [param position], or NAN in a wall.
func height_at(position: Vector3) -> float:
	var point := Vector2(position.x, position.z)
	if not _bounds.has_point(point):
		return NAN
	var height := _nearest_layer(_cell_at(point), roundi(position.y / _cell_m))
	return NAN if height == NO_GROUND else height * _cell_m


## Returns where a walker at [param from] ends up when it tries to move by [param offset]. Its Y is ignored.
func slide(from: Vector3, offset: Vector3) -> Vector3:
	var walker := _place_walker(from)
	var move := Vector2(offset.x, offset.z)
	if not walker or move == Vector2.ZERO:
		return from
	var reach := Rect2(walker.point, Vector2.ZERO).grow(move.length() + 2.0 * _margin_m)
	for obstacle: Rect2 in obstacles.values():
		if obstacle.intersects(reach) and not obstacle.has_point(walker.point):
			walker.obstacles.append(obstacle)
	var parts := ceili(move.length() / MAX_PART_M)
	for part in parts:
		_walk(walker, Vector2.AXIS_X, move.x / parts)
		_walk(walker, Vector2.AXIS_Y, move.y / parts)
	return Vector3(walker.point.x, walker.height * _cell_m, walker.point.y)


## Returns null if there is no ground at [param position], nor within the rounding of it.
func _place_walker(position: Vector3) -> Walker:
	for nudge_x: float in [0.0, -ROUNDING_M, ROUNDING_M]:
		for nudge_z: float in [0.0, -ROUNDING_M, ROUNDING_M]:
			var nudged := position + Vector3(nudge_x, 0.0, nudge_z)
			var height_m := height_at(nudged)
			if not is_nan(height_m):
				var walker := Walker.new()
				walker.point = Vector2(nudged.x, nudged.z)
				walker.height = roundi(height_m / _cell_m)
				return walker
	return null


func _walk(walker: Walker, axis: int, distance_m: float) -> void:
	if distance_m == 0.0:
		return
	var way := 1 if distance_m > 0.0 else -1
	var free_m := _probe(walker, walker.point, walker.height, axis, way, absf(distance_m) + _margin_m)
	for side: int in [-1, 1]:
		var start := walker.point
		start[1 - axis] += side * SIDE_PROBE_MARGINS * _margin_m
		var height := _height_after_step(walker, start)
		if height != NO_GROUND:
			free_m = _probe(walker, start, height, axis, way, free_m)
	if free_m <= _margin_m:
		return
	var end := walker.point
	end[axis] += way * (free_m - _margin_m)
	var end_height := _height_after_step(walker, end)
	if end_height != NO_GROUND:
		walker.height = end_height
		walker.point = end


## The height at [param point], which is in the walker's cell or the next one, or NO_GROUND if it cannot be reached.
func _height_after_step(walker: Walker, point: Vector2) -> int:
	if not _bounds.has_point(point):
		return NO_GROUND
	for obstacle in walker.obstacles:
		if obstacle.has_point(point):
			return NO_GROUND
	var from := _cell_at(walker.point)
	var to := _cell_at(point)
	return walker.height if from == to else _step(from, walker.height, to)


## The free distance from [param start] along one axis, up to [param length_m].
func _probe(walker: Walker, start: Vector2, height: int, axis: int, way: int, length_m: float) -> float:
	var edge := _bounds.end if way > 0 else _bounds.position
	var free_m := minf(length_m, (edge[axis] - start[axis]) * way)
	var across := 1 - axis
	for obstacle in walker.obstacles:
		var face := obstacle.position if way > 0 else obstacle.end
		var ahead_m := (face[axis] - start[axis]) * way
		if ahead_m >= 0.0 and start[across] >= obstacle.position[across] and start[across] <= obstacle.end[across]:
			free_m = minf(free_m, ahead_m)
	var cell := _cell_at(start)
	var border_m := ((cell[axis] + maxi(way, 0)) * _cell_m - start[axis]) * way
	while border_m < free_m:
		var next := cell
		next[axis] += way
		height = _step(cell, height, next)
		if height == NO_GROUND:
			return border_m
		cell = next
		border_m += _cell_m
	return free_m


## The server's rule: the step is low enough, and each of the two layers is the nearest as seen from the other.
func _step(from: Vector2i, height: int, to: Vector2i) -> int:
	var next := _nearest_layer(to, height)
	if next == NO_GROUND or absi(next - height) > max_step or _nearest_layer(from, next) != height:
		return NO_GROUND
	return next


func _nearest_layer(cell: Vector2i, height: int) -> int:
	var within := Vector2i(posmod(cell.x, TILE_CELLS), posmod(cell.y, TILE_CELLS))
	@warning_ignore("integer_division")
	var key := (cell - within) / TILE_CELLS
	if key not in tiles:
		return NO_GROUND
	var index := within.y * TILE_CELLS + within.x
	var nearest := tiles[key].heights[index]
	if index in _lower_layers[key]:
		for lower: int in _lower_layers[key][index]:
			if absi(lower - height) < absi(nearest - height):
				nearest = lower
	return nearest


func _cell_at(point: Vector2) -> Vector2i:
	return Vector2i(floori(point.x / _cell_m), floori(point.y / _cell_m))


## A point on one layer of the ground, with the obstacles that can stop it.
class Walker:
	var point: Vector2
	var height: int
	var obstacles: Array[Rect2] = []
