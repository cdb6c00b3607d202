//! Keeping this node's lease, and removing the nodes that have let theirs lapse.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use tracing::{info, warn};

use super::registry::{Registry, Sighting};
use super::{Change, Node};
use crate::model::{Rate, Ration};
use crate::store::StoreError;

pub const LEASE: Duration = Duration::from_millis(2500);
pub const BEAT: Duration = Duration::from_millis(250);
/// Zones tick by the clock, so nodes that differ by more than this hold each other up.
const MAX_SKEW_MS: u64 = 30;
const SKEW_WARNINGS: Rate = Rate::new(1, 600);

/// A steward that is dead loses its lease in less than this.
const ESTRANGEMENT: Duration = LEASE.saturating_add(Duration::from_secs(1));

/// What a node concludes from its beats.
#[derive(Default)]
pub struct Vigil {
    /// The first and the last of an unbroken row of good beats, and the connection that they were made on.
    row: Option<([Instant; 2], i32)>,
    unheard_since: Option<Instant>,
}

impl Vigil {
    /// Returns whether it may judge others. A lapse proves nothing unless the lease could have been renewed. So a node must
    /// itself have been awake, and in touch with both services, for a whole lease.
    ///
    /// `connection` is `None` if it is out of touch. A new one may mean that PostgreSQL has crashed, and lost every lease.
    pub fn beat(&mut self, connection: Option<i32>, now: Instant) -> bool {
        let row = self.row.filter(|([_, last], old)| now - *last < LEASE / 2 && Some(*old) == connection);
        let first = row.map_or(now, |([first, _], _)| first);
        self.row = connection.map(|connection| ([first, now], connection));
        now - first >= LEASE
    }

    /// Returns whether the steward has been alive and silent for so long that NATS must be split between the two.
    pub fn is_estranged(&mut self, is_steward_unheard: bool, now: Instant) -> bool {
        self.unheard_since = is_steward_unheard.then(|| self.unheard_since.unwrap_or(now));
        self.unheard_since.is_some_and(|since| now - since >= ESTRANGEMENT)
    }
}

impl Node {
    /// Returns once `stop` is dropped.
    pub(super) fn keep_lease(&self, stop: &Receiver<()>) {
        // It has a connection of its own, and another thread removes nodes, so that a slow disk holds up no renewal.
        let (registry, mut removal) = (Registry::new(&self.database), None::<JoinHandle<_>>);
        let (mut vigil, mut warnings, mut is_estranged) = (Vigil::default(), Ration::default(), false);
        while stop.recv_timeout(BEAT) == Err(RecvTimeoutError::Timeout) {
            // A node that cannot be reached must not keep its zones.
            let renewal = match (self.hears_nats(), is_estranged) {
                (false, _) => Err("NATS does not answer".into()),
                (_, true) => Err("NATS carries nothing from the steward".into()),
                _ => registry.renew(self.id).map_err(|error| error.to_string()),
            };
            let before_ms = self.clock.now_ms();
            let seen = self.look_in(&registry).map_err(|error| error.to_string());
            let is_leased = seen.as_ref().is_ok_and(|seen| seen.leased.contains(&seen.chart.steward));
            is_estranged =
                vigil.is_estranged(is_leased && self.hears_nats() && !self.hears_steward(), Instant::now());

            let seen = seen.and_then(|seen| renewal.map(|()| seen));
            self.note_touch(seen.as_ref().err());
            let may_judge = vigil.beat(seen.as_ref().ok().map(|seen| seen.connection), Instant::now());
            let Ok(seen) = seen else { continue };
            let skew_ms = seen.now_ms.abs_diff(seen.now_ms.clamp(before_ms, self.clock.now_ms()));
            if skew_ms > MAX_SKEW_MS && warnings.take(SKEW_WARNINGS, before_ms) {
                warn!(
                    skew_ms,
                    "this node's clock has drifted from PostgreSQL's; run NTP on both, and restart the node"
                );
            }
            if may_judge && !seen.lapsed().is_empty() && removal.as_ref().is_none_or(JoinHandle::is_finished)
            {
                // If it fails, it is tried again at the next beat.
                let node = self.clone();
                removal = thread::Builder::new().spawn(move || node.remove_lapsed(&seen)).ok();
            }
        }
    }

    fn note_touch(&self, trouble: Option<&String>) {
        match (self.is_in_touch.swap(trouble.is_none(), Relaxed), trouble) {
            (true, Some(cause)) => warn!(cause, "this node is out of touch, and cannot renew its lease"),
            (false, None) => {
                info!("this node is back in touch");
                self.call_roll();
            }
            _ => {}
        }
    }

    /// Does nothing if the chart has changed since.
    pub(super) fn remove_lapsed(&self, seen: &Sighting) -> Result<(), StoreError> {
        let lapsed = seen.lapsed();
        if !lapsed.is_empty()
            && !lapsed.contains(&self.id)
            && let Ok(chart) = seen.chart.revised(&Change::Remove(lapsed.clone()))
            && self.put_in_force(&seen.chart, chart)?
        {
            lapsed
                .iter()
                .for_each(|node| warn!(node = seen.chart.name_of(*node), "a node's lease has lapsed"));
        }
        Ok(())
    }
}
