//! The `.geodata` format: a ZIP whose `geodata` entry lists walkable nodes as little-endian `i16` (x, y, z).

use std::io::{self, BufRead, BufReader, Read, Seek};

use glam::{IVec2, IVec3, Vec3, Vec3Swizzles};
use thiserror::Error;

use super::Terrain;
use super::grid::{BLOCKED, Columns, Grid, MAX_COLUMNS};

const NODE_M: f32 = 0.5;
/// The columns along each side of a file.
const FILE_SIDE: i32 = 1250;
const STRIP_WIDTH: i32 = 32;
/// The most nodes in a file: four layers in every column. That is far beyond real files, and stops ZIP bombs.
const MAX_NODES: usize = 4 * (FILE_SIDE * FILE_SIDE) as usize;

/// The limit on lower nodes plus edges of walls and cliffs. Each takes memory beyond its column's.
const MAX_LOWER_NODES_AND_EDGES: usize = 1 << 24;

#[derive(Debug, Error)]
pub enum GeodataError {
    #[error("not a ZIP file with an entry named `geodata`: {0}")]
    Archive(#[from] zip::result::ZipError),
    #[error("its nodes cannot be read: {0}")]
    Damaged(#[from] io::Error),
    #[error(
        "node ({0}, {1}, {2}) lies outside the {FILE_SIDE} × {FILE_SIDE} columns of a file, or too high or low"
    )]
    OutOfRange(i16, i16, i16),
    #[error("it holds more than {MAX_NODES} nodes")]
    TooManyNodes,
    #[error("the files' origins span more than {MAX_COLUMNS} columns; split them into several maps")]
    TooWide,
    #[error(
        "the files have more than {MAX_LOWER_NODES_AND_EDGES} lower nodes and edges; split them into several maps"
    )]
    TooDetailed,
}

/// Joins files into one grid, so that paths cross their seams.
#[derive(Debug)]
pub struct GeodataBuilder {
    columns: Columns,
}

impl GeodataBuilder {
    /// Makes room for files at all of these origins.
    pub fn new(origins: &[Vec3]) -> Result<Self, GeodataError> {
        let corners = || origins.iter().map(|origin| to_node_coordinates(*origin).xz());
        let origin = corners().reduce(IVec2::min).unwrap_or_default();
        let size = corners().reduce(IVec2::max).unwrap_or_default().as_i64vec2() - origin.as_i64vec2()
            + i64::from(FILE_SIDE);
        let count = size.x.checked_mul(size.y).filter(|count| *count as u64 <= MAX_COLUMNS);
        let count = count.ok_or(GeodataError::TooWide)? as usize;
        let size = size.as_ivec2();
        let top = vec![BLOCKED; count];
        let columns = Columns { cell_m: NODE_M, origin, size, top, lower: Vec::new() };
        Ok(Self { columns })
    }

    /// Adds the file at one of the origins given to [`GeodataBuilder::new`]. Where files overlap, the earlier wins.
    pub fn add(&mut self, origin: Vec3, file: impl Read + Seek) -> Result<(), GeodataError> {
        if self.columns.lower.len() > MAX_LOWER_NODES_AND_EDGES {
            // `finish` reports it.
            return Ok(());
        }
        let origin = to_node_coordinates(origin);
        let Columns { origin: grid_origin, size, top, lower, .. } = &mut self.columns;
        let parsed_file = GeodataFile::read(file, origin.y)?;
        let corner = origin.xz() - *grid_origin;
        let column = |x: i32, z: i32| ((corner.y + z) * size.x + corner.x + x) as usize;

        let beneath = parsed_file.lower.iter().map(|(at, height)| (column(at.x, at.y) as u32, *height));
        lower.extend(beneath.filter(|(column, _)| top[*column as usize] == BLOCKED));
        // The file runs along Z and the grid along X. Turning it a strip at a time keeps both in the cache.
        for strip in (0..FILE_SIDE).step_by(STRIP_WIDTH as usize) {
            for z in 0..FILE_SIDE {
                for x in strip..FILE_SIDE.min(strip + STRIP_WIDTH) {
                    if top[column(x, z)] == BLOCKED {
                        top[column(x, z)] = parsed_file.top[(x * FILE_SIDE + z) as usize];
                    }
                }
            }
        }
        Ok(())
    }

    /// Builds the terrain. `max_step_m` is the greatest difference in height that can be walked between neighbouring
    /// nodes.
    pub fn finish(self, max_step_m: f32) -> Result<Terrain, GeodataError> {
        let Columns { top, lower, .. } = &self.columns;
        let max_step = (max_step_m / NODE_M) as u16;
        let is_edge = |pair: &&[i16]| pair[1] != BLOCKED && pair[0].abs_diff(pair[1]) > max_step;
        if lower.len() + top.windows(2).filter(is_edge).count() > MAX_LOWER_NODES_AND_EDGES {
            return Err(GeodataError::TooDetailed);
        }
        Ok(Terrain::from_grid(Grid::new(self.columns, max_step_m)))
    }
}

/// One file's nodes.
struct GeodataFile {
    /// The highest node of each column, in the file's order.
    top: Vec<i16>,
    lower: Vec<(IVec2, i16)>,
}

impl GeodataFile {
    fn read(file: impl Read + Seek, base_height: i32) -> Result<Self, GeodataError> {
        let mut archive = zip::ZipArchive::new(file)?;
        let mut nodes = BufReader::with_capacity(1 << 16, archive.by_name("geodata")?);
        let mut parsed_file =
            Self { top: vec![BLOCKED; (FILE_SIDE * FILE_SIDE) as usize], lower: Vec::new() };
        for _ in 0..=MAX_NODES {
            if nodes.fill_buf()?.is_empty() {
                return Ok(parsed_file);
            }
            let mut bytes = [0; 6];
            nodes.read_exact(&mut bytes)?;
            let [x, y, z] = [0, 2, 4].map(|at| i16::from_le_bytes([bytes[at], bytes[at + 1]]));
            let in_file = [x, z].iter().all(|index| (0..FILE_SIDE).contains(&i32::from(*index)));
            let height = i16::try_from(base_height.saturating_add(y.into())).ok();
            let height = height.filter(|height| in_file && *height != BLOCKED);
            parsed_file
                .add_node(IVec2::new(x.into(), z.into()), height.ok_or(GeodataError::OutOfRange(x, y, z))?);
        }
        Err(GeodataError::TooManyNodes)
    }

    fn add_node(&mut self, at: IVec2, height: i16) {
        let top = &mut self.top[(at.x * FILE_SIDE + at.y) as usize];
        if *top != BLOCKED && *top != height {
            self.lower.push((at, height.min(*top)));
        }
        *top = height.max(*top);
    }
}

fn to_node_coordinates(origin: Vec3) -> IVec3 {
    (origin / NODE_M).floor().as_ivec3()
}
