//! A table's entities sorted by position, in the compact arrays that the search for nearby entities reads.

use std::ops::Range;

use glam::{Vec2, Vec4};

use super::table::Slot;
use crate::model::{Cell, Place};

const SIMD_LANES: usize = 4;

#[derive(Default)]
pub struct SortedRows {
    pub slots: Vec<Slot>,
    pub cells: Vec<Cell>,
    /// The X coordinates. These and `zs` are padded, so that a whole SIMD vector can be read at any row.
    xs: Vec<f32>,
    zs: Vec<f32>,
}

impl SortedRows {
    /// Sorts the entities by cell. Given last tick's order, the sort has little to do. Within a cell rows go by X,
    /// which lengthens the runs that a viewer copies.
    pub fn new(entities: impl Iterator<Item = (Slot, Place)>) -> Self {
        let mut rows: Vec<_> =
            entities.map(|(slot, place)| (Cell::of(place), place.position, slot)).collect();
        rows.sort_by(|(cell, at, _), (other, other_at, _)| cell.cmp(other).then(at.x.total_cmp(&other_at.x)));
        let axis = |axis: usize| rows.iter().map(|(_, at, _)| at[axis]).chain([0.0; SIMD_LANES]).collect();
        let (cells, slots) = rows.iter().map(|(cell, _, slot)| (*cell, *slot)).unzip();
        Self { slots, cells, xs: axis(0), zs: axis(2) }
    }

    pub fn position(&self, row: usize) -> Vec2 {
        Vec2::new(self.xs[row], self.zs[row])
    }

    /// Tests 1 to 64 `rows` against each radius. A row's bit is set if the row is that close to `centre`.
    pub fn within_radii(&self, rows: Range<usize>, centre: Place, radii_m: [f32; 2]) -> [u64; 2] {
        let padded = rows.start..rows.start + rows.len().next_multiple_of(SIMD_LANES);
        let xs = self.xs[padded.clone()].chunks_exact(SIMD_LANES);
        let zs = self.zs[padded].chunks_exact(SIMD_LANES);
        let limits_m2 = radii_m.map(|radius_m| Vec4::splat(radius_m * radius_m));
        let mut bits = [0; 2];
        for (xs, zs) in xs.zip(zs).rev() {
            let dx = Vec4::from_slice(xs) - centre.position.x;
            let dz = Vec4::from_slice(zs) - centre.position.z;
            for (bits, limit_m2) in bits.iter_mut().zip(limits_m2) {
                *bits = *bits << SIMD_LANES | u64::from((dx * dx + dz * dz).cmple(limit_m2).bitmask());
            }
        }
        bits.map(|bits| bits & u64::MAX >> (64 - rows.len()))
    }
}
