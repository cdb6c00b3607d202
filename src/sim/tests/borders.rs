//! Handover, and zones' sleep and restart.

use glam::Vec2;

use crate::client::Request;
use crate::model::{MapId, Space, ZoneId};
use crate::sim::worlds::flat_world;
use crate::sim::{NetworkFaults, TestWorld, point};
use crate::store::memory::MemoryBackend;

fn zone(column: i32, row: i32) -> ZoneId {
    ZoneId { space: Space::of(MapId(0)), column, row }
}

#[test]
fn two_neighbours_zigzag_over_a_border_a_thousand_times_and_neither_flickers_or_stutters() {
    let mut sim = TestWorld::new(flat_world(""));
    let ada = sim.join("Ada", [59.0, 30.0]);
    let bob = sim.join("Bob", [69.0, 32.0]);
    let mut x = 59.0;
    let mut stride = 0.5;
    for _ in 0..1000 {
        for _ in 0..20 {
            x += stride;
            sim[ada].send(Request::MoveTo(point(x, 30.0)));
            sim[bob].send(Request::MoveTo(point(128.0 - x, 32.0)));
            sim.tick();
            assert_eq!(sim[bob].position_of("Ada"), Some(Vec2::new(x, 30.0)));
            assert_eq!(sim[ada].position_of("Bob"), Some(Vec2::new(128.0 - x, 32.0)));
        }
        stride = -stride;
    }
    for client in [ada, bob] {
        assert_eq!(
            (sim.handover_count(client), sim[client].despawn_count(), sim[client].correction_count()),
            (1000, 0, 0)
        );
    }
}

#[test]
fn nobody_flickers_at_a_corner_while_messages_are_late_lost_and_duplicated() {
    for seed in 0..8 {
        let mut sim = TestWorld::with_disk(flat_world(""), MemoryBackend::default(), seed);
        let players = ["Ada", "Bob", "Cy"].map(|name| sim.join(name, [128.0, 128.0]));
        sim.ticks(2);
        sim.network.faults = NetworkFaults { delay_ms: 70, loss_rate: 0.02, ..NetworkFaults::default() };
        for _ in 0..40 {
            for client in players {
                let [x, z] = [(); 2].map(|()| if sim.rng.bool() { 122.0 } else { 134.0 });
                sim[client].send(Request::GoTo(point(x, z)));
            }
            sim.ticks(30);
        }
        for client in players {
            assert_eq!(
                (sim[client].despawn_count(), sim[client].view.entities().count()),
                (0, 3),
                "seed {seed}"
            );
            assert!(sim.handover_count(client) > 15, "seed {seed}");
        }
    }
}

#[test]
fn weaving_along_a_border_causes_no_handover() {
    let mut sim = TestWorld::new(flat_world(""));
    let ada = sim.join("Ada", [63.0, 5.0]);
    for leg in 1..=10 {
        let to = Vec2::new(if leg % 2 == 0 { 61.0 } else { 67.0 }, 5.0 + leg as f32 * 4.0);
        sim[ada].send(Request::GoTo(point(to.x, to.y)));
        sim.until(|sim| sim[ada].position_xz() == to);
    }
    assert_eq!(sim.handover_count(ada), 0);
}

/// The harness itself checks that no two zones ever own the player.
#[test]
fn crossing_teleporting_and_disconnecting_within_a_few_ticks_applies_each_input_once() {
    for seed in 0..150 {
        let mut sim = TestWorld::with_disk(flat_world(""), MemoryBackend::default(), seed);
        let ada = sim.join("Ada", [63.0, 63.0]);
        let greeter = sim.join("Greeter", [165.0, 165.0]);
        sim.ticks(30);
        let loss_rate = if seed % 2 == 0 { 0.0 } else { 0.05 };
        sim.network.faults = NetworkFaults { delay_ms: seed % 5 * 30, loss_rate, ..NetworkFaults::default() };

        // Over a border, over another, into the pit, and four steps on from where it leads.
        let route = [
            (68.5, 63.0),
            (67.0, 68.5),
            (70.5, 70.5),
            (170.1, 170.0),
            (170.2, 170.0),
            (170.3, 170.0),
            (170.5, 170.0),
        ];
        for (number, (x, z)) in (0..).zip(route) {
            sim[ada].send(Request::MoveTo(point(x, z)));
            sim[ada].send(Request::animate(0, number as f32));
            let pause = sim.rng.u32(..2);
            sim.ticks(pause);
        }
        sim.leave(ada);
        sim.network.faults = NetworkFaults::default();
        sim.ticks(30);

        let seen = sim[greeter].animations_of(sim[ada].id());
        assert!(seen.is_sorted_by(|a, b| a < b), "seed {seed}: {seen:?}");
        assert_eq!(sim[greeter].position_of("Ada"), None, "seed {seed}");
        let secret = sim[ada].secret();
        let back = sim.log_in_again("Ada", &secret);
        assert_eq!(sim[back].position_xz(), Vec2::new(170.5, 170.0), "seed {seed}");
    }
}

#[test]
fn every_command_is_applied_once_and_in_order_through_handovers_and_network_faults() {
    for seed in 0..10 {
        let mut sim = TestWorld::with_disk(flat_world(""), MemoryBackend::default(), seed);
        let ada = sim.join("Ada", [128.0, 128.0]);
        sim.network.faults = NetworkFaults { delay_ms: 40, loss_rate: 0.02, ..NetworkFaults::default() };
        for number in 0..600 {
            let Vec2 { x, y } = Vec2::from_angle(number as f32 * 0.05);
            sim[ada].send(Request::Steer(point(x, y)));
            sim[ada].send(Request::animate(0, number as f32));
            sim.tick();
        }
        sim.ticks(30);
        assert!(sim.handover_count(ada) >= 8, "seed {seed}");
        assert_eq!(sim[ada].animations_of(sim[ada].id()), Vec::from_iter(0..600), "seed {seed}");
    }
}

#[test]
fn zones_wake_when_a_player_is_near_and_sleep_when_none_is() {
    let mut sim = TestWorld::new(flat_world(""));
    let awake = |sim: &TestWorld| -> Vec<_> {
        sim.zones.iter().filter(|(_, zone)| zone.poll_due_ms().is_some()).map(|(id, _)| *id).collect()
    };
    let ada = sim.join("Ada", [5.0, 5.0]);
    assert_eq!(awake(&sim), [zone(0, 0)]);

    sim[ada].send(Request::GoTo(point(190.0, 5.0)));
    sim.until(|sim| sim[ada].position_xz().x >= 60.0);
    assert_eq!(awake(&sim), [zone(0, 0), zone(1, 0)]);
    sim.until(|sim| awake(sim) == [zone(2, 0)]);

    sim.leave(ada);
    sim.until(|sim| awake(sim).is_empty());
}

#[test]
fn after_a_zone_is_lost_its_players_carry_on_from_their_last_accepted_position() {
    let mut sim = TestWorld::new(flat_world(r#"{ id = "s", npc = "statue", map = "field", at = [50, 30] }"#));
    let ada = sim.join("Ada", [55.0, 30.0]);
    let neighbour = sim.join("Neighbour", [66.0, 30.0]);
    sim[ada].send(Request::GoTo(point(58.0, 30.0)));
    sim.until(|sim| sim[ada].position_xz().x == 58.0);

    sim.zones.remove(&zone(0, 0));
    sim[ada].send(Request::say("Still here"));
    sim.ticks(10);

    assert_eq!(sim[neighbour].position_of("Ada"), Some(Vec2::new(58.0, 30.0)));
    assert_eq!(sim[neighbour].chat_lines(), ["Still here"]);
    assert_eq!((sim[ada].view.entities().count(), sim[ada].disconnect_reason()), (3, None));
}

#[test]
fn while_the_store_is_down_players_keep_running_and_are_handed_over_once_it_is_back() {
    let mut sim = TestWorld::new(flat_world(""));
    let ada = sim.join("Ada", [30.0, 30.0]);
    sim.network.faults.store_is_down = true;
    sim[ada].send(Request::GoTo(point(75.0, 30.0)));
    sim.ticks(95);
    assert_eq!((sim[ada].position_xz().x, sim.handover_count(ada)), (75.0, 0));

    sim.network.faults.store_is_down = false;
    sim.until(|sim| sim.handover_count(ada) == 1);
    assert_eq!(sim[ada].despawn_count(), 0);
}

#[test]
fn the_same_seed_gives_the_same_world() {
    let play = |seed| {
        let wolves = r#"{ id = "w", npc = "wolf", map = "field", at = [60, 30], count = 5 }"#;
        let mut sim = TestWorld::with_disk(flat_world(wolves), MemoryBackend::default(), seed);
        let ada = sim.join("Ada", [50.0, 30.0]);
        sim.network.faults = NetworkFaults { delay_ms: 80, loss_rate: 0.05, ..NetworkFaults::default() };
        sim[ada].send(Request::GoTo(point(75.0, 30.0)));
        sim.ticks(100);
        std::mem::take(&mut sim[ada].view_events)
    };
    assert_eq!(play(1), play(1));
    assert_ne!(play(1), play(2));
}

#[test]
fn a_command_that_keeps_killing_its_zone_is_given_up() {
    for hangs_up in [false, true] {
        let mut sim = TestWorld::new(flat_world(""));
        let ada = sim.join("Ada", [30.0, 30.0]);
        let bob = sim.join("Bob", [30.0, 30.0]);
        sim.crash_on_heading = Some(13.0);
        sim[ada].send(Request::Turn(13.0));
        sim[ada].has_hung_up = hangs_up;
        sim.ticks(150);

        sim[bob].send(Request::say("Back"));
        sim.ticks(2);
        assert_eq!(sim[bob].chat_lines(), ["Back"]);
        assert_eq!(
            (sim[bob].position_of("Ada").is_none(), !sim.sessions.contains_key(&ada)),
            (hangs_up, hangs_up)
        );
    }
}
