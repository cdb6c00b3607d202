//! Turns a map's objects into the entries that they would be in TOML, so that both are checked alike.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::Path;
use std::str::FromStr;

use glam::{Vec2, Vec3, Vec3Swizzles};
use toml::Spanned;

use super::node::parse_integer;
use super::properties::Properties;
use crate::content::checker::{Checker, Span};
use crate::content::map::{Map, Maps};
use crate::content::map_loading::ObjectsByMap;
use crate::content::memory::ENTRY_BYTES;
use crate::content::places::DeclaredPlaces;
use crate::content::schema;
use crate::model::Rect;
use crate::spelling::closest_name;

const ROLES: [(&str, ObjectRole); 5] = [
    ("spawn", ObjectRole::Spawn),
    ("warp", ObjectRole::Warp),
    ("start", ObjectRole::Start),
    ("safe", ObjectRole::Safe),
    ("trigger", ObjectRole::Trigger),
];
/// How far a spawn that is on a wall is nudged, in cells.
const NUDGE_CELLS: f32 = 4.0;

/// What an object's class makes it in the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectRole {
    Spawn,
    Warp,
    Start,
    Safe,
    Trigger,
}

impl ObjectRole {
    pub fn of(class: &str) -> Option<Self> {
        ROLES.iter().find(|(name, _)| name.eq_ignore_ascii_case(class.trim())).map(|(_, role)| *role)
    }

    /// The properties that an object of this role reads. The later names come from other games' maps.
    pub fn known_properties(self) -> &'static [&'static str] {
        match self {
            Self::Spawn => &["npc", "object", "count", "respawn_s", "heading", "group", "max_beings"],
            Self::Warp => &[
                "to_map", "to", "to_x", "to_y", "message", "instance", "dest_map", "map", "dest_x", "dest_y",
            ],
            Self::Trigger => &["pvp"],
            Self::Start | Self::Safe => &[],
        }
    }
}

/// An object, with what it inherits filled in.
pub struct MapObject {
    pub span: Span,
    pub id: u32,
    pub name: String,
    pub class: String,
    pub role: Option<ObjectRole>,
    /// The bounding box, in metres.
    pub area: Rect,
    pub properties: Properties,
}

impl MapObject {
    pub fn npc(&self) -> &str {
        self.text_property(&["object", "npc"]).unwrap_or(&self.name)
    }

    /// The estimated size of the object, for the world's memory budget.
    pub fn memory_bytes(&self) -> usize {
        let entry = if self.role.is_some() { ENTRY_BYTES } else { 2 * size_of::<Self>() };
        entry + self.name.len() + self.class.len() + self.properties.memory_bytes()
    }

    fn text_property(&self, names: &[&str]) -> Option<&str> {
        names.iter().find_map(|name| self.properties.get(name))
    }

    fn number_property<T: FromStr>(&self, names: &[&str], checker: &mut Checker<'_>) -> Option<T> {
        let text = self.text_property(names)?;
        let name = names.iter().find(|name| self.text_property(&[name]).is_some())?;
        let kind =
            if "0.5".parse::<T>().is_ok() { "a number" } else { "a whole number that is not negative" };
        parse_integer(text)
            .map_err(|_| checker.error(&self.span, format!("`{name}` is {text:?}; it must be {kind}")))
            .ok()
    }

    fn flag_property(&self, name: &str, checker: &mut Checker<'_>) -> bool {
        let Some(text) = self.text_property(&[name]) else { return false };
        let problem =
            |_| checker.error(&self.span, format!("`{name}` is {text:?}; it must be true or false"));
        text.parse().map_err(problem).unwrap_or(false)
    }

    fn spanned<T>(&self, value: impl Into<T>) -> Spanned<T> {
        Spanned::new(self.span.clone(), value.into())
    }

    fn centre(&self) -> Vec2 {
        self.area.min.midpoint(self.area.max)
    }

    /// The corners of the object's area. A point stands for its whole cell.
    fn corners(&self, map: &Map) -> [Vec2; 2] {
        let Rect { min, max } = self.area;
        let cell_m = map.terrain.cell_m();
        let cell = (min / cell_m).floor() * cell_m;
        if min == max { [cell, cell + cell_m] } else { [min, max] }
    }

    /// Reports unknown classes and properties, but only those that look like typos, since games keep their own too.
    fn report_typos(&self, checker: &mut Checker<'_>) {
        let Some(known) = self.role.map(ObjectRole::known_properties) else {
            if let Some(suggestion) = closest_name(&self.class, ROLES.map(|(name, _)| name)) {
                let problem =
                    format!("the class {:?} means nothing; did you mean `{suggestion}`?", self.class);
                checker.warn(&self.span, problem);
            }
            return;
        };
        for name in known.iter().filter(|name| self.properties.is_compound(name)) {
            checker.error(&self.span, format!("`{name}` is a class or a list; it must be text or a number"));
        }
        for (name, _) in self.properties.iter().filter(|(name, _)| !known.contains(name)) {
            if let Some(suggestion) = closest_name(name, known) {
                checker.warn(
                    &self.span,
                    format!("the property `{name}` is not read; did you mean `{suggestion}`?"),
                );
            }
        }
    }
}

impl DeclaredPlaces {
    pub fn add_objects(
        &mut self,
        objects_by_map: &ObjectsByMap,
        maps: &Maps,
        leash_m: f32,
        checker: &mut Checker<'_>,
    ) {
        for (id, objects) in objects_by_map {
            let map = &maps[*id];
            let largest_region_points = LazyCell::new(|| map.terrain.largest_region_points());
            let mut spawn_ids = SpawnIds::default();
            for object in objects {
                let map_id = object.spanned(&map.id);
                let area = object.corners(map);
                object.report_typos(checker);
                match object.role {
                    Some(ObjectRole::Spawn) if object.npc().is_empty() => checker
                        .error(&object.span, "name this spawn after its NPC, or give it the property `npc`"),
                    Some(ObjectRole::Trigger) if object.name.is_empty() => {
                        checker.error(&object.span, "a trigger needs a name, by which scripts know it")
                    }
                    Some(ObjectRole::Spawn) => {
                        let id = spawn_ids.next(&map.id, object.id);
                        self.spawns.push(to_spawn_entry(
                            id,
                            object,
                            map,
                            &largest_region_points,
                            leash_m,
                            checker,
                        ));
                    }
                    Some(ObjectRole::Warp) => {
                        self.warps.extend(to_warp_entry(object, map, objects_by_map, maps, checker))
                    }
                    Some(ObjectRole::Start) => self.starts.push((object.span.clone(), *id, object.area)),
                    Some(ObjectRole::Safe) => {
                        self.safe_areas.push(object.spanned(schema::SafeArea { map: map_id, area }))
                    }
                    Some(ObjectRole::Trigger) => self.areas.push(object.spanned(schema::Area {
                        id: object.spanned(&object.name),
                        map: map_id,
                        area,
                        pvp: object.flag_property("pvp", checker),
                    })),
                    None => {}
                }
            }
        }
    }
}

/// Makes unique spawn ids from object ids. A merge can leave two objects with one id, which Tiled has no way to
/// change.
#[derive(Default)]
struct SpawnIds(BTreeMap<u32, u32>);

impl SpawnIds {
    fn next(&mut self, map: &str, object_id: u32) -> String {
        let count = self.0.entry(object_id).or_default();
        *count += 1;
        if *count == 1 { format!("{map}/{object_id}") } else { format!("{map}/{object_id}-{count}") }
    }
}

fn to_spawn_entry(
    id: String,
    object: &MapObject,
    map: &Map,
    largest_region_points: &LazyCell<Vec<Vec3>, impl FnOnce() -> Vec<Vec3>>,
    leash_m: f32,
    checker: &mut Checker<'_>,
) -> schema::Spawn {
    let terrain = &map.terrain;
    let bounds = map.terrain.bounds();
    let [min, max] = [object.area.min, object.area.max].map(|corner| corner.clamp(bounds.min, bounds.max));
    let middle = if object.area.overlaps(bounds) { min.midpoint(max) } else { object.centre() };
    let half = (max - min) / 2.0;
    let near = |radius_m: f32| {
        terrain.ground_near(Vec3::new(middle.x, 0.0, middle.y), radius_m.min(32.0 * terrain.cell_m()))
    };
    let object_id = object.text_property(&["object"]);
    let mut spread_m = half.x.midpoint(half.y).min(leash_m);
    let count = object.number_property(&["count", "max_beings"], checker);
    // A single object stands exactly where it is drawn, as a door must.
    let is_exact = object_id.is_some() && count.is_none_or(|count| count == 1);
    let ground =
        is_exact.then(|| Vec3::new(middle.x, 0.0, middle.y)).or_else(|| near(half.length())).or_else(|| {
            // In The Mana World's maps, this is how one says "all over the map".
            let anywhere = || {
                spread_m = leash_m / 2.0;
                fastrand::Rng::with_seed(object.id.into()).choice(largest_region_points.as_slice()).copied()
            };
            let moved = near(NUDGE_CELLS * terrain.cell_m()).or_else(anywhere)?;
            checker.warn(
                &object.span,
                format!("this spawn is inside a wall or off the map, so it is moved to {}", moved.xz()),
            );
            Some(moved)
        });
    schema::Spawn {
        id: object.spanned(id),
        npc: object_id.is_none().then(|| object.spanned(object.npc())),
        object: object_id.map(|id| object.spanned(id)),
        map: object.spanned(&map.id),
        at: ground.map_or(middle, |ground| ground.xz()),
        y: 0.0,
        heading: object.number_property(&["heading"], checker).unwrap_or(0.0),
        count,
        spread_m: if is_exact { 0.0 } else { spread_m },
        respawn_s: object.number_property(&["respawn_s"], checker),
        group: object.text_property(&["group"]).map(|group| object.spanned(group)),
    }
}

fn to_warp_entry(
    object: &MapObject,
    map: &Map,
    objects_by_map: &ObjectsByMap,
    maps: &Maps,
    checker: &mut Checker<'_>,
) -> Option<Spanned<schema::Warp>> {
    let to_map = object.text_property(&["to_map", "dest_map", "map"]).unwrap_or_else(|| {
        warn_of_unread_map(object, map, maps, checker);
        &map.id
    });
    let tile = object
        .number_property::<f32>(&["to_x", "dest_x"], checker)
        .zip(object.number_property(&["to_y", "dest_y"], checker));
    let to = match (maps.find(to_map), object.text_property(&["to"]), tile) {
        // The missing map is reported later, when all warps are checked.
        (None, ..) => Vec2::ZERO,
        (Some(id), Some(name), _) => {
            let (_, objects) = objects_by_map.iter().find(|(map_id, _)| *map_id == id)?;
            warp_destination(object, name, objects, to_map, checker)?
        }
        (Some(id), None, Some(tile)) => (Vec2::from(tile) + 0.5) * maps[id].terrain.cell_m(),
        (Some(_), None, None) => {
            checker.error(
                &object.span,
                "a warp needs the property `to`, an object's name, or `to_x` and `to_y`, a tile",
            );
            return None;
        }
    };
    let area = object.corners(map);
    let message = object.text_property(&["message"]).map(|text| object.spanned(text));
    Some(object.spanned(schema::Warp {
        map: object.spanned(&map.id),
        area,
        to_map: object.spanned(to_map),
        to,
        instance: object.text_property(&["instance"]).map(|text| object.spanned(text)),
        message,
    }))
}

/// The middle of the object that a warp's `to` names. A match by name beats a match by id, and any other object beats
/// a warp.
fn warp_destination(
    warp: &MapObject,
    name: &str,
    objects: &[MapObject],
    map: &str,
    checker: &mut Checker<'_>,
) -> Option<Vec2> {
    let object_id = name.parse().ok();
    let rank = |object: &MapObject| (object.name != name, object.role == Some(ObjectRole::Warp));
    let mut found: Vec<_> =
        objects.iter().filter(|object| object.name == name || Some(object.id) == object_id).collect();
    found.sort_by_key(|object| rank(object));
    let Some(first) = found.first() else {
        let hint = checker.error_hint(name, objects.iter().map(|object| &object.name));
        checker.error(&warp.span, format!("the map {map:?} has no object named {name:?}{hint}"));
        return None;
    };
    if found.get(1).is_some_and(|second| rank(second) == rank(first)) {
        let problem = format!("the map {map:?} has several objects {name:?}");
        checker
            .warn(&warp.span, format!("{problem}, and this warp leads to the first, at {}", first.centre()));
    }
    Some(first.centre())
}

/// Warns if a warp names no map, and so leads into its own, while an unknown property seems to name a map.
fn warn_of_unread_map(warp: &MapObject, own_map: &Map, maps: &Maps, checker: &mut Checker<'_>) {
    let known = ObjectRole::Warp.known_properties();
    for (name, value) in warp.properties.iter().filter(|(name, _)| !known.contains(name)) {
        let stem = Path::new(value).file_stem().and_then(OsStr::to_str).unwrap_or(value);
        let names_map = name.split('_').any(|word| word == "map") || maps.find(stem).is_some();
        // A property that is close to a known name has been reported already.
        if names_map && stem != own_map.id && closest_name(name, known).is_none() {
            let problem = format!("the property `{name}` is not read, so this warp leads into its own map");
            checker.warn(&warp.span, problem + "; did you mean `to_map`?");
        }
    }
}
