//! The view encoder for the stock client, which can create a sprite once and set it moving, but not place or remove
//! it.
//!
//! The shared bytes give each step of each player as an EntityMoving. A connection keeps only the changes of
//! direction, makes the sprite before the first, and stops one whose steps have ceased.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3Swizzles};

use super::amp::{self, AmpBox};
use super::show;
use crate::model::{Entity, Event, Motion};
use crate::view::{Change, Changes, Encoder, Slot};

/// The most sprites that one client is sent. The client keeps each sprite for ever, and loads its pictures anew.
const MAX_SPRITES: usize = 1024;
/// The ticks without a step after which a sprite is stopped. A player that moves itself can miss a tick or two.
const STILL_TICKS: u8 = 3;

pub struct StockEncoder;

impl Encoder for StockEncoder {
    fn shows_self(&self) -> bool {
        false
    }

    fn echoes(&self, _: &Entity, _: Change<'_>) -> bool {
        false
    }

    fn redraws(&self) -> bool {
        false
    }

    fn enter(&self, slot: Slot, entity: &Entity, out: &mut Vec<u8>) {
        self.place(slot, entity, out);
    }

    fn leave(&self, _: Slot, entity: &Entity, out: &mut Vec<u8>) {
        put_direction(entity, Vec2::ZERO, out);
    }

    /// Falls back on the direction of travel, because a client that moves itself need not send a direction.
    fn step(&self, _: Slot, before: &Motion, entity: &Entity, out: &mut Vec<u8>) {
        let reported = entity.motion.direction.xz();
        let travelled = entity.motion.place.position - before.place.position;
        put_direction(
            entity,
            if reported == Vec2::ZERO && before.direction.xz() == Vec2::ZERO {
                travelled.xz()
            } else {
                reported
            },
            out,
        );
    }

    fn place(&self, _: Slot, entity: &Entity, out: &mut Vec<u8>) {
        put_direction(entity, entity.motion.direction.xz(), out);
    }

    fn change(&self, _: Slot, entity: &Entity, change: Change<'_>, out: &mut Vec<u8>) {
        if let Change::Event(Event::Said(text)) = change {
            show("chat", format_args!("{}: {text}", entity.info.name), out);
        }
    }
}

/// Appends a player's direction. Every sprite looks like a player, so other entities get no sprite.
fn put_direction(entity: &Entity, direction: Vec2, out: &mut Vec<u8>) {
    if entity.is_player() {
        // The client turns a sprite only for an exact 1 or -1.
        moving(entity.id.0, (direction.normalize_or_zero() * 1000.0).round() / 1000.0 + 0.0, out);
    }
}

fn moving(id: i32, Vec2 { x, y }: Vec2, out: &mut Vec<u8>) {
    let x = format_args!("{x:?}");
    let y = format_args!("{y:?}");
    amp::command("EntityMoving", &[("entity_id", &id), ("x", &x), ("y", &y)], out);
}

/// The sprites that one client has, each with its direction and the ticks since its last step.
#[derive(Default)]
pub struct Sprites(BTreeMap<i32, (Vec2, u8)>);

impl Sprites {
    pub fn frame(&mut self, changes: &Changes, out: &mut Vec<u8>) {
        for mut rest in [&changes.steps[..], &changes.rest] {
            while let Ok(Some(shared)) = AmpBox::parse(rest, u32::MAX) {
                match (shared.number("entity_id"), shared.number("x"), shared.number("y")) {
                    (Ok(id), Ok(x), Ok(y)) => self.step(id, Vec2::new(x, y), out),
                    _ => out.extend(&rest[..shared.length]),
                }
                rest = &rest[shared.length..];
            }
        }
        for (id, (direction, still_ticks)) in
            self.0.iter_mut().filter(|(_, (direction, _))| *direction != Vec2::ZERO)
        {
            *still_ticks += 1;
            if *still_ticks > STILL_TICKS {
                *direction = Vec2::ZERO;
                moving(*id, Vec2::ZERO, out);
            }
        }
    }

    fn step(&mut self, id: i32, direction: Vec2, out: &mut Vec<u8>) {
        if !self.0.contains_key(&id) {
            if self.0.len() == MAX_SPRITES {
                return;
            }
            amp::command("EntityCreated", &[("entity_id", &id), ("data", &"{}")], out);
        }
        if self.0.insert(id, (direction, 0)).map_or(Vec2::ZERO, |(reported, _)| reported) != direction {
            moving(id, direction, out);
        }
    }
}
