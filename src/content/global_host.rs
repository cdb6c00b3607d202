//! The host of the hooks that run in no zone: jobs, calls and `on.chat`. It has a clock, and no place in the world.

use std::sync::Arc;

use super::World;
use crate::model::{ReadSet, TableReplicas};
use crate::script::{Host, Surroundings, WorldData};

pub struct GlobalHost {
    pub world: Arc<World>,
    pub now_ms: u64,
    /// What a transaction reads.
    pub fetched: Option<ReadSet>,
    /// What any other hook peeks at.
    pub replicas: Option<Arc<TableReplicas>>,
}

impl Host for GlobalHost {
    fn now_ms(&self) -> u64 {
        self.now_ms
    }

    fn world(&self) -> WorldData<'_> {
        self.world.for_scripts()
    }

    fn surroundings(&self) -> Option<&dyn Surroundings> {
        None
    }

    fn fetched(&self) -> Option<&ReadSet> {
        self.fetched.as_ref()
    }

    fn replicas(&self) -> Option<&TableReplicas> {
        self.replicas.as_deref()
    }
}
