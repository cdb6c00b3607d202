//! Connected regions, which rule out an unreachable goal without a search.
//!
//! A label per node would double the grid's size. Instead each row of the top layer is cut into runs that
//! can be walked end to end, and only the runs and the few lower nodes are labelled.

use glam::IVec2;

use super::grid::{Grid, Node};

const NEIGHBOUR_OFFSETS: [IVec2; 4] = [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y];

#[derive(Debug, Default, PartialEq)]
pub struct Regions {
    /// Where each row's runs begin in `run_starts`, and where the last row's end.
    row_starts: Vec<usize>,
    /// The X of each run's first node.
    run_starts: Vec<i32>,
    /// The nodes under the top layer, sorted by row, column and height.
    lower: Vec<Node>,
    /// The region of each run, then of each lower node.
    labels: Vec<u32>,
}

impl Regions {
    pub fn new(grid: &Grid) -> Self {
        let mut regions =
            Self { row_starts: vec![0], lower: grid.lower_nodes().collect(), ..Self::default() };
        for z in 0..grid.size().y {
            let starts_run =
                |node: &Node| grid.step(*node, IVec2::NEG_X).is_none_or(|west| !is_top(grid, west));
            regions.run_starts.extend(top_row(grid, z).filter(starts_run).map(|node| node.cell.x));
            regions.row_starts.push(regions.run_starts.len());
        }
        regions.run_starts.shrink_to_fit();
        regions.labels = regions.compute_labels(grid);
        regions
    }

    pub fn memory_bytes(&self) -> usize {
        let Self { row_starts, run_starts, lower, labels } = self;
        size_of_val(&row_starts[..])
            + size_of_val(&run_starts[..])
            + size_of_val(&lower[..])
            + size_of_val(&labels[..])
    }

    pub fn region_of(&self, grid: &Grid, node: Node) -> u32 {
        self.labels[self.label_index(grid, node)]
    }

    fn compute_labels(&self, grid: &Grid) -> Vec<u32> {
        let mut sets = DisjointSets((0..(self.run_starts.len() + self.lower.len()) as u32).collect());
        for z in 0..grid.size().y - 1 {
            // Both rows are passed from west to east, so their runs are followed and not searched for.
            let mut runs = [z, z + 1].map(|z| self.row_starts[z as usize]);
            let mut joined = None;
            for node in top_row(grid, z) {
                let Some(next) = grid.step(node, IVec2::Y).filter(|next| is_top(grid, *next)) else {
                    continue;
                };
                for (run, z) in runs.iter_mut().zip([z, z + 1]) {
                    let later = &self.run_starts[*run + 1..self.row_starts[z as usize + 1]];
                    *run += later.iter().take_while(|x| **x <= next.cell.x).count();
                }
                if joined.replace(runs) != Some(runs) {
                    sets.join(runs[0], runs[1]);
                }
            }
        }
        for node in &self.lower {
            for next in NEIGHBOUR_OFFSETS.iter().filter_map(|by| grid.step(*node, *by)) {
                sets.join(self.label_index(grid, *node), self.label_index(grid, next));
            }
        }
        (0..sets.0.len()).map(|label_index| sets.root(label_index) as u32).collect()
    }

    /// The index of the run or lower node that holds `node`.
    fn label_index(&self, grid: &Grid, node: Node) -> usize {
        if is_top(grid, node) {
            let first = self.row_starts[node.cell.y as usize];
            let end = self.row_starts[node.cell.y as usize + 1];
            first + self.run_starts[first..end].partition_point(|x| *x <= node.cell.x) - 1
        } else {
            let key = |node: &Node| (node.cell.y, node.cell.x, node.height);
            self.run_starts.len() + self.lower.partition_point(|lower| key(lower) < key(&node))
        }
    }
}

fn is_top(grid: &Grid, node: Node) -> bool {
    grid.top(node.cell) == Some(node)
}

fn top_row(grid: &Grid, z: i32) -> impl Iterator<Item = Node> {
    (0..grid.size().x).filter_map(move |x| grid.top(IVec2::new(x, z)))
}

/// Disjoint sets, each member holding its parent.
struct DisjointSets(Vec<u32>);

impl DisjointSets {
    fn root(&mut self, mut member: usize) -> usize {
        while self.0[member] as usize != member {
            self.0[member] = self.0[self.0[member] as usize];
            member = self.0[member] as usize;
        }
        member
    }

    fn join(&mut self, a: usize, b: usize) {
        let a = self.root(a);
        let b = self.root(b);
        self.0[a.max(b)] = a.min(b) as u32;
    }
}

#[cfg(test)]
mod tests {
    use pathfinding::prelude::bfs_reach;

    use super::super::grid::{BLOCKED, Columns};
    use super::*;

    #[test]
    fn regions_equal_a_flood_fill_on_random_layered_ground() {
        for seed in 0..200 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let top: Vec<_> =
                (0..48).map(|_| if rng.u8(..4) == 0 { BLOCKED } else { rng.i16(2..6) }).collect();
            let has_lower_layers =
                |column: &u32| top[*column as usize] != BLOCKED && column % 5 == seed as u32 % 5;
            let lower = (0..48).filter(has_lower_layers).map(|column| (column, 1)).collect();
            let grid = Grid::new(
                Columns { cell_m: 1.0, origin: IVec2::ZERO, size: IVec2::new(8, 6), top, lower },
                1.0,
            );

            let nodes: Vec<_> = (0..6).flat_map(|z| top_row(&grid, z)).chain(grid.lower_nodes()).collect();
            let steps = |node: &Node| NEIGHBOUR_OFFSETS.map(|by| grid.step(*node, by)).into_iter().flatten();
            for from in &nodes {
                let reached: Vec<_> = bfs_reach(*from, steps).collect();
                assert!(
                    nodes.iter().all(|to| grid.are_connected(*from, *to) == reached.contains(to)),
                    "seed {seed}"
                );
            }
        }
    }
}
