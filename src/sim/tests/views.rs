//! Who sees whom.

use std::f32::consts::TAU;

use glam::Vec2;

use crate::client::{News, Request};
use crate::l2unity::{ClientPacket, ServerPacket};
use crate::sim::worlds::{VIEW_RADIUS_M, flat_world};
use crate::sim::{ClientId, TestWorld, point};
use crate::wire::{notice, refused};

/// Checks each player's view by brute force against where the others say that they are.
fn assert_views_are_exact(sim: &TestWorld, players: &[ClientId]) {
    const ROUNDING_M: f32 = 0.03;
    for (viewer, other) in players.iter().flat_map(|a| players.iter().map(|b| (&sim[*a], &sim[*b]))) {
        let distance_m = viewer.position_xz().distance(other.position_xz());
        match viewer.view.get(other.id()) {
            Some(shown) => {
                assert!(
                    distance_m <= VIEW_RADIUS_M * 1.1 + ROUNDING_M,
                    "one {distance_m} m away is still shown"
                );
                assert_eq!(shown, other.view.me().unwrap());
            }
            None => assert!(distance_m >= VIEW_RADIUS_M - ROUNDING_M, "one {distance_m} m away is not shown"),
        }
    }
}

#[test]
fn players_leave_and_enter_the_view_at_the_same_distance_in_eight_directions_from_a_corner() {
    let mut sim = TestWorld::new(flat_world(""));
    let players: Vec<_> = (0..9).map(|number| sim.join(&format!("P{number}"), [128.0, 64.0])).collect();
    let watcher = players[0];
    let runners = &players[1..];

    for (sense, in_view) in [(1.0, 1), (-1.0, 9)] {
        for (eighth, runner) in runners.iter().enumerate() {
            let Vec2 { x, y } = Vec2::from_angle(eighth as f32 * TAU / 8.0) * sense;
            sim[*runner].send(Request::Steer(point(x, y)));
        }
        for _ in 0..70 {
            sim.tick();
            assert_views_are_exact(&sim, &players);
        }
        assert_eq!(sim[watcher].view.entities().count(), in_view);
    }
    assert_eq!(sim[watcher].despawn_count(), 8);
}

#[test]
fn the_views_of_a_milling_crowd_equal_a_brute_force_check() {
    let mut sim = TestWorld::new(flat_world(""));
    let players: Vec<_> = (0..150)
        .map(|number| sim.send_hello(crate::wire::Hello::new(&format!("P{number}")), [128.0, 128.0]))
        .collect();
    sim.until(|sim| players.iter().all(|client| sim[*client].view.entities().count() == 150));

    for _ in 0..200 {
        for _ in 0..5 {
            let client = players[sim.rng.usize(..150)];
            let x = sim.rng.f32();
            let z = sim.rng.f32();
            sim[client].send(Request::GoTo(point(88.0 + x * 80.0, 88.0 + z * 80.0)));
        }
        sim.tick();
        assert_views_are_exact(&sim, &players);
    }
    assert!(players.iter().map(|client| sim.handover_count(*client)).sum::<usize>() > 150);
}

#[test]
fn views_follow_a_teleport_with_no_further_input() {
    for (pit, map, landing) in
        [([72.0, 72.0], "field", [170.0, 170.0]), ([10.0, 100.0], "cellar", [10.0, 10.0])]
    {
        let mut sim = TestWorld::new(flat_world(""));
        let [first, second, stayer] =
            ["First", "Second", "Stayer"].map(|name| sim.join(name, [pit[0], pit[1] + 6.0]));
        // On the field, at the same X and Z as the cellar's landing.
        let above = sim.join("Above", [10.0, 10.0]);

        // The far zone has to start, and then to claim: two slow commits.
        sim.network.faults.store_delay_ms = 250;
        for client in [first, second] {
            sim[client].send(Request::GoTo(point(pit[0], pit[1])));
            for _ in 0..30 {
                sim.tick();
                assert!(sim[client].view.me().is_some());
            }
        }

        assert_eq!(sim[first].position_of("Second"), Some(landing.into()));
        assert_eq!(sim[second].position_of("First"), Some(landing.into()));
        assert_eq!(sim[second].view.world().unwrap().map.as_ref().unwrap().id, map);
        assert_eq!(
            [first, second, stayer, above].map(|client| sim[client].view.entities().count()),
            [2, 2, 1, 1]
        );
        let shown = sim[first]
            .notices(|it| if let notice::Kind::OnScreen(text) = it { Some(text.as_str()) } else { None });
        assert_eq!(shown, if map == "cellar" { vec!["Thud."] } else { vec![] });
    }
}

#[test]
fn a_moving_entity_costs_at_most_eight_bytes_an_update_and_a_still_one_nothing() {
    let mut sim = TestWorld::new(flat_world(""));
    let watcher = sim.join("Watcher", [30.0, 30.0]);
    let runner = sim.join("Runner", [30.0, 30.0]);
    sim[watcher].sends_pings = false;
    sim.ticks(2);
    let bytes_before = sim[watcher].bytes_read;
    let news_before = sim[watcher].view_events.len();
    sim.ticks(20);
    assert_eq!(sim[watcher].bytes_read, bytes_before);

    // The worst case: alone in each frame, so that it bears the framing too, and always turning.
    for step in 0..100 {
        let Vec2 { x, y } = Vec2::from_angle(step as f32 * 0.1);
        sim[runner].send(Request::Steer(point(x, y)));
        sim.tick();
    }
    let updates =
        sim[watcher].view_events[news_before..].iter().filter(|news| matches!(news, News::Moved(_))).count();
    let bytes = sim[watcher].bytes_read - bytes_before;
    assert_eq!(updates, 100);
    assert!(bytes <= 8 * updates, "{bytes} bytes");
}

#[test]
fn each_protocol_sees_what_the_other_does_across_a_border() {
    let mut sim = TestWorld::new(flat_world(""));
    let native = sim.join("Ada", [62.0, 30.0]);
    let l2 = sim.join_l2("Lin", [66.0, 30.0]);
    let ada = sim[native].id();
    let lin = sim[native].view.named("Lin").unwrap().id;
    sim.ticks(10);

    sim[l2].send_l2(ClientPacket::RequestMove { x: 67.0, y: 0.0, z: 31.0 });
    sim[l2].send_l2(ClientPacket::RequestRotate { angle: 90.0 });
    sim[l2].send_l2(ClientPacket::RequestMoveDirection { x: -1.0, y: 0.0, z: 0.0 });
    sim[l2].send_l2(ClientPacket::RequestAnim { anim: 2, value: 7.0 });
    sim[l2].send_l2(ClientPacket::RequestSetTarget { target: ada });
    sim[l2].l2_packets.clear();
    for request in [
        Request::MoveTo(point(61.0, 29.0)),
        Request::Turn(180.0),
        Request::Target(lin),
        Request::animate(3, 1.0),
    ] {
        sim[native].send(request);
    }
    sim.tick();

    let seen = sim[native].view.get(lin).unwrap();
    let pose = sim[native].view.get(lin).unwrap().pose.unwrap();
    assert_eq!(
        (sim[native].position_of("Lin"), pose.heading, pose.direction(), seen.target),
        (Some(Vec2::new(67.0, 31.0)), 90, Some(270.0), ada)
    );
    assert_eq!(sim[native].animations_of(lin), [7]);
    assert_eq!(
        sim[l2].l2_packets,
        [
            ServerPacket::ObjectPosition { id: ada, x: 61.0, y: 0.0, z: 29.0 },
            ServerPacket::ObjectRotation { id: ada, angle: 180.0 },
            ServerPacket::EntitySetTarget { id: ada, target: lin },
            ServerPacket::ObjectAnimation { id: ada, anim: 3, value: 1.0 },
        ]
    );
}

#[test]
fn only_what_is_in_view_can_be_targeted() {
    let mut sim = TestWorld::new(flat_world(""));
    let ada = sim.join("Ada", [30.0, 30.0]);
    let bob = sim.join("Bob", [40.0, 30.0]);
    let target = sim[bob].id();
    sim[ada].send(Request::Target(target));
    sim.until(|sim| sim[ada].view.me().unwrap().target == target);

    sim[bob].send(Request::Steer(point(1.0, 0.0)));
    sim.until(|sim| sim[ada].view.me().unwrap().target == 0);
    sim[ada].send(Request::Target(target));
    sim.ticks(2);
    assert_eq!(
        (sim[ada].position_of("Bob"), sim[ada].refusals()),
        (None, vec![refused::Reason::UnknownTarget])
    );
}
