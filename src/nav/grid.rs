//! The walk grid: two bytes a column, and a short side list for the rare lower layers.

use fixedbitset::FixedBitSet;
use glam::{DVec2, IVec2, Vec2, Vec3, Vec3Swizzles};

use super::regions::Regions;
use crate::model::Rect;

/// The height of a column that nobody can stand on.
pub const BLOCKED: i16 = i16::MIN;
/// The most columns in a grid: 512 MB of heights.
pub const MAX_COLUMNS: u64 = 1 << 28;

/// A place to stand: one layer of one column. Heights are counted in cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub cell: IVec2,
    pub height: i16,
}

/// The heights that a grid is made from.
#[derive(Debug, PartialEq)]
pub struct Columns {
    pub cell_m: f32,
    /// The first column's position, in cells from the world's origin.
    pub origin: IVec2,
    pub size: IVec2,
    /// The highest layer of each column, row by row.
    pub top: Vec<i16>,
    /// Every other layer, as a column index and a height.
    pub lower: Vec<(u32, i16)>,
}

#[derive(Debug, PartialEq)]
pub struct Grid {
    columns: Columns,
    has_lower_layers: FixedBitSet,
    is_flat: bool,
    max_step: i32,
    regions: Regions,
}

impl Grid {
    pub fn new(mut columns: Columns, max_step_m: f32) -> Self {
        columns.lower.sort_unstable();
        columns.lower.dedup();
        columns.lower.shrink_to_fit();
        columns.top.shrink_to_fit();
        let mut has_lower_layers = FixedBitSet::with_capacity(columns.top.len());
        has_lower_layers.extend(columns.lower.iter().map(|(column, _)| *column as usize));
        let max_step = (max_step_m / columns.cell_m) as i32;
        let is_flat = columns.top.iter().all(|height| matches!(*height, 0 | BLOCKED));
        let grid = Self { columns, has_lower_layers, is_flat, max_step, regions: Regions::default() };
        Self { regions: Regions::new(&grid), ..grid }
    }

    pub fn size(&self) -> IVec2 {
        self.columns.size
    }

    pub fn memory_bytes(&self) -> usize {
        let Columns { top, lower, .. } = &self.columns;
        size_of_val(&top[..]) + size_of_val(&lower[..]) + top.len() / 8 + self.regions.memory_bytes()
    }

    pub fn cell_m(&self) -> f32 {
        self.columns.cell_m
    }

    pub fn max_step(&self) -> i32 {
        self.max_step
    }

    /// The heights of a cell's ground, the highest first. This cell is counted from the world's origin.
    pub fn layers(&self, world_cell: IVec2) -> impl Iterator<Item = i16> {
        let index = self.index(world_cell - self.columns.origin);
        index.into_iter().flat_map(|index| self.layers_at(index)).filter(|height| *height != BLOCKED)
    }

    pub fn bounds(&self) -> Rect {
        let Columns { cell_m, origin, size, .. } = self.columns;
        Rect::between(origin.as_vec2() * cell_m, (origin + size).as_vec2() * cell_m)
    }

    pub fn node_count(&self) -> u64 {
        (self.columns.top.iter().filter(|height| **height != BLOCKED).count() + self.columns.lower.len())
            as u64
    }

    /// A point's position in cells from the grid's corner.
    pub fn to_cell_coordinates(&self, point: Vec2) -> DVec2 {
        point.as_dvec2() / f64::from(self.columns.cell_m) - self.columns.origin.as_dvec2()
    }

    pub fn centre(&self, node: Node) -> Vec3 {
        let cells = (node.cell + self.columns.origin).as_vec2() + 0.5;
        Vec3::new(cells.x, f32::from(node.height), cells.y) * self.columns.cell_m
    }

    #[inline]
    pub fn top(&self, cell: IVec2) -> Option<Node> {
        let height = self.columns.top[self.index(cell)?];
        (height != BLOCKED).then_some(Node { cell, height })
    }

    pub fn top_node_at(&self, point: Vec2) -> Option<Node> {
        self.top(self.cell_at(point)?)
    }

    /// The layer over or under `point` that is closest to it in height.
    pub fn node_at(&self, point: Vec3) -> Option<Node> {
        self.nearest_node_in(self.cell_at(point.xz())?, (point.y / self.columns.cell_m).round() as i16)
    }

    pub fn lower_nodes(&self) -> impl Iterator<Item = Node> {
        let width = self.columns.size.x as u32;
        self.columns.lower.iter().map(move |&(column, height)| Node {
            cell: IVec2::new((column % width) as i32, (column / width) as i32),
            height,
        })
    }

    pub fn nearest_walkable_cell_centre(&self, point: Vec3, radius_m: f32) -> Option<Vec3> {
        if !self.bounds().grown(radius_m).contains(point.xz()) {
            return None;
        }
        let middle = self.to_cell_coordinates(point.xz()).as_ivec2();
        let reach = (radius_m / self.cell_m()).ceil() as i32;
        let height = (point.y / self.cell_m()).round() as i16;
        let distance = |centre: &Vec3| centre.xz().distance(point.xz());
        (-reach..=reach)
            .flat_map(|z| (-reach..=reach).map(move |x| middle + IVec2::new(x, z)))
            .filter_map(|cell| self.nearest_node_in(cell, height).map(|node| self.centre(node)))
            .filter(|centre| distance(centre) <= radius_m)
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    /// One step along X or Z. Each node must be the other's closest layer, so every step can be taken back.
    #[inline]
    pub fn step(&self, from: Node, by: IVec2) -> Option<Node> {
        let to = self.nearest_node_in(from.cell + by, from.height)?;
        let climbable = (i32::from(to.height) - i32::from(from.height)).abs() <= self.max_step;
        (climbable && self.nearest_node_in(from.cell, to.height) == Some(from)).then_some(to)
    }

    /// One diagonal step. Both ways round the corner must be open, and lead to the same layer.
    pub fn step_diagonally(&self, from: Node, by: IVec2) -> Option<Node> {
        let along_x = by.with_y(0);
        let along_z = by.with_x(0);
        let to = self.step(self.step(from, along_x)?, along_z)?;
        (self.step(self.step(from, along_z)?, along_x)? == to).then_some(to)
    }

    pub fn are_connected(&self, a: Node, b: Node) -> bool {
        self.region(a) == self.region(b)
    }

    pub fn region(&self, node: Node) -> u32 {
        self.regions.region_of(self, node)
    }

    pub fn is_flat(&self) -> bool {
        self.is_flat
    }

    fn cell_at(&self, point: Vec2) -> Option<IVec2> {
        point.is_finite().then(|| self.to_cell_coordinates(point).floor().as_ivec2())
    }

    fn index(&self, cell: IVec2) -> Option<usize> {
        let size = self.columns.size;
        cell.as_uvec2().cmplt(size.as_uvec2()).all().then(|| (cell.y * size.x + cell.x) as usize)
    }

    #[inline]
    fn nearest_node_in(&self, cell: IVec2, near_height: i16) -> Option<Node> {
        let index = self.index(cell)?;
        let top = self.columns.top[index];
        let height =
            if self.has_lower_layers.contains(index) { self.closest_layer(index, near_height) } else { top };
        (height != BLOCKED).then_some(Node { cell, height })
    }

    #[cold]
    fn closest_layer(&self, index: usize, near_height: i16) -> i16 {
        self.layers_at(index).min_by_key(|height| height.abs_diff(near_height)).unwrap_or(BLOCKED)
    }

    fn layers_at(&self, index: usize) -> impl Iterator<Item = i16> {
        let lower = &self.columns.lower;
        let first = lower.partition_point(|(column, _)| (*column as usize) < index);
        let beneath = lower[first..].iter().take_while(move |(column, _)| *column as usize == index);
        std::iter::once(self.columns.top[index]).chain(beneath.map(|(_, height)| *height))
    }
}
