//! Motion as whole numbers, and the short records that carry its changes.
//!
//! A record is at most 8 bytes for anything that moves under 1 m a tick: 3 for the slot, 1 for each axis,
//! and 2 for the heading and the course together.

use glam::{Vec2, Vec3, Vec3Swizzles};
use prost::encoding::encode_varint;

use super::wire::{Point, Pose};
use crate::model::{Motion, bearing};
use crate::view::Slot;

const UNITS_PER_M: f32 = 64.0;
/// The resolution of a course, which is the direction of travel relative to the heading. Straight ahead, sideways,
/// backwards and the diagonals are all exact.
const COURSE_STEP_DEGREES: f32 = 9.0;
const COURSE_COUNT: i32 = 40;

/// The low bits of a record's first number: one flag for each field that may be left out. The slot is above them.
const FLAG_BITS: u32 = 2;
const HAS_Y_DELTA: u32 = 1;
const HAS_ORIENTATION: u32 = 2;

/// Quantises a motion.
pub fn quantise(motion: &Motion) -> Pose {
    let units = (motion.place.position * UNITS_PER_M).round().as_ivec3();
    let course = match motion.direction.xz() {
        Vec2::ZERO => 0,
        towards if is_surely_ahead(towards, motion.heading) => 1,
        towards => course(towards, motion.heading),
    };
    Pose { x: units.x, y: units.y, z: units.z, heading: round_and_wrap(motion.heading, 360), course }
}

fn course(towards: Vec2, heading: f32) -> u32 {
    round_and_wrap((bearing(towards) - heading) / COURSE_STEP_DEGREES, COURSE_COUNT) + 1
}

fn round_and_wrap(number: f32, count: i32) -> u32 {
    (number.round() as i32).rem_euclid(count).cast_unsigned()
}

/// Whether the course is 1 by a safe margin. Nearly everything moves the way that it faces, and this test spares it
/// an exact arctangent.
fn is_surely_ahead(towards: Vec2, heading: f32) -> bool {
    const MARGIN_DEGREES: f32 = COURSE_STEP_DEGREES / 2.0 - 0.5;
    // In degrees, and right to within 0.25 for a ratio from -1 to 1.
    let rough_atan = |ratio: f32| ratio * (45.0 + 15.64 * (1.0 - ratio.abs()));
    let rough_bearing = if towards.y.abs() >= towards.x.abs() {
        (if towards.y > 0.0 { 0.0 } else { 180.0 }) + rough_atan(towards.x / towards.y)
    } else {
        (if towards.x > 0.0 { 90.0 } else { 270.0 }) - rough_atan(towards.y / towards.x)
    };
    let offset = (rough_bearing - heading).abs();
    offset < MARGIN_DEGREES || (offset - 360.0).abs() < MARGIN_DEGREES
}

pub fn encode_motion_delta(slot: Slot, from: Pose, to: Pose, out: &mut Vec<u8>) {
    if from == to {
        return;
    }
    let y_delta = (from.y != to.y).then(|| zigzag(to.y - from.y));
    let turn =
        ((from.heading, from.course) != (to.heading, to.course)).then_some(to.course * 360 + to.heading);
    let header =
        slot.0 << FLAG_BITS | y_delta.map_or(0, |_| HAS_Y_DELTA) | turn.map_or(0, |_| HAS_ORIENTATION);
    for number in
        [header, zigzag(to.x - from.x), zigzag(to.z - from.z)].into_iter().chain(y_delta).chain(turn)
    {
        encode_varint(number.into(), out);
    }
}

/// One record of a frame's `steps`.
pub struct MotionDelta {
    pub slot: u32,
    position_delta: [i32; 3],
    turn: Option<u32>,
}

impl MotionDelta {
    /// Reads one record; `None` if it is cut short.
    pub fn decode(numbers: &mut impl Iterator<Item = u32>) -> Option<Self> {
        let header = numbers.next()?;
        let x = numbers.next()?;
        let z = numbers.next()?;
        let y = if header & HAS_Y_DELTA == 0 { 0 } else { numbers.next()? };
        let turn = if header & HAS_ORIENTATION == 0 { None } else { Some(numbers.next()?) };
        Some(Self { slot: header >> FLAG_BITS, position_delta: [x, y, z].map(unzigzag), turn })
    }

    pub fn apply(&self, pose: &mut Pose) {
        for (axis, by) in [&mut pose.x, &mut pose.y, &mut pose.z].into_iter().zip(self.position_delta) {
            *axis = axis.wrapping_add(by);
        }
        if let Some(turn) = self.turn {
            pose.course = turn / 360;
            pose.heading = turn % 360;
        }
    }
}

fn zigzag(number: i32) -> u32 {
    ((number << 1) ^ (number >> 31)).cast_unsigned()
}

fn unzigzag(number: u32) -> i32 {
    (number >> 1).cast_signed() ^ -(number & 1).cast_signed()
}

impl Pose {
    /// The position in metres.
    pub fn position(&self) -> Vec3 {
        Vec3::new(self.x as f32, self.y as f32, self.z as f32) / UNITS_PER_M
    }

    /// The direction of travel, in degrees like a heading; `None` if the entity is not moving.
    pub fn direction(&self) -> Option<f32> {
        Some((self.heading as f32 + self.course.checked_sub(1)? as f32 * COURSE_STEP_DEGREES) % 360.0)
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

#[cfg(test)]
mod tests {
    use prost::encoding::decode_varint;

    use super::*;

    #[test]
    fn any_step_under_a_metre_takes_at_most_eight_bytes_and_is_exact() {
        let mut rng = fastrand::Rng::with_seed(0);
        let mut pose = || {
            let [x, y, z] = [(); 3].map(|()| rng.i32(1000..1064));
            Pose { x, y, z, heading: rng.u32(..360), course: rng.u32(..=40) }
        };
        for slot in (0..500_000).step_by(50) {
            let mut from = pose();
            let to = pose();
            let mut bytes = Vec::new();
            encode_motion_delta(Slot(slot), from, to, &mut bytes);
            assert!(bytes.len() <= 8, "{bytes:?}");

            let mut rest = &bytes[..];
            let step =
                MotionDelta::decode(&mut std::iter::from_fn(|| Some(decode_varint(&mut rest).ok()? as u32)))
                    .unwrap();
            step.apply(&mut from);
            assert_eq!((step.slot, from, rest.len()), (slot, to, 0));
        }
    }

    #[test]
    fn the_rough_test_for_straight_ahead_agrees_with_the_exact_course() {
        for tenths in 0..3600 {
            let direction = tenths as f32 / 10.0;
            let towards = crate::model::forward(direction);
            assert!(is_surely_ahead(towards, direction), "{direction}");
            for heading in (0..720).map(|halves| halves as f32 / 2.0) {
                assert!(
                    !is_surely_ahead(towards, heading) || course(towards, heading) == 1,
                    "{direction} {heading}"
                );
            }
        }
    }
}
