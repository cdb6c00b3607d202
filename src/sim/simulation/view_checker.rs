//! Checks, once the faults have stopped, each view against the zones' snapshots by brute force, and the snapshots
//! against the disk.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::Vec3Swizzles;

use crate::content::{World, seconds_to_ms};
use crate::model::{Entity, Kind, Snapshot, ZoneId};
use crate::sim::{MockClient, TestWorld};

type Snapshots = BTreeMap<ZoneId, Arc<Snapshot>>;

const ROUNDING_M: f32 = 0.03;

/// The entities in the latest tick's snapshots. A zone that crashed when nobody was near has not restarted, and has
/// none.
fn entities(snapshots: &Snapshots) -> impl Iterator<Item = &Entity> {
    let tick = snapshots.values().map(|snapshot| snapshot.tick).max();
    let current = snapshots.values().filter(move |snapshot| Some(snapshot.tick) == tick);
    current.flat_map(|snapshot| snapshot.entities()).map(|published| &published.entity)
}

pub fn check_view(mock_client: &MockClient, snapshots: &Snapshots, world: &World) {
    let viewer = &mock_client.me().name;
    let settings = &world.settings;
    for shown in mock_client.view.entities() {
        assert!(
            entities(snapshots).any(|real| real.id.0 == shown.id),
            "{viewer} sees an entity that does not exist: {shown:?}"
        );
    }
    // The zone that has handed over an NPC shows it until it sees the next zone do so.
    let is_handed_over = |old: &Entity| {
        old.is_npc() && entities(snapshots).any(|new| new.id == old.id && new.epoch > old.epoch)
    };
    let own = entities(snapshots).find(|real| real.id.0 == mock_client.id()).expect("a player is missing");
    for real in entities(snapshots).filter(|entity| !is_handed_over(entity)) {
        let name = &real.info.name;
        let position = real.motion.place.position;
        let stats = &real.info.derived_stats;
        let is_in_same_space = real.motion.place.space == own.motion.place.space;
        let distance_m =
            if is_in_same_space { position.xz().distance(mock_client.position_xz()) } else { f32::INFINITY };
        let Some(shown) = mock_client.view.get(real.id.0) else {
            assert!(distance_m > settings.view_radius_m - ROUNDING_M, "{viewer} does not see {name}");
            continue;
        };
        assert!(distance_m < settings.leave_radius_m() + ROUNDING_M, "{viewer} still sees {name}");
        assert!(shown.position().distance(position) < ROUNDING_M, "{viewer} sees {name} elsewhere");
        let vitals = shown.vitals.as_ref().unwrap();
        let shown_build = shown.build.as_ref().unwrap();
        assert_eq!(
            (&vitals.resources, vitals.is_dead, vitals.effects.len(), &shown_build.gear, shown_build.level),
            (&real.vitals.resources, real.is_dead(), real.vitals.effects.len(), &stats.gear, stats.level),
            "{viewer} sees {name} otherwise"
        );
        assert_eq!(
            vitals.is_blocking, real.vitals.is_blocking,
            "{viewer} is wrong about whether {name} blocks the way"
        );
        let title = real.property("title").map(|json| &**json);
        assert_eq!(shown.property("title"), title, "{viewer} sees another title on {name}");
    }
}

/// Checks that the client knows the property `secret`, which is for its owner, of nobody else.
pub fn check_privacy(mock_client: &MockClient) {
    for entity in mock_client.view.entities().filter(|entity| entity.id != mock_client.id()) {
        assert_eq!(entity.property("secret"), None, "{}'s secret has leaked", entity.name);
    }
}

pub fn check_world(snapshots: &Snapshots, players: usize, sim: &TestWorld) {
    let mut names: Vec<_> = entities(snapshots).filter(|it| it.is_player()).map(|it| &it.info.name).collect();
    names.sort_unstable();
    names.dedup();
    assert_eq!(names.len(), players, "a player is missing");
    let ids: BTreeSet<_> = entities(snapshots).filter(|it| it.is_player()).map(|it| it.id).collect();
    assert_eq!(ids.len(), players, "a player is left over");
    let sessions: Vec<_> = sim.sessions.iter().map(|(client, it)| (client.serial, it.is_closed())).collect();
    assert_eq!(sessions.len(), players, "a session is left over: {sessions:?}");

    let disk = sim.disk.contents().piles;
    for entity in entities(snapshots).filter(|it| matches!(it.info.kind, Kind::Item(_))) {
        assert!(disk.contains_key(&entity.id), "a pile is shown that is not stored");
    }
    // A pile that was dropped in the last tick is shown in the next.
    let last_tick_ms = sim.now_ms - u64::from(sim.world.settings.tick_ms);
    let due = sim.now_ms + 1..last_tick_ms + seconds_to_ms(sim.world.item_rules.ground_s);
    for (id, pile) in disk.iter().filter(|(_, pile)| due.contains(&pile.placement.expires_ms)) {
        let is_near =
            |it: &Entity| it.is_player() && it.motion.place.position.distance(pile.placement.position) < 16.0;
        let is_shown = entities(snapshots).any(|it| it.id == *id);
        assert!(is_shown || !entities(snapshots).any(is_near), "{pile:?} is stored and not shown");
    }
}
