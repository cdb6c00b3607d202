//! Gathers the cells of a map that are blocked.

use std::rc::Rc;

use glam::{Affine2, IVec2, Vec2};
use rustc_hash::FxHashMap;

use super::shapes::Shape;
use super::tilesets::Tile;

/// A bound on the work that one map's shapes may take.
const MAX_RASTERIZE_COST: u64 = 200_000_000;
/// The side of a block of cells, each of which is one bit of a `u64`.
const BLOCK_CELLS: i32 = 8;

/// The error when a map goes over [`MAX_RASTERIZE_COST`].
pub type TooComplexError = &'static str;

pub struct Walls {
    cell_px: Vec2,
    /// The blocks that have walls. An infinite map's size is not known until all of it is read, so the grid is
    /// sparse.
    blocks: FxHashMap<IVec2, u64>,
    /// By gid, the cells that a tile blocks, counted from its own, for tiles that do not just fill their cell.
    footprints: FxHashMap<u32, Rc<[IVec2]>>,
    cost_spent: u64,
    /// How many tiles and shapes have been added.
    pub added_count: u64,
}

impl Walls {
    pub fn new(cell_px: Vec2) -> Self {
        Self {
            cell_px,
            blocks: FxHashMap::default(),
            footprints: FxHashMap::default(),
            cost_spent: 0,
            added_count: 0,
        }
    }

    /// Adds a shape that is measured in the map's pixels.
    pub fn add_shape(&mut self, shape: Shape) -> Result<(), TooComplexError> {
        let shape = self.convert_and_charge(shape)?;
        self.added_count += 1;
        for cell in shape.cells() {
            self.mark_blocked(cell);
        }
        Ok(())
    }

    /// Adds a tile of a layer, where it is drawn.
    pub fn add_tile(&mut self, cell: IVec2, tile: Tile<'_>) -> Result<(), TooComplexError> {
        self.added_count += 1;
        if tile.fills_cell() {
            self.mark_blocked(cell);
            return Ok(());
        }
        let footprint = match self.footprints.get(&tile.gid) {
            Some(known) => known.clone(),
            None => self.footprint(tile)?,
        };
        self.charge_cost(4 * footprint.len() as u64)?;
        for offset in footprint.iter() {
            self.mark_blocked(cell.saturating_add(*offset));
        }
        Ok(())
    }

    /// The blocked cells, in no particular order.
    pub fn cells(&self) -> impl Iterator<Item = IVec2> {
        self.blocks.iter().flat_map(|(block, bits)| {
            let set = (0..BLOCK_CELLS * BLOCK_CELLS).filter(move |bit| bits >> bit & 1 == 1);
            set.map(move |bit| block * BLOCK_CELLS + IVec2::new(bit % BLOCK_CELLS, bit / BLOCK_CELLS))
        })
    }

    fn footprint(&mut self, tile: Tile<'_>) -> Result<Rc<[IVec2]>, TooComplexError> {
        let size = tile.size_on_layer();
        // A tile stands in the lower left corner of its cell.
        let to_cell =
            Affine2::from_translation(Vec2::new(0.0, self.cell_px.y - size.y)) * tile.image_to_box(size);
        let mut cells = Vec::new();
        for shape in tile.collision_shapes() {
            let shape = self.convert_and_charge(shape.clone().transformed(to_cell))?;
            cells.extend(shape.cells());
        }
        if cells.is_empty() {
            let image = self.convert_and_charge(Shape::rectangle(tile.size()).transformed(to_cell))?;
            let bounds = image.bounds();
            cells.extend(image.covered_cells());
            cells.push(bounds.min.midpoint(bounds.max).floor().as_ivec2());
        }
        cells.sort_unstable_by_key(|cell| cell.to_array());
        cells.dedup();
        let cells = Rc::<[IVec2]>::from(cells);
        self.footprints.insert(tile.gid, cells.clone());
        Ok(cells)
    }

    /// Converts a shape to cells, and counts the work that it will take.
    fn convert_and_charge(&mut self, shape: Shape) -> Result<Shape, TooComplexError> {
        let shape = shape.in_cells(self.cell_px);
        self.charge_cost(shape.rasterize_cost())?;
        Ok(shape)
    }

    fn charge_cost(&mut self, cost: u64) -> Result<(), TooComplexError> {
        self.cost_spent = self.cost_spent.saturating_add(cost);
        if self.cost_spent > MAX_RASTERIZE_COST {
            return Err("this map's collision shapes are too large or too many; paint them as tiles");
        }
        Ok(())
    }

    fn mark_blocked(&mut self, cell: IVec2) {
        let side = IVec2::splat(BLOCK_CELLS);
        let within = cell.rem_euclid(side);
        *self.blocks.entry(cell.div_euclid(side)).or_default() |= 1 << (within.y * BLOCK_CELLS + within.x);
    }
}
