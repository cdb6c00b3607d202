//! Interest management: turns zones' snapshots into the changes that each player is sent.
//!
//! A hub merges its zones' snapshots into one [`EntityTable`] a tick, and encodes what changed in it once per
//! protocol, as an [`Encoded`]. Each session's [`Viewer`] then only compares and copies bytes.

mod encoded;
mod pacing;
mod rows;
mod table;
mod viewer;

pub use self::encoded::{Change, Changes, Encoded, Encoder};
pub use self::pacing::Pacing;
pub use self::table::{EntityTable, Generation, Slot};
pub use self::viewer::{Comparison, Viewer, Viewpoint};
