//! The job runner as the host of a hook. It has a clock and shared state, and no place in the world.

use std::sync::Arc;

use crate::content::World;
use crate::model::ReadSet;
use crate::script::{Host, Surroundings, WorldData};

pub struct TaskHost {
    pub world: Arc<World>,
    pub fetched: ReadSet,
    pub now_ms: u64,
}

impl Host for TaskHost {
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
        Some(&self.fetched)
    }
}
