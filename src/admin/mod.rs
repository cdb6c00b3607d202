//! Operators' actions and queries. [`Operator`] is the front, and each service behind it owns its own state.
//!
//! Nothing here knows about HTTP, or about how a server starts and stops.

mod accounts;
mod action;
mod backups;
mod calls;
mod characters;
mod cluster_handler;
mod countdown;
mod error;
mod guests;
mod impact;
mod inspector;
mod instances;
mod metrics;
mod node_balancer;
mod node_request;
mod nodes;
mod operator;
mod overview;
mod perform;
mod query;
mod reload;
mod settings;
mod shared_state;
mod spawns;
mod store_client;
mod tokens;
mod translations;
mod webhook_sender;
mod webhooks;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use self::action::Action;
#[cfg(test)]
pub use self::countdown::Restart;
pub use self::error::OperatorError;
pub use self::impact::{Impact, impact};
#[cfg(test)]
pub use self::node_request::NodeRequest;
pub use self::operator::Operator;
pub use self::query::{Query, QueryResult};
pub use self::reload::{LoadedFiles, log_problem};
pub use self::settings::{AdminSettings, Backups};
pub use self::tokens::TokenScope;
pub use self::translations::missing_messages;

/// Locks a mutex even after a panic, so that one failed request does not fail every later request.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
