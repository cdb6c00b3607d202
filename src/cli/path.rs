//! `marchland path`

use std::io::{self, Write};
use std::path::PathBuf;

use marchland::{Budget, Content, Path, Rect, Terrain, Vec2, Vec3};
use serde_json::json;

use super::CommandResult;

#[derive(clap::Args)]
pub struct Args {
    /// A world directory, or a .map file, in which a cell is 1 m, X is the column and Z is the row
    #[arg(value_name = "WORLD|MAP")]
    source: PathBuf,
    /// Where the route starts, in metres
    #[arg(long, value_name = "X,Z", value_parser = parse_point, allow_hyphen_values = true)]
    from: Vec2,
    /// Where it ends
    #[arg(long, value_name = "X,Z", value_parser = parse_point, allow_hyphen_values = true)]
    to: Vec2,
    /// Which of the world's maps [default: the one that characters start on]
    #[arg(long, value_name = "ID")]
    map: Option<String>,
    /// Prints one JSON object: `grid_length` before smoothing, `length` after, and `waypoints` as [x, y, z]
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> CommandResult {
    if args.source.is_dir() {
        let content = Content::load(&args.source)?;
        let found = content.maps().find(|(id, _)| args.map.as_ref().is_none_or(|map| map == id));
        let ids: Vec<_> = content.maps().map(|(id, _)| id).collect();
        print_path(&args, found.ok_or_else(|| format!("--map must be one of {ids:?}"))?.1)
    } else if args.map.is_some() {
        Err(format!("--map chooses among a world's maps, but {} is not a directory", args.source.display())
            .into())
    } else {
        print_path(&args, &marchland::import::map_file(&args.source)?)
    }
}

fn print_path(args: &Args, terrain: &Terrain) -> CommandResult {
    let from = ground_at(terrain, "--from", args.from)?;
    let to = ground_at(terrain, "--to", args.to)?;
    let path = terrain.path(from, to, &mut Budget::unlimited())?;
    let length_m = path.length_m();
    let Path { grid_length_m, waypoints, .. } = path;
    let mut out = io::stdout().lock();
    if args.json {
        writeln!(
            out,
            "{}",
            json!({ "grid_length": grid_length_m, "length": length_m, "waypoints": waypoints })
        )?;
    } else {
        writeln!(
            out,
            "{grid_length_m:.2} m over the grid, {length_m:.2} m smoothed\n{:>10}{:>10}{:>10}",
            "x", "y", "z"
        )?;
        for Vec3 { x, y, z } in &waypoints {
            writeln!(out, "{x:>10.2}{y:>10.2}{z:>10.2}")?;
        }
    }
    Ok(())
}

fn ground_at(terrain: &Terrain, flag: &str, point: Vec2) -> Result<Vec3, String> {
    let bounds @ Rect { min, max } = terrain.bounds();
    terrain.highest_ground(point).ok_or_else(|| match bounds.contains(point) {
        true => format!("{flag} {},{} is not on walkable ground", point.x, point.y),
        false => format!("{flag} {},{} is outside the map, which runs from {min} to {max}", point.x, point.y),
    })
}

fn parse_point(text: &str) -> Result<Vec2, &'static str> {
    let number = |text: &str| text.trim().parse().ok().filter(|number: &f32| number.is_finite());
    let point = text.split_once(',').and_then(|(x, z)| Some(Vec2::new(number(x)?, number(z)?)));
    point.ok_or("give two numbers with a comma between them, like 12,30.5")
}
