//! The grid that divides each map into zones.

use std::collections::BTreeSet;

use glam::{IVec2, Vec2, Vec3Swizzles};

use super::map::Maps;
use crate::model::{MapId, Place, Rect, Space, ZoneId};

const MAX_ZONES: u64 = 250_000;

/// The zones of a world: those over terrain, and any others that hold a spawn.
#[derive(Debug)]
pub struct ZoneGrid {
    zone_size_m: f32,
    /// The id and the terrain's bounds of each map, by the map's number.
    maps: Vec<(String, Rect)>,
    zones: BTreeSet<ZoneId>,
}

impl ZoneGrid {
    /// Covers the terrain of every map with zones. Fails if that takes too many.
    pub(super) fn new(maps: &Maps, zone_size_m: f32) -> Result<Self, String> {
        let map_bounds = maps.all().iter().map(|map| (map.id.clone(), map.terrain.bounds())).collect();
        let mut grid = Self { zone_size_m, maps: map_bounds, zones: BTreeSet::new() };
        let blocks: Vec<_> = maps.active().map(|(map, _)| (map, grid.terrain_squares(map))).collect();
        let count: u64 =
            blocks.iter().map(|(_, [first, last])| (last - first + 1).as_u64vec2().element_product()).sum();
        if count > MAX_ZONES {
            return Err(format!(
                "the maps need {count} zones, over the limit of {MAX_ZONES}; raise `zone_size_m`"
            ));
        }
        for (map, [first, last]) in blocks {
            for column in first.x..=last.x {
                grid.zones.extend((first.y..=last.y).map(|row| ZoneId {
                    space: Space::of(map),
                    column,
                    row,
                }));
            }
        }
        Ok(grid)
    }

    /// Adds the zone that holds `place`, which may lie beyond the terrain.
    pub(super) fn add_zone_at(&mut self, place: Place) {
        self.zones.insert(self.at(place));
    }

    /// The zones of the maps' own spaces. An instance has the same squares as its map.
    pub fn all(&self) -> &BTreeSet<ZoneId> {
        &self.zones
    }

    /// The zone whose square holds `place`. The terrain's far edges belong to the last zone over it.
    pub fn at(&self, place: Place) -> ZoneId {
        let point = place.position.xz();
        let bounds = self.bounds(place.space.map);
        let square = self.square(point);
        zone_id(
            place.space,
            if bounds.contains(point) { square.min(self.last_square(bounds)) } else { square },
        )
    }

    /// The zones that come within `radius_m` of `place` along both axes.
    pub fn near_place(&self, place: Place, radius_m: f32) -> impl Iterator<Item = ZoneId> {
        let [first, last] = self.corner_zones(place, radius_m);
        self.between(first, last)
    }

    /// The corners of the block that [`ZoneGrid::near_place`] covers, whether or not they exist.
    pub fn corner_zones(&self, place: Place, radius_m: f32) -> [ZoneId; 2] {
        [-radius_m, radius_m].map(|offset| zone_id(place.space, self.square(place.position.xz() + offset)))
    }

    pub fn between(&self, first: ZoneId, last: ZoneId) -> impl Iterator<Item = ZoneId> {
        let instance = first.space.instance;
        let [first, last] = [first, last].map(|zone| zone.in_instance(None));
        (first.column..=last.column)
            .flat_map(move |column| self.zones.range(ZoneId { column, ..first }..=ZoneId { column, ..last }))
            .map(move |zone| zone.in_instance(instance))
    }

    pub fn of_space(&self, space: Space) -> impl Iterator<Item = ZoneId> {
        self.zones
            .range(ZoneId::all_in(Space::of(space.map)))
            .map(move |zone| zone.in_instance(space.instance))
    }

    pub fn neighbours(&self, of: ZoneId) -> impl Iterator<Item = ZoneId> {
        let [first, last] = [-1, 1].map(|by| ZoneId { column: of.column + by, row: of.row + by, ..of });
        self.between(first, last).filter(move |zone| *zone != of)
    }

    pub fn area(&self, zone: ZoneId) -> Rect {
        let corner = IVec2::new(zone.column, zone.row).as_vec2() * self.zone_size_m;
        Rect::between(corner, corner + self.zone_size_m)
    }

    /// How logs name a zone: `map:column,row`, or `map#id:column,row` in an instance.
    pub fn name(&self, zone: ZoneId) -> String {
        let instance = zone.space.instance.map(|id| format!("#{}", id.0));
        self.name_with(zone, &instance.unwrap_or_default())
    }

    /// How metrics name a square in all the instances of its map together: `map#:column,row`.
    pub fn name_in_all_instances(&self, zone: ZoneId) -> String {
        self.name_with(zone, "#")
    }

    fn name_with(&self, zone: ZoneId, suffix: &str) -> String {
        let (map, _) = &self.maps[usize::from(zone.space.map.0)];
        format!("{map}{suffix}:{},{}", zone.column, zone.row)
    }

    /// The first and the last square over a map's terrain.
    pub(super) fn terrain_squares(&self, map: MapId) -> [IVec2; 2] {
        let bounds = self.bounds(map);
        [self.square(bounds.min), self.last_square(bounds)]
    }

    fn bounds(&self, map: MapId) -> Rect {
        self.maps[usize::from(map.0)].1
    }

    fn square(&self, point: Vec2) -> IVec2 {
        (point / self.zone_size_m).floor().as_ivec2()
    }

    fn last_square(&self, bounds: Rect) -> IVec2 {
        (bounds.max / self.zone_size_m).ceil().as_ivec2() - 1
    }
}

fn zone_id(space: Space, square: IVec2) -> ZoneId {
    ZoneId { space, column: square.x, row: square.y }
}
