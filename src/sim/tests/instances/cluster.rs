//! Instances on several nodes.

use std::collections::BTreeSet;

use super::*;
use crate::cluster::ClusterChange;

/// A cluster with a player in each of twelve instances. Also returns the players whose sessions are on the node `a`.
fn twelve_instances(content: Content) -> (TestWorld, Vec<ClientId>) {
    let mut sim = TestWorld::cluster(content, 0);
    sim.ticks(20);
    let join = |number: u8| {
        sim.client_address[3] += 1;
        sim.join_in_crypt(&format!("P{number}"), &number.to_string())
    };
    let mut players: Vec<_> = (0..12).map(join).collect();
    let node = sim.nodes().node_named("a");
    players.retain(|client| client.hub.node == node);
    (sim, players)
}

fn nodes_with_instances(sim: &mut TestWorld) -> BTreeSet<String> {
    let cluster_map = sim.nodes().cluster_map.clone();
    let zones = sim.zones.keys().filter(|zone| zone.space.instance.is_some());
    zones.map(|zone| cluster_map.name_of(cluster_map.node_of(*zone).unwrap())).collect()
}

#[test]
fn instances_spread_over_the_nodes_and_move_whole_with_a_drain() {
    let (mut sim, players) = twelve_instances(content(""));
    assert_eq!(nodes_with_instances(&mut sim), ["a", "b", "c"].map(String::from).into());
    let bosses =
        |sim: &TestWorld| Vec::from_iter(players.iter().map(|client| sim[*client].entity_named("boss").id));
    let before = bosses(&sim);

    for name in ["b", "c"] {
        sim.change_cluster_map(&ClusterChange::Drain(name.parse().unwrap())).unwrap();
    }
    sim.ticks(30);
    assert_eq!(nodes_with_instances(&mut sim), ["a".into()].into());
    assert_eq!((bosses(&sim), sim.rejoin_count), (before, 0));
}

#[test]
fn instances_that_are_slow_for_less_than_a_lease_move_whole_with_a_drain() {
    let (mut sim, _) = twelve_instances(content(""));
    let zones: Vec<_> = sim.zones.keys().copied().filter(|zone| zone.space.instance.is_some()).collect();
    for zone in zones {
        sim.stall_zone(zone);
    }
    sim.change_cluster_map(&ClusterChange::Drain("b".parse().unwrap())).unwrap();
    sim.ticks(20);
    sim.resume_stalled_zones();
    sim.ticks(40);
    assert_eq!(nodes_with_instances(&mut sim), ["a", "c"].map(String::from).into());
    assert_eq!(sim.rejoin_count, 0);
}

#[test]
fn the_instances_of_a_lost_node_come_back_with_their_bosses_dead() {
    let (mut sim, players) = twelve_instances(content(""));
    for client in &players {
        sim.attack_until_dead(*client, "boss");
    }
    let before: Vec<_> = players.iter().map(|client| sim.location(*client)).collect();
    for name in ["b", "c"] {
        let node = sim.nodes().node_named(name);
        sim.remove_node(node);
    }
    sim.ticks(15);
    assert!(sim.rejoin_count > 0);
    for (client, location) in players.iter().zip(before) {
        assert_eq!(sim.location(*client), location);
        assert!(sim.sees(*client, "door") && sim[*client].pile("crown").is_some());
        assert!(sim[*client].view.named("boss").is_none_or(|boss| boss.is_dead()));
    }
    assert_eq!(sim.audit_reader().audit().unwrap().totals["crown"].created, players.len() as u64);
}

#[test]
fn a_pin_holds_for_every_instance_of_its_map() {
    let pinned = edited("warps =", "zones = [{ map = 'crypt', node = 'c' }]\nwarps =");
    let (mut sim, _) = twelve_instances(arena::load(&pinned));
    assert_eq!(nodes_with_instances(&mut sim), ["c".into()].into());
}
