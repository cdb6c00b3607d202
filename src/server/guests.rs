//! The expiry of guests, in a world that sets `guest_days`. Only time in which the server runs counts.

use std::time::Duration;

use tokio::{task, time};
use tracing::{error, info};

use super::{Operator, OperatorError};
use crate::model::AdminCommand;

/// Other commits get their turn after this many.
const EXPIRED_PER_COMMIT: usize = 100;
/// The stored uptime rises in steps of at most this, however long the wait really took.
const LONGEST_STEP_MS: u64 = 60_000;
const SHORTEST_STEP_MS: u64 = 250;
/// A sweep reads every account, so it is made once an hour, and after the first step of each run.
const SWEEP_EVERY_MS: u64 = 3_600_000;

impl Operator {
    pub(super) async fn keep_expiring_guests(self) {
        let Some(life_ms) = self.world().accounts.guest_life_ms() else { return };
        let step_ms = (life_ms / 4).clamp(SHORTEST_STEP_MS, LONGEST_STEP_MS);
        let steps_per_sweep = (SWEEP_EVERY_MS.min(life_ms / 4) / step_ms).max(1);
        for step in 0_u64.. {
            time::sleep(Duration::from_millis(step_ms)).await;
            let operator = self.clone();
            let work = move || {
                if step.is_multiple_of(steps_per_sweep) {
                    operator.expire_guests(life_ms)?;
                }
                operator.admin_command("", "", AdminCommand::CountUptime { length_ms: step_ms })
            };
            if self.is_in_charge()
                && let Ok(Err(error)) = task::spawn_blocking(work).await
            {
                error!(%error, "cannot expire guests");
            }
        }
    }

    /// It runs before its step is counted. A login notes the uptime of the step before it, so none is cut short.
    fn expire_guests(&self, life_ms: u64) -> Result<(), OperatorError> {
        let books = self.books()?;
        let since_uptime_ms = books.uptime_ms()?.saturating_sub(life_ms);
        let mut deleted = 0;
        for guests in
            books.abandoned_guests(since_uptime_ms, self.router.clock().now_ms())?.chunks(EXPIRED_PER_COMMIT)
        {
            self.admin_command("", "", AdminCommand::Expire { guests: guests.into(), since_uptime_ms })?;
            deleted += guests.iter().filter(|id| books.has_account(**id).is_ok_and(|has| !has)).count();
        }
        if deleted > 0 {
            info!(accounts = deleted, "guests expired");
        }
        Ok(())
    }
}
