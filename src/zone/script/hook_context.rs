//! One run of a hook: what the script can see, what it may do, and its output so far.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::content::World;
use crate::model::{
    Attacker, Entity, EntityId, Hook, HookCall, HookOutput, Inventory, Json, Place, PrivateState, ScriptData,
    ScriptEffect, ScriptState, Spawn, Timer, Timers,
};
use crate::spelling::hint;
use crate::zone::TickContext;
use crate::zone::ghosts::Ghosts;

const MAX_SCRIPT_EFFECTS: usize = 32;
/// The most effects that a zone's hooks, other than transactions, ask of other entities in one tick.
const MAX_REMOTE_EFFECTS: usize = 256;
const MAX_DATA_KEYS: usize = 256;
/// A point inside a wall means the nearest ground within this distance.
const SLACK_M: f32 = 4.0;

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

/// Copies of all that a running hook can read, and the output that it builds.
pub struct HookContext {
    pub world: Arc<World>,
    pub ghosts: Ghosts,
    pub now_ms: u64,
    pub hook_call: HookCall,
    pub me: Entity,
    notes: ScriptData,
    pub npc_timers: Timers,
    pub running_timer: Option<Timer>,
    state: Option<Arc<PrivateState>>,
    /// How many effects the zone has already asked of other entities in this tick.
    remote_effects: usize,
    pub output: HookOutput,
}

impl HookContext {
    pub fn new(
        hook_call: &HookCall,
        subject: Subject<'_>,
        world: Arc<World>,
        context: &TickContext<'_>,
    ) -> Self {
        Self {
            world,
            ghosts: context.ghosts.clone(),
            now_ms: context.now_ms,
            hook_call: hook_call.clone(),
            me: subject.entity.clone(),
            notes: subject.script_state.notes.clone(),
            npc_timers: subject.script_state.timers.clone(),
            running_timer: subject.timer.cloned(),
            state: subject.state.cloned(),
            remote_effects: context.signals.remote_effects.len(),
            output: HookOutput {
                version: subject.state.map_or(0, |state| state.inventory.version),
                ..HookOutput::default()
            },
        }
    }

    /// The NPC that is being talked to.
    pub fn speaker(&self) -> Option<EntityId> {
        self.hook_call.other.filter(|_| self.hook_call.hook == Hook::Talk)
    }

    pub fn entity(&self, id: EntityId) -> ApiResult<&Entity> {
        let other = || self.ghosts.find(id).map(|found| &found.entity);
        (id == self.me.id)
            .then_some(&self.me)
            .or_else(other)
            .ok_or("that entity is no longer in sight".into())
    }

    /// Returns `id` if the entity is of the kind that the method `what` is for.
    pub fn require_kind(&self, id: EntityId, is_player: bool, what: &str) -> ApiResult<EntityId> {
        let kind = if is_player { "players" } else { "NPCs" };
        (self.entity(id)?.is_player() == is_player)
            .then_some(id)
            .ok_or_else(|| format!("`{what}` is only for {kind}"))
    }

    pub fn attacker(&self, id: EntityId) -> ApiResult<Attacker> {
        let character = self.ghosts.find(id).and_then(|found| found.character());
        Ok(Attacker { id, character, party: self.entity(id)?.vitals.party })
    }

    pub fn request_effect(&mut self, target: Option<EntityId>, script_effect: ScriptEffect) -> ApiResult<()> {
        let is_for_other = target != Some(self.me.id);
        if self.output.script_effects.len() == MAX_SCRIPT_EFFECTS {
            return Err(format!("one hook does at most {MAX_SCRIPT_EFFECTS} things"));
        } else if is_for_other && self.state.is_none() && self.remote_effects >= MAX_REMOTE_EFFECTS {
            return Err(format!(
                "a zone's hooks ask at most {MAX_REMOTE_EFFECTS} things of other entities in a tick"
            ));
        }
        self.remote_effects += usize::from(is_for_other);
        self.output.script_effects.push((target, script_effect));
        Ok(())
    }

    /// The ground at a point of the map that `near` is on.
    pub fn ground(&self, near: Place, point: Vec2) -> ApiResult<Place> {
        let map = &self.world.maps[near.space];
        let wanted = Vec3::new(point.x, near.position.y, point.y);
        let position = map.terrain.ground_near(wanted, SLACK_M).filter(|it| it.xz().is_finite());
        position
            .map(|position| Place { position, ..near })
            .ok_or_else(|| format!("{:?} has no ground at {point}", map.id))
    }

    pub fn get(&self, id: EntityId, key: &str) -> ApiResult<Option<Json>> {
        match self.output.update.notes.get(key).filter(|_| id == self.me.id) {
            Some(changed) => Ok(changed.clone()),
            None => Ok(self.script_data_of(id)?.get(key).cloned()),
        }
    }

    pub fn set(&mut self, id: EntityId, key: String, value: Option<Json>) -> ApiResult<()> {
        if self.entity(id)?.is_player() {
            self.check_transaction(id, "set")?;
        }
        let is_same = self.script_data_of(id)?.get(&key) == value.as_ref();
        if !(1..=Spawn::MAX_ID_BYTES).contains(&key.len()) {
            return Err(format!("a key has 1 to {} bytes", Spawn::MAX_ID_BYTES));
        }
        let is_growing = !self.script_data_of(id)?.contains_key(&key) && !is_same;
        self.output.update.notes.remove(&key);
        if !is_same {
            self.output.update.notes.insert(key, value);
        }
        let stored = self.script_data_of(id)?;
        let changes = &self.output.update.notes;
        let added = changes.keys().filter(|key| !stored.contains_key(*key)).count();
        let removed = changes.values().filter(|value| value.is_none()).count();
        if is_growing && stored.len() + added - removed > MAX_DATA_KEYS {
            return Err(format!("an entity has at most {MAX_DATA_KEYS} keys"));
        }
        Ok(())
    }

    /// The count of an item in the bag, with this hook's changes. A migration counts worn items too.
    pub fn count(&self, id: EntityId, item: &str) -> ApiResult<i64> {
        let item = self.item(id, item)?;
        let held = self
            .inventory_of(id)?
            .stacks
            .iter()
            .filter(|it| it.item == item && (it.worn.is_none() || self.is_migration()));
        let change = self.output.items.get(&item).filter(|_| id == self.me.id);
        Ok(held.map(|stack| i64::from(stack.count)).chain(change.copied()).sum())
    }

    pub fn change_items(&mut self, id: EntityId, item: &str, by: i64, what: &str) -> ApiResult<()> {
        self.check_transaction(id, what)?;
        let count = self.count(id, item)?;
        let item = self.item(id, item)?;
        if count + by < 0 {
            return Err(format!("the bag has {count} of {item:?}, not {}; ask `count` first", -by));
        } else if by > 0 && !self.world.item_catalog.items.contains_key(&item) {
            return Err(format!("the world no longer has the item {item:?}, so it can only be taken"));
        }
        *self.output.items.entry(item).or_default() += by;
        Ok(())
    }

    /// Fails unless the hook is the transaction of the player `id`, as the method `what` requires.
    pub fn check_transaction(&self, id: EntityId, what: &str) -> ApiResult<()> {
        self.require_kind(id, true, what)?;
        let is_open = id == self.me.id && self.state.is_some();
        is_open.then_some(()).ok_or_else(|| {
            format!("`{what}` works only in a hook that is this player's transaction; start one with `player:after(0, name)`")
        })
    }

    /// A player's private state; `None` for an NPC, and for a player that is not among the ghosts.
    pub fn state_of(&self, id: EntityId) -> Option<&PrivateState> {
        let seen = || self.ghosts.find(id)?.private.as_ref().map(|private| &private.state);
        self.state.as_ref().filter(|_| id == self.me.id).or_else(seen).map(|state| &**state)
    }

    pub fn inventory_of(&self, id: EntityId) -> ApiResult<&Inventory> {
        self.state_of(id)
            .map(|state| &*state.inventory)
            .ok_or("only a player that is in sight has items".into())
    }

    fn is_migration(&self) -> bool {
        self.hook_call.hook == Hook::Migrate
    }

    fn script_data_of(&self, id: EntityId) -> ApiResult<&ScriptData> {
        if self.entity(id)?.is_player() {
            self.inventory_of(id).map(|inventory| &inventory.notes)
        } else {
            (id == self.me.id).then_some(&self.notes).ok_or("an NPC's data is only for its own hooks".into())
        }
    }

    /// The current id of an item. An item whose template is gone is still known to whoever holds it, and to
    /// migrations.
    fn item(&self, id: EntityId, item: &str) -> ApiResult<Arc<str>> {
        let items = &self.world.item_catalog.items;
        let item = self.world.renames.items.get(item).map_or(item, String::as_str);
        let is_known = items.contains_key(item)
            || self.is_migration()
            || self.inventory_of(id)?.stacks.iter().any(|it| *it.item == *item);
        is_known
            .then(|| item.into())
            .ok_or_else(|| format!("no item has the id {item:?}{}", hint(item, items.keys())))
    }
}
