//! Which stored sessions still mean anything: those of this run, on nodes that are still in it.

use super::StoreError;
use super::records::Roll;
use super::tables::{Counter, Source, Table, Tables};
use crate::model::{NodeId, SessionId};

pub const ROLL: &[u8] = b"roll";

pub struct Run {
    /// Counts the starts of a single server or of a whole cluster, so that nobody is online after one.
    pub number: u64,
    nodes: Vec<u32>,
}

impl Run {
    pub fn has(&self, session: SessionId) -> bool {
        self.nodes.contains(&session.hub.node.0)
    }
}

impl<B: Source> Tables<B> {
    pub fn run(&self) -> Result<Run, StoreError> {
        let nodes = self.get(Table::Counters, ROLL)?.map_or(vec![NodeId::ALONE.0], |roll: Roll| roll.nodes);
        Ok(Run { number: self.counter(Counter::Run)?, nodes })
    }

    /// Goes on with the stored run if it is of the same era, and otherwise begins the next.
    pub fn take_up_run(&mut self, roll: Option<&Roll>) -> Result<Run, StoreError> {
        let stored: Option<Roll> = self.get(Table::Counters, ROLL)?;
        if stored.zip(roll).is_none_or(|(stored, roll)| stored.era != roll.era) {
            self.count_up(Counter::Run)?;
        }
        self.set(Table::Counters, ROLL, roll.map(prost::Message::encode_to_vec));
        self.run()
    }
}
