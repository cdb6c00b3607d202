//! `marchland check`

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use marchland::{Content, Impact, Problem, Totals};
use serde_json::json;

use super::CommandResult;

const MAX_LISTED_MESSAGES: usize = 12;

#[derive(clap::Args)]
pub struct Args {
    /// A world directory
    world: PathBuf,
    /// Prints one JSON object: the totals and `warnings`, or `errors`
    #[arg(long)]
    json: bool,
    /// Fails if a script or a test has a type error
    #[arg(long, conflicts_with = "spawns")]
    strict: bool,
    /// Lists where each spawn's NPCs stand instead, as CSV
    #[arg(long, conflicts_with = "json")]
    spawns: bool,
    /// Draws terrain, zones, spawns (red), warps (purple), the start (blue) and safe areas (green)
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    /// Lists what in a backup this version of the world would change
    #[arg(long, value_name = "BACKUP", conflicts_with = "spawns")]
    against: Option<PathBuf>,
}

pub fn run(args: Args) -> CommandResult {
    let loaded = Content::load(&args.world);
    let mut out = io::stdout().lock();
    if args.json
        && let Err(error) = &loaded
    {
        writeln!(out, "{}", json!({ "errors": problems_to_json(error.problems()) }))?;
    }
    let content = loaded?;
    if let Some(file) = &args.png {
        fs::write(file, content.draw())
            .map_err(|error| format!("cannot write {}: {error}", file.display()))?;
    }
    let type_errors = if args.spawns { Vec::new() } else { marchland::type_errors(&args.world) };
    let impacts = args.against.map(|backup| marchland::impact(&content, &backup)).transpose()?;
    if args.json {
        let mut report = serde_json::to_value(content.totals())?;
        report["warnings"] = problems_to_json(content.warnings());
        report["type_errors"] = problems_to_json(&type_errors);
        report["missing_messages"] = json!(marchland::missing_messages(&content));
        if let Some(impacts) = impacts {
            report["touched"] = json!(impacts);
        }
        writeln!(out, "{report}")?;
    } else if args.spawns {
        out.write_all(&spawn_table(&content)?)?;
    } else {
        print_world_summary(&content)?;
        print_missing_messages(&content)?;
        print_type_errors(&type_errors)?;
        if let Some(impacts) = impacts {
            print_impacts(&impacts)?;
        }
    }
    if args.strict && !type_errors.is_empty() {
        return Err("--strict allows no type error".into());
    }
    Ok(())
}

fn print_type_errors(problems: &[Problem]) -> io::Result<()> {
    for problem in problems {
        writeln!(io::stderr(), "type error: {problem}")?;
    }
    Ok(())
}

fn print_missing_messages(content: &Content) -> io::Result<()> {
    let mut out = io::stdout().lock();
    for (language, ids) in marchland::missing_messages(content).into_iter().filter(|(_, ids)| !ids.is_empty())
    {
        writeln!(out, "locales/{language}.ftl lacks {} messages:", ids.len())?;
        for id in ids.iter().take(MAX_LISTED_MESSAGES) {
            writeln!(out, "  {id}")?;
        }
        if ids.len() > MAX_LISTED_MESSAGES {
            writeln!(out, "  and more, which --json lists")?;
        }
    }
    Ok(())
}

fn print_impacts(impacts: &[Impact]) -> io::Result<()> {
    let mut out = io::stdout().lock();
    writeln!(out, "It would touch {} of the things in the backup.", impacts.len())?;
    for Impact { kind, name, changes, .. } in impacts {
        writeln!(out, "{kind} {name:?}")?;
        for change in changes {
            writeln!(out, "  {change}")?;
        }
    }
    Ok(())
}

/// Prints a valid world's warnings and totals.
pub fn print_world_summary(content: &Content) -> io::Result<()> {
    for problem in content.warnings() {
        writeln!(io::stderr(), "warning: {problem}")?;
    }
    let Totals { maps, zones, walkable_cells, npc_templates, item_templates, spawns, warps, .. } =
        content.totals();
    let mut out = io::stdout().lock();
    writeln!(out, "{} is sound.", content.name().escape_debug())?;
    let rows: [(&str, &dyn std::fmt::Display); 8] = [
        ("maps", &maps),
        ("zones", &zones),
        ("walkable cells", &walkable_cells),
        ("NPC templates", &npc_templates),
        ("item templates", &item_templates),
        ("spawns", &spawns),
        ("warps", &warps),
        ("warnings", &content.warnings().len()),
    ];
    for (what, count) in rows {
        writeln!(out, "  {what:<15}{count:>9}")?;
    }
    Ok(())
}

fn spawn_table(content: &Content) -> csv::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut table = csv::Writer::from_writer(&mut bytes);
    table.write_record(["id", "npc", "count", "map", "x", "y", "z"])?;
    for (spawn, at) in content.spawns() {
        table.serialize((&spawn.id, &spawn.npc, spawn.count, &spawn.map, at.x, at.y, at.z))?;
    }
    drop(table);
    Ok(bytes)
}

fn problems_to_json(problems: &[Problem]) -> serde_json::Value {
    let problem_to_json = |problem: &Problem| {
        let Problem { file, line, message, text, .. } = problem;
        json!({ "file": file.to_string_lossy(), "line": line, "message": message, "text": text })
    };
    problems.iter().map(problem_to_json).collect()
}
