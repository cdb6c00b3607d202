//! The game's screen: whole pixels, with X to the right and Z down, and four ways to face.

use glam::{Vec2, Vec3Swizzles};

use super::amp::{self, Field};
use crate::content::World;
use crate::model::{Entity, Place};

/// A direction to face, in quarter turns from +Z.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Facing(usize);

impl Facing {
    const NAMES: [&str; 4] = ["down", "right", "up", "left"];

    /// Reads a status like `left` or `up_idle`. Also returns whether the status means walking.
    pub fn parse(status: &str) -> Option<(Self, bool)> {
        let name = status.split('_').next()?;
        Some((Self(Self::NAMES.iter().position(|known| *known == name)?), name == status))
    }

    pub fn from_heading(heading: f32) -> Self {
        Self((heading / 90.0).round() as usize % 4)
    }

    pub fn heading(self) -> f32 {
        self.0 as f32 * 90.0
    }
}

pub fn to_pixels(place: Place, world: &World) -> [i64; 2] {
    (place.position.xz() * world.zelands.pixels_per_m).round().as_i64vec2().to_array()
}

/// Appends a command about an entity.
pub fn write_entity_command(name: &str, entity: &Entity, fields: &[Field<'_>], out: &mut Vec<u8>) {
    let ids: &[Field<'_>] = &[("uid", &entity.id.0), ("entity_id", &entity.id.0)];
    amp::write_command(name, &[ids, fields].concat(), out);
}

/// Appends a command about an entity, with the entity's position and facing.
pub fn write_entity_position(
    name: &str,
    entity: &Entity,
    place: Place,
    fields: &[Field<'_>],
    world: &World,
    out: &mut Vec<u8>,
) {
    let [x, y] = to_pixels(place, world);
    let orientation = Facing::NAMES[Facing::from_heading(entity.motion.heading).0];
    let is_walking = entity.motion.direction.xz() != Vec2::ZERO;
    let status = format_args!("{orientation}{}", if is_walking { "" } else { "_idle" });
    let pose: &[Field<'_>] = &[("x", &x), ("y", &y), ("orientation", &orientation), ("status", &status)];
    write_entity_command(name, entity, &[pose, fields].concat(), out);
}
