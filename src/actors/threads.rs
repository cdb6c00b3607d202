//! The threads that zones run on.

use std::fmt;

use actix::{Arbiter, ArbiterHandle};

use crate::content::World;
use crate::model::ZoneId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Thread {
    /// Runs the hub of this index, and any zones.
    Worker(usize),
    /// Runs the zones that the world's files pin to it.
    Dedicated(usize),
    /// Runs one zone that is too heavy to share a thread with a hub, or else is idle.
    Spare(usize),
}

impl fmt::Display for Thread {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Worker(index) => write!(formatter, "worker {index}"),
            Self::Dedicated(index) => write!(formatter, "dedicated {index}"),
            Self::Spare(index) => write!(formatter, "spare {index}"),
        }
    }
}

/// The handles of all those threads. There are as many spare threads as workers.
pub struct Threads {
    workers: Vec<ArbiterHandle>,
    dedicated: Vec<ArbiterHandle>,
    spare: Vec<ArbiterHandle>,
}

impl Threads {
    /// Starts the threads. Also returns what is needed to stop them.
    pub fn start(workers: usize, world: &World) -> (Self, Vec<Arbiter>) {
        let mut arbiters = Vec::new();
        let mut start = |count: usize| {
            let started: Vec<_> = (0..count).map(|_| Arbiter::new()).collect();
            let handles = started.iter().map(Arbiter::handle).collect();
            arbiters.extend(started);
            handles
        };
        let threads = Self {
            workers: start(workers),
            dedicated: start(world.zone_settings.threads.len()),
            spare: start(workers),
        };
        (threads, arbiters)
    }

    pub fn worker_count(&self) -> usize {
        self.workers.len()
    }

    pub fn handle(&self, thread: Thread) -> &ArbiterHandle {
        match thread {
            Thread::Worker(index) => &self.workers[index],
            Thread::Dedicated(index) => &self.dedicated[index],
            Thread::Spare(index) => &self.spare[index],
        }
    }

    /// The threads that run zones from the start.
    pub fn workers_and_dedicated(&self) -> impl Iterator<Item = &ArbiterHandle> {
        self.workers.iter().chain(&self.dedicated)
    }

    pub fn default_for(&self, zone: ZoneId, world: &World) -> Thread {
        default_thread(zone, world, self.workers.len())
    }
}

/// The thread that a zone starts on.
///
/// The zones of the open world are spread over the workers along diagonals, so that the zones round any corner,
/// where a crowd would load them all, are on different threads. The zones of one instance share a worker.
pub fn default_thread(zone: ZoneId, world: &World, workers: usize) -> Thread {
    let square = zone.in_instance(None);
    if let Some(group) = world.zone_settings.threads.values().position(|group| group.contains(&square)) {
        return Thread::Dedicated(group);
    }

    let rows_apart = if workers > 2 { 2 } else { 1 };
    let diagonal = zone.column + zone.row * rows_apart + i32::from(zone.space.map.0);
    Thread::Worker(match zone.space.instance {
        // A hook that reads a closed instance uses up an id. If every other id went that way, a plain remainder
        // would put all instances on one of two workers.
        Some(id) => fastrand::Rng::with_seed(id.0.get().into()).usize(..workers),
        None => diagonal.rem_euclid(workers as i32) as usize,
    })
}
