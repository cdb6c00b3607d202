//! One run of a hook: what the script can see, and its output so far.

use std::sync::Arc;

use super::host::{Host, Surroundings};
use crate::model::{
    Entity, EntityId, HookCall, HookOutput, Inventory, PrivateState, ScriptData, ScriptEffect, ScriptState,
    SnapshotEntity, Timer, Timers,
};

const MAX_SCRIPT_EFFECTS: usize = 32;
/// The most effects that a zone's hooks, other than transactions, ask of other entities in one tick.
const MAX_REMOTE_EFFECTS: usize = 256;

/// The result of an API call. The error is a message for the script's author.
pub type ApiResult<T> = Result<T, String>;

/// The entity that a hook is about.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub entity: &'a Entity,
    pub script_state: &'a ScriptState,
    /// The player's private state, if the hook is a transaction.
    pub state: Option<&'a Arc<PrivateState>>,
    /// The player's stored timer that the hook is for.
    pub timer: Option<&'a Timer>,
}

/// The copy of a [`Subject`] that the VM keeps during a run.
pub struct SubjectCopy {
    pub entity: Entity,
    pub npc_data: ScriptData,
    pub npc_timers: Timers,
    pub running_timer: Option<Timer>,
    state: Option<Arc<PrivateState>>,
}

impl From<Subject<'_>> for SubjectCopy {
    fn from(subject: Subject<'_>) -> Self {
        Self {
            entity: subject.entity.clone(),
            npc_data: subject.script_state.script_data.clone(),
            npc_timers: subject.script_state.timers.clone(),
            running_timer: subject.timer.cloned(),
            state: subject.state.cloned(),
        }
    }
}

/// All that a running hook can read, and the output that it builds.
pub struct HookContext {
    pub host: Box<dyn Host>,
    pub hook_call: HookCall,
    subject: Option<SubjectCopy>,
    /// How many effects have been asked of other entities in this tick, by this hook and by earlier hooks.
    remote_effect_count: usize,
    pub output: HookOutput,
}

impl HookContext {
    pub fn new(hook_call: &HookCall, subject: Option<Subject<'_>>, host: impl Host) -> Self {
        let state = subject.and_then(|subject| subject.state);
        Self {
            remote_effect_count: host.surroundings().map_or(0, Surroundings::remote_effect_count),
            host: Box::new(host),
            hook_call: hook_call.clone(),
            subject: subject.map(SubjectCopy::from),
            output: HookOutput {
                version: state.map_or(0, |state| state.inventory.version),
                ..HookOutput::default()
            },
        }
    }

    /// The entity that the hook is about.
    pub fn subject(&self) -> ApiResult<&Entity> {
        let subject = self.subject.as_ref().ok_or("this hook has no entity of its own")?;
        Ok(&subject.entity)
    }

    /// The subject, if it is the entity `id`.
    pub fn as_subject(&self, id: EntityId) -> Option<&SubjectCopy> {
        self.subject.as_ref().filter(|subject| subject.entity.id == id)
    }

    pub fn is_subject(&self, id: EntityId) -> bool {
        self.as_subject(id).is_some()
    }

    pub fn surroundings(&self) -> ApiResult<&dyn Surroundings> {
        Ok(self.host.surroundings().ok_or("this hook has no place in the world")?)
    }

    /// An entity as the host sees it. The subject's own copy may be newer.
    pub fn published(&self, id: EntityId) -> Option<&SnapshotEntity> {
        self.host.surroundings()?.find(id)
    }

    pub fn entity(&self, id: EntityId) -> ApiResult<&Entity> {
        match self.as_subject(id) {
            Some(subject) => Ok(&subject.entity),
            None => Ok(&self.published(id).ok_or("that entity is no longer in sight")?.entity),
        }
    }

    /// A player's private state; `None` for an NPC, and for a player that is out of sight.
    pub fn state_of(&self, id: EntityId) -> Option<&PrivateState> {
        match self.as_subject(id).and_then(|subject| subject.state.as_deref()) {
            Some(state) => Some(state),
            None => Some(&self.published(id)?.private.as_ref()?.state),
        }
    }

    pub fn inventory_of(&self, id: EntityId) -> ApiResult<&Inventory> {
        Ok(&self.state_of(id).ok_or("only a player that is in sight has items")?.inventory)
    }

    /// Fails unless the entity is a player, as `method` requires.
    pub fn require_player(&self, id: EntityId, method: &str) -> ApiResult<()> {
        if self.entity(id)?.is_player() { Ok(()) } else { Err(format!("`{method}` is only for players")) }
    }

    /// Fails unless the entity is an NPC, as `method` requires.
    pub fn require_npc(&self, id: EntityId, method: &str) -> ApiResult<()> {
        if self.entity(id)?.is_player() { Err(format!("`{method}` is only for NPCs")) } else { Ok(()) }
    }

    /// Fails unless the hook is the transaction of the player `id`, as `method` requires.
    pub fn require_transaction(&self, id: EntityId, method: &str) -> ApiResult<()> {
        self.require_player(id, method)?;
        if self.is_subject(id) && self.is_transaction() {
            return Ok(());
        }
        Err(format!(
            "`{method}` works only in a hook that is this player's transaction; start one with `player:after(0, name)`"
        ))
    }

    /// Adds an effect to the output. An effect with no target is for a zone.
    pub fn request_effect(&mut self, target: Option<EntityId>, script_effect: ScriptEffect) -> ApiResult<()> {
        let is_remote = !target.is_some_and(|id| self.is_subject(id));
        if self.output.script_effects.len() == MAX_SCRIPT_EFFECTS {
            return Err(format!("one hook does at most {MAX_SCRIPT_EFFECTS} things"));
        }
        if is_remote && !self.is_transaction() && self.remote_effect_count >= MAX_REMOTE_EFFECTS {
            return Err(format!(
                "a zone's hooks ask at most {MAX_REMOTE_EFFECTS} things of other entities in a tick"
            ));
        }
        self.remote_effect_count += usize::from(is_remote);
        self.output.script_effects.push((target, script_effect));
        Ok(())
    }

    fn is_transaction(&self) -> bool {
        self.subject.as_ref().is_some_and(|subject| subject.state.is_some())
    }
}
