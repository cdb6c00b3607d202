//! The server's authority over movement.

use std::collections::VecDeque;

use glam::{Vec2, Vec3};

use crate::client::Request;
use crate::l2unity::{ClientPacket, ServerPacket};
use crate::sim::worlds::{RUN_SPEED_MPS, flat_world, world_from_ascii};
use crate::sim::{TestWorld, point};
use crate::wire::refused::Reason;

/// In cells of 8 m, so the border at X = 64 runs just east of the long wall.
const WALLED_MAP: [&str; 5] =
    [".......@....", ".......@.@@@", ".......@.@.@", ".......@.@@@", "............"];

#[test]
fn an_honest_player_with_300_ms_of_delay_and_2_s_stalls_is_never_corrected() {
    let mut sim = TestWorld::new(flat_world(""));
    let ada = sim.join("Ada", [128.0, 118.0]);
    let mut at = sim[ada].position_xz();
    let mut in_flight = VecDeque::new();
    for tick in 0..1200 {
        // Flat out, in a circle through four zones.
        at += Vec2::from_angle(tick as f32 * 0.05) * RUN_SPEED_MPS * 0.1;
        in_flight.push_back(at);
        let is_stalled = tick % 47 >= 27;
        while !is_stalled && in_flight.len() > 3 {
            let Vec2 { x, y } = in_flight.pop_front().unwrap();
            sim[ada].send(Request::MoveTo(point(x, y)));
        }
        sim.tick();
    }
    assert_eq!(sim[ada].correction_count(), 0);
    assert!(sim[ada].position_xz().distance(at) < 1.6 && sim.handover_count(ada) > 30);
}

#[test]
fn doubled_inputs_of_any_kind_gain_no_distance() {
    let cheats: [fn(f32) -> [Request; 2]; 4] = [
        |x| [Request::MoveTo(point(x + 0.5, 30.0)), Request::MoveTo(point(x + 1.0, 30.0))],
        |_| [Request::Steer(point(1e30, 0.0)), Request::Steer(point(2.0, 0.0))],
        |x| [Request::MoveTo(point(x + 0.5, 30.0)), Request::Steer(point(1.0, 0.0))],
        |x| [Request::MoveTo(point(x + 0.5, 30.0)), Request::GoTo(point(190.0, 30.0))],
    ];
    for cheat in cheats {
        let mut sim = TestWorld::new(flat_world(""));
        let ada = sim.join("Ada", [0.0, 30.0]);
        for _ in 0..300 {
            for request in cheat(sim[ada].position_xz().x) {
                sim[ada].send(request);
            }
            sim.tick();
        }
        let honest_m = 30.0 * RUN_SPEED_MPS;
        assert!(
            (honest_m * 0.95..honest_m * 1.06).contains(&sim[ada].position_xz().x),
            "{}",
            sim[ada].position_xz()
        );
    }
}

#[test]
fn a_position_too_far_away_behind_a_wall_or_off_the_map_is_corrected() {
    for (from, to) in [
        ([10.0, 10.0], [40.0, 10.0]),
        ([55.0, 4.0], [65.0, 4.0]),
        ([55.0, 4.0], [57.0, 4.0]),
        ([1.0, 1.0], [-1.0, 1.0]),
    ] {
        let mut sim = TestWorld::new(world_from_ascii(8.0, &WALLED_MAP, ""));
        let ada = sim.join("Ada", from);
        sim.ticks(100);
        sim[ada].send(Request::MoveTo(point(to[0], to[1])));
        sim.ticks(5);
        assert_eq!((sim[ada].position_xz(), sim[ada].correction_count()), (from.into(), 1), "to {to:?}");
    }
}

#[test]
fn a_player_cannot_fly() {
    let mut sim = TestWorld::new(flat_world(""));
    let ada = sim.join("Ada", [10.0, 10.0]);
    for (claimed, shown) in [(1.5, 1.5), (50.0, 0.0), (-1e30, 0.0)] {
        sim[ada].send(Request::MoveTo(Vec3::new(10.0, claimed, 10.0).into()));
        sim.tick();
        assert_eq!(sim[ada].view.me().unwrap().position().y, shown);
    }
}

#[test]
fn numbers_that_are_not_finite_are_refused_and_reach_nobody() {
    let mut sim = TestWorld::new(flat_world(""));
    let ada = sim.join("Ada", [10.0, 10.0]);
    let bob = sim.join("Bob", [10.0, 10.0]);
    sim[bob].sends_pings = false;
    sim[bob].view_events.clear();
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        let points = [Request::MoveTo, Request::Steer, Request::GoTo, Request::ShowDirection]
            .map(|kind| kind(point(10.0, bad)));
        for request in points.into_iter().chain([Request::Turn(bad), Request::animate(1, bad)]) {
            sim[ada].send(request);
        }
    }
    sim.ticks(5);
    assert_eq!(sim[ada].refusals(), [Reason::NotFinite; 18]);
    assert_eq!(sim[bob].view_events, []);
}

#[test]
fn a_destination_is_reached_round_walls_and_over_the_border_or_refused() {
    let mut sim = TestWorld::new(world_from_ascii(8.0, &WALLED_MAP, ""));
    let ada = sim.join("Ada", [52.0, 4.0]);
    sim[ada].send(Request::GoTo(point(84.0, 4.0)));
    while sim[ada].position_xz() != Vec2::new(84.0, 4.0) {
        let before = sim[ada].view.me().unwrap().position();
        sim.tick();
        assert!(sim[ada].position_xz() != Vec2::new(before.x, before.z));
        assert!(!sim.world.maps.all()[0].terrain.walk(before, sim[ada].position_xz()).blocked);
    }
    assert_eq!(sim.handover_count(ada), 1);

    sim[ada].send(Request::GoTo(point(84.0, 20.0)));
    sim.ticks(3);
    assert_eq!(
        (sim[ada].refusals(), sim[ada].position_xz()),
        (vec![Reason::Unreachable], Vec2::new(84.0, 4.0))
    );
}

#[test]
fn steering_slides_along_a_wall_and_stops_when_told() {
    let mut sim = TestWorld::new(world_from_ascii(8.0, &WALLED_MAP, ""));
    let ada = sim.join("Ada", [54.0, 4.0]);
    sim[ada].send(Request::Steer(point(1.0, 1.0)));
    sim.ticks(40);
    sim[ada].send(Request::Steer(point(0.0, 0.0)));
    sim.tick();
    let stopped = sim[ada].position_xz();
    sim.ticks(10);
    assert!((55.6..56.0).contains(&stopped.x) && stopped.y > 18.0, "{stopped}");
    assert_eq!((sim[ada].position_xz(), sim[ada].view.me().unwrap().pose.unwrap().course), (stopped, 0));
}

#[test]
fn an_l2unity_client_that_jumps_ahead_is_caught_up_with_at_a_run_and_one_in_a_sealed_room_is_expelled() {
    let mut sim = TestWorld::new(world_from_ascii(8.0, &WALLED_MAP, ""));
    let ada = sim.join("Ada", [70.0, 12.0]);
    let lin = sim.join_l2("Lin", [68.0, 20.0]);
    sim[lin].send_l2(ClientPacket::RequestMove { x: 68.0, y: 0.0, z: 4.0 });
    sim.ticks(10);
    assert!(sim[ada].position_of("Lin").unwrap().y > 14.0);
    sim.until(|sim| sim[ada].position_of("Lin") == Some(Vec2::new(68.0, 4.0)));

    sim[lin].send_l2(ClientPacket::RequestMove { x: 84.0, y: 0.0, z: 20.0 });
    sim.until(|sim| sim[ada].position_of("Lin").is_none());
    let why = "Disconnected: the client's position stayed apart from the server's";
    assert_eq!(
        sim[lin].l2_packets.last(),
        Some(&ServerPacket::Message { sender: String::new(), text: why.into() })
    );
}

#[test]
fn a_long_stride_over_a_warp_takes_it_and_one_past_its_corner_does_not() {
    for (to, ends) in [([15.0, 100.0], [10.0, 10.0]), ([10.0, 106.0], [10.0, 106.0])] {
        let mut sim = TestWorld::new(flat_world(""));
        let ada = sim.join("Ada", [5.0, 100.0]);
        sim.ticks(30);
        sim[ada].send(Request::MoveTo(point(to[0], to[1])));
        sim.ticks(3);
        assert_eq!(sim[ada].position_xz(), ends.into());
    }
}

#[test]
fn an_honest_runner_is_not_corrected_for_the_time_that_a_stalled_disk_or_a_lost_zone_costs_it() {
    for loses_zone in [false, true] {
        let mut sim = TestWorld::new(flat_world(""));
        let ada = sim.join("Ada", [60.0, 30.0]);
        for tick in 1..=250 {
            sim.network.faults.store_delay_ms = if (15..25).contains(&tick) { 6000 } else { 0 };
            sim.network.faults.store_is_down = (25..75).contains(&tick);
            if loses_zone && tick == 15 {
                sim.zones.clear();
            }
            sim[ada].send(Request::MoveTo(point(60.0 + tick as f32 * 0.5, 30.0)));
            sim.tick();
        }
        assert_eq!((sim[ada].correction_count(), sim[ada].position_xz().x), (0, 185.0));
    }
}
