//! One run of a hook: what the script can see, and its output so far.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::api::{HookMode, declaration_of, handle, mode_of};
use super::holders::{Holders, StackOrigin};
use super::host::{Host, Surroundings};
use crate::model::{
    Attacker, CharacterId, CombatState, Entity, EntityId, HookCall, HookOutput, Inventory, ObjectState,
    ObjectWrite, PrivateState, Read, ScriptData, ScriptEffect, SnapshotEntity, ThreatTable, Timer, Timers,
};

const MAX_EFFECTS_ON_ONE_ENTITY: usize = 32;
const MAX_EFFECTS: usize = 256;
/// The most effects that a zone's hooks, other than transactions, ask of other entities in one tick.
const MAX_REMOTE_EFFECTS: usize = 256;

/// The result of an API call. The error is a message for the script's author.
pub type ApiResult<T> = Result<T, String>;

/// The entity that a hook is about.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub entity: &'a Entity,
    /// `None` for anything but a player.
    pub character: Option<CharacterId>,
    /// `None` for an object.
    pub combat: Option<&'a CombatState>,
    /// The player's private state, unless the hook runs in the middle of a fight's bookkeeping.
    pub state: Option<&'a Arc<PrivateState>>,
    /// The player's stored timer that the hook is for.
    pub timer: Option<&'a Timer>,
}

impl<'a> Subject<'a> {
    pub fn player(character: CharacterId, entity: &'a Entity, state: &'a Arc<PrivateState>) -> Self {
        Self {
            entity,
            character: Some(character),
            combat: Some(&state.combat),
            state: Some(state),
            timer: None,
        }
    }
}

/// The copy of a [`Subject`] that the VM keeps during a run.
pub struct SubjectCopy {
    pub entity: Entity,
    pub character: Option<CharacterId>,
    /// The script data and the timers that are in no inventory.
    pub script_data: ScriptData,
    pub timers: Timers,
    pub threats: ThreatTable,
    pub running_timer: Option<Timer>,
    state: Option<Arc<PrivateState>>,
}

impl From<Subject<'_>> for SubjectCopy {
    fn from(subject: Subject<'_>) -> Self {
        let script_state = subject.combat.map(|combat| &combat.script_state);
        Self {
            entity: subject.entity.clone(),
            character: subject.character,
            script_data: script_state.map(|it| it.script_data.clone()).unwrap_or_default(),
            timers: script_state.map(|it| it.timers.clone()).unwrap_or_default(),
            threats: subject.combat.map(|it| it.threats.clone()).unwrap_or_default(),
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
    /// The objects whose state the hook has read.
    read_objects: RefCell<BTreeSet<EntityId>>,
    /// The shared state that the hook has read.
    pub(super) reads: BTreeSet<Read>,
    pub(super) holders: Holders,
    pub output: HookOutput,
}

impl HookContext {
    pub fn new(hook_call: &HookCall, subject: Option<Subject<'_>>, seed: u64, host: impl Host) -> Self {
        let state = subject.and_then(|subject| subject.state);
        let stack_origin = match subject.and_then(|subject| subject.character).zip(state) {
            Some((character, state)) => StackOrigin::Player(character, state.inventory.version),
            None => StackOrigin::Task { seed, at_ms: host.now_ms() },
        };
        Self {
            reads: BTreeSet::new(),
            holders: Holders::new(stack_origin),
            remote_effect_count: host.surroundings().map_or(0, Surroundings::remote_effect_count),
            host: Box::new(host),
            hook_call: hook_call.clone(),
            subject: subject.map(SubjectCopy::from),
            read_objects: RefCell::new(hook_call.other().into_iter().collect()),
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

    pub fn handle_in_sight(&self, id: EntityId) -> Option<handle::Entity> {
        self.entity(id).is_ok().then_some(handle::Entity(id))
    }

    /// A player's private state; `None` for an NPC, and for a player that is out of sight.
    pub fn state_of(&self, id: EntityId) -> Option<&PrivateState> {
        match self.as_subject(id).and_then(|subject| subject.state.as_deref()) {
            Some(state) => Some(state),
            None => Some(&self.published(id)?.private.as_ref()?.state),
        }
    }

    /// The character of a player; `None` for any other entity.
    pub fn character_of(&self, id: EntityId) -> Option<CharacterId> {
        self.as_subject(id).map_or_else(|| self.published(id)?.character(), |subject| subject.character)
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
        if self.entity(id)?.is_npc() { Ok(()) } else { Err(format!("`{method}` is only for NPCs")) }
    }

    /// Fails if the entity is an object, which `method` does not work on.
    pub fn require_player_or_npc(&self, id: EntityId, method: &str) -> ApiResult<()> {
        if self.entity(id)?.as_object().is_some() {
            Err(format!("`{method}` is not for objects"))
        } else {
            Ok(())
        }
    }

    /// The entity as the source of a hit or an effect.
    pub fn attacker(&self, id: EntityId) -> ApiResult<Attacker> {
        Ok(Attacker::new(self.entity(id)?, self.published(id).and_then(SnapshotEntity::character)))
    }

    /// An object's state with this hook's changes; `None` if the entity is no object. A transaction that has read an
    /// object commits only if the object is unchanged.
    pub fn object_state(&self, id: EntityId) -> ApiResult<Option<ObjectState>> {
        self.read_objects.borrow_mut().insert(id);
        let object = self.entity(id)?.as_object();
        Ok(object.map(|object| object.state.after(self.output.effects_on(id), self.host.now_ms())))
    }

    /// Ends the run. In a transaction, the effects on objects become part of what is stored.
    pub fn into_output(mut self) -> HookOutput {
        self.output.bag_stacks = self.holders.bag_stacks(&self.output.moves);
        if self.is_transaction() {
            let targets = self.output.script_effects.iter().filter_map(|(target, _)| *target);
            for id in self.read_objects.take().into_iter().chain(targets).collect::<BTreeSet<_>>() {
                self.store_object_changes(id);
            }
        }
        self.output
    }

    /// Ends a run that is dropped. Its output only says which value is missing.
    pub fn into_dropped_output(self) -> HookOutput {
        let HookOutput { version, missing, .. } = self.output;
        HookOutput { version, missing, ..HookOutput::default() }
    }

    fn store_object_changes(&mut self, id: EntityId) {
        let Ok(entity) = self.entity(id) else { return };
        let Some(object) = entity.as_object().cloned() else { return };
        let zone = entity.owner;
        let is_change = |(target, effect): &mut (Option<EntityId>, ScriptEffect)| {
            *target == Some(id) && effect.changes_object()
        };
        let changes: Vec<_> =
            self.output.script_effects.extract_if(.., is_change).map(|(_, effect)| effect).collect();
        let state = (!changes.is_empty()).then(|| object.state.after(&changes, self.host.now_ms()));
        self.output.objects.push(ObjectWrite {
            zone,
            slot: object.slot.clone(),
            version: object.state.version,
            state,
        });
    }

    /// Fails unless the hook is the transaction of the player `id`, as `method` requires.
    pub fn require_transaction_of(&self, id: EntityId, method: &str) -> ApiResult<()> {
        self.require_player(id, method)?;
        if self.is_subject(id) && self.is_transaction() {
            return Ok(());
        }
        Err(format!(
            "`{method}` works only in a hook that is this player's transaction; start one with `player:after(0, name)`"
        ))
    }

    /// Adds an effect to the output. An effect with no target is for a zone.
    pub fn request_effect(
        &mut self,
        target: Option<EntityId>,
        script_effect: impl Into<ScriptEffect>,
    ) -> ApiResult<()> {
        self.require_changes_allowed()?;
        let is_remote = !target.is_some_and(|id| self.is_subject(id));
        let effects = &self.output.script_effects;
        if effects.iter().filter(|(other, _)| *other == target).count() == MAX_EFFECTS_ON_ONE_ENTITY {
            return Err(format!("one hook does at most {MAX_EFFECTS_ON_ONE_ENTITY} things to one entity"));
        }
        if effects.len() == MAX_EFFECTS {
            return Err(format!("one hook does at most {MAX_EFFECTS} things"));
        }
        if is_remote && !self.is_transaction() && self.remote_effect_count >= MAX_REMOTE_EFFECTS {
            return Err(format!(
                "a zone's hooks ask at most {MAX_REMOTE_EFFECTS} things of other entities in a tick"
            ));
        }
        self.remote_effect_count += usize::from(is_remote);
        self.output.script_effects.push((target, script_effect.into()));
        if let Some(id) = target
            && self.object_state(id)?.is_some_and(|state| state.bytes() > ObjectState::MAX_BYTES)
        {
            self.output.script_effects.pop();
            return Err(format!("an object's data and timers take at most {} bytes", ObjectState::MAX_BYTES));
        }
        Ok(())
    }

    pub fn require_changes_allowed(&self) -> ApiResult<()> {
        let hook = self.hook_call.hook;
        if mode_of(hook) == HookMode::ReadOnly {
            return Err(format!("`on.{}` can only read, and return its result", declaration_of(hook).name));
        }
        Ok(())
    }

    /// Whether what the hook stores is one transaction: a player's, or that of a job or a call.
    pub fn is_transaction(&self) -> bool {
        mode_of(self.hook_call.hook) == HookMode::Transaction
            && self.subject.as_ref().is_none_or(|subject| subject.state.is_some())
    }
}
