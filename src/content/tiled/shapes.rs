//! Objects' outlines, and the cells that they block. A unit here is a tile.

use std::f32::consts::TAU;

use glam::{IVec2, Vec2};

use super::node::{Fault, Node};
use crate::model::Rect;

/// A bound on the work that one map's shapes may take.
const MAX_STEPS: u64 = 200_000_000;
/// How far an outline must reach into a cell, so that one drawn a little over a line does not block the next.
const SLACK: f32 = 0.15;

#[derive(Clone)]
pub struct Shape {
    points: Vec<Vec2>,
    is_closed: bool,
}

impl Shape {
    pub fn of(object: &Node, offset_px: Vec2, tile_px: Vec2) -> Result<Self, Fault> {
        let size = Vec2::new(object.number("width")?, object.number("height")?);
        let points = if let Some(list) = object.get("polygon").or(object.get("polyline")) {
            let point = |pair: &str| {
                let (x, y) = pair.split_once(',')?;
                Some(Vec2::new(x.parse().ok()?, y.parse().ok()?))
                    .filter(|it| it.is_finite() && it.length() <= 1e8)
            };
            let points: Option<Vec<_>> = list.split_whitespace().map(point).collect();
            points
                .filter(|it| !it.is_empty())
                .ok_or_else(|| object.fault("this object's points are not pairs of numbers"))?
        } else if object.get("ellipse") == Some("true") {
            (0..32).map(|step| (Vec2::from_angle(step as f32 * TAU / 32.0) + 1.0) * size / 2.0).collect()
        } else {
            // A tile stands on its position, and anything else hangs from it.
            let rise = if object.get("gid").is_some() { size.with_x(0.0) } else { Vec2::ZERO };
            [Vec2::ZERO, size.with_y(0.0), size, size.with_x(0.0)].map(|corner| corner - rise).into()
        };
        let turn = Vec2::from_angle(object.number("rotation")?.to_radians());
        let position = Vec2::new(object.number("x")?, object.number("y")?) + offset_px;
        let points = points.into_iter().map(|point| (position + turn.rotate(point)) / tile_px).collect();
        Ok(Self { points, is_closed: object.get("polyline").is_none() })
    }

    pub fn bounds(&self) -> Rect {
        let fold =
            |pick: fn(Vec2, Vec2) -> Vec2| self.points.iter().copied().reduce(pick).unwrap_or_default();
        Rect::between(fold(Vec2::min), fold(Vec2::max))
    }

    /// The cells whose middles it covers, or that its outline runs well into. If that is none, or it is only a
    /// line, it is all that it touches. `steps` counts the work so far.
    pub fn cells(&self, steps: &mut u64) -> Result<Vec<IVec2>, &'static str> {
        let Rect { min, max } = self.bounds();
        let (first, last) = (min.floor().as_ivec2(), max.floor().as_ivec2());
        let size = (last - first + 1).as_u64vec2();
        let each = size.element_product() + 10 * size.element_sum();
        *steps = steps.saturating_add(each.saturating_mul(self.points.len() as u64));
        if *steps > MAX_STEPS {
            return Err("this map's collision shapes are too large or too many; paint them as tiles");
        }
        let outline = || {
            self.edges().flat_map(|(from, to)| {
                let parts = (from.distance(to) * 10.0).ceil().max(1.0);
                (0..=parts as u32).map(move |part| from.lerp(to, part as f32 / parts))
            })
        };
        let cell = |point: Vec2| point.floor().as_ivec2();
        let is_deep = |point: &Vec2| (*point - point.floor() - 0.5).abs().max_element() < 0.5 - SLACK;
        let block = (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| IVec2::new(x, y)));
        let covered = block.filter(|cell| self.covers(cell.as_vec2() + 0.5));
        let cells: Vec<_> = covered.chain(outline().filter(is_deep).map(cell)).collect();
        Ok(if self.is_closed && !cells.is_empty() { cells } else { outline().map(cell).collect() })
    }

    fn edges(&self) -> impl Iterator<Item = (Vec2, Vec2)> {
        let ends = self.points.iter().skip(1).chain(self.points.first().filter(|_| self.is_closed));
        self.points.iter().copied().zip(ends.copied())
    }

    fn covers(&self, point: Vec2) -> bool {
        let is_crossed = |(a, b): &(Vec2, Vec2)| {
            (a.y > point.y) != (b.y > point.y) && point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x)
        };
        self.edges().filter(is_crossed).count() % 2 == 1
    }
}
