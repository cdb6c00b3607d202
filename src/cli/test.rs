//! `marchland test`

use std::io::{self, Write};
use std::num::NonZeroU32;
use std::path::PathBuf;

use marchland::sim::{TestCase, TestFailure, WorldTests};

use super::CommandResult;

#[derive(clap::Args)]
pub struct Args {
    /// A world directory
    world: PathBuf,
    /// Runs only the tests whose name or file contains this text
    filter: Option<String>,
    /// Decides every random outcome
    #[arg(long, default_value_t = 1)]
    seed: u32,
    /// Runs each test with this many seeds, from --seed up
    #[arg(long, default_value = "1", value_name = "COUNT")]
    repeat: NonZeroU32,
}

pub fn run(args: Args) -> CommandResult {
    let tests = WorldTests::load(&args.world)?;
    let filter = args.filter.as_deref().unwrap_or_default();
    let is_chosen = |case: &&TestCase| {
        case.name.contains(filter)
            || args.world.join(&case.file).ends_with(filter)
            || case.file.contains(filter)
    };
    let chosen: Vec<_> = tests.cases().iter().filter(is_chosen).collect();
    if tests.cases().is_empty() {
        return Err(format!("no file in {} calls `test.case`", args.world.join("tests").display()).into());
    } else if chosen.is_empty() {
        return Err(format!("no test has {filter:?} in its name or file").into());
    }

    let mut out = io::stdout().lock();
    let mut failed = 0;
    for case in &chosen {
        let seeds = (args.seed..=u32::MAX).take(args.repeat.get() as usize);
        let mut reports = seeds.map(|seed| (seed, tests.run(case, seed.into())));
        let first_failure = reports.find_map(|(seed, report)| Some((seed, report.failure?, report.output)));
        let verdict = if first_failure.is_some() { "FAILED" } else { "ok" };
        // The exit code must tell of a failure even if nobody reads the output.
        writeln!(
            out,
            "{verdict:<7}{}: {}",
            escape_control_chars(&case.file),
            escape_control_chars(&case.name)
        )
        .ok();
        if let Some((seed, failure, output)) = first_failure {
            failed += 1;
            print_failure(&mut out, &args, seed, &failure, &output).ok();
        }
    }
    if failed > 0 {
        return Err(format!("{failed} of {} tests failed", chosen.len()).into());
    }
    let seeds =
        if args.repeat.get() > 1 { format!(", each with {} seeds", args.repeat) } else { String::new() };
    Ok(writeln!(out, "Passed: {}{seeds}.", chosen.len())?)
}

fn print_failure(
    out: &mut impl Write,
    args: &Args,
    seed: u32,
    failure: &TestFailure,
    output: &[String],
) -> io::Result<()> {
    for (depth, (file, line)) in failure.stack.iter().enumerate() {
        let path = escape_control_chars(&args.world.join(file).to_string_lossy());
        match depth {
            0 => writeln!(out, "  {path}:{line}: {}", escape_control_chars(&failure.message))?,
            _ => writeln!(out, "  called from {path}:{line}")?,
        }
    }
    for line in output {
        writeln!(out, "  printed at {}", escape_control_chars(line))?;
    }
    writeln!(out, "  To run it again, pass --seed {seed}.")
}

/// Escapes control characters, so that a world's text cannot command the terminal.
fn escape_control_chars(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_debug().to_string() } else { c.into() }).collect()
}
