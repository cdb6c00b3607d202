//! Checks `world.toml`: maps and their terrain, the start area, warps, safe areas and threads.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Cursor;
use std::sync::Arc;

use glam::{IVec2, Vec2, Vec3Swizzles};
use toml::Spanned;

use super::access::{AccountRules, Limits};
use super::characters::{Class, Start, random_ground};
use super::checker::{FileChecker, Span};
use super::items::Goods;
use super::rules::{CombatRules, ItemRules};
use super::schema;
use super::settings::Settings;
use super::world::{Map, Warp, World, ZelandsRules, find_map, zone};
use crate::model::{MapId, Message, Place, Rect, ZoneId};
use crate::nav::{GeodataBuilder, Terrain};

/// Beyond this, an `f32` no longer resolves a centimetre.
pub const MAX_COORDINATE_M: f32 = 65_536.0;
const MAX_MAPS: usize = 4096;
const MAX_ZONES: u64 = 250_000;

/// The parts of `world.toml` that the other files are checked against.
pub struct Rules {
    pub settings: Settings,
    pub combat: CombatRules,
    pub items: ItemRules,
    limits: Limits,
    accounts: AccountRules,
    are_sound: bool,
}

pub fn rules(file: &mut schema::WorldFile, checker: &mut FileChecker<'_>) -> Rules {
    fn table<T: Default>(table: Option<Spanned<T>>, check: impl FnOnce(&T, &Span)) -> T {
        table.inspect(|it| check(it.get_ref(), &it.span())).map(Spanned::into_inner).unwrap_or_default()
    }
    let errors_before = checker.error_count();
    let settings = table(file.settings.take(), |it, span| it.check(span, checker));
    let are_sound = checker.error_count() == errors_before;
    let combat = table(file.combat.take(), |it, span| it.check(span, checker));
    let items = table(file.items.take(), |it, span| it.check(span, &settings, checker));
    let limits = table(file.limits.take(), |it, span| it.check(span, checker));
    let accounts = table(file.accounts.take(), |it, span| it.check(span, checker));
    Rules { settings, combat, items, limits, accounts, are_sound }
}

/// `None` if it is too broken to check the rest of the world against.
pub fn world(
    file: schema::WorldFile,
    Rules { settings, combat, items: item_rules, limits, accounts, are_sound }: Rules,
    classes: BTreeMap<String, Class>,
    goods: Goods,
    checker: &mut FileChecker<'_>,
) -> Option<World> {
    let welcome = message(file.welcome.as_ref(), checker);
    let origins = file.origins.iter().map(|text| origin(text, checker)).collect();
    checker.within(&(0..0), "maps count", file.maps.len(), 1..=MAX_MAPS);
    checker.ids("map", file.maps.iter().map(|map| &map.get_ref().id));
    let maps: Vec<_> = file.maps.iter().map(|map| self::map(map.get_ref(), &map.span(), checker)).collect();
    let mut maps: Vec<Map> = maps.into_iter().collect::<Option<_>>()?;
    add_warps(&file.warps, &mut maps, checker);
    add_safe_areas(&file.safe_areas, &mut maps, checker);
    let start = start(file.start.get_ref(), &file.start.span(), &maps, &classes, checker);
    let start = start.filter(|_| are_sound)?;

    warn_of_odd_warps(&file.warps, &maps, &start, checker);

    let (zones, own_threads) = Default::default();
    let name = file.name;
    let mut world = World {
        name,
        web: checker.source().folder("web"),
        origins,
        welcome,
        settings,
        limits,
        accounts,
        zelands: zelands(file.zelands, &start, &classes, checker),
        combat,
        item_rules,
        goods,
        maps,
        zones,
        own_threads,
        classes,
        start,
    };
    world.zones = terrain_zones(&world, checker)?;
    world.own_threads = own_threads_of(&file.threads, &world, checker);
    Some(world)
}

fn zelands(
    table: Option<Spanned<schema::Zelands>>,
    start: &Start,
    classes: &BTreeMap<String, Class>,
    checker: &mut FileChecker<'_>,
) -> ZelandsRules {
    /// How fast the stock client moves its sprites.
    const PIXELS_PER_S: f32 = 300.0;
    let span = table.as_ref().map_or(0..0, Spanned::span);
    let schema::Zelands { class, pixels_per_m } = table.map(Spanned::into_inner).unwrap_or_default();
    let open = |id: schema::Id| {
        checker.resolved("starting class", &id, start.classes.iter().find(|open| *open == id.get_ref()))
    };
    let class = class.and_then(open).unwrap_or(&start.classes[0]).clone();
    let speed_mps = classes.get(&class).map_or(1.0, |class| class.archetype.run_speed_mps.max(0.1));
    let given = pixels_per_m.map(|scale| checker.within(&span, "pixels_per_m", scale, 1.0..=10_000.0));
    ZelandsRules { class, pixels_per_m: given.unwrap_or(PIXELS_PER_S / speed_mps) }
}

fn origin(text: &Spanned<String>, checker: &mut FileChecker<'_>) -> String {
    let origin = text.get_ref();
    if origin != "*" && origin.split_once("://").is_none_or(|(_, host)| host.is_empty() || host.contains('/'))
    {
        checker.error(
            &text.span(),
            format!("{origin:?} must be like \"https://example.com\", with no path, or \"*\""),
        );
    }
    origin.clone()
}

fn message(text: Option<&Spanned<String>>, checker: &mut FileChecker<'_>) -> Option<Arc<str>> {
    let text = text?;
    checker.within(&text.span(), "message length", text.get_ref().len(), 0..=Message::MAX_BYTES);
    Some(text.get_ref().as_str().into())
}

fn map(map: &schema::Map, span: &Span, checker: &mut FileChecker<'_>) -> Option<Map> {
    let errors_before = checker.error_count();
    let terrain = match (map.flat, &map.grid, &map.geodata, map.cell_m, map.max_step_m) {
        (Some(size), None, None, None, None) => {
            let side = |side| checker.within(span, "flat", side, 1.0..=MAX_COORDINATE_M);
            Terrain::flat(size.to_array().map(side).into())
        }
        (None, Some(file), None, cell_m, None) => {
            grid(file, checker.within(span, "cell_m", cell_m.unwrap_or(1.0), 0.25..=16.0), checker)?
        }
        (None, None, Some(files), None, max_step_m) if !files.is_empty() => {
            let max_step_m = checker.within(span, "max_step_m", max_step_m.unwrap_or(1.0), 0.0..=100.0);
            geodata(files, max_step_m, span, checker)?
        }
        _ => {
            checker.error(
                span,
                "a map has one of `flat`, `grid` (with `cell_m`) or `geodata` (with `max_step_m`)",
            );
            return None;
        }
    };
    if checker.error_count() > errors_before {
        return None;
    }
    let Rect { min, max } = terrain.bounds();
    let extent = min.abs().max(max.abs()).max_element();
    checker.within(span, "the terrain's farthest coordinate", extent, 0.0..=MAX_COORDINATE_M);
    Some(Map { id: map.id.get_ref().clone(), terrain, warps: Vec::new(), safe_areas: Vec::new() })
}

fn grid(file: &str, cell_m: f32, checker: &mut FileChecker<'_>) -> Option<Terrain> {
    let text = checker.source().text(file);
    let text = text.map_err(|error| checker.error_in(file, None, format!("cannot be read: {error}"))).ok()?;
    Terrain::from_map(&text, cell_m)
        .map_err(|error| checker.error_in(file, Some(error.line), error.problem))
        .ok()
}

fn geodata(
    files: &[schema::GeodataFile],
    max_step_m: f32,
    span: &Span,
    checker: &mut FileChecker<'_>,
) -> Option<Terrain> {
    let origins: Vec<_> = files.iter().map(|file| file.origin).collect();
    if let Some(origin) =
        origins.iter().find(|at| !at.is_finite() || at.abs().max_element() > MAX_COORDINATE_M)
    {
        checker.error(span, format!("the origin {origin} must be within {MAX_COORDINATE_M} m of 0"));
        return None;
    }
    let mut builder = GeodataBuilder::new(&origins).map_err(|error| checker.error(span, error)).ok()?;
    for schema::GeodataFile { file, origin } in files {
        let added = match checker.source().bytes(file) {
            Ok(bytes) => builder.add(*origin, Cursor::new(bytes)).map_err(|error| error.to_string()),
            Err(error) => Err(format!("cannot be read: {error}")),
        };
        added.unwrap_or_else(|problem| checker.error_in(file, None, problem));
    }
    Some(builder.finish(max_step_m))
}

fn warn_of_odd_warps(
    warps: &[Spanned<schema::Warp>],
    maps: &[Map],
    start: &Start,
    checker: &mut FileChecker<'_>,
) {
    for warp in warps {
        let (span, schema::Warp { map, area: [a, b], .. }) = (warp.span(), warp.get_ref());
        let (Some(map), area) = (find_map(maps, map.get_ref()), Rect::between(*a, *b)) else { continue };
        let bounds @ Rect { min, max } = maps[usize::from(map.0)].terrain.bounds();
        if !area.overlaps(bounds) {
            checker.warn(&span, format!("nobody can reach this warp: its map runs from {min} to {max}"));
        } else if map == start.map && area.overlaps(start.area) {
            checker
                .warn(&span, "this warp overlaps the start, so new characters' first step takes it".into());
        }
    }
}

fn area(corners: [Vec2; 2], span: &Span, checker: &mut FileChecker<'_>) -> Rect {
    for value in corners.map(|corner| corner.to_array()).as_flattened() {
        checker.within(span, "area", *value, -MAX_COORDINATE_M..=MAX_COORDINATE_M);
    }
    Rect::between(corners[0], corners[1])
}

fn add_warps(warps: &[Spanned<schema::Warp>], maps: &mut [Map], checker: &mut FileChecker<'_>) {
    let mut arrivals = Vec::new();
    for (span, warp) in warps.iter().map(|warp| (warp.span(), warp.get_ref())) {
        let [from, to] =
            [&warp.map, &warp.to_map].map(|id| checker.resolved("map", id, find_map(maps, id.get_ref())));
        let (Some(from), Some(to)) = (from, to) else { continue };
        let Some(summit) = maps[usize::from(to.0)].terrain.summit(warp.to) else {
            checker.error(&span, format!("this warp leads to {}, where there is no ground", warp.to));
            continue;
        };
        let to = Place { map: to, position: summit.with_x(warp.to.x).with_z(warp.to.y) };
        let (area, message) = (area(warp.area, &span, checker), message(warp.message.as_ref(), checker));
        maps[usize::from(from.0)].warps.push(Warp { area, to, message });
        arrivals.push((span, to));
    }
    for (span, Place { map, position }) in arrivals {
        if maps[usize::from(map.0)].warps.iter().any(|warp| warp.area.contains(position.xz())) {
            checker.error(
                &span,
                format!("this warp leads to {}, inside a warp; lead it just outside", position.xz()),
            );
        }
    }
}

fn add_safe_areas(areas: &[Spanned<schema::SafeArea>], maps: &mut [Map], checker: &mut FileChecker<'_>) {
    for (span, entry) in areas.iter().map(|entry| (entry.span(), entry.get_ref())) {
        if let Some(map) = checker.resolved("map", &entry.map, find_map(maps, entry.map.get_ref())) {
            let (map, area) = (&mut maps[usize::from(map.0)], area(entry.area, &span, checker));
            if !area.overlaps(map.terrain.bounds()) {
                checker.warn(&span, "this safe area is off its map".into());
            }
            map.safe_areas.push(area);
        }
    }
}

fn start(
    start: &schema::Start,
    span: &Span,
    maps: &[Map],
    classes: &BTreeMap<String, Class>,
    checker: &mut FileChecker<'_>,
) -> Option<Start> {
    let classes: Vec<String> = match &start.classes {
        None => classes.keys().cloned().collect(),
        Some(ids) => ids
            .iter()
            .map(|id| {
                checker.resolved("class", id, classes.get(id.get_ref()));
                id.get_ref().clone()
            })
            .collect(),
    };
    if classes.is_empty() {
        checker.error(span, "new characters need at least one class");
    }
    let map = checker.resolved("map", &start.map, find_map(maps, start.map.get_ref()))?;
    let (terrain, area) = (&maps[usize::from(map.0)].terrain, area(start.area, span, checker));
    let mut rng = fastrand::Rng::with_seed(0);
    let Some(anchor) = (0..64).find_map(|_| random_ground(terrain, area, &mut rng)) else {
        checker.error(
            span,
            format!("the start area from {} to {} has no ground to stand on", area.min, area.max),
        );
        return None;
    };
    Some(Start { map, area, anchor, classes })
}

fn terrain_zones(world: &World, checker: &mut FileChecker<'_>) -> Option<BTreeSet<ZoneId>> {
    let blocks = || (0..world.maps.len() as u16).map(|map| (MapId(map), world.terrain_zones(MapId(map))));
    let count: u64 =
        blocks().map(|(_, [first, last])| (last - first + 1).as_u64vec2().element_product()).sum();
    if count > MAX_ZONES {
        checker.error(
            &(0..0),
            format!("the maps need {count} zones, over the limit of {MAX_ZONES}; raise `zone_size_m`"),
        );
        return None;
    }
    let squares = |(map, [first, last]): (MapId, [IVec2; 2])| {
        (first.x..=last.x).flat_map(move |x| (first.y..=last.y).map(move |z| zone(map, IVec2::new(x, z))))
    };
    Some(blocks().flat_map(squares).collect())
}

fn own_threads_of(
    threads: &[Spanned<schema::Thread>],
    world: &World,
    checker: &mut FileChecker<'_>,
) -> Vec<BTreeSet<ZoneId>> {
    let mut groups: Vec<BTreeSet<ZoneId>> = Vec::new();
    for (span, thread) in threads.iter().map(|thread| (thread.span(), thread.get_ref())) {
        let Some(map) = checker.resolved("map", &thread.map, world.map_named(thread.map.get_ref())) else {
            continue;
        };
        let (a, b) = (IVec2::from(thread.from), IVec2::from(thread.to.unwrap_or(thread.from)));
        let is_inside = |square: IVec2| square.clamp(a.min(b), a.max(b)) == square;
        let mut zones = world.zones.clone();
        zones.retain(|zone| zone.map == map && is_inside(IVec2::new(zone.column, zone.row)));
        if zones.is_empty() {
            let [first, last] = world.terrain_zones(map);
            checker
                .error(&span, format!("no zone lies from {a} to {b}; this map's go from {first} to {last}"));
        }
        if let Some(shared) = groups.iter().find_map(|group| group.intersection(&zones).next()) {
            checker.error(&span, format!("zone {} already has a thread", world.zone_name(*shared)));
        }
        groups.push(zones);
    }
    groups
}
