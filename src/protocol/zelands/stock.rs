//! The view of the stock client, which can make a sprite once and set it moving, but not place or remove one.
//!
//! The shared bytes give each step of each player as an EntityMoving. A connection keeps only the changes of
//! direction, makes the sprite before the first, and stops one whose steps have ceased.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3Swizzles};

use super::amp::{self, AmpBox};
use super::show;
use crate::model::{Entity, Event, Motion};
use crate::view::{Change, Changes, Encoder, Slot};

/// The client keeps each for ever, and loads its pictures anew.
const MAX_SPRITES: usize = 1024;
/// A player that moves itself can miss a tick or two.
const STILL_TICKS: u8 = 3;

pub struct StockSights;

impl Encoder for StockSights {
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
        direct(entity, Vec2::ZERO, out);
    }

    /// A client that moves itself need not say which way.
    fn step(&self, _: Slot, before: &Motion, entity: &Entity, out: &mut Vec<u8>) {
        let (told, stride) =
            (entity.motion.direction.xz(), entity.motion.place.position - before.place.position);
        direct(
            entity,
            if told == Vec2::ZERO && before.direction.xz() == Vec2::ZERO { stride.xz() } else { told },
            out,
        );
    }

    fn place(&self, _: Slot, entity: &Entity, out: &mut Vec<u8>) {
        direct(entity, entity.motion.direction.xz(), out);
    }

    fn change(&self, _: Slot, entity: &Entity, change: Change<'_>, out: &mut Vec<u8>) {
        if let Change::Event(Event::Said(text)) = change {
            show("chat", format_args!("{}: {text}", entity.look.name), out);
        }
    }
}

/// Every sprite looks like a player, so nothing else gets one.
fn direct(entity: &Entity, direction: Vec2, out: &mut Vec<u8>) {
    if entity.is_player() {
        // The client turns a sprite only for an exact 1 or -1.
        moving(entity.id.0, (direction.normalize_or_zero() * 1000.0).round() / 1000.0 + 0.0, out);
    }
}

fn moving(id: i32, Vec2 { x, y }: Vec2, out: &mut Vec<u8>) {
    let (x, y) = (format_args!("{x:?}"), format_args!("{y:?}"));
    amp::command("EntityMoving", &[("entity_id", &id), ("x", &x), ("y", &y)], out);
}

/// Those that one client has, each with its direction and the ticks since its last step.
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
        for (id, (direction, still_ticks)) in self.0.iter_mut().filter(|(_, (it, _))| *it != Vec2::ZERO) {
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
        if self.0.insert(id, (direction, 0)).map_or(Vec2::ZERO, |(told, _)| told) != direction {
            moving(id, direction, out);
        }
    }
}
