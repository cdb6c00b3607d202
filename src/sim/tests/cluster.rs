//! What players notice when nodes come and go. Connections go to `a`, `b` and `c` in turn.

use super::parties::add_to_party;
use crate::client::Request;
use crate::cluster::ClusterChange;
use crate::model::{AdminCommand, Envelope, Spawn, ToDirectory};
use crate::sim::arena::{DETERMINISTIC_COMBAT, arena};
use crate::sim::nodes::NodeFault;
use crate::sim::{ClientId, TestWorld, worlds};
use crate::wire::Hello;
use crate::wire::refused::Reason;

/// The players stand round a corner, in a zone of `a` and two others.
fn cluster_with_three_players() -> (TestWorld, [ClientId; 3]) {
    let mut sim = TestWorld::cluster(arena(DETERMINISTIC_COMBAT, &[("rat", [60.0, 66.0])]), 0);
    let players = [("Ada", [66.0, 62.0]), ("Bob", [62.0, 62.0]), ("Cy", [66.0, 66.0])]
        .map(|(name, at)| sim.join(name, at));
    sim.ticks(5);
    (sim, players)
}

fn kill_node(sim: &mut TestWorld, name: &str) {
    let node = sim.nodes().node_named(name);
    sim.nodes().node_faults.insert(node, NodeFault::Frozen);
    sim.ticks(25);
    sim.remove_node(node);
}

#[test]
fn when_the_leader_dies_the_others_play_on_and_its_player_comes_back_elsewhere() {
    let (mut sim, [ada, bob, cy]) = cluster_with_three_players();
    for guest in [bob, cy] {
        add_to_party(&mut sim, ada, guest);
    }
    sim.send_and_wait(ada, Request::Drop(sim[ada].stack("coin").portion(1))).unwrap();
    let secret = sim[ada].secret();
    let coins = sim[ada].count("coin");
    let bobs_id = sim[bob].id();

    kill_node(&mut sim, "a");
    sim.until(|sim| sim[cy].position_of("Ada").is_none() && sim[cy].view.party().members == ["Bob", "Cy"]);
    assert!(
        !sim.lookup().profile("Ada").unwrap().is_some_and(|it| serde_json::json!(it)["is_online"] == true)
    );
    sim.walk(bob, [61.0, 61.0]);
    sim.send_and_wait(bob, Request::Drop(sim[bob].stack("coin").portion(2))).unwrap();
    sim.send_and_tick(bob, Request::whisper("Cy", "Still there?"), 3);
    assert_eq!((sim[bob].id(), sim[cy].chat_lines()), (bobs_id, vec!["Still there?"]));
    assert!(sim.wake_zombies() > 0);

    let ada = sim.log_in_again("Ada", &secret);
    sim.ticks(2);
    let piles = sim[ada].view.entities().filter_map(|it| Some(it.pile.as_ref()?.count));
    assert_eq!(
        (piles.sum::<u32>(), sim[ada].count("coin"), sim[ada].position_xz()),
        (3, coins, [66.0, 62.0].into())
    );
}

#[test]
fn draining_every_node_in_turn_disconnects_nobody_and_nothing_flickers() {
    let (mut sim, players @ [ada, bob, _]) = cluster_with_three_players();
    add_to_party(&mut sim, ada, bob);
    for name in ["a", "b", "c"] {
        sim.change_cluster_map(&ClusterChange::Drain(name.parse().unwrap())).unwrap();
        let node = sim.nodes().node_named(name);
        let cluster_map = sim.nodes().cluster_map.clone();
        assert!(cluster_map.zones_of(node).next().is_none() && cluster_map.leader != node);
        sim.walk(ada, [58.0, 58.0]);
        sim.change_cluster_map(&ClusterChange::Undrain(name.parse().unwrap())).unwrap();
        sim.walk(ada, [70.0, 62.0]);
    }
    assert_eq!(
        players.map(|client| (sim[client].despawn_count(), sim[client].correction_count())),
        [(0, 0); 3]
    );
    sim.send_and_tick(bob, Request::tell_party("Together"), 2);
    assert_eq!((sim[ada].chat_lines(), sim.handover_count(ada)), (vec!["Together"], 6));
}

#[test]
fn a_presence_report_finds_a_logout_that_the_directory_never_heard_of() {
    let (mut sim, [ada, bob, _]) = cluster_with_three_players();
    sim.nodes().frame_loss = 1.0;
    sim.sessions.remove(&bob);
    sim.ticks(3);
    sim.nodes().frame_loss = 0.0;
    sim.request_presence();
    sim.ticks(2);
    assert_eq!(sim.send_and_wait(ada, Request::whisper("Bob", "Hello?")), Err(Reason::NotOnline));
}

#[test]
fn a_login_during_a_presence_request_is_in_the_report() {
    let (mut sim, _) = cluster_with_three_players();
    sim.network.faults.store_delay_ms = 150;
    let di = sim.send_hello(Hello::new("Di"), [60.0; 2]);
    sim.tick();
    sim.request_presence();
    sim.hubs.get_mut(&di.hub).unwrap().begin_tick(sim.now_ms);
    sim.run_until(sim.now_ms + 100);
    let hub = sim.hubs.get_mut(&di.hub).unwrap();
    hub.send_batches(sim.now_ms);
    let lists_her = |envelope| matches!(envelope, Envelope::Directory(ToDirectory::PresenceReport(_, all)) if all.iter().any(|it| it.session == di));
    assert!(hub.poll_outgoing().any(lists_her));
}

#[test]
fn item_changes_are_refused_while_the_store_is_down_and_work_again_after() {
    let (mut sim, [ada, ..]) = cluster_with_three_players();
    let coins = sim[ada].count("coin");
    let drop_one = Request::Drop(sim[ada].stack("coin").portion(1));
    sim.network.faults.store_is_down = true;
    sim.ticks(50);
    assert_eq!(sim.send_and_wait(ada, drop_one.clone()), Err(Reason::Busy));
    sim.walk(ada, [68.0, 60.0]);
    sim.network.faults.store_is_down = false;
    sim.ticks(15);
    assert_eq!((sim.send_and_wait(ada, drop_one), sim[ada].count("coin")), (Ok(()), coins - 1));
}

#[test]
fn a_zone_that_missed_its_new_spawns_gets_them_with_its_next_save() {
    let mut sim = TestWorld::cluster(worlds::flat_world(""), 0);
    let ada = sim.join("Ada", [150.0; 2]);
    let spawn = Spawn::new("new", "statue", "field", [152.0, 0.0, 150.0].into());
    let spawn = sim.world.locate(&spawn.map, spawn.position).zip(Some(spawn));
    sim.nodes().frame_loss = 1.0;
    sim.admin_command(AdminCommand::Spawn { id: "new".into(), spawn, overrides_files: true });
    sim.nodes().frame_loss = 0.0;
    sim.until(|sim| sim[ada].position_of("statue").is_some());
}

#[test]
fn a_player_that_stands_still_costs_other_nodes_a_few_bytes_a_tick() {
    let bytes_with = |players: usize| {
        let mut sim = TestWorld::cluster(worlds::flat_world(""), 0);
        for number in 0..players {
            _ = sim.join(&format!("P{number}"), [30.0; 2]);
        }
        sim.ticks(20);
        let before = sim.nodes().sent_bytes;
        sim.ticks(30);
        sim.nodes().sent_bytes - before
    };
    let each = (bytes_with(33) - bytes_with(3)) / 30 / 30 / 2;
    assert!((1..=8).contains(&each), "{each} bytes for each player, tick and node");
}

#[test]
fn a_hub_stops_waiting_for_a_zone_that_is_always_late_until_it_is_punctual_again() {
    let (mut sim, [ada, ..]) = cluster_with_three_players();
    let is_waiting_for_snapshots = |sim: &mut TestWorld| {
        sim.tick();
        !sim.hubs[&ada.hub].has_all_snapshots()
    };
    let b = sim.nodes().node_named("b");
    for _ in 0..2 {
        sim.nodes().node_faults.insert(b, NodeFault::Frozen);
        assert_eq!([(); 5].map(|()| is_waiting_for_snapshots(&mut sim)), [true, true, true, false, false]);
        sim.nodes().node_faults.clear();
        sim.ticks(10);
    }
}
