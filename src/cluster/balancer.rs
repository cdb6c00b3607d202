//! Decides which zones to move from an overloaded host to one that has room. A host is a worker thread or a node.
//!
//! A load is the share of one thread's time that something takes. A move must leave its target below the limit, so no
//! move calls for another, and a steady load soon causes none.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::ZoneId;

/// An overloaded host gives up zones until its load is this share of the limit, and a target takes them up to this share.
const SOURCE_GOAL: f32 = 0.8;
const TARGET_ROOM: f32 = 0.9;
/// Moves that together take less than this share of the limit off a host are not worth making.
const MIN_LOAD_REDUCTION: f32 = 0.1;
/// A zone is passed over if it has less than this share of the load of the heaviest that could move.
const MIN_SHARE_OF_HEAVIEST: f32 = 0.25;
/// How long a zone that has moved stays where it is.
const SETTLE_MS: u64 = 30_000;
const MAX_MOVES_PER_ROUND: usize = 128;

#[derive(Clone, Copy, Debug)]
pub struct HostLoad {
    /// How many threads share the load.
    pub threads: u16,
    /// The load that cannot move: that of hubs and of pinned zones.
    pub fixed: f32,
}

/// A zone that may move.
#[derive(Clone, Copy, Debug)]
pub struct ZoneLoad<H> {
    pub host: H,
    pub load: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ZoneMove<H> {
    pub zone: ZoneId,
    pub from: H,
    pub to: H,
    pub zone_load: f32,
    /// The load of each thread of `from`, before any of the round's moves.
    pub from_load: f32,
}

pub struct Balancer<H> {
    /// The hosts that were overloaded in the last round. One round alone may be a spike, so it causes no move.
    overloaded: BTreeSet<H>,
    /// When each zone that has lately moved may move again.
    settling: BTreeMap<ZoneId, u64>,
}

impl<H> Default for Balancer<H> {
    fn default() -> Self {
        Self { overloaded: BTreeSet::new(), settling: BTreeMap::new() }
    }
}

impl<H: Copy + Ord> Balancer<H> {
    /// Takes one round of measurements, and returns the moves to make. `limit` is the load of a thread that counts as
    /// too much. Each zone's host must be among `hosts`.
    pub fn plan(
        &mut self,
        hosts: &BTreeMap<H, HostLoad>,
        zones: BTreeMap<ZoneId, ZoneLoad<H>>,
        limit: f32,
        now_ms: u64,
    ) -> Vec<ZoneMove<H>> {
        self.settling.retain(|_, until_ms| now_ms < *until_ms);
        let mut loads = ProjectedLoads::new(hosts, zones, limit);
        let overloaded: BTreeSet<_> =
            hosts.keys().copied().filter(|host| loads.load_with(*host, 0.0) > limit).collect();
        let mut moves = Vec::new();
        for source in overloaded.intersection(&self.overloaded) {
            moves.extend(loads.relieve(*source, &self.settling));
        }
        self.settling.extend(moves.iter().map(|it| (it.zone, now_ms + SETTLE_MS)));
        // The next measurement began before these moves.
        self.overloaded = if moves.is_empty() { overloaded } else { BTreeSet::new() };
        moves
    }
}

/// The loads as they will be after the moves chosen so far.
#[derive(Clone)]
struct ProjectedLoads<'a, H> {
    hosts: &'a BTreeMap<H, HostLoad>,
    zones: BTreeMap<ZoneId, ZoneLoad<H>>,
    totals: BTreeMap<H, f32>,
    limit: f32,
}

impl<'a, H: Copy + Ord> ProjectedLoads<'a, H> {
    fn new(hosts: &'a BTreeMap<H, HostLoad>, zones: BTreeMap<ZoneId, ZoneLoad<H>>, limit: f32) -> Self {
        let mut totals: BTreeMap<_, _> = hosts.iter().map(|(host, load)| (*host, load.fixed)).collect();
        for zone in zones.values() {
            *totals.entry(zone.host).or_default() += zone.load;
        }
        Self { hosts, zones, totals, limit }
    }

    /// The load of each of a host's threads, if the host had `extra` load.
    fn load_with(&self, host: H, extra: f32) -> f32 {
        (self.totals[&host] + extra) / f32::from(self.hosts[&host].threads)
    }

    /// Moves zones off `source` until it is well below the limit, or no other host has room.
    fn relieve(&mut self, source: H, settling: &BTreeMap<ZoneId, u64>) -> Vec<ZoneMove<H>> {
        let from_load = self.load_with(source, 0.0);
        let mut after = self.clone();
        let mut moves = Vec::new();
        while after.load_with(source, 0.0) > self.limit * SOURCE_GOAL && moves.len() < MAX_MOVES_PER_ROUND {
            let Some((zone, to)) = after.best_move(source, settling) else { break };
            let zone_load = after.zones[&zone].load;
            after.zones.insert(zone, ZoneLoad { host: to, load: zone_load });
            *after.totals.entry(source).or_default() -= zone_load;
            *after.totals.entry(to).or_default() += zone_load;
            moves.push(ZoneMove { zone, from: source, to, zone_load, from_load });
        }
        if from_load - after.load_with(source, 0.0) < self.limit * MIN_LOAD_REDUCTION {
            return Vec::new();
        }
        *self = after;
        moves
    }

    /// Of the moves that fit and matter, the one that parts the fewest neighbours, and then takes the most load to the
    /// idlest host.
    fn best_move(&self, source: H, settling: &BTreeMap<ZoneId, u64>) -> Option<(ZoneId, H)> {
        let movable =
            self.zones.iter().filter(|(id, zone)| zone.host == source && !settling.contains_key(id));
        let mut fitting = Vec::new();
        for (id, zone) in movable.filter(|(_, zone)| zone.load > 0.0) {
            let has_room =
                |host: &&H| **host != source && self.load_with(**host, zone.load) <= self.limit * TARGET_ROOM;
            fitting.extend(self.hosts.keys().filter(has_room).map(|host| (*id, zone.load, *host)));
        }
        let heaviest = fitting.iter().map(|(_, load, _)| *load).fold(0.0, f32::max);
        let ranked = fitting
            .into_iter()
            .filter(|(_, load, _)| *load >= heaviest * MIN_SHARE_OF_HEAVIEST)
            .map(|(id, load, to)| {
                let neighbours_gained = self.neighbours_on(id, to) - self.neighbours_on(id, source);
                (neighbours_gained, load - self.load_with(to, 0.0), id, to)
            });
        let (_, _, zone, to) = ranked.max_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)))?;
        Some((zone, to))
    }

    /// How many of the zones round `zone` are on `host`.
    fn neighbours_on(&self, zone: ZoneId, host: H) -> i32 {
        let column = |column| {
            ZoneId { column, row: zone.row - 1, ..zone }..=ZoneId { column, row: zone.row + 1, ..zone }
        };
        let around = (zone.column - 1..=zone.column + 1).flat_map(|at| self.zones.range(column(at)));
        around.filter(|(id, other)| **id != zone && other.host == host).count() as i32
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::model::{MapId, Space};

    const LIMIT: f32 = 0.6;

    /// A row of zones, each with its host and load, on three hosts of one thread.
    struct Row {
        balancer: Balancer<char>,
        hosts: BTreeMap<char, HostLoad>,
        zones: BTreeMap<ZoneId, ZoneLoad<char>>,
        now_ms: u64,
    }

    impl Row {
        fn new(fixed: [f32; 3], zones: &[(char, f32)]) -> Self {
            let zone = |(column, &(host, load))| {
                (ZoneId { space: Space::of(MapId(0)), column, row: 0 }, ZoneLoad { host, load })
            };
            Self {
                balancer: Balancer::default(),
                hosts: ('a'..).zip(fixed.map(|fixed| HostLoad { threads: 1, fixed })).collect(),
                zones: (0..).zip(zones).map(zone).collect(),
                now_ms: 0,
            }
        }

        /// Runs one round a second, and returns how many zones have moved.
        fn run(&mut self, seconds: u32) -> usize {
            let mut count = 0;
            for _ in 0..seconds {
                self.now_ms += 1000;
                for ZoneMove { zone, to, .. } in
                    self.balancer.plan(&self.hosts, self.zones.clone(), LIMIT, self.now_ms)
                {
                    self.zones.get_mut(&zone).unwrap().host = to;
                    count += 1;
                }
            }
            count
        }

        fn placement(&self) -> String {
            self.zones.values().map(|zone| zone.host).collect()
        }
    }

    #[test]
    fn an_overloaded_host_gives_the_zone_at_its_edge_to_the_neighbour() {
        let mut row = Row::new([0.0; 3], &[('a', 0.23), ('a', 0.23), ('a', 0.23), ('b', 0.1)]);
        assert_eq!(row.run(1), 0, "one round may be a spike");
        assert_eq!(row.run(1), 1);
        assert_eq!(row.placement(), "aabb");
    }

    #[test]
    fn nothing_moves_without_an_overload_or_without_room_or_for_a_trifle() {
        assert_eq!(Row::new([0.0; 3], &[('a', 0.3), ('a', 0.29)]).run(100), 0);
        assert_eq!(Row::new([0.0, 0.5, 0.5], &[('a', 0.4), ('a', 0.4)]).run(100), 0);
        assert_eq!(Row::new([0.9, 0.0, 0.0], &[('a', 0.01), ('a', 0.01)]).run(100), 0);
    }

    #[test]
    fn the_others_leave_a_zone_that_fits_nowhere() {
        let mut row = Row::new([0.0; 3], &[('a', 0.7), ('a', 0.1), ('a', 0.1)]);
        row.run(100);
        assert_eq!(row.placement().matches('a').count(), 1);
        assert!(row.placement().starts_with('a'));
    }

    #[test]
    fn any_steady_load_stops_causing_moves() {
        for seed in 0..200 {
            let mut rng = Rng::with_seed(seed);
            let zones: Vec<_> =
                (0..rng.usize(1..20)).map(|_| (rng.char('a'..='c'), rng.f32().powi(4) * 0.7)).collect();
            let mut row = Row::new([(); 3].map(|()| rng.f32() * 0.4), &zones);
            assert!(row.run(10) <= zones.len(), "seed {seed}");
            assert_eq!(row.run(200), 0, "seed {seed}");
        }
    }
}
