//! Why PostgreSQL did not carry out a statement.

use std::error::Error;
use std::iter;

use serde::{Deserialize, Serialize};
use tokio_postgres::error::SqlState;

/// The kind of a failure. It names no host or user, so anyone may be told it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Fault {
    Unreachable,
    /// A statement is taking too long.
    Stalled,
    /// A commit is waiting for a synchronous standby.
    WaitingForStandby,
    /// Any other error that the server reports.
    ServerError,
    ReadOnly,
    DiskFull,
}

pub struct QueryFailure {
    pub fault: Fault,
    /// For the log.
    pub cause: String,
}

impl QueryFailure {
    pub fn new(fault: Fault, cause: impl Into<String>) -> Self {
        Self { fault, cause: cause.into() }
    }
}

impl From<tokio_postgres::Error> for QueryFailure {
    fn from(error: tokio_postgres::Error) -> Self {
        let Some(error) = error.as_db_error() else {
            let causes = iter::successors(Some(&error as &dyn Error), |error| (*error).source());
            let cause = causes.map(ToString::to_string).collect::<Vec<_>>().join(": ");
            // rustls puts these words before a verifier's own message.
            return Self::new(Fault::Unreachable, cause.replace("unexpected error: ", ""));
        };
        match *error.code() {
            SqlState::UNDEFINED_TABLE => Self::new(Fault::ServerError, "the database has no Marchland data"),
            SqlState::READ_ONLY_SQL_TRANSACTION => Self::new(Fault::ReadOnly, error.message()),
            SqlState::DISK_FULL => Self::new(Fault::DiskFull, error.message()),
            SqlState::LOCK_NOT_AVAILABLE => Self::new(Fault::Stalled, error.message()),
            SqlState::ADMIN_SHUTDOWN | SqlState::CANNOT_CONNECT_NOW => {
                Self::new(Fault::Unreachable, error.message())
            }
            _ => Self::new(Fault::ServerError, error.message()),
        }
    }
}
