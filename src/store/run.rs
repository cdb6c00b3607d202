//! Which stored sessions are still valid: those of this run, on nodes that are still in the cluster.

use super::backend::Source;
use super::counters::Counter;
use super::records::Roll;
use super::tables::Tables;
use super::{StoreError, schema};
use crate::model::{NodeId, SessionId};

/// The time from one start of a single server, or of a whole cluster, to its stop.
pub struct Run {
    /// How many starts there have been. Sessions of an earlier run are void, so nobody is online after a start.
    pub number: u64,
    nodes: Vec<u32>,
}

impl Run {
    pub fn read(tables: &Tables<impl Source>) -> Result<Self, StoreError> {
        let nodes = tables.get(schema::ROLL, &())?.map_or(vec![NodeId::ALONE.0], |roll| roll.nodes);
        Ok(Self { number: Counter::Run.get(tables)?, nodes })
    }

    /// Continues the stored run if `roll` is of the same era, and otherwise begins the next run.
    pub fn continue_or_begin(
        tables: &mut Tables<impl Source>,
        roll: Option<&Roll>,
    ) -> Result<Self, StoreError> {
        let stored = tables.get(schema::ROLL, &())?;
        if stored.zip(roll).is_none_or(|(stored, roll)| stored.era != roll.era) {
            Counter::Run.add(tables, 1)?;
        }
        tables.set(schema::ROLL, &(), roll);
        Self::read(tables)
    }

    /// Whether the session's node is still part of the run.
    pub fn has(&self, session: SessionId) -> bool {
        self.nodes.contains(&session.hub.node.0)
    }
}
