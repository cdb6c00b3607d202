//! A recording of what passes between the parts of a world, for a checker to read.

use std::sync::Arc;

use crate::model::{Mail, Player, Snapshot, ToHub, ToStore, ToZone};
use crate::store::memory::{Contents, Memory};

#[derive(Default)]
pub struct Tape {
    pub is_on: bool,
    pub records: Vec<Record>,
}

pub enum Record {
    /// Whether or not anybody receives it.
    Published(Arc<Snapshot>),
    /// By a session, at login or after it has lost sight of its player.
    Offered(Box<Player>),
    /// With what is on the disk afterwards.
    Stored(Box<ToStore>, Contents),
}

impl Tape {
    pub fn note_mail(&mut self, mail: &Mail) {
        let is_noted = |snapshot| matches!(self.records.last(), Some(Record::Published(last)) if Arc::ptr_eq(last, snapshot));
        let record = match mail {
            _ if !self.is_on => return,
            Mail::Hub(_, ToHub::Snapshot(snapshot)) | Mail::Zone(_, ToZone::Ghosts(snapshot))
                if !is_noted(snapshot) =>
            {
                Record::Published(snapshot.clone())
            }
            Mail::Zone(_, ToZone::Offer { player, from: None }) => Record::Offered(player.clone()),
            _ => return,
        };
        self.records.push(record);
    }

    pub fn note_commit(&mut self, request: ToStore, disk: &Memory) {
        if self.is_on {
            self.records.push(Record::Stored(request.into(), disk.contents()));
        }
    }
}
