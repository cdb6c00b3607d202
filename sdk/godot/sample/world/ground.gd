extends Node3D
## Builds a node for each tile of [member MarchlandClient.terrain], and frees it with the tile.

const Scenery := preload("scenery.gd")
const SHADER := preload("ground.gdshader")

const CELLS := 32
const NO_GROUND := -32768
const DEPTH_M := 3.0
const GRASS := Color("5c8543")
## By a cell's letter. The shader takes an alpha of 0 for water.
const COLOURS: Dictionary[String, Color] = {
	".": Color("a38e68"),
	"S": Color("47663f"),
	"O": Color("68705c"),
	"W": Color("3f86b800"),
}

@export var client: MarchlandClient

var _unbuilt: Array[MarchlandProtocol.TerrainTile] = []
var _nodes: Dictionary[MarchlandProtocol.TerrainTile, Node3D] = {}


func _ready() -> void:
	client.tile_added.connect(func(tile: MarchlandProtocol.TerrainTile) -> void: _unbuilt.append(tile))
	client.tile_removed.connect(_on_tile_removed)


## Builds one tile in a frame, so that a row of new ones causes no hitch.
func _process(_delta: float) -> void:
	if _unbuilt:
		var tile: MarchlandProtocol.TerrainTile = _unbuilt.pop_front()
		_nodes[tile] = _build(tile)
		add_child(_nodes[tile])


func _on_tile_removed(tile: MarchlandProtocol.TerrainTile) -> void:
	_unbuilt.erase(tile)
	if tile in _nodes:
		_nodes[tile].queue_free()
		_nodes.erase(tile)


func _build(tile: MarchlandProtocol.TerrainTile) -> Node3D:
	var cell_m := client.map.cell_m
	var image := Image.create_empty(CELLS, CELLS, false, Image.FORMAT_RGBA8)
	for z in CELLS:
		for x in CELLS:
			var colour: Color = COLOURS.get(tile.letters.substr(z * CELLS + x, 1), GRASS)
			image.set_pixel(x, z, colour)
	var material := ShaderMaterial.new()
	material.shader = SHADER
	material.set_shader_parameter("cells", ImageTexture.create_from_image(image))
	material.set_shader_parameter("cell_m", cell_m)
	var node := MeshInstance3D.new()
	node.mesh = _build_mesh(tile, cell_m)
	node.material_override = material
	node.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	node.position = Vector3(tile.column, 0, tile.row) * CELLS * cell_m
	node.add_child(Scenery.new(tile, client.map, client.terrain))
	return node


## One slab for each run of cells of one height. A cell with no ground goes with the run, and holds scenery.
func _build_mesh(tile: MarchlandProtocol.TerrainTile, cell_m: float) -> Mesh:
	var surface := SurfaceTool.new()
	surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	var height := Scenery.base_height(tile)
	for z in CELLS:
		var start := 0
		for x in CELLS:
			var next := tile.heights[z * CELLS + x]
			if next != NO_GROUND and next != height:
				_add_slab(surface, Vector3(start, height, z) * cell_m, Vector2(x - start, 1) * cell_m)
				start = x
				height = next
		_add_slab(surface, Vector3(start, height, z) * cell_m, Vector2(CELLS - start, 1) * cell_m)
	for pair in range(0, tile.lower_layers.size(), 2):
		var index := tile.lower_layers[pair]
		var cell := Vector3(index % CELLS, tile.lower_layers[pair + 1], floori(index / float(CELLS)))
		_add_slab(surface, cell * cell_m, Vector2.ONE * cell_m)
	return surface.commit()


## Adds a top and four sides.
func _add_slab(surface: SurfaceTool, corner: Vector3, size: Vector2) -> void:
	if size.x == 0.0:
		return
	var along := Vector3.RIGHT * size.x
	var across := Vector3.BACK * size.y
	var down := Vector3.DOWN * DEPTH_M
	_add_quad(surface, corner, along, across)
	# The sides begin just under the top, or their edges would show as seams on flat ground.
	var rim := corner + Vector3.DOWN * 0.03
	_add_quad(surface, rim + across, along, down)
	_add_quad(surface, rim + along, -along, down)
	_add_quad(surface, rim, across, down)
	_add_quad(surface, rim + along + across, -across, down)


func _add_quad(surface: SurfaceTool, corner: Vector3, first: Vector3, second: Vector3) -> void:
	surface.set_normal(second.cross(first).normalized())
	for offset: Vector3 in [Vector3.ZERO, first, first + second, Vector3.ZERO, first + second, second]:
		surface.add_vertex(corner + offset)
