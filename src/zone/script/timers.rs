//! `after` and `has_timer`, and the limits on an entity's timers.

use std::sync::Arc;

use super::hook_context::{ApiResult, HookContext};
use crate::model::{EntityId, Hook, Json, ScriptEffect, Timer, TimerChange, Timers};

impl HookContext {
    pub fn start_timer(
        &mut self,
        id: EntityId,
        name: Arc<str>,
        delay_ms: u64,
        value: Option<Json>,
    ) -> ApiResult<()> {
        let delay_ms = if self.continues_loop(id, &name, &value) { delay_ms.max(1) } else { delay_ms };
        let timer = Timer { number: 0, name, value, started_ms: self.now_ms, delay_ms };
        let change = if self.hook_call.hook == Hook::Login {
            TimerChange::Restart(timer)
        } else {
            TimerChange::Start(timer)
        };

        let mut timers = self.timers_of(id);
        timers.apply(&change);
        let can_run = |timer: &&Timer| self.world.scripts.has(Hook::Timer, &timer.name);
        let alike =
            timers.iter().filter(can_run).filter(|timer| (timer.delay_ms == 0) == (delay_ms == 0)).count();
        match delay_ms {
            0 if alike > Timers::MAX_QUEUED => {
                Err(format!("an entity has at most {} timers of 0 seconds waiting", Timers::MAX_QUEUED))
            }
            1.. if alike > Timers::MAX_DELAYED => {
                Err(format!("an entity has at most {} timers", Timers::MAX_DELAYED))
            }
            _ => self.request_effect(Some(id), ScriptEffect::Time(change)),
        }
    }

    pub fn has_timer(&self, id: EntityId, name: &str) -> ApiResult<bool> {
        if id != self.me.id && !self.entity(id)?.is_player() {
            return Err("an NPC's timers are only for its own hooks".into());
        }
        Ok(self.timers_of(id).iter().any(|timer| *timer.name == *name))
    }

    /// Whether a timer is starting itself again, unchanged. That is a loop and not a queued call, so another timer
    /// of its name may replace it.
    fn continues_loop(&self, id: EntityId, name: &str, value: &Option<Json>) -> bool {
        id == self.me.id
            && self.hook_call.hook == Hook::Timer
            && *self.hook_call.key == *name
            && self.hook_call.value == *value
    }

    /// An entity's timers as they will be after this hook. Another NPC's timers are not known, and count as none.
    fn timers_of(&self, id: EntityId) -> Timers {
        let mut timers = match self.inventory_of(id) {
            Ok(inventory) => inventory.timers.clone(),
            Err(_) if id == self.me.id => self.npc_timers.clone(),
            Err(_) => Timers::default(),
        };
        if let Some(running) = self.running_timer.as_ref().filter(|_| id == self.me.id) {
            timers.remove(running);
        }
        let unstored = self.state_of(id).into_iter().flat_map(|state| &state.player_script.timer_changes);
        for change in unstored {
            timers.apply(change);
        }
        for (target, effect) in &self.output.script_effects {
            if let ScriptEffect::Time(change) = effect
                && *target == Some(id)
            {
                timers.apply(change);
            }
        }
        timers
    }
}
