class_name MarchlandTerrain
extends RefCounted
## The ground round the player, which the server keeps supplied.

const Ground := preload("internal/ground.gd")
const Protocol := preload("protocol.gd")

## The tiles by column and row. Each has 32 by 32 cells, whose side is the map's [code]cell_m[/code].
var tiles: Dictionary[Vector2i, Protocol.TerrainTile]:
	get:
		return _ground.tiles

var _ground: Ground


func _init(ground: Ground) -> void:
	_ground = ground


## The height of the layer of ground that is nearest to [param position]. It is NAN in a wall, and where no tile is.
func ground_height(position: Vector3) -> float:
	return _ground.height_at(position)
