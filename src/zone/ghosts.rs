//! Ghosts: read-only copies of entities from the last tick's snapshots. Entities know nothing else of each other.
//!
//! A zone reads even its own entities this way. So it makes no difference which zone owns the other side of
//! a fight or a trade, or which of two neighbours ticks first.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::{mem, ptr};

use glam::Vec3Swizzles;
use serde::{Deserialize, Serialize};

use crate::content::World;
use crate::model::{
    Dialogue, EntityId, HandoverMarker, Place, Rect, Snapshot, SnapshotEntity, Strike, ZoneBroadcast, ZoneId,
};

/// How long a late zone's last snapshot stands in for it.
const SNAPSHOT_LIFE_MS: u64 = 10_000;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Ghosts {
    /// The snapshot in use for each zone.
    in_use: BTreeMap<ZoneId, Arc<Snapshot>>,
    /// How many ticks this zone has run on each snapshot in use. Ticks that a stall skipped do not count.
    uses: BTreeMap<ZoneId, u64>,
    /// The zones whose snapshots have expired with entities in them. They are stalled or cut off, and not asleep.
    silent: BTreeSet<ZoneId>,
    /// Each zone's newest snapshot, which may be of a tick that this zone has yet to run.
    newest: BTreeMap<ZoneId, Arc<Snapshot>>,
    /// Each player that has a marker, as its old zone last showed it. The new zone may be a tick behind.
    handed_over: BTreeMap<EntityId, SnapshotEntity>,
    /// The players that have been handed over to a zone that has yet to show them, each with the tick of its marker.
    in_transit: BTreeMap<EntityId, (HandoverMarker, u64)>,
    /// The ground that the objects of the zone and its neighbours block.
    obstacles: Arc<[Rect]>,
}

impl Ghosts {
    pub fn latest(&self, zone: ZoneId) -> Option<&Arc<Snapshot>> {
        self.newest.get(&zone).or_else(|| self.in_use.get(&zone))
    }

    pub fn receive(&mut self, snapshot: Arc<Snapshot>) {
        let zone = snapshot.zone;
        if self.latest(zone).is_none_or(|held| held.tick < snapshot.tick)
            && let Some(older) = self.newest.insert(zone, snapshot)
        {
            self.put_in_use(older);
        }
    }

    /// Puts the snapshots from before `tick` into use, and drops those that have expired.
    pub fn prepare_tick(&mut self, tick_ms: u32, tick: u64, neighbours: &[ZoneId]) {
        let due: Vec<_> = self.newest.extract_if(.., |_, snapshot| snapshot.tick < tick).collect();
        for (_, snapshot) in due {
            self.put_in_use(snapshot);
        }
        self.in_use.retain(|zone, snapshot| {
            let uses = self.uses.entry(*zone).or_default();
            *uses += 1;
            let is_fresh = *uses * u64::from(tick_ms) <= SNAPSHOT_LIFE_MS;
            if is_fresh {
                self.silent.remove(zone);
            } else if !snapshot.entities().is_empty() {
                self.silent.insert(*zone);
            }
            is_fresh
        });
        let handover_markers = self.in_use.values().flat_map(|snapshot| &snapshot.handover_markers);
        self.handed_over.retain(|id, _| handover_markers.clone().any(|marker| marker.id == *id));

        let mut in_transit = mem::take(&mut self.in_transit);
        in_transit.retain(|id, (marker, since_tick)| {
            let has_arrived = self.find(*id).is_some_and(|found| found.entity.epoch >= marker.epoch);
            let waited_ms = tick.saturating_sub(*since_tick) * u64::from(tick_ms);
            neighbours.contains(&marker.zone) && !has_arrived && waited_ms < Strike::DEDUPLICATION_MS
        });
        self.in_transit = in_transit;
    }

    /// Gathers the obstacles of `zones`. Until a zone has shown its own, they are as the world's files have them.
    pub fn gather_obstacles(&mut self, zones: impl Iterator<Item = ZoneId>, world: &World) {
        let of_zone = |zone| {
            let published = self.in_use.get(&zone).and_then(|snapshot| snapshot.broadcast.obstacles.as_ref());
            published.or(world.default_obstacles.get(&zone.in_instance(None)))
        };
        self.obstacles = zones.filter_map(of_zone).flatten().copied().collect();
    }

    pub fn obstacles(&self) -> &[Rect] {
        &self.obstacles
    }

    /// Whether an entity is among the ghosts, or may be in a zone that has stalled.
    pub fn may_be_near(&self, id: EntityId) -> bool {
        self.find(id).is_some() || self.in_transit.contains_key(&id) || self.is_incomplete()
    }

    /// Whether an entity that cannot be found may still be near, in a zone that has fallen silent.
    pub fn is_incomplete(&self) -> bool {
        !self.silent.is_empty()
    }

    pub fn broadcast(&self) -> impl Iterator<Item = &ZoneBroadcast> {
        self.in_use.values().map(|snapshot| &snapshot.broadcast)
    }

    /// The copy of an entity that has the highest epoch.
    pub fn find(&self, id: EntityId) -> Option<&SnapshotEntity> {
        let shown = self.in_use.values().filter_map(|snapshot| snapshot.find(id));
        self.handed_over.get(&id).into_iter().chain(shown).max_by_key(|found| found.entity.epoch)
    }

    /// The radius of the largest body among the ghosts.
    pub fn max_radius_m(&self) -> f32 {
        let handed_over = self.handed_over.values().map(|player| player.entity.info.archetype.radius_m);
        self.in_use.values().map(|snapshot| snapshot.max_radius_m()).chain(handed_over).fold(0.0, f32::max)
    }

    /// The players that have a dialogue open with `npc`. A player that is crossing a border may appear twice.
    pub fn dialogues(&self, npc: EntityId) -> impl Iterator<Item = (EntityId, &Arc<Dialogue>)> {
        let shown = self.in_use.values().flat_map(|snapshot| snapshot.dialogues());
        let handed_over = self.handed_over.iter().filter_map(|(id, player)| Some((*id, player.dialogue()?)));
        handed_over
            .chain(shown.map(|(id, dialogue)| (*id, dialogue)))
            .filter(move |(_, dialogue)| dialogue.npc == npc)
    }

    /// The entities within `radius_m` that pass `is_wanted`, once each and the nearest first.
    pub fn near(
        &self,
        centre: Place,
        radius_m: f32,
        is_wanted: impl Fn(&SnapshotEntity) -> bool,
    ) -> Vec<&SnapshotEntity> {
        let is_latest =
            |near: &SnapshotEntity| self.find(near.entity.id).is_some_and(|found| ptr::eq(found, near));
        let all = self.in_use.values().flat_map(|snapshot| snapshot.near(centre, radius_m));
        let handed_over =
            self.handed_over.values().filter(|it| it.entity.motion.place.is_near(centre, radius_m));
        let mut near: Vec<_> =
            all.chain(handed_over).filter(|near| is_wanted(near) && is_latest(near)).collect();
        let distance_cm = |near: &SnapshotEntity| {
            (near.entity.motion.place.position.xz().distance(centre.position.xz()) * 100.0) as u32
        };
        near.sort_by_key(|near| (distance_cm(near), near.entity.id));
        near
    }

    /// Puts a snapshot into use, and keeps a stand-in for each player that it newly marks as handed over.
    fn put_in_use(&mut self, snapshot: Arc<Snapshot>) {
        self.uses.insert(snapshot.zone, 0);
        let Some(before) = self.in_use.insert(snapshot.zone, snapshot.clone()) else { return };
        for marker in
            snapshot.handover_markers.iter().filter(|marker| !before.handover_markers.contains(marker))
        {
            self.in_transit.insert(marker.id, (*marker, snapshot.tick));
            self.handed_over.extend(before.find(marker.id).map(|player| (marker.id, player.clone())));
        }
    }
}
