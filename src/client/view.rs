//! What a client knows of the world, and how each frame changes it. It does no I/O.

use std::collections::{BTreeMap, HashMap};
use std::mem;

use glam::Vec3;

use super::ClientError;
use crate::protocol::native::MotionDelta;
use crate::wire::{
    Account, Bag, Catalog, Channels, Cooldowns, Dialogue, Entered, Entity, Notice, Party, Refused,
    ServerFrame, Sheet, Stack, Trading, Window, event, notice,
};

/// One thing that a frame said. Entities are named by their ids.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum News {
    /// Something for this player, or for everyone.
    Notice(notice::Kind),
    /// The answer to the request with this id.
    Answer(u32, Result<(), Refused>),
    /// An entity came into view.
    Appeared(i32),
    /// An entity left the view. This is how it was last seen.
    Vanished(Box<Entity>),
    /// An entity's pose changed.
    Moved(i32),
    /// An entity selected another, or none.
    Retargeted(i32),
    /// An entity's build, vitals, properties or class changed.
    Changed(i32),
    /// An entity did something.
    Event(i32, event::Kind),
}

/// The entities in a player's view, its own among them, and what only that player is told.
#[derive(Debug, Default)]
pub struct View {
    account: Option<Account>,
    entered: Option<Entered>,
    bag: Bag,
    sheet: Sheet,
    trading: Trading,
    party: Party,
    dialogue: Dialogue,
    cooldowns: Cooldowns,
    channels: Channels,
    instance: String,
    windows: BTreeMap<String, Window>,
    catalog: Option<Catalog>,
    /// The parts of the next catalog that have come so far.
    partial_catalog: Catalog,
    tick: u64,
    acknowledged_input: Option<u32>,
    entities_by_slot: HashMap<u32, Entity, rustc_hash::FxBuildHasher>,
    slot_by_id: HashMap<i32, u32, rustc_hash::FxBuildHasher>,
}

impl View {
    /// The last tick that a frame has named. Every frame does so if the login asked for ticks.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The number of the last movement input that the player's position includes.
    pub fn acknowledged_input(&self) -> Option<u32> {
        self.acknowledged_input
    }

    /// The world's items, abilities and effects, once a login that asked for them has been sent them all.
    pub fn catalog(&self) -> Option<&Catalog> {
        self.catalog.as_ref()
    }

    /// The key of the instance that the player is in; `None` in the open world.
    pub fn instance(&self) -> Option<&str> {
        Some(self.instance.as_str()).filter(|key| !key.is_empty())
    }

    /// The channels that scripts have put the player in.
    pub fn channels(&self) -> &Channels {
        &self.channels
    }

    /// The player's account and its characters. `None` until it has logged in.
    pub fn account(&self) -> Option<&Account> {
        self.account.as_ref()
    }

    /// The world's rules, and the map that the player is on now. `None` until it has entered.
    pub fn world(&self) -> Option<&Entered> {
        self.entered.as_ref()
    }

    /// The player's own entity.
    pub fn me(&self) -> Option<&Entity> {
        self.get(self.entered.as_ref()?.id)
    }

    /// The player's items.
    pub fn bag(&self) -> &Bag {
        &self.bag
    }

    /// The player's experience, stats and actions.
    pub fn sheet(&self) -> &Sheet {
        &self.sheet
    }

    /// The player's trade, and who wants one.
    pub fn trading(&self) -> &Trading {
        &self.trading
    }

    /// The player's party.
    pub fn party(&self) -> &Party {
        &self.party
    }

    /// What an NPC is asking the player. Its `npc` is 0 if none is.
    pub fn dialogue(&self) -> &Dialogue {
        &self.dialogue
    }

    /// When each of the player's cooldown groups is ready.
    pub fn cooldowns(&self) -> &Cooldowns {
        &self.cooldowns
    }

    /// The open window of this name.
    pub fn window(&self, name: &str) -> Option<&Window> {
        self.windows.get(name)
    }

    /// The player's pet, alive or dead.
    pub fn pet(&self) -> Option<&Entity> {
        let me = self.me()?.id;
        self.entities().find(|entity| entity.vitals.as_ref().is_some_and(|vitals| vitals.pet_owner == me))
    }

    /// The entity with this id, if it is in view.
    pub fn get(&self, id: i32) -> Option<&Entity> {
        self.entities_by_slot.get(self.slot_by_id.get(&id)?)
    }

    /// An entity in view with exactly this name.
    pub fn named(&self, name: &str) -> Option<&Entity> {
        self.entities().find(|entity| entity.name == name)
    }

    /// Everything in view, in no particular order.
    pub fn entities(&self) -> impl Iterator<Item = &Entity> {
        self.entities_by_slot.values()
    }

    /// Applies a frame, and passes each piece of news in it to `on_news`.
    pub fn apply(&mut self, frame: ServerFrame, mut on_news: impl FnMut(News)) -> Result<(), ClientError> {
        for Notice { kind, request_id } in frame.notices {
            match (kind, request_id) {
                (None, _) => {}
                (Some(notice::Kind::Done(_)), 1..) => on_news(News::Answer(request_id, Ok(()))),
                (Some(notice::Kind::Refused(why)), 1..) => on_news(News::Answer(request_id, Err(why))),
                (Some(notice), _) => {
                    self.apply_notice(&notice);
                    on_news(News::Notice(notice));
                }
            }
        }
        self.tick = self.tick.max(frame.tick);
        self.acknowledged_input = frame.acknowledged_input.or(self.acknowledged_input);
        let mut steps = frame.steps.into_iter();
        while steps.len() > 0 {
            let step = MotionDelta::decode(&mut steps)
                .ok_or_else(|| protocol_error("a step is cut short".into()))?;
            let entity = self.entity_in_slot(step.slot)?;
            step.apply(entity.pose.get_or_insert_default());
            on_news(News::Moved(entity.id));
        }
        for slot in frame.left {
            let entity = self.entities_by_slot.remove(&slot).ok_or_else(|| empty_slot_error(slot))?;
            self.slot_by_id.remove(&entity.id);
            on_news(News::Vanished(Box::new(entity)));
        }
        for entity in frame.entered {
            let id = entity.id;
            let slot = entity.slot;
            if self.slot_by_id.insert(id, slot).is_some()
                || self.entities_by_slot.insert(slot, entity).is_some()
            {
                return Err(protocol_error(format!("entity {id} or slot {slot} is announced twice")));
            }
            on_news(News::Appeared(id));
        }
        for update in frame.updates {
            let entity = self.entity_in_slot(update.slot)?;
            if update.pose.is_some() {
                entity.pose = update.pose;
                on_news(News::Moved(entity.id));
            }
            entity.owner = update.owner.or(entity.owner);
            if let Some(target) = update.target {
                entity.target = target;
                on_news(News::Retargeted(entity.id));
            }
            if update.build.is_some()
                || update.vitals.is_some()
                || update.template.is_some()
                || !update.properties.is_empty()
            {
                entity.properties.extend(update.properties);
                entity.properties.retain(|_, json| json != "null");
                if let Some(template) = update.template {
                    entity.template = template;
                }
                entity.build = update.build.or(entity.build.take());
                entity.vitals = update.vitals.or(entity.vitals.take());
                on_news(News::Changed(entity.id));
            }
        }
        for event in frame.events {
            let id = self.entity_in_slot(event.slot)?.id;
            if let Some(kind) = event.kind {
                on_news(News::Event(id, kind));
            }
        }
        Ok(())
    }

    fn apply_notice(&mut self, notice: &notice::Kind) {
        match (notice, &mut self.entered) {
            (notice::Kind::Entered(entered), held) => *held = Some(entered.clone()),
            (notice::Kind::Teleported(teleported), Some(entered)) => entered.map.clone_from(&teleported.map),
            (notice::Kind::Account(account), _) => self.account = Some(account.clone()),
            (notice::Kind::Bag(bag), _) => self.bag.clone_from(bag),
            (notice::Kind::Sheet(sheet), _) => self.sheet.clone_from(sheet),
            (notice::Kind::Trading(trading), _) => self.trading.clone_from(trading),
            (notice::Kind::Dialogue(dialogue), _) => self.dialogue.clone_from(dialogue),
            (notice::Kind::Reloaded(map), Some(entered)) => entered.map = Some(map.clone()),
            (notice::Kind::Instance(key), _) => self.instance.clone_from(key),
            (notice::Kind::Channels(channels), _) => self.channels.clone_from(channels),
            (notice::Kind::Cooldowns(cooldowns), _) => self.cooldowns.clone_from(cooldowns),
            (notice::Kind::Window(window), _) if window.is_open => {
                _ = self.windows.insert(window.name.clone(), window.clone())
            }
            (notice::Kind::Window(window), _) => _ = self.windows.remove(&window.name),
            (notice::Kind::Party(party), _) => self.party.clone_from(party),
            (notice::Kind::Catalog(part), _) => self.add_catalog_part(part.clone()),
            _ => {}
        }
    }

    fn add_catalog_part(&mut self, Catalog { part, is_last, items, abilities, effects }: Catalog) {
        if part == 0 {
            self.partial_catalog = Catalog::default();
        }
        self.partial_catalog.items.extend(items);
        self.partial_catalog.abilities.extend(abilities);
        self.partial_catalog.effects.extend(effects);
        if is_last {
            self.catalog = Some(mem::take(&mut self.partial_catalog));
        }
    }

    fn entity_in_slot(&mut self, slot: u32) -> Result<&mut Entity, ClientError> {
        self.entities_by_slot.get_mut(&slot).ok_or_else(|| empty_slot_error(slot))
    }
}

impl Entity {
    /// The entity's position, in metres.
    pub fn position(&self) -> Vec3 {
        self.pose.unwrap_or_default().position()
    }

    /// How much of a resource the entity has left; 0 if it has none of that name.
    pub fn resource(&self, name: &str) -> u32 {
        self.vitals.as_ref().and_then(|vitals| vitals.resources.get(name)).copied().unwrap_or(0)
    }

    /// The value of a property, as JSON.
    pub fn property(&self, id: &str) -> Option<&str> {
        self.properties.get(id).map(String::as_str)
    }

    /// Whether the entity is dead.
    pub fn is_dead(&self) -> bool {
        self.vitals.as_ref().is_some_and(|vitals| vitals.is_dead)
    }

    /// Whether the entity is auto-attacking.
    pub fn is_attacking(&self) -> bool {
        self.vitals.as_ref().is_some_and(|vitals| vitals.is_attacking)
    }
}

impl Bag {
    /// A stack of this item.
    pub fn find(&self, item: &str) -> Option<&Stack> {
        self.stacks.iter().find(|stack| stack.item == item)
    }

    /// How many of this item there are, in all its stacks.
    pub fn count(&self, item: &str) -> u64 {
        self.stacks.iter().filter(|stack| stack.item == item).map(|stack| u64::from(stack.count)).sum()
    }
}

fn empty_slot_error(slot: u32) -> ClientError {
    protocol_error(format!("no entity is in slot {slot}"))
}

fn protocol_error(problem: String) -> ClientError {
    ClientError::Protocol(problem)
}
