//! The logic between sockets and zones: sessions, their hubs, and the directory.
//!
//! Like a zone, each is a plain value that does no I/O. `crate::actors` gives them sockets and a clock.

mod attempt;
mod avatar;
mod chat;
mod directory;
mod embodiment;
mod entropy;
mod hub;
mod member;
mod output;
mod parties;
mod private;
mod recovery;
mod session;

pub use self::directory::Directory;
pub use self::entropy::Entropy;
pub use self::hub::Hub;
pub use self::session::Session;

/// How long a request to the store waits for its answer before it is made again.
const RETRY_MS: u64 = 1000;
