//! Interest management: turns zones' snapshots into the changes that each player is sent.
//!
//! A hub merges its zones' snapshots into one [`EntityTable`] a tick, and encodes what changed in it once per
//! protocol, in an [`EncodingCache`]. Each session's [`Viewer`] then only compares and copies bytes.

mod encoded;
mod pacing;
mod rows;
mod table;
mod viewer;

pub use self::encoded::{EncodedChanges, EncodingCache, EntityChange, ViewEncoder};
pub use self::pacing::Pacing;
pub use self::table::{EntityTable, Generation, Slot};
pub use self::viewer::{ViewDiff, Viewer, Viewpoint};
