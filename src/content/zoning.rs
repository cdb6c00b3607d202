//! What `[[zones]]` sets for single zones: their threads, their nodes and their soft caps.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use fastrand::Rng;
use glam::IVec2;
use toml::Spanned;

use super::characters::random_ground;
use super::checker::{Checker, Span};
use super::maps::resolve_map;
use super::schema;
use super::world::World;
use crate::model::{NodeName, Place, StartPoint, ZoneId};
use crate::nav::{Budget, NoPath};

const MAX_THREADS: usize = 256;
/// How many more start places are drawn, in case the start covers other zones.
const OTHER_STARTS: usize = 16;

#[derive(Debug, Default)]
pub struct Zoning {
    /// The zones of each dedicated thread, by the thread's name.
    pub threads: BTreeMap<Arc<str>, BTreeSet<ZoneId>>,
    pub nodes: BTreeMap<ZoneId, NodeName>,
    pub soft_caps: BTreeMap<ZoneId, u32>,
}

impl Zoning {
    pub(super) fn check(
        entries: &[Spanned<schema::Zones>],
        world: &World,
        checker: &mut Checker<'_>,
    ) -> Self {
        let mut zoning = Self::default();
        let mut threads = BTreeMap::new();
        for (span, entry) in entries.iter().map(|entry| (entry.span(), entry.get_ref())) {
            let range = ZoneRange { zones: zones_of(entry, &span, world, checker), span: &span, world };
            let node = entry.node.as_deref().map(str::parse).transpose();
            let soft_cap =
                entry.soft_cap.map(|cap| checker.check_range(&span, "soft_cap", cap, 1..=1_000_000));
            if let Some(thread) = &entry.thread {
                checker.name(&span, "thread", thread);
            }
            if entry.thread.is_none() && entry.node.is_none() && entry.soft_cap.is_none() {
                checker.error_missing(&span, "these zones are given no `thread`, `node` or `soft_cap`");
            }
            match node {
                Ok(node) => range.set("node", node, &mut zoning.nodes, checker),
                Err(problem) => checker.error(&span, problem),
            }
            range.set("thread", entry.thread.as_deref().map(Arc::<str>::from), &mut threads, checker);
            range.set("soft_cap", soft_cap, &mut zoning.soft_caps, checker);
        }
        for (zone, thread) in threads {
            zoning.threads.entry(thread).or_default().insert(zone);
        }
        checker.check_range(&(0..0), "threads count", zoning.threads.len(), 0..=MAX_THREADS);
        zoning
    }
}

/// The zones that one `[[zones]]` entry covers.
struct ZoneRange<'a> {
    zones: Vec<ZoneId>,
    span: &'a Span,
    world: &'a World,
}

impl ZoneRange<'_> {
    fn set<T: Clone>(
        &self,
        key: &str,
        value: Option<T>,
        all: &mut BTreeMap<ZoneId, T>,
        checker: &mut Checker<'_>,
    ) {
        let Some(value) = value else { return };
        if let Some(zone) = self.zones.iter().find(|zone| all.contains_key(zone)) {
            checker.error(self.span, format!("zone {} already has a `{key}`", self.world.zone_name(*zone)));
        }
        all.extend(self.zones.iter().map(|zone| (*zone, value.clone())));
    }
}

fn zones_of(entry: &schema::Zones, span: &Span, world: &World, checker: &mut Checker<'_>) -> Vec<ZoneId> {
    let Some(map) = resolve_map(&entry.map, &world.maps, checker) else { return Vec::new() };
    let [first, last] = world.terrain_zones(map);
    let [a, b] = match (entry.from, entry.to) {
        (Some(from), to) => [from, to.unwrap_or(from)].map(IVec2::from),
        (None, to) => [first, to.map_or(last, IVec2::from)],
    };
    let is_inside = |square: IVec2| square.clamp(a.min(b), a.max(b)) == square;
    let is_meant = |zone: &ZoneId| zone.map == map && is_inside(IVec2::new(zone.column, zone.row));
    let zones: Vec<_> = world.zones.iter().copied().filter(is_meant).collect();
    if zones.is_empty() {
        checker.error(span, format!("no zone lies from {a} to {b}; this map's go from {first} to {last}"));
    }
    zones
}

impl World {
    /// The places where a new character may appear if the zone of `start` has a soft cap, best first: `start`, the
    /// start areas' other zones, then the neighbouring zones. Each zone comes once.
    pub fn start_points(&self, start: Place, rng: &mut Rng) -> Vec<StartPoint> {
        let home = self.zone_at(start);
        if !self.zoning.soft_caps.contains_key(&home) {
            return Vec::new();
        }
        let mut places = vec![start];
        places.extend((0..OTHER_STARTS).map(|_| self.start_place(rng)));
        let terrain = &self.map(start.map).terrain;
        let mut nearby: Vec<_> = self
            .neighbours(home)
            .filter_map(|zone| random_ground(terrain, self.zone_area(zone), rng))
            .collect();
        // Only a search that could succeed runs out of budget.
        nearby.retain(|to| {
            matches!(terrain.route(start.position, *to, &mut Budget::new(1)), Ok(_) | Err(NoPath::OverBudget))
        });
        nearby.sort_by_key(|to| to.distance(start.position) as u32);
        places.extend(nearby.into_iter().map(|position| Place { position, ..start }));

        let mut seen = BTreeSet::new();
        let start_point = |place: Place| {
            let zone = self.zone_at(place);
            let saved_state = self.saved_state(place.map, place.position, 0.0);
            seen.insert(zone).then(|| StartPoint {
                zone,
                soft_cap: self.zoning.soft_caps.get(&zone).copied(),
                saved_state,
            })
        };
        places.into_iter().filter_map(start_point).collect()
    }
}
