//! Straight walks over the grid, through every cell that the line touches.

use glam::{DVec2, IVec2, Vec2, Vec3, Vec3Swizzles};

use super::Walk;
use super::grid::{Grid, Node};

/// A line this close to a corner, in cells, passes through it: the cells on both sides must be open.
pub const TOUCHING: f64 = 1e-6;
/// The wider spawn slot that routes give to corners, so that rounding never puts a walker inside one.
const ROUTE_SPAWN_SLOT: f64 = 0.1;
/// How far short of a wall a blocked walk ends.
const STANDOFF_M: f32 = 0.025;

/// Whether a route may run straight between two points on the ground, ending on the layer of `to`.
pub fn is_clear(grid: &Grid, from: Vec3, to: Vec3) -> bool {
    walk(grid, from, to.xz(), ROUTE_SPAWN_SLOT) == Walk { end: to, blocked: false }
}

pub fn walk(grid: &Grid, from: Vec3, to: Vec2, spawn_slot: f64) -> Walk {
    let Some(mut node) = grid.node(from).filter(|_| to.is_finite()) else {
        return Walk { end: from, blocked: true };
    };
    let (start, end) = (grid.locate(from.xz()), grid.locate(to));
    let (span, last_cell) = (end - start, end.floor().as_ivec2());
    let sign = span.signum().as_ivec2();
    // A line passes a corner at this many cells for each unit of difference between its two crossings.
    let corner_scale = (span.x * span.y).abs() / span.length();

    while node.cell != last_cell {
        // The share of the line covered when it next crosses a cell's edge along each axis.
        let edge = (node.cell + sign.max(IVec2::ZERO)).as_dvec2();
        let crossing = DVec2::select(node.cell.cmpeq(last_cell), DVec2::INFINITY, (edge - start) / span);
        let grazes_corner = (crossing.x - crossing.y).abs() * corner_scale < spawn_slot;
        let next = grid.step(node, if crossing.x < crossing.y { sign.with_y(0) } else { sign.with_x(0) });
        let Some(next) = next.filter(|_| !grazes_corner || grid.step_diagonally(node, sign).is_some()) else {
            let reached = from.xz().as_dvec2().lerp(to.as_dvec2(), crossing.min_element());
            return Walk { end: inside(grid, node, reached.as_vec2()), blocked: true };
        };
        node = next;
    }
    Walk { end: Vec3::new(to.x, grid.centre(node).y, to.y), blocked: false }
}

fn inside(grid: &Grid, node: Node, point: Vec2) -> Vec3 {
    let (centre, reach) = (grid.centre(node), grid.cell_m() / 2.0 - STANDOFF_M);
    let point = point.clamp(centre.xz() - reach, centre.xz() + reach);
    Vec3::new(point.x, centre.y, point.y)
}
