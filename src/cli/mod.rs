//! The command line: one file per subcommand.

mod admin;
mod audit;
mod backup;
mod bots;
mod check;
mod health;
mod import;
mod log_queue;
mod logging;
mod module;
mod new;
mod path;
mod remote;
mod serve;
mod test;

use std::error::Error;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::parser::ValueSource;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use marchland::Endpoint;

type CommandResult = Result<(), Box<dyn Error>>;

/// An open world server for online RPGs. With no command, it serves the built-in demo world.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten, next_help_heading = "Options of `serve`")]
    serve: serve::Options,
}

#[derive(Subcommand)]
enum Command {
    /// Runs a world
    Serve(Box<serve::Args>),
    /// Writes a small world to start a game from
    New(new::Args),
    /// Copies a standard module into a world, to be changed there
    Module(module::Args),
    /// Checks a world's files, and counts what is in them
    Check(check::Args),
    /// Runs a world's own tests
    Test(test::Args),
    /// Turns another server's data into a world
    #[command(subcommand)]
    Import(import::Source),
    /// Shows the route between two points
    Path(path::Args),
    /// Plays many characters on a server, and reports what they got
    Bots(bots::Args),
    /// Operates a running server, by default the one at 127.0.0.1:8081
    Admin(admin::Args),
    /// Checks that the items add up, or shows where one came from
    Audit(audit::Args),
    /// Copies a server's data to one file
    Backup(backup::BackupArgs),
    /// Fills a data directory from a backup
    Restore(backup::RestoreArgs),
    /// Exits with 0 if a server is ready for players
    Health(health::Args),
}

#[derive(clap::Args)]
struct DataArgs {
    /// Where characters, items and spawns are stored
    #[arg(long = "data", env = "MARCHLAND_DATA", value_name = "DIR", default_value = "marchland-data")]
    path: PathBuf,
}

#[derive(clap::Args)]
struct PostgresArgs {
    /// A cluster's database, like postgres://user:password@host/marchland
    #[arg(long, env = "MARCHLAND_POSTGRES", hide_env_values = true, value_name = "URL")]
    postgres: Option<String>,
    /// Requires TLS to PostgreSQL, and trusts only the authorities in this PEM file
    #[arg(long, env = "MARCHLAND_POSTGRES_CA", value_name = "FILE", requires = "postgres")]
    postgres_ca: Option<PathBuf>,
}

impl PostgresArgs {
    fn endpoint(&self) -> Option<Endpoint> {
        Some(endpoint(self.postgres.as_ref()?, &self.postgres_ca))
    }
}

fn endpoint(url: &str, ca_file: &Option<PathBuf>) -> Endpoint {
    let mut endpoint = Endpoint::new(url);
    endpoint.ca_file.clone_from(ca_file);
    endpoint
}

/// Parses the command line. An explicit `--data` overrides a database that only the environment names.
fn parse() -> Cli {
    let matches = Cli::command().get_matches();
    let mut cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    if let Some(
        Command::Audit(audit::Args { postgres, .. })
        | Command::Backup(backup::BackupArgs { postgres, .. })
        | Command::Restore(backup::RestoreArgs { postgres, .. }),
    ) = &mut cli.command
        && let Some((_, given)) = matches.subcommand()
        && given.value_source("path") == Some(ValueSource::CommandLine)
        && given.value_source("postgres") == Some(ValueSource::EnvVariable)
    {
        postgres.postgres = None;
    }
    cli
}

pub fn run() -> ExitCode {
    let cli = parse();
    let outcome = match cli.command.unwrap_or_else(|| Command::Serve(Box::new(cli.serve.into()))) {
        Command::Serve(args) => return serve::run(*args),
        Command::New(args) => new::run(args),
        Command::Module(args) => module::run(args),
        Command::Check(args) => check::run(args),
        Command::Test(args) => test::run(args),
        Command::Import(source) => import::run(source),
        Command::Path(args) => path::run(args),
        Command::Bots(args) => bots::run(args),
        Command::Admin(args) => admin::run(args),
        Command::Audit(args) => audit::run(args),
        Command::Backup(args) => backup::backup(args),
        Command::Restore(args) => backup::restore(args),
        Command::Health(args) => health::run(args),
    };
    exit_code(outcome, print_error)
}

/// Reports any error, and gives the exit code. A closed pipe, as when the reader is `head`, is no failure.
fn exit_code(outcome: CommandResult, report: impl Fn(&str)) -> ExitCode {
    match outcome {
        Err(error)
            if error.downcast_ref().is_none_or(|error: &io::Error| error.kind() != ErrorKind::BrokenPipe) =>
        {
            report(&error.to_string());
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn print_error(message: &str) {
    eprintln!("error: {message}");
}

fn runtime() -> io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()
}
