//! The expiry of guests, in a world that sets `guest_days`. Only time in which the server runs counts.

use std::time::Duration;

use tokio::{task, time};
use tracing::{error, info};

use super::OperatorError;
use super::nodes::Nodes;
use super::store_client::StoreClient;
use crate::actors::Router;
use crate::model::AdminCommand;

/// The most guests that one commit deletes, so that other commits get their turn.
const EXPIRED_PER_COMMIT: usize = 100;
/// The stored uptime rises in steps of at most this, however long the wait really took.
const MAX_UPTIME_STEP_MS: u64 = 60_000;
const MIN_UPTIME_STEP_MS: u64 = 250;
/// A sweep reads every account, so it is made once an hour, and after the first step of each run.
const SWEEP_EVERY_MS: u64 = 3_600_000;

/// The task that counts the server's uptime, and deletes guests who have been away for too much of it.
#[derive(Clone)]
pub struct GuestExpiry {
    router: Router,
    nodes: Nodes,
    store: StoreClient,
}

impl GuestExpiry {
    pub fn new(router: &Router) -> Self {
        Self { router: router.clone(), nodes: Nodes::new(router), store: StoreClient::new(router) }
    }

    pub async fn run(self) {
        let Some(guest_lifetime_ms) = self.router.running_world().world().accounts.guest_retention_ms()
        else {
            return;
        };
        let step_ms = (guest_lifetime_ms / 4).clamp(MIN_UPTIME_STEP_MS, MAX_UPTIME_STEP_MS);
        let steps_per_sweep = (SWEEP_EVERY_MS.min(guest_lifetime_ms / 4) / step_ms).max(1);
        for step in 0_u64.. {
            time::sleep(Duration::from_millis(step_ms)).await;
            let expiry = self.clone();
            let work = move || {
                // Sweep before counting the step. A login records the uptime as of the previous step, so this order
                // cuts no guest's time short.
                if step.is_multiple_of(steps_per_sweep) {
                    expiry.delete_expired_guests(guest_lifetime_ms)?;
                }
                expiry.store.command("", "", AdminCommand::CountUptime { length_ms: step_ms })
            };
            if self.nodes.is_leader()
                && let Ok(Err(error)) = task::spawn_blocking(work).await
            {
                error!(%error, "cannot expire guests");
            }
        }
    }

    fn delete_expired_guests(&self, guest_lifetime_ms: u64) -> Result<(), OperatorError> {
        let lookup = self.store.lookup()?;
        let since_uptime_ms = lookup.uptime_ms()?.saturating_sub(guest_lifetime_ms);
        let abandoned = lookup.abandoned_guests(since_uptime_ms, self.router.clock().now_ms())?;
        let mut deleted = 0;
        for guests in abandoned.chunks(EXPIRED_PER_COMMIT) {
            self.store.command("", "", AdminCommand::Expire { guests: guests.into(), since_uptime_ms })?;
            deleted += guests.iter().filter(|id| lookup.has_account(**id).is_ok_and(|has| !has)).count();
        }
        if deleted > 0 {
            info!(accounts = deleted, "guests expired");
        }
        Ok(())
    }
}
