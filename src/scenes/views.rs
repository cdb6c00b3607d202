//! Who sees whom.

use std::f32::consts::TAU;

use glam::Vec2;

use super::worlds::{VIEW_M, field};
use super::{Stage, Who, point};
use crate::client::{News, Request};
use crate::l2unity::{ClientPacket, ServerPacket};
use crate::wire::{notice, refused};

/// Holds each player's view to a brute-force check against where the others say that they are.
fn assert_views_are_exact(stage: &Stage, players: &[Who]) {
    const ROUNDING_M: f32 = 0.03;
    for (viewer, other) in players.iter().flat_map(|a| players.iter().map(|b| (&stage[*a], &stage[*b]))) {
        let distance_m = viewer.at().distance(other.at());
        match viewer.view.get(other.id()) {
            Some(shown) => {
                assert!(distance_m <= VIEW_M * 1.1 + ROUNDING_M, "one {distance_m} m away is still shown");
                assert_eq!(shown, other.view.me().unwrap());
            }
            None => assert!(distance_m >= VIEW_M - ROUNDING_M, "one {distance_m} m away is not shown"),
        }
    }
}

#[test]
fn players_leave_and_enter_the_view_at_the_same_distance_in_eight_directions_from_a_corner() {
    let mut stage = Stage::new(field(""));
    let players: Vec<_> = (0..9).map(|number| stage.join(&format!("P{number}"), [128.0, 64.0])).collect();
    let (watcher, runners) = (players[0], &players[1..]);

    for (sense, in_view) in [(1.0, 1), (-1.0, 9)] {
        for (eighth, runner) in runners.iter().enumerate() {
            let Vec2 { x, y } = Vec2::from_angle(eighth as f32 * TAU / 8.0) * sense;
            stage[*runner].send(Request::Steer(point(x, y)));
        }
        for _ in 0..70 {
            stage.tick();
            assert_views_are_exact(&stage, &players);
        }
        assert_eq!(stage[watcher].view.entities().count(), in_view);
    }
    assert_eq!(stage[watcher].vanishings(), 8);
}

#[test]
fn the_views_of_a_milling_crowd_equal_a_brute_force_check() {
    let mut stage = Stage::new(field(""));
    let players: Vec<_> = (0..150)
        .map(|number| stage.knock(crate::wire::Hello::new(&format!("P{number}")), [128.0, 128.0]))
        .collect();
    stage.until(|stage| players.iter().all(|who| stage[*who].view.entities().count() == 150));

    for _ in 0..200 {
        for _ in 0..5 {
            let (who, x, z) = (players[stage.rng.usize(..150)], stage.rng.f32(), stage.rng.f32());
            stage[who].send(Request::GoTo(point(88.0 + x * 80.0, 88.0 + z * 80.0)));
        }
        stage.tick();
        assert_views_are_exact(&stage, &players);
    }
    assert!(players.iter().map(|who| stage.handovers(*who)).sum::<usize>() > 150);
}

#[test]
fn views_follow_a_teleport_with_no_further_input() {
    for (pit, map, landing) in
        [([72.0, 72.0], "field", [170.0, 170.0]), ([10.0, 100.0], "cellar", [10.0, 10.0])]
    {
        let mut stage = Stage::new(field(""));
        let [first, second, stayer] =
            ["First", "Second", "Stayer"].map(|name| stage.join(name, [pit[0], pit[1] + 6.0]));
        // On the field, at the same X and Z as the cellar's landing.
        let above = stage.join("Above", [10.0, 10.0]);

        // The far zone has to start, and then to claim: two slow commits.
        stage.post.weather.store_delay_ms = 250;
        for who in [first, second] {
            stage[who].send(Request::GoTo(point(pit[0], pit[1])));
            for _ in 0..30 {
                stage.tick();
                assert!(stage[who].view.me().is_some());
            }
        }

        assert_eq!(stage[first].sees("Second"), Some(landing.into()));
        assert_eq!(stage[second].sees("First"), Some(landing.into()));
        assert_eq!(stage[second].view.world().unwrap().map.as_ref().unwrap().id, map);
        assert_eq!(
            [first, second, stayer, above].map(|who| stage[who].view.entities().count()),
            [2, 2, 1, 1]
        );
        let shown = stage[first]
            .notices(|it| if let notice::Kind::OnScreen(text) = it { Some(text.as_str()) } else { None });
        assert_eq!(shown, if map == "cellar" { vec!["Thud."] } else { vec![] });
    }
}

#[test]
fn a_moving_entity_costs_at_most_eight_bytes_an_update_and_a_still_one_nothing() {
    let mut stage = Stage::new(field(""));
    let (watcher, runner) = (stage.join("Watcher", [30.0, 30.0]), stage.join("Runner", [30.0, 30.0]));
    stage[watcher].pings = false;
    stage.ticks(2);
    let (bytes_before, news_before) = (stage[watcher].bytes_read, stage[watcher].news.len());
    stage.ticks(20);
    assert_eq!(stage[watcher].bytes_read, bytes_before);

    // The worst case: alone in each frame, so that it bears the framing too, and always turning.
    for step in 0..100 {
        let Vec2 { x, y } = Vec2::from_angle(step as f32 * 0.1);
        stage[runner].send(Request::Steer(point(x, y)));
        stage.tick();
    }
    let updates =
        stage[watcher].news[news_before..].iter().filter(|news| matches!(news, News::Moved(_))).count();
    let bytes = stage[watcher].bytes_read - bytes_before;
    assert_eq!(updates, 100);
    assert!(bytes <= 8 * updates, "{bytes} bytes");
}

#[test]
fn each_protocol_sees_what_the_other_does_across_a_border() {
    let mut stage = Stage::new(field(""));
    let (native, l2) = (stage.join("Ada", [62.0, 30.0]), stage.join_l2("Lin", [66.0, 30.0]));
    let (ada, lin) = (stage[native].id(), stage[native].view.named("Lin").unwrap().id);
    stage.ticks(10);

    stage[l2].send_l2(ClientPacket::RequestMove { x: 67.0, y: 0.0, z: 31.0 });
    stage[l2].send_l2(ClientPacket::RequestRotate { angle: 90.0 });
    stage[l2].send_l2(ClientPacket::RequestMoveDirection { x: -1.0, y: 0.0, z: 0.0 });
    stage[l2].send_l2(ClientPacket::RequestAnim { anim: 2, value: 7.0 });
    stage[l2].send_l2(ClientPacket::RequestSetTarget { target: ada });
    stage[l2].packets.clear();
    for request in [
        Request::MoveTo(point(61.0, 29.0)),
        Request::Turn(180.0),
        Request::Target(lin),
        Request::animate(3, 1.0),
    ] {
        stage[native].send(request);
    }
    stage.tick();

    let (seen, pose) =
        (stage[native].view.get(lin).unwrap(), stage[native].view.get(lin).unwrap().pose.unwrap());
    assert_eq!(
        (stage[native].sees("Lin"), pose.heading, pose.direction(), seen.target),
        (Some(Vec2::new(67.0, 31.0)), 90, Some(270.0), ada)
    );
    assert_eq!(stage[native].animations_of(lin), [7]);
    assert_eq!(
        stage[l2].packets,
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
    let mut stage = Stage::new(field(""));
    let (ada, bob) = (stage.join("Ada", [30.0, 30.0]), stage.join("Bob", [40.0, 30.0]));
    let target = stage[bob].id();
    stage[ada].send(Request::Target(target));
    stage.until(|stage| stage[ada].view.me().unwrap().target == target);

    stage[bob].send(Request::Steer(point(1.0, 0.0)));
    stage.until(|stage| stage[ada].view.me().unwrap().target == 0);
    stage[ada].send(Request::Target(target));
    stage.ticks(2);
    assert_eq!((stage[ada].sees("Bob"), stage[ada].refusals()), (None, vec![refused::Reason::UnknownTarget]));
}
