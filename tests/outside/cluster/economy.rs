//! Shared state through the failure of nodes. `ROUNDS=20` runs more rounds.

use std::collections::BTreeMap;

use super::TestCluster;
use crate::support::economy::{self, Economy};
use crate::support::{AdminApi, ServerProcess, marchland, stdout_of};

#[tokio::test]
async fn a_node_that_fails_spoils_no_auction_letter_guild_bank_job_delivery_or_call() {
    let rounds = std::env::var("ROUNDS").map_or(2, |text| text.parse().unwrap());
    let cluster = TestCluster::new(None);
    let economy = Economy::default();
    let start = |name| {
        let node = ServerProcess::start(&mut cluster.command_for(economy::WORLD.as_ref(), name));
        let api = AdminApi::new(node.address("admin"), &cluster.path(name).join("data"));
        economy.add_server(name, node.address("tcp"), api);
        (name, node)
    };
    let mut nodes = BTreeMap::from(["a", "b", "c"].map(start));
    let faults = async {
        for round in 0..rounds {
            economy.until_all_progress().await;
            // The leader runs the jobs and commits, so every other round it is the one to fail.
            let list = cluster.admin_json(&nodes["a"], "nodes");
            let is_victim = |node: &&serde_json::Value| node["is_steward"] == (round % 2 == 0);
            let victim = &list.as_array().unwrap().iter().find(is_victim).unwrap()["name"];
            let (name, mut node) = nodes.remove_entry(victim.as_str().unwrap()).unwrap();
            economy.remove_server(name);
            node.kill();
            // The first progress may be of requests that were answered before the kill.
            economy.until_all_progress().await;
            economy.until_all_progress().await;
            nodes.extend([start(name)]);
        }
    };
    economy.play_through(faults).await;
    let audit = stdout_of(marchland().args(["audit", "--postgres", &cluster.postgres.url]));
    assert!(audit.ends_with("The items add up.\n"), "{audit}");
}
