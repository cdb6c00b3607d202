//! Converts tiles of terrain to their messages.

use glam::IVec2;

use super::wire;
use crate::content::World;
use crate::nav::{Terrain, Tile};
use crate::protocol::TerrainChange;

pub fn terrain(
    TerrainChange { map, is_reset, removed, added }: &TerrainChange,
    world: &World,
) -> wire::Terrain {
    let terrain = &world.maps[*map].terrain;
    wire::Terrain {
        is_reset: *is_reset,
        max_step: terrain.max_step(),
        removed: removed.iter().map(|position| empty_tile(*position)).collect(),
        added: added.iter().map(|position| tile(*position, terrain)).collect(),
    }
}

fn empty_tile(position: IVec2) -> wire::TerrainTile {
    wire::TerrainTile { column: position.x, row: position.y, ..Default::default() }
}

fn tile(position: IVec2, terrain: &Terrain) -> wire::TerrainTile {
    let Tile { heights, letters, lower_layers } = terrain.tile(position);
    wire::TerrainTile {
        heights: heights.into_iter().map(i32::from).collect(),
        letters,
        lower_layers: lower_layers
            .into_iter()
            .flat_map(|(cell, height)| [i32::from(cell), height.into()])
            .collect(),
        ..empty_tile(position)
    }
}
