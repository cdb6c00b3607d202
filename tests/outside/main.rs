//! The tests that need something from outside the repository: reference data, strace, NATS, PostgreSQL or Docker. See
//! `docs/testing.md`. If what they need is missing, they fail.

mod cluster;
mod compose;
mod failover;
mod fsync_order;
mod island;
mod movingai;
#[path = "../support/mod.rs"]
mod support;
mod tiled;
mod transcript;
mod vectors;

use std::fs;

use self::support::reference_data_path;

fn reference_data_text(name: &str) -> String {
    fs::read_to_string(reference_data_path(name)).unwrap()
}

fn unhex(hex: &str) -> Vec<u8> {
    (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect()
}
