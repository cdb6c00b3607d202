//! Places, areas and the cells that entities are sorted into.

use std::ops::Range;

use glam::{Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::{InstanceId, MapId, Space};

/// A point in a space.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub space: Space,
    pub position: Vec3,
}

impl Place {
    /// A point in the space of a map.
    pub fn on(map: MapId, position: Vec3) -> Self {
        Self { space: Space::of(map), position }
    }

    /// The same point in an instance of the map or, with `None`, in the map's own space.
    pub fn in_instance(self, instance: Option<InstanceId>) -> Self {
        Self { space: Space { instance, ..self.space }, ..self }
    }

    /// Another point in the same space.
    pub fn with_position(self, position: Vec3) -> Self {
        Self { position, ..self }
    }

    /// Whether `other` is in the same space and within `radius_m`, ignoring height.
    pub fn is_near(self, other: Self, radius_m: f32) -> bool {
        self.space == other.space && self.position.xz().distance(other.position.xz()) <= radius_m
    }
}

/// An area of the ground plane, edges included. The vectors' `y` is the world's Z.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rect {
    /// The corner with the least X and Z.
    pub min: Vec2,
    /// The corner with the greatest X and Z.
    pub max: Vec2,
}

impl Rect {
    /// The area between two opposite corners, given in any order.
    pub fn between(a: Vec2, b: Vec2) -> Self {
        Self { min: a.min(b), max: a.max(b) }
    }

    /// Whether `point` is inside or on an edge. A NaN never is.
    pub fn contains(self, point: Vec2) -> bool {
        point.cmpge(self.min).all() && point.cmple(self.max).all()
    }

    /// Whether the two areas share a point.
    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    /// Whether the straight line from `from` to `to` touches the area.
    pub(crate) fn is_crossed(self, from: Vec2, to: Vec2) -> bool {
        let across = (to - from).perp();
        let centre = self.min.midpoint(self.max);
        let half = (self.max - self.min) / 2.0;
        self.overlaps(Self::between(from, to)) && (centre - from).dot(across).abs() <= half.dot(across.abs())
    }

    /// The fraction of the straight line from `from` to `to` that lies before the area; `None` if the line misses it.
    pub(crate) fn hit_fraction(self, from: Vec2, to: Vec2) -> Option<f32> {
        let span = to - from;
        let near_corner = Vec2::select(span.cmpgt(Vec2::ZERO), self.min, self.max);
        let shares = Vec2::select(span.cmpeq(Vec2::ZERO), Vec2::ZERO, (near_corner - from) / span);
        self.is_crossed(from, to).then(|| shares.max_element().max(0.0))
    }

    /// The same area with `margin_m` added on every side.
    pub(crate) fn grown(self, margin_m: f32) -> Self {
        Self { min: self.min - margin_m, max: self.max + margin_m }
    }
}

/// The compass heading of a direction on the ground, in degrees: 0 along +Z, 90 along +X.
pub fn bearing(direction: Vec2) -> f32 {
    direction.x.atan2(direction.y).to_degrees().rem_euclid(360.0)
}

/// The unit vector on the ground that has this [`bearing`].
pub fn forward(heading: f32) -> Vec2 {
    Vec2::from_angle(heading.to_radians()).yx()
}

/// A square of ground, as a key that sorts by space, then row, then column. In a list sorted this way,
/// everything near a point lies in a few contiguous spans.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Cell(u64);

impl Cell {
    const SIZE_M: f32 = 32.0;
    /// Enough for 1,000 km on each side of the origin, which is far beyond any terrain.
    const AXIS_BITS: u32 = 16;

    pub fn of(place: Place) -> Self {
        Self::new(place.space, Self::index(place.position.z), Self::index(place.position.x))
    }

    /// The spans of the sorted `cells` that cover everything within `radius_m` of `centre`.
    pub fn spans(cells: &[Self], centre: Place, radius_m: f32) -> impl Iterator<Item = Range<usize>> {
        let around = |at: f32| (Self::index(at - radius_m), Self::index(at + radius_m));
        let (west, east) = around(centre.position.x);
        let (south, north) = around(centre.position.z);
        (south..=north).map(move |row| {
            let first = Self::new(centre.space, row, west);
            let last = Self::new(centre.space, row, east);
            cells.partition_point(|cell| *cell < first)..cells.partition_point(|cell| *cell <= last)
        })
    }

    fn new(space: Space, row: u32, column: u32) -> Self {
        Self(
            (u64::from(space.number()) << Self::AXIS_BITS | u64::from(row)) << Self::AXIS_BITS
                | u64::from(column),
        )
    }

    fn index(coordinate: f32) -> u32 {
        let half = 1 << (Self::AXIS_BITS - 1);
        // `floor` would be a library call, on processors that a portable build must allow for.
        let cells = coordinate / Self::SIZE_M;
        let whole = (cells as i32).clamp(1 - half, half - 1);
        (whole - i32::from(cells < whole as f32) + half) as u32
    }
}
