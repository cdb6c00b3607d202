//! Motion as whole numbers, and the records of differences that carry it.

use glam::{Vec2, Vec3, Vec3Swizzles};
use prost::encoding::encode_varint;

use super::wire::{Point, Pose};
use crate::model::{Motion, bearing};
use crate::view::Slot;

const UNITS_PER_M: f32 = 64.0;
/// A record's head holds one flag for each field that may be left out, below the slot.
const FLAG_BITS: usize = 3;

pub fn of(motion: &Motion) -> Pose {
    let units = (motion.place.position * UNITS_PER_M).round().as_ivec3();
    let degrees = |angle: f32| (angle.round() as i32).rem_euclid(360);
    let towards = motion.direction.xz();
    let direction = if towards == Vec2::ZERO { 0 } else { (degrees(bearing(towards)) + 359) % 360 + 1 };
    Pose { x: units.x, y: units.y, z: units.z, heading: degrees(motion.heading), direction }
}

pub fn encode_step(slot: Slot, from: Pose, to: Pose, out: &mut Vec<u8>) {
    if from == to {
        return;
    }
    let optional = [to.y - from.y, to.heading - from.heading, to.direction - from.direction];
    let flags = optional.iter().rev().fold(0, |flags, difference| flags << 1 | i32::from(*difference != 0));
    let always = [slot.0.cast_signed() << FLAG_BITS | flags, to.x - from.x, to.z - from.z];
    for number in always.into_iter().chain(optional.into_iter().filter(|difference| *difference != 0)) {
        let zigzag = (number << 1) ^ (number >> 31);
        encode_varint(zigzag.cast_unsigned().into(), out);
    }
}

impl Pose {
    /// The position in metres.
    pub fn position(&self) -> Vec3 {
        Vec3::new(self.x as f32, self.y as f32, self.z as f32) / UNITS_PER_M
    }

    /// Reads the next record of `steps` as a slot and the differences; `None` if it is cut short.
    pub(crate) fn decode_step(steps: &mut impl Iterator<Item = i32>) -> Option<(u32, Self)> {
        let (head, x, z) = (steps.next()?, steps.next()?, steps.next()?);
        let mut optional = |flag: i32| if head & flag == 0 { Some(0) } else { steps.next() };
        let (y, heading, direction) = (optional(1)?, optional(2)?, optional(4)?);
        Some(((head >> FLAG_BITS).cast_unsigned(), Self { x, y, z, heading, direction }))
    }

    pub(crate) fn add(&mut self, step: Self) {
        self.x = self.x.wrapping_add(step.x);
        self.y = self.y.wrapping_add(step.y);
        self.z = self.z.wrapping_add(step.z);
        self.heading = self.heading.wrapping_add(step.heading);
        self.direction = self.direction.wrapping_add(step.direction);
    }
}

impl From<Vec3> for Point {
    fn from(vector: Vec3) -> Self {
        Self { x: vector.x, y: vector.y, z: vector.z }
    }
}

impl From<Point> for Vec3 {
    fn from(point: Point) -> Self {
        Self::new(point.x, point.y, point.z)
    }
}
