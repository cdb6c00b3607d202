//! A recording of what passes between the parts of a world, for a checker to read.

use std::sync::Arc;

use crate::model::{Envelope, Player, Snapshot, ToHub, ToStore, ToZone};
use crate::store::memory::{MemoryBackend, StoredContents};

#[derive(Default)]
pub struct Recorder {
    pub is_enabled: bool,
    /// Leaves out the requests to the store, because reading the disk after each is slow.
    pub skips_commits: bool,
    pub records: Vec<Record>,
}

pub enum Record {
    /// A snapshot that a zone published, whether or not anybody receives it.
    Published(Arc<Snapshot>),
    /// A player that a session offered to a zone, at login or after losing track of the player.
    JoinRequested(Box<Player>),
    /// A request to the store, with what is on the disk afterwards.
    Stored(Box<ToStore>, StoredContents),
}

impl Recorder {
    pub fn record_envelope(&mut self, envelope: &Envelope) {
        match envelope {
            Envelope::Hub(_, ToHub::Snapshot(snapshot)) | Envelope::Zone(_, ToZone::Ghosts(snapshot)) => {
                self.record_snapshot(snapshot)
            }
            Envelope::Zone(_, ToZone::Offer { player, from: None }) if self.is_enabled => {
                self.records.push(Record::JoinRequested(player.clone()))
            }
            _ => {}
        }
    }

    pub fn record_snapshot(&mut self, snapshot: &Arc<Snapshot>) {
        if self.is_enabled
            && !matches!(self.records.last(), Some(Record::Published(last)) if Arc::ptr_eq(last, snapshot))
        {
            self.records.push(Record::Published(snapshot.clone()));
        }
    }

    pub fn record_commit(&mut self, request: ToStore, disk: &MemoryBackend) {
        if self.is_enabled && !self.skips_commits {
            self.records.push(Record::Stored(request.into(), disk.contents()));
        }
    }
}
