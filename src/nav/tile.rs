//! The terrain in squares, for clients that predict their own movement.

use glam::IVec2;

use super::Terrain;
use super::grid::BLOCKED;

/// A square of a terrain's cells, row by row. Heights are counted in cells.
#[derive(Default)]
pub struct Tile {
    /// The highest layer of each cell, or `i16::MIN` for a wall.
    pub heights: Vec<i16>,
    /// What to draw on each cell.
    pub letters: String,
    /// Every other layer, as a cell's index and a height.
    pub lower_layers: Vec<(u16, i16)>,
}

impl Tile {
    /// The cells along one side.
    pub const CELLS: i32 = 32;

    /// The cells of the tile at `position`, counted like it from the world's origin.
    pub fn cells(position: IVec2) -> impl Iterator<Item = IVec2> {
        let row = move |z| (0..Self::CELLS).map(move |x| position * Self::CELLS + IVec2::new(x, z));
        (0..Self::CELLS).flat_map(row)
    }
}

impl Terrain {
    /// The side of a tile.
    pub(crate) fn tile_m(&self) -> f32 {
        self.cell_m() * Tile::CELLS as f32
    }

    /// The greatest difference in height between neighbouring cells that can be walked, in cells.
    pub(crate) fn max_step(&self) -> u32 {
        self.grid.as_ref().map_or(0, |grid| grid.max_step().unsigned_abs())
    }

    /// What to draw on a cell: its letter in the `.map` file, or else one for ground or for a wall.
    pub(crate) fn letter_to_draw(&self, cell: IVec2, has_ground: bool) -> u8 {
        self.letter(cell).unwrap_or(if has_ground { b'G' } else { b'O' })
    }

    /// The tile at `position`, counted in tiles from the world's origin.
    pub(crate) fn tile(&self, position: IVec2) -> Tile {
        let mut tile = Tile::default();
        for (index, cell) in (0..).zip(Tile::cells(position)) {
            let top = match &self.grid {
                Some(grid) => {
                    let mut layers = grid.layers(cell);
                    let top = layers.next();
                    tile.lower_layers.extend(layers.map(|height| (index, height)));
                    top
                }
                None => {
                    let corner = cell.as_vec2() * self.cell_m();
                    (corner.cmpge(self.bounds.min).all() && corner.cmplt(self.bounds.max).all()).then_some(0)
                }
            };
            tile.heights.push(top.unwrap_or(BLOCKED));
            tile.letters.push(self.letter_to_draw(cell, top.is_some()).into());
        }
        tile
    }
}
