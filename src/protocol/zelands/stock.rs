//! The view encoder for the stock client, which can create a sprite once and set it moving, but not place or remove
//! it.
//!
//! The shared bytes give each step of each player as an EntityMoving. A connection keeps only the changes of
//! direction, makes the sprite before the first, and stops one whose steps have ceased.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3Swizzles};

use super::amp::{self, AmpBox};
use super::write_show_message;
use crate::model::{Entity, Event, Motion};
use crate::view::{EncodedChanges, EntityChange, Slot, ViewEncoder};

/// The most sprites that one client is sent. The client keeps each sprite for ever, and loads its pictures anew.
const MAX_SPRITES: usize = 1024;
/// The ticks without a step after which a sprite is stopped. A player that moves itself can miss a tick or two.
const STOP_AFTER_TICKS: u8 = 3;

pub struct StockEncoder;

impl ViewEncoder for StockEncoder {
    fn shows_own_entity(&self) -> bool {
        false
    }

    fn sends_own_change(&self, _: &Entity, _: EntityChange<'_>) -> bool {
        false
    }

    fn needs_reannounce(&self) -> bool {
        false
    }

    fn encode_enter(&self, slot: Slot, entity: &Entity, out: &mut Vec<u8>) {
        self.encode_full_motion(slot, entity, out);
    }

    fn encode_leave(&self, _: Slot, entity: &Entity, out: &mut Vec<u8>) {
        write_direction(entity, Vec2::ZERO, out);
    }

    /// Falls back on the direction of travel, because a client that moves itself need not send a direction.
    fn encode_motion_delta(&self, _: Slot, before: &Motion, entity: &Entity, out: &mut Vec<u8>) {
        let reported = entity.motion.direction.xz();
        let travelled = entity.motion.place.position - before.place.position;
        write_direction(
            entity,
            if reported == Vec2::ZERO && before.direction.xz() == Vec2::ZERO {
                travelled.xz()
            } else {
                reported
            },
            out,
        );
    }

    fn encode_full_motion(&self, _: Slot, entity: &Entity, out: &mut Vec<u8>) {
        write_direction(entity, entity.motion.direction.xz(), out);
    }

    fn encode_change(&self, _: Slot, entity: &Entity, change: EntityChange<'_>, out: &mut Vec<u8>) {
        if let EntityChange::Event(Event::Said(text)) = change {
            write_show_message("chat", format_args!("{}: {text}", entity.info.name), out);
        }
    }
}

/// Appends a player's direction. Every sprite looks like a player, so other entities get no sprite.
fn write_direction(entity: &Entity, direction: Vec2, out: &mut Vec<u8>) {
    if entity.is_player() {
        // The client turns a sprite only for an exact 1 or -1.
        write_entity_moving(
            entity.id.0,
            (direction.normalize_or_zero() * 1000.0).round() / 1000.0 + 0.0,
            out,
        );
    }
}

fn write_entity_moving(id: i32, Vec2 { x, y }: Vec2, out: &mut Vec<u8>) {
    let x = format_args!("{x:?}");
    let y = format_args!("{y:?}");
    amp::write_command("EntityMoving", &[("entity_id", &id), ("x", &x), ("y", &y)], out);
}

/// The sprites that one client has, each with its direction and the ticks since its last step.
#[derive(Default)]
pub struct Sprites(BTreeMap<i32, (Vec2, u8)>);

impl Sprites {
    pub fn frame_view_changes(&mut self, changes: &EncodedChanges, out: &mut Vec<u8>) {
        for mut rest in [&changes.motion_deltas[..], &changes.other_changes] {
            while let Ok(Some(amp_box)) = AmpBox::parse(rest, u32::MAX) {
                match (amp_box.number("entity_id"), amp_box.number("x"), amp_box.number("y")) {
                    (Ok(id), Ok(x), Ok(y)) => self.set_direction(id, Vec2::new(x, y), out),
                    _ => out.extend(&rest[..amp_box.length]),
                }
                rest = &rest[amp_box.length..];
            }
        }
        for (id, (direction, ticks_since_step)) in
            self.0.iter_mut().filter(|(_, (direction, _))| *direction != Vec2::ZERO)
        {
            *ticks_since_step += 1;
            if *ticks_since_step > STOP_AFTER_TICKS {
                *direction = Vec2::ZERO;
                write_entity_moving(*id, Vec2::ZERO, out);
            }
        }
    }

    fn set_direction(&mut self, id: i32, direction: Vec2, out: &mut Vec<u8>) {
        if !self.0.contains_key(&id) {
            if self.0.len() == MAX_SPRITES {
                return;
            }
            amp::write_command("EntityCreated", &[("entity_id", &id), ("data", &"{}")], out);
        }
        if self.0.insert(id, (direction, 0)).map_or(Vec2::ZERO, |(reported, _)| reported) != direction {
            write_entity_moving(id, direction, out);
        }
    }
}
