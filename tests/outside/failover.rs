//! The shipped `docker-compose.cluster.yml`, under a crowd, through one fault after another.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::eventually;
use crate::support::fleet::{Fleet, NODES};

/// Each zone has one owner and runs nowhere else, and no coin or hat has come or gone.
async fn check(fleet: &Fleet, after: &str) {
    let nodes = fleet.until_whole().await;
    fleet.until_trade_goes_on("").await;
    let posts = nodes
        .iter()
        .flat_map(|node| node["zones"].as_array().unwrap().iter().map(move |zone| (zone, &node["name"])));
    let posts: Vec<_> =
        posts.map(|(zone, node)| (zone.as_str().unwrap().to_owned(), node.as_str().unwrap())).collect();
    assert_eq!(
        (posts.len(), BTreeSet::from_iter(posts.iter().map(|(zone, _)| zone)).len()),
        (9, 9),
        "after {after}"
    );
    let overview = fleet.marchland("a", "admin overview").await.unwrap();
    assert!(overview["zones"].as_array().unwrap().len() >= 4);
    for zone in overview["zones"].as_array().unwrap() {
        let post = (format!("green:{},{}", zone["column"], zone["row"]), zone["node"].as_str().unwrap());
        assert!(posts.contains(&post), "after {after}, {post:?} is not among {posts:?}");
    }

    let totals = &fleet.marchland("b", "audit --json").await.expect("the items add up")["totals"];
    let [coins, hats] = ["coin", "hat"]
        .map(|item| totals[item]["held"].as_u64().unwrap() + totals[item]["on_ground"].as_u64().unwrap());
    assert_eq!((coins, &totals["coin"]["destroyed"]), (hats * 500, &0.into()), "after {after}");
}

async fn lose_a_node(fleet: &Fleet, is_leader: bool, [harm, mend]: [&str; 2]) {
    let nodes = fleet.until_whole().await;
    let name = &nodes.iter().find(|node| node["is_steward"] == is_leader).unwrap()["name"];
    let victim = NODES.into_iter().find(|node| name == node).unwrap();
    let hosts = *fleet.hosts.borrow();

    fleet.docker(harm, victim, "").await.unwrap();
    fleet.until_removed(victim).await;
    fleet.until_trade_goes_on(victim).await;
    fleet.docker(mend, victim, "").await.unwrap();
    check(fleet, harm).await;
    // One that comes back finds that it is out, and runs no zone until it has joined anew.
    let lease = |nodes: &[Value]| nodes.iter().find(|node| node["name"] == victim).unwrap()["lease"].as_u64();
    assert!(lease(&fleet.until_whole().await) > lease(&nodes));
    for (before, now) in hosts.into_iter().zip(*fleet.hosts.borrow()) {
        assert_eq!(before == now, before != victim, "{harm} {victim}: a pedlar went from {before} to {now}");
    }
}

#[tokio::test]
async fn nodes_and_services_fail_under_a_crowd_and_every_zone_and_item_is_still_there_once() {
    let fleet = Fleet::up().await;
    let faults = async {
        check(&fleet, "the start").await;
        lose_a_node(&fleet, true, ["kill", "start"]).await;
        for is_leader in [true, false] {
            lose_a_node(&fleet, is_leader, ["pause", "unpause"]).await;
            lose_a_node(&fleet, is_leader, ["network disconnect NETWORK", "network connect NETWORK"]).await;
        }
        for service in ["nats", "postgres"] {
            let nodes = fleet.until_whole().await;
            let hosts = *fleet.hosts.borrow();
            fleet.docker("kill", service, "").await.unwrap();
            for node in NODES {
                eventually(async || {
                    fleet.docker("exec", node, "marchland health").await.is_none().then_some(())
                })
                .await;
            }
            fleet.docker("start", service, "").await.unwrap();
            check(&fleet, service).await;
            assert_eq!((fleet.until_whole().await, *fleet.hosts.borrow()), (nodes, hosts), "{service}");
        }
        eventually(async || fleet.deeds.get().iter().all(|count| *count > 0).then_some(())).await;
    };
    tokio::select! {
        () = faults => {}
        never = fleet.crowd() => match never {},
    }
}
