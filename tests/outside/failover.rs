//! The shipped `docker-compose.cluster.yml`, under a crowd, through one fault after another.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::docker_cluster::{DockerCluster, NODES};
use crate::support::eventually;

/// Each zone has one owner and runs nowhere else, and no coin or hat has come or gone.
async fn assert_consistent(cluster: &DockerCluster, after: &str) {
    let nodes = cluster.until_all_nodes_open().await;
    cluster.until_traders_progress("").await;
    let assignments = nodes
        .iter()
        .flat_map(|node| node["zones"].as_array().unwrap().iter().map(move |zone| (zone, &node["name"])));
    let assignments: Vec<_> =
        assignments.map(|(zone, node)| (zone.as_str().unwrap().to_owned(), node.as_str().unwrap())).collect();
    assert_eq!(
        (assignments.len(), BTreeSet::from_iter(assignments.iter().map(|(zone, _)| zone)).len()),
        (9, 9),
        "after {after}"
    );
    let overview = cluster.marchland("a", "admin overview").await.unwrap();
    assert!(overview["zones"].as_array().unwrap().len() >= 4);
    for zone in overview["zones"].as_array().unwrap() {
        let assignment =
            (format!("green:{},{}", zone["column"], zone["row"]), zone["node"].as_str().unwrap());
        assert!(
            assignments.contains(&assignment),
            "after {after}, {assignment:?} is not among {assignments:?}"
        );
    }

    let totals = &cluster.marchland("b", "audit --json").await.expect("the items add up")["totals"];
    let [coins, hats] = ["coin", "hat"]
        .map(|item| totals[item]["held"].as_u64().unwrap() + totals[item]["on_ground"].as_u64().unwrap());
    assert_eq!((coins, &totals["coin"]["destroyed"]), (hats * 500, &0.into()), "after {after}");
}

async fn lose_a_node(cluster: &DockerCluster, is_leader: bool, [fault_command, repair_command]: [&str; 2]) {
    let nodes = cluster.until_all_nodes_open().await;
    let name = &nodes.iter().find(|node| node["is_steward"] == is_leader).unwrap()["name"];
    let victim = NODES.into_iter().find(|node| name == node).unwrap();
    let trader_nodes = *cluster.trader_nodes.borrow();

    cluster.docker(fault_command, victim, "").await.unwrap();
    cluster.until_removed(victim).await;
    cluster.until_traders_progress(victim).await;
    cluster.docker(repair_command, victim, "").await.unwrap();
    assert_consistent(cluster, fault_command).await;
    // One that comes back finds that it is out, and runs no zone until it has joined anew.
    let lease = |nodes: &[Value]| nodes.iter().find(|node| node["name"] == victim).unwrap()["lease"].as_u64();
    assert!(lease(&cluster.until_all_nodes_open().await) > lease(&nodes));
    for (before, now) in trader_nodes.into_iter().zip(*cluster.trader_nodes.borrow()) {
        assert_eq!(
            before == now,
            before != victim,
            "{fault_command} {victim}: a trader went from {before} to {now}"
        );
    }
}

#[tokio::test]
async fn nodes_and_services_fail_under_a_crowd_and_every_zone_and_item_is_still_there_once() {
    let cluster = DockerCluster::up().await;
    let faults = async {
        assert_consistent(&cluster, "the start").await;
        lose_a_node(&cluster, true, ["kill", "start"]).await;
        for is_leader in [true, false] {
            lose_a_node(&cluster, is_leader, ["pause", "unpause"]).await;
            lose_a_node(&cluster, is_leader, ["network disconnect NETWORK", "network connect NETWORK"]).await;
        }
        for service in ["nats", "postgres"] {
            let nodes = cluster.until_all_nodes_open().await;
            let trader_nodes = *cluster.trader_nodes.borrow();
            cluster.docker("kill", service, "").await.unwrap();
            for node in NODES {
                eventually(async || {
                    cluster.docker("exec", node, "marchland health").await.is_none().then_some(())
                })
                .await;
            }
            cluster.docker("start", service, "").await.unwrap();
            assert_consistent(&cluster, service).await;
            assert_eq!(
                (cluster.until_all_nodes_open().await, *cluster.trader_nodes.borrow()),
                (nodes, trader_nodes),
                "{service}"
            );
        }
        eventually(async || cluster.bot_kills_and_trades.get().iter().all(|count| *count > 0).then_some(()))
            .await;
    };
    tokio::select! {
        () = faults => {}
        never = cluster.run_players() => match never {},
    }
}
