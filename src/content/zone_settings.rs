//! What `[[zones]]` sets for single zones: their threads, their nodes and their soft caps.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::IVec2;
use toml::Spanned;

use super::checker::{Checker, Span};
use super::map_loading::resolve_map;
use super::schema;
use super::world::World;
use crate::model::{NodeName, ZoneId};

const MAX_THREADS: usize = 256;

#[derive(Debug, Default)]
pub struct ZoneSettings {
    /// The zones of each dedicated thread, by the thread's name.
    pub threads: BTreeMap<Arc<str>, BTreeSet<ZoneId>>,
    pub nodes: BTreeMap<ZoneId, NodeName>,
    pub soft_caps: BTreeMap<ZoneId, u32>,
}

impl ZoneSettings {
    pub(super) fn check(
        entries: &[Spanned<schema::ZoneRange>],
        world: &World,
        checker: &mut Checker<'_>,
    ) -> Self {
        let mut zone_settings = Self::default();
        let mut threads = BTreeMap::new();
        for (span, entry) in entries.iter().map(|entry| (entry.span(), entry.get_ref())) {
            let selected =
                SelectedZones { zones: zones_of(entry, &span, world, checker), span: &span, world };
            let node = entry.node.as_deref().map(str::parse).transpose();
            let soft_cap =
                entry.soft_cap.map(|cap| checker.check_range(&span, "soft_cap", cap, 1..=1_000_000));
            if let Some(thread) = &entry.thread {
                checker.check_name(&span, "thread", thread);
            }
            if entry.thread.is_none() && entry.node.is_none() && entry.soft_cap.is_none() {
                checker.error_missing(&span, "these zones are given no `thread`, `node` or `soft_cap`");
            }
            match node {
                Ok(node) => selected.assign("node", node, &mut zone_settings.nodes, checker),
                Err(problem) => checker.error(&span, problem),
            }
            selected.assign("thread", entry.thread.as_deref().map(Arc::<str>::from), &mut threads, checker);
            selected.assign("soft_cap", soft_cap, &mut zone_settings.soft_caps, checker);
        }
        for (zone, thread) in threads {
            zone_settings.threads.entry(thread).or_default().insert(zone);
        }
        checker.check_range(&(0..0), "threads count", zone_settings.threads.len(), 0..=MAX_THREADS);
        zone_settings
    }
}

/// The zones that one `[[zones]]` entry covers.
struct SelectedZones<'a> {
    zones: Vec<ZoneId>,
    span: &'a Span,
    world: &'a World,
}

impl SelectedZones<'_> {
    fn assign<T: Clone>(
        &self,
        key: &str,
        value: Option<T>,
        value_by_zone: &mut BTreeMap<ZoneId, T>,
        checker: &mut Checker<'_>,
    ) {
        let Some(value) = value else { return };
        if let Some(zone) = self.zones.iter().find(|zone| value_by_zone.contains_key(zone)) {
            checker.error(self.span, format!("zone {} already has a `{key}`", self.world.zones.name(*zone)));
        }
        value_by_zone.extend(self.zones.iter().map(|zone| (*zone, value.clone())));
    }
}

fn zones_of(entry: &schema::ZoneRange, span: &Span, world: &World, checker: &mut Checker<'_>) -> Vec<ZoneId> {
    let Some(map) = resolve_map(&entry.map, &world.maps, checker) else { return Vec::new() };
    let [first, last] = world.zones.terrain_squares(map);
    let [a, b] = match (entry.from, entry.to) {
        (Some(from), to) => [from, to.unwrap_or(from)].map(IVec2::from),
        (None, to) => [first, to.map_or(last, IVec2::from)],
    };
    let is_inside = |square: IVec2| square.clamp(a.min(b), a.max(b)) == square;
    let is_selected = |zone: &ZoneId| zone.space.map == map && is_inside(IVec2::new(zone.column, zone.row));
    let zones: Vec<_> = world.zones.all().iter().copied().filter(is_selected).collect();
    if zones.is_empty() {
        checker.error(span, format!("no zone lies from {a} to {b}; this map's go from {first} to {last}"));
    }
    zones
}
