//! Runs `on.chat` on lines of chat and on new names. Those pass through no zone, so the hub is the hook's host.

use std::sync::Arc;

use tracing::{info, warn};

use crate::content::World;
use crate::model::{Argument, Hook, HookCall, Rate, RateLimiter, Refusal, Text};
use crate::script::{Fault, HookRunner, Host, RunReport, Subject, Surroundings, WorldData};

const LOG_RATE: Rate = Rate::new(30, 60);
const MAX_FAILURES: usize = 32;

#[derive(Default)]
pub struct ChatHook {
    runner: HookRunner,
    log_limiter: RateLimiter,
    /// The failures since the last [`ChatHook::poll_failures`], each with the name of the speaker.
    failures: Vec<(Fault, Arc<str>)>,
}

/// Why a text was not let through.
pub enum Rejection {
    /// The script has given this reason.
    Denied(Text),
    Refused(Refusal),
}

impl From<Refusal> for Rejection {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl ChatHook {
    pub fn poll_failures(&mut self) -> impl Iterator<Item = (Fault, Arc<str>)> {
        self.failures.drain(..)
    }

    /// Returns the text to use. A hook that fails lets nothing through, so that a fault lifts no filter.
    pub fn filter(
        &mut self,
        speaker: Option<Subject<'_>>,
        channel: &str,
        text: String,
        world: &Arc<World>,
        now_ms: u64,
    ) -> Result<String, Rejection> {
        if !world.scripts.has(Hook::Chat, "") {
            return Ok(text);
        }
        let mut hook_call = HookCall::new(Hook::Chat, "");
        if speaker.is_none() {
            hook_call = hook_call.with(Argument::Value(None));
        }
        let hook_call = hook_call.with_value(channel).with_value(&*text);
        // All new names would share one suspension.
        if speaker.is_some() && self.runner.is_suspended(&hook_call, speaker, now_ms) {
            return Err(Refusal::ScriptFailed.into());
        }
        let host = ChatHost { world: world.clone(), now_ms };
        let RunReport { result, prints, .. } = self.runner.run(&hook_call, speaker, now_ms, host);
        for ((file, line), text) in prints {
            if self.log_limiter.take(LOG_RATE, now_ms) {
                info!(file, line, text, "script");
            }
        }
        let output = result.map_err(|fault| {
            if self.log_limiter.take(LOG_RATE, now_ms) {
                warn!(file = fault.file, line = fault.line, error = fault.message, "a script failed");
            }
            if self.failures.len() < MAX_FAILURES {
                self.failures.push((
                    fault,
                    speaker.map(|speaker| speaker.entity.info.name.clone()).unwrap_or_default(),
                ));
            }
            Refusal::ScriptFailed
        })?;
        match (output.denial, output.result) {
            (Some(reason), _) => Err(reason.map_or(Refusal::Denied.into(), Rejection::Denied)),
            (None, Some(json)) => {
                Ok(serde_json::from_str(&json).expect("the hook's result has been checked"))
            }
            (None, None) => Ok(text),
        }
    }
}

struct ChatHost {
    world: Arc<World>,
    now_ms: u64,
}

impl Host for ChatHost {
    fn now_ms(&self) -> u64 {
        self.now_ms
    }

    fn world(&self) -> WorldData<'_> {
        self.world.for_scripts()
    }

    fn surroundings(&self) -> Option<&dyn Surroundings> {
        None
    }
}
