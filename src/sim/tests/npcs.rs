//! Spawns and patrols.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::client::Request;
use crate::content::Content;
use crate::l2unity::ServerPacket;
use crate::model::EntityId;
use crate::sim::worlds::{flat_world, world_from_ascii};
use crate::sim::{MockClient, TestWorld, point};
use crate::store::memory::MemoryBackend;

const WOLVES_AT_ZONE_CORNER: &str =
    r#"{ id = "pack", npc = "wolf", map = "field", at = [127, 127], count = 7, spread_m = 5 }"#;

fn wolves(mock_client: &MockClient) -> BTreeSet<i32> {
    mock_client.view.entities().filter(|entity| entity.template == "wolf").map(|entity| entity.id).collect()
}

#[test]
fn a_pack_that_roams_over_a_corner_keeps_exactly_its_count_through_sleep_and_a_lost_zone() {
    let mut sim = TestWorld::new(flat_world(WOLVES_AT_ZONE_CORNER));
    let ada = sim.join("Ada", [128.0, 128.0]);
    let pack = wolves(&sim[ada]);
    let mut quadrants = BTreeSet::new();
    assert_eq!(pack.len(), 7);
    for _ in 0..600 {
        sim.tick();
        assert_eq!(wolves(&sim[ada]), pack);
        quadrants.extend(
            pack.iter()
                .map(|id| sim[ada].view.get(*id).unwrap().position().cmplt(Vec3::splat(128.0)).bitmask()),
        );
    }
    assert_eq!(quadrants.len(), 4);

    let secret = sim[ada].secret();
    sim.leave(ada);
    sim.until(|sim| sim.zones.values().all(|zone| zone.poll_due_ms().is_none()));
    let ada = sim.log_in_again("Ada", &secret);
    assert_eq!(wolves(&sim[ada]), pack);

    sim.zones.clear();
    sim.ticks(20);
    assert_eq!(wolves(&sim[ada]).len(), 7);
}

#[test]
fn an_npc_over_the_border_is_seen_by_a_player_who_is_out_of_sight_of_its_zone() {
    let mut sim = TestWorld::new(flat_world(r#"{ id = "w", npc = "wolf", map = "field", at = [63, 30] }"#));
    let ada = sim.join("Ada", [150.0, 30.0]);
    sim[ada].send(Request::GoTo(point(90.0, 30.0)));
    sim.until(|sim| sim[ada].position_of("wolf").is_some());
    assert!(sim[ada].position_of("wolf").unwrap().x > 64.0);
}

#[test]
fn every_segment_that_either_protocol_is_sent_is_clear_of_fences_and_diagonal_gaps() {
    let map_rows = [
        "................",
        "..@.....@@@@@...",
        "...@....@...@.@.",
        "....@...@.@...@.",
        ".....@....@@@@..",
        "......@.........",
        ".@@@@.......@...",
        "....@...@..@....",
        ".@..@..@..@..@@.",
        ".@@@@.@..@......",
        "................",
    ];
    let mut sim = TestWorld::new(world_from_ascii(
        1.0,
        &map_rows,
        r#"{ id = "w", npc = "wolf", map = "field", at = [7, 6], count = 12, spread_m = 6 }"#,
    ));
    let ada = sim.join("Ada", [7.5, 5.5]);
    let lin = sim.join_l2("Lin", [7.5, 5.5]);
    // Sampled finely and checked against the drawing, not with the server's own line test.
    let is_open = |at: Vec2| {
        map_rows.get(at.y as usize).and_then(|row| row.as_bytes().get(at.x as usize)) == Some(&b'.')
    };
    let assert_clear = |from: Vec3, to: Vec3, rounding_m: f32| {
        let is_clear = |at: Vec2| {
            [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)]
                .iter()
                .any(|by| is_open(at + Vec2::from(*by) * rounding_m))
        };
        (0..=2000).map(|step| from.xz().lerp(to.xz(), step as f32 / 2000.0)).fold(from.xz(), |last, at| {
            assert!([at, at.with_x(last.x), at.with_y(last.y)].into_iter().all(is_clear), "{from} to {to}");
            at
        });
    };

    let positions = |sim: &TestWorld| -> Vec<_> {
        wolves(&sim[ada]).iter().map(|id| sim[ada].view.get(*id).unwrap().position()).collect()
    };
    for _ in 0..600 {
        let before = positions(&sim);
        sim.tick();
        for (from, to) in before.into_iter().zip(positions(&sim)) {
            assert_clear(from, to, 1.0 / 128.0);
        }
    }

    let mut last_positions = BTreeMap::new();
    let mut segments = 0;
    for packet in &sim[lin].l2_packets {
        match *packet {
            ServerPacket::NpcInfo { id, x, y, z, .. } | ServerPacket::ObjectPosition { id, x, y, z } => {
                last_positions.insert(id, Vec3::new(x, y, z));
            }
            ServerPacket::ObjectMoveTo { id, x, y, z, .. } => {
                assert_clear(last_positions.insert(id, Vec3::new(x, y, z)).unwrap(), Vec3::new(x, y, z), 0.0);
                segments += 1;
            }
            _ => {}
        }
    }
    assert!(segments > 200, "{segments}");
}

#[test]
fn an_npc_with_no_ground_under_it_stays_where_it_was_put() {
    let mut sim = TestWorld::new(world_from_ascii(
        2.0,
        &["....", "..@.", "...."],
        r#"{ id = "w", npc = "wolf", map = "field", at = [9, 3] }"#,
    ));
    let ada = sim.join("Ada", [1.0, 1.0]);
    sim.ticks(200);
    assert_eq!(sim[ada].position_of("wolf"), Some(Vec2::new(9.0, 3.0)));
}

/// Ticks pass 2³², and command, event and notice numbers wrap, in every test.
#[test]
fn entity_ids_stay_positive_and_distinct_past_their_limit() {
    let mut sim = TestWorld::with_disk(
        flat_world(WOLVES_AT_ZONE_CORNER),
        MemoryBackend::after_entity_id(EntityId::MAX_ALLOCATED - 3),
        0,
    );
    let players = ["Ada", "Bob", "Cy"].map(|name| sim.join(name, [128.0, 128.0]));
    sim.tick();
    let ids: BTreeSet<_> = sim[players[0]].view.entities().map(|entity| entity.id).collect();
    assert_eq!(ids.len(), 10);
    assert!(
        (1..100).contains(ids.first().unwrap()) && *ids.last().unwrap() > EntityId::MAX_ALLOCATED - 3,
        "{ids:?}"
    );
}

#[test]
fn zones_take_templates_too_large_to_store_from_the_world_and_follow_its_reloads() {
    let version = |ogre_name: &str| {
        let stats: String = (0..500).map(|index| format!("stat_{index} = 1, ")).collect();
        let npcs = format!(
            "npcs = [{{ id = 'ogre', name = '{ogre_name}', stats = {{ {stats}luck = 1 }} }}, {{ id = 'wolf' }}]"
        );
        let spawns = "spawns = [
            { id = 'o', npc = 'ogre', map = 'field', at = [10, 10] },
            { id = 'w', npc = 'wolf', map = 'field', at = [12, 10] },
        ]";
        let world = "name = 'Den'
            maps = [{ id = 'field', flat = [32, 32] }]
            start = { map = 'field', area = [[0, 0], [2, 2]] }";
        let classes = "classes = [{ id = 'scout' }]";
        let files =
            [("world.toml", world), ("classes.toml", classes), ("npcs.toml", &npcs), ("spawns.toml", spawns)];
        Content::from_files(&files).unwrap_or_else(|error| panic!("{error}"))
    };
    let mut sim = TestWorld::new(version("Ogre"));
    let ada = sim.join("Ada", [8.0, 8.0]);
    sim.until(|sim| sim[ada].position_of("Ogre").is_some());
    let unchanged = wolves(&sim[ada]);
    assert_eq!(unchanged.len(), 1);

    sim.reload(version("Old Ogre"));
    sim.until(|sim| sim[ada].position_of("Old Ogre").is_some() && sim[ada].position_of("Ogre").is_none());
    assert_eq!(wolves(&sim[ada]), unchanged);
    assert!(sim.disk.size_bytes() < 2000, "{} bytes are stored", sim.disk.size_bytes());
}
