//! Terrain: walkable ground, straight walks and pathfinding.

mod geodata;
mod grid;
mod line;
mod movingai;
mod obstacles;
mod path;
mod regions;
mod tile;

use std::collections::BTreeMap;

use fastrand::Rng;
use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

pub use self::geodata::GeodataBuilder;
use self::grid::{BLOCKED, Columns, Grid};
pub use self::movingai::MapError;
pub use self::obstacles::ObstructedTerrain;
pub use self::path::{Budget, NoPath, Path};
pub use self::tile::Tile;
use crate::model::Rect;

/// The ground of one map.
///
/// ```
/// use marchland::{Budget, Terrain, Vec3};
///
/// let terrain = Terrain::from_map("type octile\nheight 2\nwidth 3\nmap\n.@.\n...\n", 1.0)?;
/// let (from, to) = (Vec3::new(0.5, 0.0, 0.5), Vec3::new(2.5, 0.0, 0.5));
/// assert_eq!(terrain.path(from, to, &mut Budget::unlimited())?.grid_length_m, 4.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, PartialEq)]
pub struct Terrain {
    bounds: Rect,
    /// The walk grid, or `None` for open ground at Y = 0.
    grid: Option<Grid>,
    /// The cells' letters in a `.map` file, row by row. They matter only for drawing.
    letters: Vec<u8>,
}

/// How a straight walk ended.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Walk {
    /// The last point reached, at the height of the ground.
    pub end: Vec3,
    /// Whether something stopped the walk short.
    pub blocked: bool,
}

impl Terrain {
    /// Open ground at Y = 0, from the origin to `size_m`.
    pub(crate) fn flat(size_m: Vec2) -> Self {
        Self { bounds: Rect::between(Vec2::ZERO, size_m), grid: None, letters: Vec::new() }
    }

    /// Reads a map in the Moving AI format: X is the column and Z the row, each `cell_m` wide.
    pub fn from_map(text: &str, cell_m: f32) -> Result<Self, MapError> {
        movingai::parse(text, cell_m).map(|(grid, letters)| Self { letters, ..Self::from_grid(grid) })
    }

    /// Level ground with walls. `origin`, `size` and `walls` are in cells. Walls outside it are left out.
    pub(crate) fn from_walls(
        origin: IVec2,
        size: IVec2,
        cell_m: f32,
        walls: impl Iterator<Item = IVec2>,
    ) -> Self {
        let mut top = vec![0; size.element_product() as usize];
        for cell in walls.map(|cell| cell.saturating_sub(origin)) {
            if cell.cmpge(IVec2::ZERO).all() && cell.cmplt(size).all() {
                top[(cell.y * size.x + cell.x) as usize] = BLOCKED;
            }
        }
        Self::from_grid(Grid::new(Columns { cell_m, origin, size, top, lower: Vec::new() }, 0.0))
    }

    fn from_grid(grid: Grid) -> Self {
        Self { bounds: grid.bounds(), grid: Some(grid), letters: Vec::new() }
    }

    /// The area that the terrain covers, walls included.
    pub fn bounds(&self) -> Rect {
        self.bounds
    }

    /// The estimated memory of the terrain.
    pub(crate) fn memory_bytes(&self) -> usize {
        self.letters.len() + self.grid.as_ref().map_or(0, Grid::memory_bytes)
    }

    /// The side of a cell. Flat ground has none, and is drawn in cells of 2 m.
    pub(crate) fn cell_m(&self) -> f32 {
        self.grid.as_ref().map_or(2.0, Grid::cell_m)
    }

    /// A cell's letter in the `.map` file, if it came from one.
    fn letter(&self, cell: IVec2) -> Option<u8> {
        let size = self.grid.as_ref()?.size();
        let is_inside = cell.cmpge(IVec2::ZERO).all() && cell.cmplt(size).all();
        self.letters.get(is_inside.then(|| (cell.y * size.x + cell.x) as usize)?).copied()
    }

    /// Whether all the ground is at Y = 0.
    pub(crate) fn is_flat(&self) -> bool {
        self.grid.as_ref().is_none_or(Grid::is_flat)
    }

    /// Points spread over the largest piece of connected ground, the nearest to the middle first.
    pub(crate) fn largest_region_points(&self) -> Vec<Vec3> {
        let Rect { min, max } = self.bounds;
        let mut regions = BTreeMap::<_, Vec<Vec3>>::new();
        let middle = min.midpoint(max);
        let Some(grid) = &self.grid else { return self.highest_ground(middle).into_iter().collect() };
        let size = grid.size();
        let stride = (size.max_element() as usize).div_ceil(256);
        for row in (0..size.y).step_by(stride) {
            for node in (0..size.x).step_by(stride).filter_map(|column| grid.top(IVec2::new(column, row))) {
                regions.entry(grid.region(node)).or_default().push(grid.centre(node));
            }
        }
        let mut points = regions.into_values().max_by_key(Vec::len).unwrap_or_default();
        points.sort_by(|a, b| a.xz().distance(middle).total_cmp(&b.xz().distance(middle)));
        points
    }

    /// The number of places to stand: a cell counts once per layer, and flat ground once per square metre.
    pub fn walkable_cells(&self) -> u64 {
        let size = (self.bounds.max - self.bounds.min).ceil();
        self.grid.as_ref().map_or(size.x as u64 * size.y as u64, Grid::node_count)
    }

    /// The centre of the highest walkable cell over `point`; on flat ground, the point itself.
    pub fn highest_ground(&self, point: Vec2) -> Option<Vec3> {
        match &self.grid {
            Some(grid) => grid.top_node_at(point).map(|node| grid.centre(node)),
            None => self.ground(Vec3::new(point.x, 0.0, point.y)),
        }
    }

    /// A random point on the highest ground of `area`, if a few tries find one.
    pub(crate) fn random_ground(&self, area: Rect, rng: &mut Rng) -> Option<Vec3> {
        (0..64).find_map(|_| {
            let point = area.min + (area.max - area.min) * Vec2::new(rng.f32(), rng.f32());
            self.highest_ground(point).map(|highest_ground| Vec3::new(point.x, highest_ground.y, point.y))
        })
    }

    /// `point` moved up or down onto the nearest layer of ground.
    pub(crate) fn ground(&self, point: Vec3) -> Option<Vec3> {
        match &self.grid {
            Some(grid) => grid.node_at(point).map(|node| point.with_y(grid.centre(node).y)),
            None => self.bounds.contains(point.xz()).then(|| point.with_y(0.0)),
        }
    }

    /// The ground at `point` or, failing that, the closest within `radius_m`.
    pub fn ground_near(&self, point: Vec3, radius_m: f32) -> Option<Vec3> {
        let closest = || match &self.grid {
            Some(grid) => grid.nearest_walkable_cell_centre(point, radius_m),
            None => {
                let inside = point.xz().clamp(self.bounds.min, self.bounds.max);
                (inside.distance(point.xz()) <= radius_m).then(|| Vec3::new(inside.x, 0.0, inside.y))
            }
        };
        self.ground(point).or_else(closest)
    }

    /// Walks straight from the ground at `from` towards `to`, until a wall, a cliff or the map's edge.
    pub fn walk(&self, from: Vec3, to: Vec2) -> Walk {
        match &self.grid {
            Some(grid) => line::walk(grid, from, to, line::MIN_CLEARANCE),
            None => {
                let end = to.clamp(self.bounds.min, self.bounds.max);
                Walk { end: Vec3::new(end.x, 0.0, end.y), blocked: end != to }
            }
        }
    }

    /// A shortest path over the grid, then smoothed.
    pub fn path(&self, from: Vec3, to: Vec3, budget: &mut Budget) -> Result<Path, NoPath> {
        let from = self.ground(from).ok_or(NoPath::BlockedStart)?;
        let to = self.ground(to).ok_or(NoPath::BlockedGoal)?;
        match &self.grid {
            Some(grid) => path::search(grid, from, to, budget, |_, _| true),
            None => Ok(Path { grid_length_m: f64::from(from.distance(to)), waypoints: vec![from, to] }),
        }
    }

    /// Whether a route may run straight between two points on the ground.
    fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        self.grid.as_ref().is_none_or(|grid| line::is_clear(grid, from, to))
    }
}

#[cfg(test)]
mod tests;
