//! The real binary and the public library, over real sockets and a real data directory.

mod commands;
#[cfg(unix)]
mod durability;
mod operator;
#[cfg(unix)]
mod serving;
#[path = "../support/mod.rs"]
mod support;
