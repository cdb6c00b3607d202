//! Keeping this node's lease, and removing the nodes that have let theirs lapse.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use tracing::{info, warn};

use super::registry::Sighting;
use super::{Change, Node};
use crate::model::{Rate, Ration};
use crate::store::StoreError;

pub const LEASE: Duration = Duration::from_millis(2500);
pub const BEAT: Duration = Duration::from_millis(250);
/// Zones tick by the clock, so nodes that differ by more than this hold each other up.
const MAX_SKEW_MS: u64 = 30;
const SKEW_WARNINGS: Rate = Rate::new(1, 600);

/// A lapse proves nothing unless the lease could have been renewed. So a node judges others only once it has itself been
/// awake, and in touch with both services, for a whole lease.
#[derive(Default)]
pub struct Vigil {
    /// The first and the last of an unbroken row of good beats.
    row: Option<[Instant; 2]>,
}

impl Vigil {
    /// Returns whether it may judge.
    pub fn beat(&mut self, is_in_touch: bool, now: Instant) -> bool {
        let first = self.row.filter(|[_, last]| now - *last < LEASE / 2).map_or(now, |[first, _]| first);
        self.row = is_in_touch.then_some([first, now]);
        is_in_touch && now - first >= LEASE
    }
}

impl Node {
    /// Returns once `stop` is dropped.
    pub(super) fn keep_lease(&self, stop: &Receiver<()>) {
        let (mut vigil, mut warnings) = (Vigil::default(), Ration::default());
        while stop.recv_timeout(BEAT) == Err(RecvTimeoutError::Timeout) {
            // A node that cannot be reached must not keep its zones.
            let renewal = if self.hears_nats() {
                self.registry.renew(self.id).map_err(|error| error.to_string())
            } else {
                Err("NATS does not answer".into())
            };
            let before_ms = self.clock.now_ms();
            let seen = self.look().map_err(|error| error.to_string()).and_then(|seen| renewal.map(|()| seen));
            match (self.is_in_touch.swap(seen.is_ok(), Relaxed), &seen) {
                (true, Err(cause)) => warn!(cause, "this node is out of touch, and cannot renew its lease"),
                (false, Ok(_)) => {
                    info!("this node is back in touch");
                    self.call_roll();
                }
                _ => {}
            }
            let may_judge = vigil.beat(seen.is_ok(), Instant::now());
            let Ok(seen) = seen else { continue };
            let skew_ms = seen.now_ms.abs_diff(seen.now_ms.clamp(before_ms, self.clock.now_ms()));
            if skew_ms > MAX_SKEW_MS && warnings.take(SKEW_WARNINGS, before_ms) {
                warn!(
                    skew_ms,
                    "this node's clock has drifted from PostgreSQL's; run NTP on both, and restart the node"
                );
            }
            if may_judge {
                // It is tried again at the next beat.
                self.remove_lapsed(&seen).ok();
            }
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
