//! Moves that are held back, for their distance or for a client's budget.

use std::collections::BTreeMap;

use crate::client::{News, Request};
use crate::l2unity::ServerPacket;
use crate::sim::worlds::{VIEW_RADIUS_M, flat_world_with_settings};
use crate::sim::{ClientId, TestWorld, point};
use crate::wire::{self, Hello};

/// Joins players in a row, one every 30 cm, going east from the first.
fn join_in_a_row(sim: &mut TestWorld, count: usize) -> Vec<ClientId> {
    let send_hello =
        |number| sim.send_hello(Hello::new(&format!("P{number}")), [55.0 + number as f32 * 0.3, 30.0]);
    let line: Vec<_> = (0..count).map(send_hello).collect();
    sim.until(|sim| line.iter().all(|client| sim[*client].view.entities().count() == count));
    line
}

/// Has the runners run a metre north and south, and returns how many moves of each the watcher is told of.
fn run_and_count_moves(
    sim: &mut TestWorld,
    watcher: ClientId,
    runners: &[ClientId],
    ticks: usize,
) -> Vec<usize> {
    let before = sim[watcher].view_events.len();
    let mut moves = BTreeMap::<i32, usize>::new();
    for tick in 0..ticks {
        let way = point(0.0, if tick % 10 < 5 { 0.5 } else { -0.5 });
        for client in runners.iter() {
            sim[*client].send(Request::Steer(way));
        }
        sim.tick();
    }
    for news in &sim[watcher].view_events[before..] {
        if let News::Moved(id) = news {
            *moves.entry(*id).or_default() += 1;
        }
    }
    runners.iter().map(|client| moves.get(&sim[*client].id()).copied().unwrap_or(0)).collect()
}

#[track_caller]
fn assert_views_converge(sim: &mut TestWorld, players: &[ClientId]) {
    for client in players.iter() {
        sim[*client].send(Request::Steer(point(0.0, 0.0)));
    }
    sim.ticks(100);
    for (viewer, other) in players.iter().flat_map(|a| players.iter().map(|b| (&sim[*a], &sim[*b]))) {
        match viewer.view.get(other.id()) {
            // Each hub has slots of its own.
            Some(shown) => assert_eq!(*shown, wire::Entity { slot: shown.slot, ..other.me().clone() }),
            None => assert!(viewer.position_xz().distance(other.position_xz()) > VIEW_RADIUS_M - 0.03),
        }
    }
}

#[test]
fn moves_come_at_a_half_and_a_quarter_of_the_rate_with_distance_and_the_last_is_exact() {
    let mut sim = TestWorld::new(flat_world_with_settings("full_rate_m = 6"));
    let players = [60, 62, 69, 76].map(|x| sim.join(&format!("At{x}"), [x as f32, 30.0]));
    let lin = sim.join_l2("Lin", [60.0, 30.0]);
    assert_eq!(run_and_count_moves(&mut sim, players[0], &players, 40), [40, 40, 20, 10]);

    // The runner stops between two updates.
    run_and_count_moves(&mut sim, players[0], &players, 2);
    assert_views_converge(&mut sim, &players);
    let far = &sim[players[3]];
    let last = sim[lin].l2_packets.iter().rev().find_map(|packet| match packet {
        ServerPacket::ObjectPosition { id, z, .. } if *id == far.id() => Some(*z),
        _ => None,
    });
    assert!((last.unwrap() - far.position_xz().y).abs() < 0.02);
}

#[test]
fn a_distant_speaker_is_heard_at_once_and_shown_where_it_is() {
    let mut sim = TestWorld::new(flat_world_with_settings("full_rate_m = 2"));
    let ada = sim.join("Ada", [30.0, 30.0]);
    let bob = sim.join("Bob", [45.0, 30.0]);
    sim[bob].send(Request::Steer(point(0.0, 1.0)));
    sim[bob].send(Request::say("Hello"));
    sim.tick();
    assert_eq!(
        (sim[ada].chat_lines(), sim[ada].position_of("Bob")),
        (vec!["Hello"], Some(sim[bob].position_xz()))
    );
}

#[test]
fn a_budget_holds_and_goes_to_the_nearest_first_and_starves_nobody() {
    let mut sim = TestWorld::new(flat_world_with_settings("view_bytes_per_s = 1000"));
    let line = join_in_a_row(&mut sim, 60);
    let before = sim[line[0]].bytes_read;
    let moves = run_and_count_moves(&mut sim, line[0], &line, 100);

    // Each tick also has its framing, and its last update may overshoot.
    let bytes = sim[line[0]].bytes_read - before;
    assert!((100 * 100..100 * 120).contains(&bytes), "{bytes} bytes");
    let thirds: Vec<usize> = moves.chunks(20).map(|third| third.iter().sum()).collect();
    assert!(moves[0] == 100 && thirds[0] > thirds[1] && thirds[1] > thirds[2], "{moves:?}");
    assert!(moves.iter().all(|count| *count >= 4), "{moves:?}");
    assert_views_converge(&mut sim, &line);
}

#[test]
fn a_crowd_is_announced_over_several_ticks_from_the_nearest_outwards() {
    let mut sim = TestWorld::new(flat_world_with_settings("view_bytes_per_s = 3000"));
    let line = join_in_a_row(&mut sim, 40);
    let ada = sim.join("Ada", [54.0, 30.0]);
    assert!(sim[ada].view.entities().count() < 10);

    sim.until(|sim| sim[ada].view.entities().count() == 41);
    let appeared = sim[ada]
        .view_events
        .iter()
        .filter_map(|news| if let News::Appeared(id) = news { Some(*id) } else { None });
    assert_eq!(
        Vec::from_iter(appeared),
        Vec::from_iter([ada].iter().chain(&line).map(|client| sim[*client].id()))
    );
}

#[test]
fn near_moves_are_shown_while_a_crowd_is_announced_however_long_the_server_has_run() {
    let mut sim = TestWorld::new(flat_world_with_settings("view_bytes_per_s = 3000"));
    let line = join_in_a_row(&mut sim, 40);
    sim.ticks(200);
    let ada = sim.join("Ada", [55.0, 30.0]);
    let moves = run_and_count_moves(&mut sim, ada, &line[..1], 6);
    assert!(moves[0] >= 2 && sim[ada].view.entities().count() < 41, "{moves:?}");
}

#[test]
fn no_last_move_is_lost_in_a_crowd_that_mills_over_borders_stalls_and_leaves() {
    for settings in ["full_rate_m = 4", "view_bytes_per_s = 1000", "full_rate_m = 4, view_bytes_per_s = 1500"]
    {
        let mut sim = TestWorld::new(flat_world_with_settings(settings));
        let mut crowd = join_in_a_row(&mut sim, 50);
        for tick in 0..200 {
            let client = crowd[sim.rng.usize(..crowd.len())];
            let x = sim.rng.f32();
            let z = sim.rng.f32();
            sim[client].send(Request::GoTo(point(40.0 + x * 50.0, 30.0 + z * 50.0)));
            sim[crowd[0]].read_bytes_per_write = if tick % 40 < 15 { 0 } else { usize::MAX };
            if tick % 50 == 20 {
                sim.leave(crowd.pop().unwrap());
                crowd.insert(1, sim.join(&format!("Late{tick}"), [60.0, 40.0]));
            }
            sim.tick();
        }
        assert_views_converge(&mut sim, &crowd);
    }
}
