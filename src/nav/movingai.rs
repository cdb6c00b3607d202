//! The Moving AI `.map` format: a few header lines, `map`, then one character per cell.

use glam::IVec2;
use thiserror::Error;

use super::grid::{BLOCKED, Columns, Grid};

/// The most cells in a map: as many as a file of the largest size could hold.
const MAX_CELLS: u64 = 1 << 26;

/// What is wrong with a `.map` file.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[error("line {line}: {problem}")]
#[non_exhaustive]
pub struct MapError {
    /// The line at fault, counted from 1.
    pub line: usize,
    /// What was found there, and what would be right.
    pub problem: String,
}

type Line<'a> = (usize, &'a str);

/// Parses a map into its grid and its cells' letters, row by row.
pub fn parse(text: &str, cell_m: f32) -> Result<(Grid, Vec<u8>), MapError> {
    let mut lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty());
    let (mut last_line, size) = parse_header(&mut lines)?;
    let mut top = Vec::new();
    let mut letters = Vec::new();
    let mut rows = 0;
    for (line, row) in lines {
        let fail = |problem: String| Err(MapError { line, problem });
        if rows == size.y {
            return fail(format!("found more rows than the height of {}", size.y));
        }
        for cell in row.chars() {
            top.push(match cell {
                '.' | 'G' | 'S' => 0,
                '@' | 'O' | 'T' | 'W' => BLOCKED,
                _ => {
                    return fail(format!(
                        "found {cell:?}; a cell is one of . G S (open) or @ O T W (blocked)"
                    ));
                }
            });
        }
        if row.len() != size.x as usize {
            return fail(format!("found {} cells in this row, but the width is {}", row.len(), size.x));
        }
        letters.extend(row.bytes());
        last_line = line;
        rows += 1;
    }
    if rows < size.y {
        let problem = format!("the map ends after {rows} rows, but its height is {}", size.y);
        return Err(MapError { line: last_line, problem });
    }
    letters.shrink_to_fit();
    Ok((Grid::new(Columns { cell_m, origin: IVec2::ZERO, size, top, lower: Vec::new() }, 0.0), letters))
}

/// Reads up to the `map` line, and returns its number and the map's size.
fn parse_header<'a>(lines: &mut impl Iterator<Item = Line<'a>>) -> Result<(usize, IVec2), MapError> {
    let mut width = None;
    let mut height = None;
    let mut last_line = 1;
    for (line, text) in lines {
        let error = |problem: String| MapError { line, problem };
        let side = |value: &str| {
            let cells = value.parse::<i32>().ok().filter(|cells| *cells > 0);
            cells.ok_or_else(|| error(format!("found {value:?}; a side is a whole number of cells above 0")))
        };
        match text.to_lowercase().split_whitespace().collect::<Vec<_>>()[..] {
            ["type", _] => {}
            ["width", value] => width = Some(side(value)?),
            ["height", value] => height = Some(side(value)?),
            ["map"] => {
                let size = width.zip(height).map(IVec2::from);
                let size = size.ok_or_else(|| error("`height` and `width` must come before `map`".into()))?;
                if size.as_u64vec2().element_product() > MAX_CELLS {
                    return Err(error(format!(
                        "{} × {} is over the limit of {MAX_CELLS} cells",
                        size.x, size.y
                    )));
                }
                return Ok((line, size));
            }
            _ => {
                let start: String = text.chars().take(40).collect();
                return Err(error(format!(
                    "found {start:?}; expected `type`, `height N`, `width N` or `map`"
                )));
            }
        }
        last_line = line;
    }
    Err(MapError { line: last_line, problem: "the file ends before its `map` line".into() })
}
