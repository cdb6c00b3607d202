//! One run of a hook: what it can see, what it may do, and what it has come to so far.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::content::{World, hint};
use crate::model::{
    Attacker, Bid, Cue, Entity, EntityId, Holdings, Hook, Json, Kit, Mind, Notes, Place, Spawn, Timer,
    Timers, Upshot,
};
use crate::zone::Scene;
use crate::zone::sight::Sight;

const MAX_BIDS: usize = 32;
/// The most that a zone's hooks, other than transactions, ask of other entities in one tick.
const MAX_BIDDINGS: usize = 256;
const MAX_NOTES: usize = 256;
/// A point inside a wall means the nearest ground within this distance.
const SLACK_M: f32 = 4.0;

/// The error is for the script's author.
pub type Answer<T> = Result<T, String>;

/// The entity that a hook is about.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub entity: &'a Entity,
    pub mind: &'a Mind,
    /// A player's, if the hook is a transaction.
    pub kit: Option<&'a Arc<Kit>>,
    /// The player's stored timer that the hook is for.
    pub timer: Option<&'a Timer>,
}

pub struct Call {
    pub world: Arc<World>,
    pub sight: Sight,
    pub now_ms: u64,
    pub cue: Cue,
    pub me: Entity,
    notes: Notes,
    pub npc_timers: Timers,
    pub running_timer: Option<Timer>,
    kit: Option<Arc<Kit>>,
    /// How many things the zone has already asked of other entities in this tick.
    biddings: usize,
    pub upshot: Upshot,
}

impl Call {
    pub fn new(cue: &Cue, subject: Subject<'_>, world: Arc<World>, scene: &Scene<'_>) -> Self {
        Self {
            world,
            sight: scene.sight.clone(),
            now_ms: scene.now_ms,
            cue: cue.clone(),
            me: subject.entity.clone(),
            notes: subject.mind.notes.clone(),
            npc_timers: subject.mind.timers.clone(),
            running_timer: subject.timer.cloned(),
            kit: subject.kit.cloned(),
            biddings: scene.signals.biddings.len(),
            upshot: Upshot {
                version: subject.kit.map_or(0, |kit| kit.holdings.version),
                ..Upshot::default()
            },
        }
    }

    /// The NPC that is being talked to.
    pub fn speaker(&self) -> Option<EntityId> {
        self.cue.other.filter(|_| self.cue.hook == Hook::Talk)
    }

    pub fn entity(&self, id: EntityId) -> Answer<&Entity> {
        let other = || self.sight.find(id).map(|found| &found.entity);
        (id == self.me.id)
            .then_some(&self.me)
            .or_else(other)
            .ok_or("that entity is no longer in sight".into())
    }

    /// `id`, if it is of the kind that `what` is for.
    pub fn only(&self, id: EntityId, is_player: bool, what: &str) -> Answer<EntityId> {
        let kind = if is_player { "players" } else { "NPCs" };
        (self.entity(id)?.is_player() == is_player)
            .then_some(id)
            .ok_or_else(|| format!("`{what}` is only for {kind}"))
    }

    pub fn attacker(&self, id: EntityId) -> Answer<Attacker> {
        let character = self.sight.find(id).and_then(|found| found.character());
        Ok(Attacker { id, character, party: self.entity(id)?.vitals.party })
    }

    pub fn bid(&mut self, target: Option<EntityId>, bid: Bid) -> Answer<()> {
        let is_for_other = target != Some(self.me.id);
        if self.upshot.bids.len() == MAX_BIDS {
            return Err(format!("one hook does at most {MAX_BIDS} things"));
        } else if is_for_other && self.kit.is_none() && self.biddings >= MAX_BIDDINGS {
            return Err(format!(
                "a zone's hooks ask at most {MAX_BIDDINGS} things of other entities in a tick"
            ));
        }
        self.biddings += usize::from(is_for_other);
        self.upshot.bids.push((target, bid));
        Ok(())
    }

    /// The ground at a point of the map that `near` is on.
    pub fn ground(&self, near: Place, point: Vec2) -> Answer<Place> {
        let (map, wanted) = (self.world.map(near.map), Vec3::new(point.x, near.position.y, point.y));
        let position = map.terrain.ground_near(wanted, SLACK_M).filter(|it| it.xz().is_finite());
        position
            .map(|position| Place { position, ..near })
            .ok_or_else(|| format!("{:?} has no ground at {point}", map.id))
    }

    pub fn get(&self, id: EntityId, key: &str) -> Answer<Option<Json>> {
        match self.upshot.amendment.notes.get(key).filter(|_| id == self.me.id) {
            Some(changed) => Ok(changed.clone()),
            None => Ok(self.notes_of(id)?.get(key).cloned()),
        }
    }

    pub fn set(&mut self, id: EntityId, key: String, value: Option<Json>) -> Answer<()> {
        if self.entity(id)?.is_player() {
            self.check_transaction(id, "set")?;
        }
        let is_same = self.notes_of(id)?.get(&key) == value.as_ref();
        if !(1..=Spawn::MAX_ID_BYTES).contains(&key.len()) {
            return Err(format!("a key has 1 to {} bytes", Spawn::MAX_ID_BYTES));
        }
        let is_growing = !self.notes_of(id)?.contains_key(&key) && !is_same;
        self.upshot.amendment.notes.remove(&key);
        self.upshot.amendment.notes.extend((!is_same).then_some((key, value)));
        let (stored, changes) = (self.notes_of(id)?, &self.upshot.amendment.notes);
        let added = changes.keys().filter(|key| !stored.contains_key(*key)).count();
        let removed = changes.values().filter(|value| value.is_none()).count();
        if is_growing && stored.len() + added - removed > MAX_NOTES {
            return Err(format!("an entity has at most {MAX_NOTES} keys"));
        }
        Ok(())
    }

    /// In the bag, as it will be. A migration reaches what is worn too.
    pub fn count(&self, id: EntityId, item: &str) -> Answer<i64> {
        let item = self.item(id, item)?;
        let held = self
            .holdings_of(id)?
            .stacks
            .iter()
            .filter(|it| it.item == item && (it.worn.is_none() || self.is_migration()));
        let change = self.upshot.items.get(&item).filter(|_| id == self.me.id);
        Ok(held.map(|stack| i64::from(stack.count)).chain(change.copied()).sum())
    }

    pub fn change_items(&mut self, id: EntityId, item: &str, by: i64, what: &str) -> Answer<()> {
        self.check_transaction(id, what)?;
        let (count, item) = (self.count(id, item)?, self.item(id, item)?);
        if count + by < 0 {
            return Err(format!("the bag has {count} of {item:?}, not {}; ask `count` first", -by));
        } else if by > 0 && !self.world.goods.items.contains_key(&item) {
            return Err(format!("the world no longer has the item {item:?}, so it can only be taken"));
        }
        *self.upshot.items.entry(item).or_default() += by;
        Ok(())
    }

    pub fn check_transaction(&self, id: EntityId, what: &str) -> Answer<()> {
        self.only(id, true, what)?;
        let is_open = id == self.me.id && self.kit.is_some();
        is_open.then_some(()).ok_or_else(|| {
            format!("`{what}` works only in a hook that is this player's transaction; start one with `player:after(0, name)`")
        })
    }

    /// `None` for an NPC, and for a player that is out of sight.
    pub fn kit_of(&self, id: EntityId) -> Option<&Kit> {
        let seen = || self.sight.find(id)?.private.as_ref().map(|private| &private.kit);
        self.kit.as_ref().filter(|_| id == self.me.id).or_else(seen).map(|kit| &**kit)
    }

    pub fn holdings_of(&self, id: EntityId) -> Answer<&Holdings> {
        self.kit_of(id).map(|kit| &*kit.holdings).ok_or("only a player that is in sight has items".into())
    }

    fn is_migration(&self) -> bool {
        self.cue.hook == Hook::Migrate
    }

    fn notes_of(&self, id: EntityId) -> Answer<&Notes> {
        if self.entity(id)?.is_player() {
            self.holdings_of(id).map(|holdings| &holdings.notes)
        } else {
            (id == self.me.id).then_some(&self.notes).ok_or("an NPC's data is only for its own hooks".into())
        }
    }

    /// One whose template is gone is still known to whoever holds it, and to migrations.
    fn item(&self, id: EntityId, item: &str) -> Answer<Arc<str>> {
        let (items, item) =
            (&self.world.goods.items, self.world.renames.items.get(item).map_or(item, String::as_str));
        let is_known = items.contains_key(item)
            || self.is_migration()
            || self.holdings_of(id)?.stacks.iter().any(|it| *it.item == *item);
        is_known
            .then(|| item.into())
            .ok_or_else(|| format!("no item has the id {item:?}{}", hint(item, items.keys())))
    }
}
