//! One object: its hooks, and the transactions by which its own zone changes it.

use std::collections::BTreeSet;
use std::mem;
use std::sync::Arc;

use glam::Vec3Swizzles;
use serde::{Deserialize, Serialize};
use tracing::warn;

use crate::content::{World, entity_info};
use crate::model::{
    CombatState, Entity, EntityId, Envelope, Event, Hook, HookCall, Kind, Object, ObjectEffect, ObjectState,
    ObjectTemplate, Place, Precondition, RemoteEffectId, RetryTimer, ScriptEffect, SpawnSlot, Timer, ToStore,
    Transaction, TransactionKey, Write,
};
use crate::script::Subject;
use crate::zone::combat::Combatant;
use crate::zone::{EVENT_LIFE_MS, TickContext, script};

/// The most changes from other entities' hooks that wait for the store. Later ones are dropped.
const MAX_QUEUED_CHANGES: usize = 256;

/// Script effects, each with the entity that it is for.
type TargetedEffects = Vec<(Option<EntityId>, ScriptEffect)>;

/// What an object is made from.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ObjectOrigin {
    pub template: String,
    pub place: Place,
    pub heading: f32,
    pub respawn_ms: u64,
}

#[derive(Serialize, Deserialize)]
pub struct ZoneObject {
    slot: SpawnSlot,
    origin: ObjectOrigin,
    state: Arc<ObjectState>,
    entity: Entity,
    /// When the object is back, if it has been depleted.
    respawns_ms: u64,
    /// The changes from other entities' hooks that have yet to be sent to the store.
    queued_changes: Vec<ScriptEffect>,
    applied_effects: BTreeSet<RemoteEffectId>,
    pending: Option<Box<PendingChange>>,
}

/// A change that has been sent to the store.
#[derive(Serialize, Deserialize)]
struct PendingChange {
    state: ObjectState,
    /// The queued changes that went into `state`. They are queued again if another change wins.
    changes: Vec<ScriptEffect>,
    /// The effects of the object's own hook that wait for the commit.
    effects: TargetedEffects,
    is_committed: bool,
    retry: RetryTimer,
}

impl ZoneObject {
    /// Returns `None` if the world has no such template.
    pub fn new(
        id: EntityId,
        slot: SpawnSlot,
        origin: ObjectOrigin,
        state: Arc<ObjectState>,
        world: &World,
        now_ms: u64,
    ) -> Option<Self> {
        let template = world.object_templates.get(&origin.template)?;
        let state = state_for(&origin, state, world);
        let info = entity_info::object(template, describe(&slot, &origin, &state, template, world));
        let mut object = Self {
            entity: Entity::new(id, info.into(), origin.place, origin.heading),
            respawns_ms: respawn_time_ms(&state, &origin, now_ms),
            slot,
            origin,
            state,
            queued_changes: Vec::new(),
            applied_effects: BTreeSet::new(),
            pending: None,
        };
        object.refresh(world);
        Some(object)
    }

    pub fn template(&self) -> &str {
        &self.origin.template
    }

    pub fn is_placed(&self) -> bool {
        self.state.placement.is_some()
    }

    /// Whether clients that know the object would be shown nothing new if it were made again from `origin`.
    pub fn is_made_from(&self, origin: &ObjectOrigin, world: &World) -> bool {
        let is_same = |template: &ObjectTemplate| {
            let shown = describe(&self.slot, origin, &self.state, template, world);
            template.archetype == self.entity.info.archetype
                && self.entity.as_object().is_some_and(|it| **it == shown)
        };
        self.origin == *origin && world.object_templates.get(&origin.template).is_some_and(is_same)
    }

    pub fn is_removed(&self) -> bool {
        self.state.is_removed()
    }

    /// Takes the news that the store no longer has this placed object. If the object was removing itself, it has.
    pub fn mark_removed(&mut self, now_ms: u64) {
        self.state = self.state.after([&ObjectEffect::Deplete.into()], now_ms).into();
        self.pending.take_if(|pending| !pending.is_committed && !pending.state.is_removed());
        if let Some(pending) = &mut self.pending {
            pending.is_committed = true;
        }
    }

    pub fn is_busy(&self) -> bool {
        self.pending.is_some() || !self.queued_changes.is_empty()
    }

    pub fn shown(&self, now_ms: u64) -> Option<&Entity> {
        (now_ms >= self.respawns_ms && !self.is_removed()).then_some(&self.entity)
    }

    pub fn timers(&self) -> impl Iterator<Item = &Timer> {
        self.state.timers.iter()
    }

    /// Takes a state from the store, which settles any pending change.
    pub fn receive(&mut self, state: Arc<ObjectState>, world: &World, now_ms: u64) {
        if state.version <= self.state.version {
            return;
        }
        let state = state_for(&self.origin, state, world);
        if state.depleted_ms != self.state.depleted_ms {
            self.respawns_ms = respawn_time_ms(&state, &self.origin, now_ms);
        }
        match self.pending.take() {
            Some(pending) if pending.is_committed || state.last_own_version == pending.state.version => {
                self.pending = Some(Box::new(PendingChange { is_committed: true, ..*pending }))
            }
            Some(pending) => _ = self.queued_changes.splice(..0, pending.changes),
            None => {}
        }
        self.state = state;
        self.refresh(world);
    }

    /// Brings the entity in line with the state. What clients are told only once stays until the object is made again.
    pub fn refresh(&mut self, world: &World) {
        let Some(template) = world.object_templates.get(&self.origin.template) else { return };
        if let Kind::Object(object) = &mut Arc::make_mut(&mut self.entity.info).kind {
            Arc::make_mut(object).state = self.state.clone();
            if self.state.placement.is_some() {
                *object = describe(&self.slot, &self.origin, &self.state, template, world).into();
            }
        }
        let is_blocking = self.state.is_blocking.unwrap_or(template.is_blocking);
        if is_blocking != self.entity.vitals.is_blocking {
            self.entity.vitals_mut().is_blocking = is_blocking;
        }
        self.entity.set_properties(world.properties.public(&template.archetype, &self.state.script_data));
    }

    pub fn tick(&mut self, context: &mut TickContext<'_>) {
        self.entity.events.expire(|(at_ms, _)| at_ms + EVENT_LIFE_MS <= context.now_ms);
        if let Some(pending) = self.pending.take_if(|pending| pending.is_committed) {
            self.apply_effects(pending.effects, context);
        }
        for effect in script::receive_effects(Some(self.entity.id), &mut self.applied_effects, context) {
            self.apply_own_effect(effect, context);
        }
        if self.shown(context.now_ms).is_none() {
            self.queued_changes.clear();
        } else if self.pending.is_none() {
            self.pending = self.plan_change(context).map(Box::new);
        }
        if let Some(pending) = &mut self.pending
            && pending.retry.poll(context.now_ms)
        {
            let version = self.state.version;
            let key = TransactionKey::Object(self.slot.clone(), version);
            let transaction = Transaction {
                preconditions: vec![Precondition::ObjectVersion(self.slot.clone(), version)],
                writes: vec![Write::Object(context.zone, self.slot.clone(), pending.state.clone())],
                ..Transaction::new(key, "script", context.now_ms, Vec::new())
            };
            context.outbox.push(Envelope::Store(ToStore::Transaction(transaction.into())));
        }
    }

    /// Plans the next change: the queued ones, or else that of a hook that is due.
    fn plan_change(&mut self, context: &mut TickContext<'_>) -> Option<PendingChange> {
        let changes = mem::take(&mut self.queued_changes);
        let (mut state, effects) = if changes.is_empty() {
            self.run_due_hook(context)?
        } else {
            (self.state_after(&changes, context.now_ms), Vec::new())
        };
        state.last_own_version = state.version;
        Some(PendingChange { state, changes, effects, is_committed: false, retry: RetryTimer::FAST })
    }

    /// The state after the changes that fit. Each hook has checked the size for its own changes, but not for those of other hooks.
    fn state_after(&self, changes: &[ScriptEffect], now_ms: u64) -> ObjectState {
        let mut state = ObjectState::clone(&self.state);
        for change in changes {
            match state.after([change], now_ms) {
                changed if changed.bytes() > ObjectState::MAX_BYTES => {
                    warn!(
                        object = self.origin.template,
                        "an object's data is full, so a script's change is dropped"
                    )
                }
                changed => state = changed,
            }
            if matches!(change, ScriptEffect::Object(ObjectEffect::Deplete)) {
                break;
            }
        }
        ObjectState { version: self.state.version + 1, ..state }
    }

    /// Runs `on.object_spawn` or a timer, if either is due. Returns the state afterwards, and the other effects.
    fn run_due_hook(&self, context: &mut TickContext<'_>) -> Option<(ObjectState, TargetedEffects)> {
        let now_ms = context.now_ms;
        let scripts = &context.world.scripts;
        let must_spawn = !self.state.has_spawned && scripts.has(Hook::ObjectSpawn, &self.origin.template);
        let timer = self.state.timers.next_due(now_ms, now_ms, |timer| scripts.has(Hook::Timer, &timer.name));
        if !must_spawn && timer.is_none() || context.scripts.is_over_budget(context.tick) {
            return None;
        }
        let mut before = ObjectState::clone(&self.state);
        let hook_call = match timer.filter(|_| !must_spawn) {
            Some(timer) => {
                before.timers.remove(timer);
                timer.hook_call()
            }
            None => {
                before.has_spawned = true;
                HookCall::new(Hook::ObjectSpawn, &*self.origin.template)
            }
        };
        let subject =
            Subject { entity: &self.entity, character: None, combat: None, state: None, timer: None };
        // A stored timer waits for its hook.
        if context.scripts.is_suspended(&hook_call, subject, now_ms) {
            return None;
        }
        let output =
            context.scripts.run(&hook_call, subject, context.rng.u64(..), context).unwrap_or_default();
        let state = before.after(output.effects_on(self.entity.id), now_ms);
        let mut effects = output.script_effects;
        effects.retain(|(target, effect)| *target != Some(self.entity.id) || !effect.changes_object());
        Some((state, effects))
    }

    /// Applies or publishes the effects of the object's own hook.
    fn apply_effects(&mut self, mut effects: TargetedEffects, context: &mut TickContext<'_>) {
        // An object has no combat state of its own, but the same rules apply to it.
        let mut combat = CombatState::new(0);
        Combatant::npc(&mut self.entity, &mut combat).enforce_rules(&mut effects, context);
        script::route_effects(effects, self.entity.id, &mut combat.script_state, context);
        for effect in combat.script_state.pending_effects {
            self.apply_own_effect(effect, context);
        }
    }

    fn apply_own_effect(&mut self, effect: ScriptEffect, context: &TickContext<'_>) {
        if let ScriptEffect::Say(text) = effect {
            self.entity.events.push((context.now_ms, Event::Said(text)));
        } else if effect.changes_object() && self.queued_changes.len() < MAX_QUEUED_CHANGES {
            self.queued_changes.push(effect);
        }
    }
}

/// The state that an object starts from. What another kind of object has left at its spawn does not count.
fn state_for(origin: &ObjectOrigin, stored: Arc<ObjectState>, world: &World) -> Arc<ObjectState> {
    if stored.template == origin.template {
        return stored;
    }
    let is_renamed = world.renames.npcs.get(&stored.template) == Some(&origin.template);
    let kept = if is_renamed || stored.placement.is_some() {
        ObjectState::clone(&stored)
    } else {
        ObjectState::default()
    };
    Arc::new(ObjectState { version: stored.version, template: origin.template.clone(), ..kept })
}

fn describe(
    slot: &SpawnSlot,
    origin: &ObjectOrigin,
    state: &Arc<ObjectState>,
    template: &ObjectTemplate,
    world: &World,
) -> Object {
    Object {
        slot: slot.clone(),
        state: state.clone(),
        footprint: template.footprint(origin.place.position.xz(), origin.heading),
        is_usable: world.scripts.has(Hook::Interact, &origin.template),
    }
}

/// When a depleted object is back. It never waits longer than its respawn time, even if the clock has been set back.
fn respawn_time_ms(state: &ObjectState, origin: &ObjectOrigin, now_ms: u64) -> u64 {
    state.depleted_ms.map_or(0, |depleted_ms| depleted_ms.min(now_ms) + origin.respawn_ms)
}
