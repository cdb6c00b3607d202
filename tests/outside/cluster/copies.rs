//! Databases that come from elsewhere: copies of a running cluster's, and one that the first release wrote.

use std::fs;

use marchland::wire::Hello;
use serde_json::json;

use super::{Site, drop_coins};
use crate::support::{Process, marchland, refusal};

#[tokio::test]
async fn a_node_on_a_copy_of_the_database_and_the_same_nats_leaves_the_original_alone() {
    let site = Site::new(None);
    let mut originals = ["a", "b"].map(|name| site.start(name));
    let hello = || Hello::returning("Ada", &"Ada".repeat(16));
    let mut ada = originals[1].join(hello()).await;
    drop_coins(&mut ada, 1).await;

    // The physical copy gives its node the id that the original will give next.
    let physical = site.postgres.physical_copy();
    site.postgres.dump_into("dumped");
    // A template must have no connections, so this copies the copy, which has the same chart and leases.
    site.postgres.sql("CREATE DATABASE cloned TEMPLATE dumped");
    let urls = [physical.url.clone(), site.postgres.url_of("dumped"), site.postgres.url_of("cloned")];
    let commands = ["x", "y", "z"].map(|name| site.command(name));
    let mut copies: Vec<_> = std::thread::scope(|scope| {
        let start = |(mut command, url): (std::process::Command, _)| {
            scope.spawn(move || Process::start(command.env("MARCHLAND_POSTGRES", url)))
        };
        let starts: Vec<_> = commands.into_iter().zip(urls).map(start).collect();
        starts.into_iter().map(|start| start.join().unwrap()).collect()
    });
    let c = site.start("c");
    for copy in &mut copies {
        assert_eq!(site.shares(copy).len(), 1);
        let mut twin = copy.join(hello()).await;
        assert_eq!(twin.view().bag().count("coin"), 999);
        drop_coins(&mut twin, 100).await;
        copy.stop();
    }

    drop_coins(&mut ada, 1).await;
    assert_eq!(ada.view().bag().count("coin"), 998);
    assert_eq!(site.shares(&c).len(), 3);
    for node in &mut originals {
        let mut charts = node.read_log().iter().filter(|event| event["message"] == "chart");
        assert!(charts.all(|chart| chart["nodes"].as_str().unwrap().starts_with('a')));
    }
}

/// The dump is of two nodes of protocol 1, which were killed while they ran the data of `tests/formats/2`.
#[tokio::test]
async fn a_database_of_the_first_release_opens_whole() {
    let site = Site::new(None);
    site.postgres.sql(&fs::read_to_string("tests/formats/2/postgres.sql").unwrap());
    let mut command = Process::command("tests/formats/world", &site.path("data"));
    command.args(["--node", "a", "--nats", &site.nats.url, "--postgres", &site.postgres.url]);
    let node = Process::start(&mut command);

    let audit = crate::support::json(marchland().args(["audit", "--postgres", &site.postgres.url]));
    assert_eq!(
        audit["totals"]["coin"],
        json!({ "created": 300, "destroyed": 5, "held": 285, "on_ground": 10 })
    );
    let ada = node.join(Hello::with_password("Ada", "correct horse")).await;
    let bag = ada.view().bag();
    assert_eq!((bag.count("coin"), bag.count("medal"), &*bag.find("hat").unwrap().worn), (85, 1, "head"));
    let bob = Hello::returning("Bob", "a secret that is long enough to be taken");
    assert!(refusal(node.try_join(bob).await).ends_with("Cheating"));
}
