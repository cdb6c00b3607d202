//! The tests that need something from outside the repository: reference data, strace, NATS, PostgreSQL or Docker. See
//! `docs/testing.md`. If what they need is missing, they fail.

mod cluster;
mod compose;
mod failover;
mod island;
mod movingai;
#[path = "../support/mod.rs"]
mod support;
mod syncing;
mod tiled;
mod transcript;
mod vectors;

use std::fs;
use std::path::PathBuf;

/// A file or folder of the reference data.
fn shared(name: &str) -> PathBuf {
    let path = PathBuf::from(std::env::var_os("SHARED_DIR").unwrap_or("../shared".into())).join(name);
    assert!(path.exists(), "{} is missing; set SHARED_DIR to the reference data", path.display());
    path
}

fn shared_text(name: &str) -> String {
    fs::read_to_string(shared(name)).unwrap()
}

fn unhex(hex: &str) -> Vec<u8> {
    (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect()
}
