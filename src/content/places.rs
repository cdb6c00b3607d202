//! Checks the places on the maps: the start, warps, safe areas and scripts' areas.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3, Vec3Swizzles};
use toml::Spanned;

use super::checker::{Checker, Span};
use super::classes::Class;
use super::map::{Maps, TriggerArea, Warp};
use super::map_loading::{MAX_COORDINATE_M, resolve_map};
use super::start::{StartArea, StartAreas};
use super::{instances, schema};
use crate::model::{MapId, Message, Place, Rect, Text};
use crate::rules::Translations;

/// The places declared in `world.toml` and by the objects of Tiled maps.
#[derive(Default)]
pub struct DeclaredPlaces {
    pub warps: Vec<Spanned<schema::Warp>>,
    pub safe_areas: Vec<Spanned<schema::SafeArea>>,
    pub areas: Vec<Spanned<schema::Area>>,
    pub starts: Vec<(Span, MapId, Rect)>,
    pub spawns: Vec<schema::Spawn>,
}

impl DeclaredPlaces {
    /// Puts the warps and areas on their maps.
    pub fn add_to_maps(
        &self,
        maps: &mut Maps,
        start: &StartAreas,
        translations: &Translations,
        checker: &mut Checker<'_>,
    ) {
        let destinations: Vec<_> =
            self.warps.iter().map(|warp| add_warp(warp, maps, start, translations, checker)).collect();
        for (warp, Place { space, position }) in
            self.warps.iter().zip(destinations).filter_map(|(warp, to)| Some((warp, to?)))
        {
            let to = position.xz();
            if maps[space].warps.iter().any(|warp| warp.area.contains(to)) {
                checker.error(
                    &warp.span(),
                    format!("this warp leads to {to}, inside a warp; lead it just outside"),
                );
            }
        }
        for (span, schema::SafeArea { map, area }) in
            self.safe_areas.iter().map(|it| (it.span(), it.get_ref()))
        {
            if let Some((map, area)) = resolve_map_area(map, *area, &span, maps, checker) {
                maps[map].safe_areas.push(area);
            }
        }
        for (span, schema::Area { id, map, area, pvp }) in
            self.areas.iter().map(|it| (it.span(), it.get_ref()))
        {
            checker.check_name(&span, "area", id.get_ref());
            if let Some((map, area)) = resolve_map_area(map, *area, &span, maps, checker) {
                maps[map].trigger_areas.push(TriggerArea {
                    id: id.get_ref().as_str().into(),
                    area,
                    is_pvp: *pvp,
                });
            }
        }
    }
}

/// Adds a warp to its map, and returns its destination.
fn add_warp(
    warp: &Spanned<schema::Warp>,
    maps: &mut Maps,
    start: &StartAreas,
    translations: &Translations,
    checker: &mut Checker<'_>,
) -> Option<Place> {
    let span = warp.span();
    let warp = warp.get_ref();
    let (from, area) = resolve_map_area(&warp.map, warp.area, &span, maps, checker)?;
    let id = warp.to_map.get_ref();
    let Some(map) = maps.find(id) else {
        maps[from].broken_warps.push(area);
        let hint = checker.warning_hint(id, maps.active().map(|(_, map)| &map.id));
        checker.warn(&span, format!("this warp does nothing, because no map has the id {id:?}{hint}"));
        return None;
    };
    let Some(highest_ground) = maps[map].terrain.highest_ground(warp.to) else {
        checker.error(&span, format!("this warp leads to {}, where there is no ground", warp.to));
        return None;
    };
    if start.0.iter().any(|start_area| start_area.map == from && area.overlaps(start_area.area)) {
        checker.warn(&span, "this warp overlaps the start, so new characters' first step takes it");
    }
    let to = Place::on(map, highest_ground.with_x(warp.to.x).with_z(warp.to.y));
    let instance = instances::check_warp(warp.instance.as_ref(), [from, map], &span, maps, checker);
    maps[from].warps.push(Warp {
        area,
        to,
        instance,
        message: check_message(warp.message.as_ref(), translations, checker),
    });
    Some(to)
}

fn resolve_map_area(
    map: &schema::Id,
    corners: [Vec2; 2],
    span: &Span,
    maps: &Maps,
    checker: &mut Checker<'_>,
) -> Option<(MapId, Rect)> {
    let map = resolve_map(map, maps, checker)?;
    let area = check_area(corners, span, checker);
    let bounds @ Rect { min, max } = maps[map].terrain.bounds();
    if !area.overlaps(bounds) {
        checker.warn(span, format!("nobody can reach this area: its map runs from {min} to {max}"));
    }
    Some((map, area))
}

fn check_area(corners: [Vec2; 2], span: &Span, checker: &mut Checker<'_>) -> Rect {
    for value in corners.map(|corner| corner.to_array()).as_flattened() {
        checker.check_range(span, "area", *value, -MAX_COORDINATE_M..=MAX_COORDINATE_M);
    }
    Rect::between(corners[0], corners[1])
}

pub fn check_message(
    text: Option<&Spanned<String>>,
    translations: &Translations,
    checker: &mut Checker<'_>,
) -> Option<Text> {
    let text = text?;
    checker.check_range(&text.span(), "message length", text.get_ref().len(), 0..=Message::MAX_BYTES);
    Some(translations.message_or_plain(text.get_ref()))
}

/// Checks `[start]`, and returns its areas and the ids of its classes. Either is empty only if an error has been reported.
pub fn check_start(
    table: Option<Spanned<schema::Start>>,
    places: &DeclaredPlaces,
    entries: &[Spanned<schema::Map>],
    maps: &Maps,
    classes: &BTreeMap<String, Class>,
    checker: &mut Checker<'_>,
) -> (StartAreas, Vec<String>) {
    let span = table.as_ref().map_or(0..0, Spanned::span);
    let table = table.map(Spanned::into_inner).unwrap_or_default();
    let classes = starting_class_ids(table.classes, &span, classes, checker);
    let id = table.map.as_ref().or(entries.first().map(|first| &first.get_ref().id));
    let Some(map) = id.and_then(|id| resolve_map(id, maps, checker)) else {
        return (StartAreas(Vec::new()), classes);
    };
    let mut areas = places.starts.clone();
    areas.retain(|(_, on, _)| table.area.is_none() && (table.map.is_none() || *on == map));
    if areas.is_empty() {
        let terrain = &maps[map].terrain;
        let warps = places.warps.iter().map(Spanned::get_ref).filter(|warp| Some(&warp.map) == id);
        let is_clear_of_warps = |point: &Vec2| {
            !warps.clone().any(|it| Rect::between(it.area[0], it.area[1]).grown(2.0).contains(*point))
        };
        let default_area = || {
            let point = terrain.largest_region_points().into_iter().map(Vec3::xz).find(is_clear_of_warps);
            point.map_or(terrain.bounds(), |point| Rect::between(point, point))
        };
        areas.push((
            span.clone(),
            map,
            table.area.map_or_else(default_area, |corners| check_area(corners, &span, checker)),
        ));
    }
    let to_start_area = |(span, map, area): (Span, MapId, Rect)| {
        let mut rng = fastrand::Rng::with_seed(0);
        let known_ground = (0..64).find_map(|_| maps[map].terrain.random_ground(area, &mut rng));
        if known_ground.is_none() {
            checker.error(
                &span,
                format!("the start area from {} to {} has no ground to stand on", area.min, area.max),
            );
        }
        Some(StartArea { map, area, known_ground: known_ground? })
    };
    (StartAreas(areas.into_iter().filter_map(to_start_area).collect()), classes)
}

fn starting_class_ids(
    listed: Option<Vec<schema::Id>>,
    span: &Span,
    classes: &BTreeMap<String, Class>,
    checker: &mut Checker<'_>,
) -> Vec<String> {
    let Some(listed) = listed else {
        if classes.is_empty() && !checker.has_unreadable_file && checker.invalid_ids.is_empty() {
            checker.error_in_file("classes.toml", "a world needs this file, with at least one `[[classes]]`");
        }
        return classes.keys().cloned().collect();
    };
    if listed.is_empty() {
        checker.error(span, "new characters need at least one class");
    }
    for id in &listed {
        checker.check_reference("class", id, classes.get(id.get_ref()), classes.keys());
    }
    listed.into_iter().map(Spanned::into_inner).collect()
}
