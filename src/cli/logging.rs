//! Where the server's log goes, and in what form.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::io::{self, IsTerminal};
use std::panic;

use clap::ValueEnum;
use tracing::{Level, error};
use tracing_subscriber::filter::{LevelFilter, Targets, filter_fn};
use tracing_subscriber::fmt;
use tracing_subscriber::prelude::*;

use super::log_queue::LogQueue;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    /// One line per event, for people
    Text,
    /// One JSON object per line, with every field at the top level
    Json,
}

/// Starts logging to standard error, through `queue`.
pub fn start(format: Format, filter: Targets, queue: LogQueue) {
    // The NATS client reports each attempt to reconnect. The node says once that it is out of touch.
    let is_default_level = filter.default_level() == Some(LevelFilter::INFO)
        && filter.iter().all(|(target, _)| !target.starts_with("async_nats"));
    let filter = if is_default_level { filter.with_target("async_nats", LevelFilter::WARN) } else { filter };
    // At the trace level the NATS client also logs its password, and every message that it carries.
    let secrets_filter =
        filter_fn(|event| !event.target().starts_with("async_nats") || *event.level() != Level::TRACE);
    let log = tracing_subscriber::registry().with(filter).with(secrets_filter);
    let lines = fmt::layer().with_writer(move || queue.clone());
    let wants_colour = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    match format {
        Format::Text => log.with(lines.with_ansi(wants_colour).with_target(false)).init(),
        Format::Json => log.with(lines.json().flatten_event(true)).init(),
    }
    // The usual hook writes to standard error itself, and would block the thread of a zone that is about to restart.
    panic::set_hook(Box::new(|panic| {
        let backtrace = Some(Backtrace::capture()).filter(|it| it.status() == BacktraceStatus::Captured);
        error!(error = %panic, backtrace = backtrace.map(|it| it.to_string()), "panic");
    }));
}

/// Parses a log filter strictly. `Targets` takes any word for a module's name, so a misspelt level would silence the log.
pub fn parse_filter(text: &str) -> Result<Targets, String> {
    let is_level =
        |part: &str| part.rsplit('=').next().is_some_and(|level| level.parse::<LevelFilter>().is_ok());
    if text.split(',').all(|part| !part.is_empty() && is_level(part)) {
        text.parse().map_err(|error| format!("{error}"))
    } else {
        Err("give off, error, warn, info, debug or trace, or a list like info,marchland::zone=debug".into())
    }
}
