//! Why a server does not start, or does not stop cleanly.

use std::io;
use std::net::SocketAddr;

use thiserror::Error;

use crate::actors::FatalError;
use crate::store::StoreError;

/// Why a server does not start, or does not stop cleanly.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum ServeError {
    /// An address cannot be listened on.
    #[error("cannot listen for {listener} on {address}: {cause}; choose another address with --{listener}")]
    #[non_exhaustive]
    Listen {
        /// Which of the [`Addresses`](super::Addresses) it is.
        listener: &'static str,
        /// The address.
        address: SocketAddr,
        /// What the operating system said.
        cause: io::Error,
    },
    /// A certificate, a key or a setting cannot be used. The text says which, and what would be right.
    #[error("{0}")]
    Config(String),
    /// The data directory cannot be opened or written. Whatever was confirmed before is safe.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The node cannot join its cluster, or has been evicted. The text says why.
    #[error("{0}")]
    Cluster(String),
    /// A thread or an event loop cannot be created.
    #[error("cannot start the server's threads: {0}")]
    Threads(#[from] io::Error),
    /// The named part hit a bug.
    #[error("{0} panicked, so the server stopped")]
    Panic(&'static str),
    /// Some players' last few seconds are lost.
    #[error("the server stopped before every player was saved")]
    Unsaved,
}

impl From<FatalError> for ServeError {
    fn from(failure: FatalError) -> Self {
        match failure {
            FatalError::Store(error) => Self::Store(error),
            FatalError::Cluster(why) => Self::Cluster(why),
            FatalError::Panic(part) => Self::Panic(part),
        }
    }
}
