//! Obstacles: rectangles, such as closed doors, that are laid over a terrain without changing it.

use glam::{Vec2, Vec3, Vec3Swizzles};
use pathfinding::directed::dijkstra::dijkstra;

use super::{Budget, NoPath, Path, Terrain, Walk, path};
use crate::model::Rect;

/// How far short of an obstacle a blocked walk ends, and how far from it a route keeps.
const GAP_M: f32 = 0.05;

/// A terrain with obstacles on it. An obstacle does not hold in a walker that it has closed on.
#[derive(Clone, Copy)]
pub struct ObstructedTerrain<'a> {
    pub terrain: &'a Terrain,
    pub obstacles: &'a [Rect],
}

impl ObstructedTerrain<'_> {
    /// Whether an obstacle lies on the straight way from `from` to `to`.
    pub fn is_obstructed(self, from: Vec2, to: Vec2) -> bool {
        self.obstacles.iter().any(|obstacle| obstacle.is_crossed(from, to) && !obstacle.contains(from))
    }

    /// Whether an obstacle stands between two points. One that has either point in it does not hide that point.
    pub fn is_hidden(self, a: Vec2, b: Vec2) -> bool {
        self.obstacles.iter().any(|it| it.is_crossed(a, b) && !it.contains(a) && !it.contains(b))
    }

    /// Like [`Terrain::walk`], and also stops at an obstacle.
    pub fn walk(self, from: Vec3, to: Vec2) -> Walk {
        let ahead = self.obstacles.iter().filter(|obstacle| !obstacle.contains(from.xz()));
        let Some(fraction) = ahead.filter_map(|it| it.hit_fraction(from.xz(), to)).reduce(f32::min) else {
            return self.terrain.walk(from, to);
        };
        let length_m = (from.xz().distance(to) * fraction - GAP_M).max(0.0);
        Walk { blocked: true, ..self.terrain.walk(from, from.xz().move_towards(to, length_m)) }
    }

    /// Like [`Terrain::path`], and goes round obstacles.
    pub fn path(self, from: Vec3, to: Vec3, budget: &mut Budget) -> Result<Path, NoPath> {
        if self.obstacles.is_empty() {
            return self.terrain.path(from, to, budget);
        }
        let from = self.terrain.ground(from).ok_or(NoPath::BlockedStart)?;
        let to = self.terrain.ground(to).ok_or(NoPath::BlockedGoal)?;
        if self.obstacles.iter().any(|it| it.contains(to.xz()) && !it.contains(from.xz())) {
            return Err(NoPath::BlockedGoal);
        }
        let is_open = |a: Vec3, b: Vec3| !self.is_obstructed(a.xz(), b.xz());
        match &self.terrain.grid {
            Some(grid) => path::search(grid, from, to, budget, is_open),
            None => self.path_round_corners(from, to, budget),
        }
    }

    /// The waypoints after `from`. A straight way spends no budget.
    pub fn route(self, from: Vec3, to: Vec3, budget: &mut Budget) -> Result<Vec<Vec3>, NoPath> {
        let to = self.terrain.ground(to).ok_or(NoPath::BlockedGoal)?;
        if self.terrain.is_clear(from, to) && !self.is_obstructed(from.xz(), to.xz()) {
            return Ok(vec![to]);
        }
        let mut waypoints = self.path(from, to, budget)?.waypoints;
        waypoints.remove(0);
        Ok(waypoints)
    }

    /// A shortest path over flat ground, which turns only at the corners of obstacles.
    fn path_round_corners(self, from: Vec3, to: Vec3, budget: &mut Budget) -> Result<Path, NoPath> {
        let corners = self.obstacles.iter().flat_map(|obstacle| {
            let Rect { min, max } = obstacle.grown(GAP_M);
            [min, max, min.with_x(max.x), max.with_x(min.x)]
        });
        let corners = corners.filter(|corner| self.terrain.bounds.contains(*corner));
        let points: Vec<_> = [from.xz(), to.xz()].into_iter().chain(corners).collect();
        let mut is_over_budget = false;
        let neighbours = |&index: &usize| {
            is_over_budget |= !budget.spend(points.len() as u32);
            let here = points[index];
            let visible = points
                .iter()
                .enumerate()
                .filter(|(_, next)| !is_over_budget && !self.is_obstructed(here, **next));
            visible.map(|(next, point)| (next, (here.distance(*point) * 1000.0) as u64)).collect::<Vec<_>>()
        };
        let found = dijkstra(&0, neighbours, |index| *index == 1);
        let (indexes, length_mm) =
            found.ok_or(if is_over_budget { NoPath::OverBudget } else { NoPath::Disconnected })?;
        let waypoints = indexes.into_iter().map(|index| Vec3::new(points[index].x, 0.0, points[index].y));
        Ok(Path { grid_length_m: length_mm as f64 / 1000.0, waypoints: waypoints.collect() })
    }
}
