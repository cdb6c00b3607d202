//! Runs `on.chat` on lines of chat and on new names. Those pass through no zone, so the hub is the hook's host.

use std::sync::Arc;

use crate::content::{GlobalHost, World};
use crate::model::{Action, Answer, Argument, Hook, HookCall, Refusal, Replica, Text};
use crate::script::{HookRunner, ScriptLog, Subject};

#[derive(Default)]
pub struct ChatHook {
    runner: HookRunner,
    pub log: ScriptLog,
    pub replica: Replica,
}

/// Why a text was not let through.
pub enum Rejection {
    /// The script has given this reason.
    Denied(Text),
    Refused(Refusal),
}

impl Rejection {
    pub fn into_answer(self, action: Action) -> Answer {
        match self {
            Self::Denied(reason) => Answer::Denied(action, reason),
            Self::Refused(refusal) => Answer::Refused(action, refusal),
        }
    }
}

impl From<Refusal> for Rejection {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl ChatHook {
    /// Forgets which calls are suspended, because the scripts have changed.
    pub fn apply_reload(&mut self) {
        self.runner = HookRunner::default();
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
        let host = GlobalHost {
            world: world.clone(),
            now_ms,
            fetched: None,
            replicas: self.replica.tables().cloned(),
        };
        let report = self.runner.run(&hook_call, speaker, now_ms, host);
        let name = speaker.map(|speaker| speaker.entity.info.name.clone()).unwrap_or_default();
        self.log.record(&report, || None, &name, now_ms);
        let output = report.result.or(Err(Refusal::ScriptFailed))?;
        match (output.denial, output.result) {
            (Some(reason), _) => Err(reason.map_or(Refusal::Denied.into(), Rejection::Denied)),
            (None, Some(json)) => {
                Ok(serde_json::from_str(&json).expect("the hook's result has been checked"))
            }
            (None, None) => Ok(text),
        }
    }
}
