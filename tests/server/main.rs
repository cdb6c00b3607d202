//! The real binary and the public library, over real sockets and a real data directory.

#[cfg(unix)]
mod accounts;
#[cfg(unix)]
mod admin;
#[cfg(unix)]
mod audit;
#[cfg(unix)]
mod clients;
mod commands;
#[cfg(unix)]
mod defaults;
#[cfg(unix)]
mod durability;
#[cfg(unix)]
mod formats;
#[cfg(unix)]
mod instances;
mod layout;
#[cfg(unix)]
mod listener;
mod objects;
mod operator;
#[cfg(unix)]
mod placement;
#[cfg(unix)]
mod serving;
#[cfg(unix)]
mod shared_state;
#[cfg(unix)]
mod sigkill;
#[cfg(unix)]
mod stalls;
#[path = "../support/mod.rs"]
mod support;
#[cfg(unix)]
mod tls;
#[cfg(unix)]
mod websocket;
#[cfg(unix)]
mod world_tests;
mod worlds;
