//! The logic between sockets and zones: sessions, their hubs, and the directory.
//!
//! Like a zone, each is a plain value that does no I/O. `crate::actors` gives them sockets and a clock.

mod account_session;
mod chat;
mod chat_hook;
mod client_session;
mod content_streamer;
mod directory;
mod entropy;
mod hub;
mod login_attempt;
mod parties;
mod pending_requests;
mod player_handle;
mod player_spawn;
mod publications;
mod recovery;
mod send_buffer;
mod sent_properties;
mod sent_state;

pub use self::client_session::Session;
pub use self::directory::Directory;
pub use self::entropy::Entropy;
pub use self::hub::Hub;
