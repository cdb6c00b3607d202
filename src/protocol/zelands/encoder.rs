//! The view encoder for a client that follows the game's protocol document.

use std::sync::Arc;

use super::amp::Field;
use super::screen::{self, write_entity_command};
use super::write_show_message;
use crate::content::World;
use crate::model::{Button, Entity, Event, Hit, Kind, Motion, Outcome};
use crate::view::{EntityChange, Slot, ViewEncoder};

pub struct ZelandsEncoder(pub Arc<World>);

impl ViewEncoder for ZelandsEncoder {
    fn shows_own_entity(&self) -> bool {
        false
    }

    /// Sends every change but the player's own return to life, which is sent as a PlayerSpawn.
    fn sends_own_change(&self, own_entity: &Entity, change: EntityChange<'_>) -> bool {
        !matches!(change, EntityChange::DeathState) || own_entity.is_dead()
    }

    fn needs_reannounce(&self) -> bool {
        false
    }

    fn encode_enter(&self, _: Slot, entity: &Entity, out: &mut Vec<u8>) {
        let (kind, count) = match &entity.info.kind {
            Kind::Player => ("player", 1),
            Kind::Npc { .. } | Kind::Object(_) => ("npc", 1),
            Kind::Item(pile) => ("item", pile.stack.count),
        };
        let template = &entity.info.archetype.id;
        let name = &entity.info.name;
        let fields: [Field<'_>; _] =
            [("entity", template), ("name", name), ("kind", &kind), ("count", &count)];
        screen::write_entity_position("EntitySpawned", entity, entity.motion.place, &fields, &self.0, out);
        for slot in entity.info.derived_stats.worn.keys() {
            self.write_gear(entity, slot, out);
        }
        self.write_death(entity, out);
    }

    fn encode_leave(&self, _: Slot, entity: &Entity, out: &mut Vec<u8>) {
        write_entity_command("EntityRemoved", entity, &[], out);
    }

    fn encode_motion_delta(&self, slot: Slot, _: &Motion, entity: &Entity, out: &mut Vec<u8>) {
        self.encode_full_motion(slot, entity, out);
    }

    fn encode_full_motion(&self, _: Slot, entity: &Entity, out: &mut Vec<u8>) {
        screen::write_entity_position("EntityMoved", entity, entity.motion.place, &[], &self.0, out);
    }

    fn encode_change(&self, slot: Slot, entity: &Entity, change: EntityChange<'_>, out: &mut Vec<u8>) {
        match change {
            EntityChange::Gear(slot) => self.write_gear(entity, slot, out),
            // A client can miss an event but not a state, so the killing blow is sent with the death, not as a hit.
            EntityChange::DeathState if entity.is_dead() => {
                if let Some(death) = &entity.vitals.death {
                    write_damage(entity, death.blow, out);
                }
                self.write_death(entity, out);
            }
            EntityChange::DeathState => {
                self.encode_leave(slot, entity, out);
                self.encode_enter(slot, entity, out);
            }
            EntityChange::Event(Event::Hit(hit))
                if hit.amount > 0 && hit.health > 0 && hit.outcome != Outcome::Healed =>
            {
                write_damage(entity, *hit, out)
            }
            EntityChange::Event(Event::Swing { button, .. }) => {
                let name = match button.unwrap_or(Button::Primary) {
                    Button::Primary => "EntityPrimaryAction",
                    Button::Secondary => "EntitySecondaryAction",
                    Button::Tertiary => "EntityTertiaryAction",
                };
                write_entity_command(name, entity, &[], out);
            }
            EntityChange::Event(Event::Said(text)) => {
                write_show_message("chat", format_args!("{}: {text}", entity.info.name), out)
            }
            EntityChange::Target
            | EntityChange::OwnerZone
            | EntityChange::Template
            | EntityChange::Property(_)
            | EntityChange::DerivedStats
            | EntityChange::Vitals
            | EntityChange::AttackState
            | EntityChange::Event(Event::Hit(_) | Event::Animation { .. } | Event::Interrupted) => {}
        }
    }
}

impl ZelandsEncoder {
    fn write_gear(&self, entity: &Entity, slot: &str, out: &mut Vec<u8>) {
        // A reload may have removed the slot.
        let Some(number) = self.0.item_rules.slots.iter().position(|known| known == slot) else { return };
        let (model, item) = self.item_model_and_id(entity.info.derived_stats.worn.get(slot));
        write_entity_command(
            "EntityItemEquipped",
            entity,
            &[("item_id", &model), ("item", &item), ("slot", &number)],
            out,
        );
    }

    fn write_death(&self, entity: &Entity, out: &mut Vec<u8>) {
        if let Some(death) = &entity.vitals.death {
            let killer = death.blow.attacker.0;
            let (model, item) = self.item_model_and_id(death.item.as_ref());
            write_entity_command(
                "EntityDied",
                entity,
                &[("killer_id", &killer), ("item_id", &model), ("item", &item)],
                out,
            );
        }
    }

    /// The model and the id of an item.
    fn item_model_and_id(&self, id: Option<&Arc<str>>) -> (i32, &str) {
        id.and_then(|id| self.0.item_catalog.items.get(id)).map_or((0, ""), |item| (item.model, &item.id))
    }
}

fn write_damage(entity: &Entity, hit: Hit, out: &mut Vec<u8>) {
    write_entity_command("EntityDamaged", entity, &[("amount", &hit.amount), ("health", &hit.health)], out);
}
