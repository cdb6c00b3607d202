//! Straight walks over the grid, through every cell that the line touches.

use glam::{DVec2, IVec2, Vec2, Vec3, Vec3Swizzles};

use super::Walk;
use super::grid::{Grid, Node};

/// The least clearance, in cells. A line closer to a corner passes through it, so the cells on both sides must be
/// open.
pub const MIN_CLEARANCE: f64 = 1e-6;
/// The wider clearance, in cells, that routes keep from corners, so that rounding never puts a walker inside a wall.
const ROUTE_CLEARANCE: f64 = 0.1;
/// How far short of a wall a blocked walk ends.
const WALL_GAP_M: f32 = 0.025;

/// Whether a route may run straight between two points on the ground, ending on the layer of `to`.
pub fn is_clear(grid: &Grid, from: Vec3, to: Vec3) -> bool {
    walk(grid, from, to.xz(), ROUTE_CLEARANCE) == Walk { end: to, blocked: false }
}

pub fn walk(grid: &Grid, from: Vec3, to: Vec2, clearance: f64) -> Walk {
    let Some(mut node) = grid.node_at(from).filter(|_| to.is_finite()) else {
        return Walk { end: from, blocked: true };
    };
    let start = grid.to_cell_coordinates(from.xz());
    let end = grid.to_cell_coordinates(to);
    let span = end - start;
    let last_cell = end.floor().as_ivec2();
    let sign = span.signum().as_ivec2();
    // A line passes a corner at this many cells for each unit of difference between its two crossings.
    let corner_scale = (span.x * span.y).abs() / span.length();

    while node.cell != last_cell {
        // The share of the line covered when it next crosses a cell's edge along each axis.
        let edge = (node.cell + sign.max(IVec2::ZERO)).as_dvec2();
        let crossing = DVec2::select(node.cell.cmpeq(last_cell), DVec2::INFINITY, (edge - start) / span);
        let grazes_corner = (crossing.x - crossing.y).abs() * corner_scale < clearance;
        let next = grid.step(node, if crossing.x < crossing.y { sign.with_y(0) } else { sign.with_x(0) });
        let Some(next) = next.filter(|_| !grazes_corner || grid.step_diagonally(node, sign).is_some()) else {
            let reached = from.xz().as_dvec2().lerp(to.as_dvec2(), crossing.min_element());
            return Walk { end: clamp_into_cell(grid, node, reached.as_vec2()), blocked: true };
        };
        node = next;
    }
    Walk { end: Vec3::new(to.x, grid.centre(node).y, to.y), blocked: false }
}

fn clamp_into_cell(grid: &Grid, node: Node, point: Vec2) -> Vec3 {
    let centre = grid.centre(node);
    let reach = grid.cell_m() / 2.0 - WALL_GAP_M;
    let point = point.clamp(centre.xz() - reach, centre.xz() + reach);
    Vec3::new(point.x, centre.y, point.y)
}
