//! Budgeted A* over the grid, and smoothing.

use std::cell::Cell;
use std::f64::consts::SQRT_2;

use glam::{IVec2, Vec3};
use pathfinding::directed::astar::astar;
use thiserror::Error;

use super::grid::{Grid, Node};
use super::line;

const STRAIGHT_COST: u64 = 1_000_000_000;
const DIAGONAL_COST: u64 = 1_414_213_562;
const STRAIGHT_STEPS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
/// The longest segment that smoothing tries, in grid steps. It keeps smoothing linear in the path's length.
const MAX_SMOOTHING_STEPS: usize = 64;

/// A way between two points.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Path {
    /// The length over the grid before smoothing: eight directions, no corner cut.
    pub grid_length_m: f64,
    /// From the start to the goal, each in a clear straight line from the one before.
    pub waypoints: Vec<Vec3>,
}

impl Path {
    /// The length along the waypoints, ignoring height.
    pub fn length_m(&self) -> f32 {
        self.waypoints.windows(2).map(|pair| (pair[1] - pair[0]).with_y(0.0).length()).sum()
    }
}

/// Why there is no path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum NoPath {
    /// There is no ground at the start.
    #[error("the start is blocked or off the map")]
    BlockedStart,
    /// There is no ground at the goal.
    #[error("the goal is blocked or off the map")]
    BlockedGoal,
    /// The two lie in regions that do not connect.
    #[error("the goal is walled off from the start")]
    Disconnected,
    /// The search gave up.
    #[error("the search ran out of budget")]
    OverBudget,
}

/// How many nodes searches may still expand.
#[derive(Debug)]
pub struct Budget(u32);

impl Budget {
    /// A budget of `nodes`.
    pub fn new(nodes: u32) -> Self {
        Self(nodes)
    }

    /// More nodes than any terrain has.
    pub fn unlimited() -> Self {
        Self(u32::MAX)
    }

    /// Spends up to `nodes`, and returns whether there were that many left.
    pub(super) fn spend(&mut self, nodes: u32) -> bool {
        let has_enough = self.0 >= nodes;
        self.0 = self.0.saturating_sub(nodes);
        has_enough
    }

    /// The nodes not yet spent.
    pub(crate) fn nodes_left(&self) -> u32 {
        self.0
    }
}

/// Finds a shortest path with A*, and smooths it. Both points must be on the ground. `is_open` says whether
/// the straight way between two points is free of obstacles.
pub fn search(
    grid: &Grid,
    from: Vec3,
    to: Vec3,
    budget: &mut Budget,
    is_open: impl Fn(Vec3, Vec3) -> bool,
) -> Result<Path, NoPath> {
    let start = grid.node_at(from).ok_or(NoPath::BlockedStart)?;
    let goal = grid.node_at(to).ok_or(NoPath::BlockedGoal)?;
    if !grid.are_connected(start, goal) {
        return Err(NoPath::Disconnected);
    }
    // An obstacle can cover the centre of a cell whose edge is free, so the ends are judged where they are.
    let point_of = |node: Node| match node {
        _ if node == start => from,
        _ if node == goal => to,
        _ => grid.centre(node),
    };
    if start == goal && !is_open(from, to) {
        return Err(NoPath::Disconnected);
    }

    // The crate's search has no limit, so any node counts as the goal once the budget is spent.
    let nodes_left = Cell::from_mut(&mut budget.0);
    let expand = |node: &Node| {
        nodes_left.set(nodes_left.get() - 1);
        let here = point_of(*node);
        let is_open = &is_open;
        neighbours(grid, *node).filter(move |(next, _)| is_open(here, point_of(*next)))
    };
    let found = astar(
        &start,
        expand,
        |node| octile_distance(node.cell, goal.cell),
        |node| *node == goal || nodes_left.get() == 0,
    );
    let (nodes, _) = found.ok_or(NoPath::Disconnected)?;
    if nodes.last() != Some(&goal) {
        return Err(NoPath::OverBudget);
    }

    let step_length =
        |pair: &[Node]| if pair[0].cell.manhattan_distance(pair[1].cell) == 2 { SQRT_2 } else { 1.0 };
    let grid_length_m =
        nodes.windows(2).map(step_length).fold(0.0, |sum, step| sum + step) * f64::from(grid.cell_m());
    let mut points = vec![from];
    for (index, node) in nodes.iter().enumerate() {
        let centre = grid.centre(*node);
        let next = nodes.get(index + 1).map_or(to, |next| point_of(*next));
        let is_usable = is_open(points[points.len() - 1], centre) && is_open(centre, next);
        points.push(if is_usable { centre } else { point_of(*node) });
    }
    points.push(to);
    Ok(Path { grid_length_m, waypoints: smooth(&points, |a, b| line::is_clear(grid, a, b) && is_open(a, b)) })
}

fn neighbours(grid: &Grid, node: Node) -> impl Iterator<Item = (Node, u64)> + use<'_> {
    STRAIGHT_STEPS.into_iter().flat_map(move |by| {
        let straight = grid.step(node, by).map(|next| (next, STRAIGHT_COST));
        let diagonal = straight.and_then(|_| grid.step_diagonally(node, by + by.perp()));
        straight.into_iter().chain(diagonal.map(|next| (next, DIAGONAL_COST)))
    })
}

fn octile_distance(a: IVec2, b: IVec2) -> u64 {
    let apart = (a - b).abs().as_u64vec2();
    apart.min_element() * DIAGONAL_COST + (apart.max_element() - apart.min_element()) * STRAIGHT_COST
}

/// Keeps only the points at which a straight walk must turn.
fn smooth(points: &[Vec3], is_clear: impl Fn(Vec3, Vec3) -> bool) -> Vec<Vec3> {
    let mut kept = vec![points[0]];
    let mut anchor = 0;
    while anchor + 1 < points.len() {
        let beyond = points[anchor + 2..].iter().take(MAX_SMOOTHING_STEPS);
        anchor += 1 + beyond.take_while(|point| is_clear(points[anchor], **point)).count();
        kept.push(points[anchor]);
    }
    kept
}
