//! Instances on three nodes.

use std::collections::BTreeSet;

use futures_util::future::join_all;
use marchland::client::{Client, Request};
use marchland::wire::Hello;

use super::TestCluster;
use crate::support::{ServerProcess, delve, marchland, send_item_request, stdout_of, with_timeout};

/// Waits until the client's zone has stored a change, which shows that the zone runs.
async fn destroy_a_coin(client: &mut Client) {
    let coin = client.view().bag().find("coin").unwrap().portion(1);
    while !send_item_request(client, Request::Destroy(coin.clone())).await.unwrap() {}
}

#[tokio::test]
async fn instances_spread_over_the_nodes_and_outlast_a_drain_and_a_kill() {
    let cluster = TestCluster::new(None);
    let [a, b, mut c] = ["a", "b", "c"]
        .map(|name| ServerProcess::start(&mut cluster.command_for(delve::WORLD.as_ref(), name)));
    let delve_alone = async |number: u32| {
        let mut client = a.join(Hello::new(&format!("P{number}"))).await;
        delve::enter(&mut client, &number.to_string()).await;
        delve::kill_lord(&mut client).await;
        client
    };
    let mut players = join_all((0..40).map(delve_alone)).await;
    let nodes_in_use = || {
        let list = cluster.admin_json(&a, "instances");
        let entries = list["entries"].as_array().unwrap();
        assert!(entries.len() == 40 && entries.iter().all(|it| it["awake_zones"] == 1), "{list}");
        String::from_iter(BTreeSet::from_iter(entries.iter().map(|it| it["node"].as_str().unwrap())))
    };
    assert_eq!(nodes_in_use(), "abc");

    let bats: Vec<_> = players.iter().map(|client| client.view().named("bat").unwrap().id).collect();
    stdout_of(&mut cluster.admin(&b, "drain b"));
    join_all(players.iter_mut().map(destroy_a_coin)).await;
    assert_eq!(nodes_in_use(), "ac");
    assert!(
        players.iter().zip(bats).all(|(client, bat)| client.view().get(bat).is_some()),
        "a zone has started afresh"
    );

    c.kill();
    join_all(players.iter_mut().map(destroy_a_coin)).await;
    assert_eq!(nodes_in_use(), "a");
    for (number, client) in players.iter_mut().enumerate() {
        with_timeout(client.until(|view| view.named("bat").is_some())).await.unwrap();
        assert_eq!(
            (client.view().instance(), delve::is_lord_alive(client)),
            (Some(&*number.to_string()), false)
        );
    }
    let audit = stdout_of(marchland().args(["audit", "--json", "--postgres", &cluster.postgres.url]));
    assert_eq!(serde_json::from_str::<serde_json::Value>(&audit).unwrap()["totals"]["crown"]["created"], 40);
}
