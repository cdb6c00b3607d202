//! Objects' outlines, and the cells that they cover.

use std::f32::consts::TAU;

use glam::{Affine2, IVec2, Vec2};

use super::node::{Node, ParseError};
use crate::model::Rect;

/// The attributes that give an object another shape than a rectangle.
pub const SHAPE_KEYS: [&str; 6] = ["polygon", "polyline", "ellipse", "capsule", "point", "text"];
/// How far an outline must reach into a cell, so that one drawn a little over a line does not block the next.
const EDGE_TOLERANCE_CELLS: f32 = 0.15;
/// How far inside its box a thin shape is looked at, so that an edge on a line does not block the next cell.
const THIN_SHAPE_INSET_CELLS: f32 = 0.01;

/// An outline. It is read in pixels, and must be converted with [`Shape::in_cells`] before its cells are asked for.
#[derive(Clone)]
pub struct Shape {
    points: Vec<Vec2>,
    is_closed: bool,
}

impl Shape {
    pub fn rectangle(size: Vec2) -> Self {
        Self { points: vec![Vec2::ZERO, size.with_y(0.0), size, size.with_x(0.0)], is_closed: true }
    }

    /// The outline of an object that shows no tile, as it lies in its layer.
    pub fn of(object: &Node) -> Result<Self, ParseError> {
        let size = object.vec2("width", "height")?;
        let points = if let Some(list) = object.get("polygon").or(object.get("polyline")) {
            parse_points(list).ok_or_else(|| object.error("this object's points are not pairs of numbers"))?
        } else if object.is_true("ellipse") {
            rounded_rectangle(size, size / 2.0)
        } else if object.is_true("capsule") {
            rounded_rectangle(size, Vec2::splat(size.min_element() / 2.0))
        } else if object.is_true("point") {
            vec![Vec2::ZERO]
        } else {
            Self::rectangle(size).points
        };
        Ok(Self { points, is_closed: object.get("polyline").is_none() }
            .transformed(object_transform(object)?))
    }

    pub fn transformed(mut self, transform: Affine2) -> Self {
        for point in &mut self.points {
            *point = transform.transform_point2(*point);
        }
        self
    }

    /// The same shape, measured in cells of this size.
    pub fn in_cells(mut self, cell_px: Vec2) -> Self {
        for point in &mut self.points {
            *point /= cell_px;
        }
        self
    }

    pub fn bounds(&self) -> Rect {
        let fold =
            |pick: fn(Vec2, Vec2) -> Vec2| self.points.iter().copied().reduce(pick).unwrap_or_default();
        Rect::between(fold(Vec2::min), fold(Vec2::max))
    }

    /// An estimate of the work of finding the shape's cells.
    pub fn rasterize_cost(&self) -> u64 {
        let Rect { min, max } = self.bounds();
        // Beyond this a cell's number would not fit its type.
        if !self.points.iter().all(|point| point.abs().cmplt(Vec2::splat(1e9)).all()) {
            return u64::MAX;
        }
        let size = (max.floor() - min.floor() + 1.0).as_u64vec2();
        (size.element_product() + 10 * size.element_sum()).saturating_mul(self.points.len() as u64)
    }

    /// The cells whose middles the shape covers, or that its outline runs well into. If there are none, or the shape
    /// is only a line, every cell that it touches. A cell may come more than once.
    pub fn cells(&self) -> Box<dyn Iterator<Item = IVec2> + '_> {
        if !self.is_closed {
            return Box::new(self.outline_points().map(cell_at));
        }
        let is_well_inside_cell =
            |point: &Vec2| (*point - point.floor() - 0.5).abs().max_element() < 0.5 - EDGE_TOLERANCE_CELLS;
        let mut cells = self
            .covered_cells()
            .chain(self.outline_points().filter(is_well_inside_cell).map(cell_at))
            .peekable();
        if cells.peek().is_some() {
            return Box::new(cells);
        }
        let Rect { min, max } = self.bounds();
        let middle = min.midpoint(max);
        let first = (min + THIN_SHAPE_INSET_CELLS).min(middle);
        let last = (max - THIN_SHAPE_INSET_CELLS).max(middle);
        Box::new(self.outline_points().map(move |point| cell_at(point.clamp(first, last))))
    }

    /// The cells whose middles the shape covers.
    pub fn covered_cells(&self) -> impl Iterator<Item = IVec2> {
        let Rect { min, max } = self.bounds();
        let first = cell_at(min);
        let last = cell_at(max);
        let block = (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| IVec2::new(x, y)));
        block.filter(|cell| self.covers(cell.as_vec2() + 0.5))
    }

    /// Points along its edges, ten to a cell.
    fn outline_points(&self) -> impl Iterator<Item = Vec2> {
        self.edges().flat_map(|(from, to)| {
            let parts = (from.distance(to) * 10.0).ceil().max(1.0);
            (0..=parts as u32).map(move |part| from + (to - from) * (part as f32 / parts))
        })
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

/// The transform from an object's own pixels to its layer's. The object turns about its position.
pub fn object_transform(object: &Node) -> Result<Affine2, ParseError> {
    Ok(Affine2::from_angle_translation(object.number("rotation")?.to_radians(), object.vec2("x", "y")?))
}

fn cell_at(point: Vec2) -> IVec2 {
    point.floor().as_ivec2()
}

fn parse_points(list: &str) -> Option<Vec<Vec2>> {
    let point = |pair: &str| {
        let (x, y) = pair.split_once(',')?;
        Some(Vec2::new(x.parse().ok()?, y.parse().ok()?)).filter(|it| it.is_finite() && it.length() <= 1e8)
    };
    list.split_whitespace().map(point).collect::<Option<Vec<_>>>().filter(|points| !points.is_empty())
}

/// A rectangle whose corners are quarters of an ellipse with these radii.
fn rounded_rectangle(size: Vec2, radii: Vec2) -> Vec<Vec2> {
    let centres =
        [size - radii, Vec2::new(radii.x, size.y - radii.y), radii, Vec2::new(size.x - radii.x, radii.y)];
    let mut points = Vec::new();
    for (quarter, centre) in (0..).zip(centres) {
        for step in quarter * 8..=quarter * 8 + 8 {
            points.push(centre + Vec2::from_angle(step as f32 * TAU / 32.0) * radii);
        }
    }
    points
}
