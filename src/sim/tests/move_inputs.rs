//! Numbered movement inputs, their acknowledgements, and the tick in frames.

use glam::{Vec2, Vec3};

use crate::client::Request;
use crate::sim::worlds::{RUN_SPEED_MPS, flat_world, world_from_ascii};
use crate::sim::{ClientId, TestWorld, point};
use crate::wire::Hello;
use crate::wire::refused::Reason;

/// One tick's run towards the east.
const STRIDE: Vec3 = Vec3::new(0.5, 0.0, 0.0);

fn send_input(sim: &mut TestWorld, client: ClientId, number: u32, offset: Vec3) {
    let last_received_tick = sim[client].view.tick();
    sim[client].send(Request::move_by(number, offset, last_received_tick));
}

fn move_by(sim: &mut TestWorld, client: ClientId, number: u32, offset: Vec3) {
    send_input(sim, client, number, offset);
    sim.until(|sim| sim[client].view.acknowledged_input() == Some(number));
}

#[test]
fn the_pose_is_always_the_result_of_the_acknowledged_input_across_a_border_and_the_wrap() {
    let mut sim = TestWorld::cluster(flat_world(""), 0);
    sim.network.faults.delay_ms = 60;
    let ada = sim.join("Ada", [50.0, 30.0]);
    sim.ticks(10);
    let first = u32::MAX - 20;
    for count in 0..100 {
        if count < 60 {
            send_input(&mut sim, ada, first.wrapping_add(count), STRIDE);
        }
        sim.tick();
        let applied = sim[ada].view.acknowledged_input().map_or(0, |last| last.wrapping_sub(first) + 1);
        assert_eq!(sim[ada].position_xz(), Vec2::new(50.0 + 0.5 * applied as f32, 30.0));
    }
    assert_eq!((sim[ada].position_xz().x, sim.handover_count(ada)), (80.0, 1));
}

#[test]
fn frames_carry_the_tick_if_asked_and_a_still_world_sends_none() {
    let mut sim = TestWorld::new(flat_world(""));
    let bob = sim.enter_world(Hello::new("Bob").with_ticks(), [32.0, 30.0]);
    let cy = sim.join("Cy", [34.0, 30.0]);
    let ada = sim.join("Ada", [30.0, 30.0]);
    sim[ada].sends_pings = false;
    let tick = sim.now_ms / 100;
    move_by(&mut sim, ada, 1, STRIDE);
    assert_eq!([ada, bob, cy].map(|client| sim[client].view.tick()), [tick, tick, 0]);
    assert_eq!(sim[ada].me().pose.unwrap().direction(), Some(90.0));
    move_by(&mut sim, ada, 2, Vec3::ZERO);
    assert_eq!(sim[ada].me().pose.unwrap().direction(), None);

    let bytes_read = sim[ada].bytes_read;
    sim.ticks(20);
    assert_eq!(sim[ada].bytes_read, bytes_read);
}

#[test]
fn inputs_that_arrive_unevenly_are_seen_as_an_even_run() {
    let mut sim = TestWorld::new(flat_world(""));
    let ada = sim.join("Ada", [30.0, 30.0]);
    let bob = sim.join("Bob", [35.0, 32.0]);
    sim.ticks(10);
    let mut numbers = 1..;
    for arrivals in [1, 2, 0, 1, 2, 1, 0, 2, 0, 1] {
        let before = sim[bob].position_of("Ada").unwrap();
        for number in numbers.by_ref().take(arrivals) {
            send_input(&mut sim, ada, number, STRIDE);
        }
        sim.tick();
        assert_eq!(sim[bob].position_of("Ada").unwrap() - before, Vec2::new(0.5, 0.0));
    }
}

#[test]
fn long_or_many_inputs_gain_no_distance() {
    for (per_tick, length_m) in [(1, 1.0), (1, f32::MAX), (10, 0.5)] {
        let mut sim = TestWorld::new(flat_world(""));
        let ada = sim.join("Ada", [0.0, 30.0]);
        for _ in 0..200 {
            for _ in 0..per_tick {
                send_input(&mut sim, ada, 1, Vec3::X * length_m);
            }
            sim.tick();
        }
        let honest_m = 20.0 * RUN_SPEED_MPS;
        assert!(
            (honest_m..honest_m * 1.07).contains(&sim[ada].position_xz().x),
            "{}",
            sim[ada].position_xz()
        );
    }
}

#[test]
fn an_input_stops_at_a_wall_and_goes_round_a_corner_that_it_cuts() {
    let mut sim =
        TestWorld::new(world_from_ascii(1.0, &["....@...", "....@...", "....@...", "........"], ""));
    let ada = sim.join("Ada", [3.75, 0.5]);
    sim.ticks(5);
    move_by(&mut sim, ada, 1, Vec3::new(1.5, 0.0, 0.0));
    assert!(sim[ada].position_xz().abs_diff_eq(Vec2::new(3.975, 0.5), 0.01));

    sim.walk(ada, [3.875, 2.625]);
    sim.ticks(10);
    move_by(&mut sim, ada, 2, Vec3::new(0.5, 0.0, 0.5));
    assert_eq!(sim[ada].position_xz(), Vec2::new(4.375, 3.125));
}

#[test]
fn inputs_from_before_a_warp_move_nothing_after_it() {
    let mut sim = TestWorld::new(flat_world(""));
    let ada = sim.join("Ada", [69.75, 72.0]);
    sim.ticks(30);
    for number in 1..=4 {
        send_input(&mut sim, ada, number, STRIDE);
    }
    sim.until(|sim| sim[ada].view.acknowledged_input() == Some(4));
    assert_eq!(sim[ada].position_xz(), Vec2::new(170.0, 170.0));
    move_by(&mut sim, ada, 5, STRIDE);
    assert_eq!(sim[ada].position_xz(), Vec2::new(170.5, 170.0));
}

#[test]
fn a_stop_leaves_a_turn_and_a_route_alone_and_a_step_ends_a_route() {
    let mut sim = TestWorld::new(flat_world(""));
    let ada = sim.join("Ada", [30.0, 30.0]);
    sim[ada].send(Request::Turn(180.0));
    move_by(&mut sim, ada, 0, Vec3::ZERO);
    assert_eq!(sim[ada].me().pose.unwrap().heading, 180);

    sim[ada].send(Request::GoTo(point(30.0, 50.0)));
    move_by(&mut sim, ada, 1, Vec3::ZERO);
    sim.until(|sim| sim[ada].position_xz().y > 35.0);
    move_by(&mut sim, ada, 2, STRIDE);
    let at = sim[ada].position_xz();
    sim.ticks(10);
    assert_eq!((sim[ada].position_xz(), at.x), (at, 30.5));
}

#[test]
fn an_input_that_is_not_finite_is_refused_and_acknowledged() {
    let mut sim = TestWorld::new(flat_world(""));
    let ada = sim.join("Ada", [30.0, 30.0]);
    move_by(&mut sim, ada, 0, Vec3::NAN);
    assert_eq!((sim[ada].refusals(), sim[ada].position_xz()), (vec![Reason::NotFinite], Vec2::splat(30.0)));
}
