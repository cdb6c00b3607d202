//! The view encoder for a client that follows the game's protocol document.

use std::sync::Arc;

use super::amp::Field;
use super::screen::{self, about};
use super::show;
use crate::content::World;
use crate::model::{Button, Entity, Event, Hit, Kind, Motion, Outcome};
use crate::view::{Change, Encoder, Slot};

pub struct ZelandsEncoder(pub Arc<World>);

impl Encoder for ZelandsEncoder {
    fn shows_self(&self) -> bool {
        false
    }

    /// Echoes every change but the player's own return to life, which is sent as a PlayerSpawn.
    fn echoes(&self, own: &Entity, change: Change<'_>) -> bool {
        !matches!(change, Change::Life) || own.is_dead()
    }

    fn redraws(&self) -> bool {
        false
    }

    fn enter(&self, _: Slot, entity: &Entity, out: &mut Vec<u8>) {
        let (kind, count) = match &entity.info.kind {
            Kind::Player => ("player", 1),
            Kind::Npc { .. } => ("npc", 1),
            Kind::Item(pile) => ("item", pile.stack.count),
        };
        let template = &entity.info.archetype.id;
        let name = &entity.info.name;
        let fields: [Field<'_>; _] =
            [("entity", template), ("name", name), ("kind", &kind), ("count", &count)];
        screen::place("EntitySpawned", entity, entity.motion.place, &fields, &self.0, out);
        for slot in entity.info.derived_stats.worn.keys() {
            self.gear(entity, slot, out);
        }
        self.death(entity, out);
    }

    fn leave(&self, _: Slot, entity: &Entity, out: &mut Vec<u8>) {
        about("EntityRemoved", entity, &[], out);
    }

    fn step(&self, slot: Slot, _: &Motion, entity: &Entity, out: &mut Vec<u8>) {
        self.place(slot, entity, out);
    }

    fn place(&self, _: Slot, entity: &Entity, out: &mut Vec<u8>) {
        screen::place("EntityMoved", entity, entity.motion.place, &[], &self.0, out);
    }

    fn change(&self, slot: Slot, entity: &Entity, change: Change<'_>, out: &mut Vec<u8>) {
        match change {
            Change::Gear(slot) => self.gear(entity, slot, out),
            // A client can miss an event but not a state, so the killing blow is sent with the death, not as a hit.
            Change::Life if entity.is_dead() => {
                if let Some(death) = &entity.vitals.death {
                    damage(entity, death.blow, out);
                }
                self.death(entity, out);
            }
            Change::Life => {
                self.leave(slot, entity, out);
                self.enter(slot, entity, out);
            }
            Change::Event(Event::Hit(hit))
                if hit.amount > 0 && hit.health > 0 && hit.outcome != Outcome::Healed =>
            {
                damage(entity, *hit, out)
            }
            Change::Event(Event::Swing { button, .. }) => {
                let name = match button {
                    Button::Primary => "EntityPrimaryAction",
                    Button::Secondary => "EntitySecondaryAction",
                    Button::Tertiary => "EntityTertiaryAction",
                };
                about(name, entity, &[], out);
            }
            Change::Event(Event::Said(text)) => {
                show("chat", format_args!("{}: {text}", entity.info.name), out)
            }
            Change::Target
            | Change::Owner
            | Change::Look
            | Change::Vitals
            | Change::Stance
            | Change::Event(Event::Hit(_) | Event::Animation { .. }) => {}
        }
    }
}

impl ZelandsEncoder {
    fn gear(&self, entity: &Entity, slot: &str, out: &mut Vec<u8>) {
        // A reload may have removed the slot.
        let Some(number) = self.0.item_rules.slots.iter().position(|known| known == slot) else { return };
        let (model, item) = self.item(entity.info.derived_stats.worn.get(slot));
        about("EntityItemEquipped", entity, &[("item_id", &model), ("item", &item), ("slot", &number)], out);
    }

    fn death(&self, entity: &Entity, out: &mut Vec<u8>) {
        if let Some(death) = &entity.vitals.death {
            let killer = death.blow.attacker.0;
            let (model, item) = self.item(death.item.as_ref());
            about("EntityDied", entity, &[("killer_id", &killer), ("item_id", &model), ("item", &item)], out);
        }
    }

    /// The model and the id of an item.
    fn item(&self, id: Option<&Arc<str>>) -> (i32, &str) {
        id.and_then(|id| self.0.item_catalog.items.get(id)).map_or((0, ""), |item| (item.model, &item.id))
    }
}

fn damage(entity: &Entity, hit: Hit, out: &mut Vec<u8>) {
    about("EntityDamaged", entity, &[("amount", &hit.amount), ("health", &hit.health)], out);
}
