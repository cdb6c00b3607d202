//! Instances on the real binary: a kill, an operator's commands, and what is left afterwards.

use std::path::Path;
use std::process::Command;

use marchland::wire::Hello;
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::support::{
    ServerProcess, delve, eventually, marchland, metrics, stderr_of_failure, stdout_of, with_timeout,
};

const SECRET: &str = "a secret that is long enough to be taken";

fn admin(server: &ServerProcess, data: &Path, words: &str) -> Command {
    let mut command = marchland();
    command
        .arg("admin")
        .args(words.split(' '))
        .args(["--admin", &server.address("admin").to_string(), "--data"])
        .arg(data);
    command
}

fn admin_json(server: &ServerProcess, data: &Path, words: &str) -> Value {
    serde_json::from_str(&stdout_of(&mut admin(server, data, words))).unwrap()
}

#[tokio::test]
async fn after_a_kill_the_player_is_back_in_its_instance_and_the_boss_is_dead() {
    let data = tempdir().unwrap();
    let mut server = ServerProcess::serve(delve::WORLD, data.path());
    let mut ada = server.join(Hello::returning("Ada", SECRET)).await;
    delve::enter(&mut ada, "one").await;
    delve::kill_lord(&mut ada).await;
    server.kill();
    server.wait();

    let server = ServerProcess::serve(delve::WORLD, data.path());
    let mut ada = server.join(Hello::returning("Ada", SECRET)).await;
    with_timeout(
        ada.until(|view| view.named("bat").is_some() && view.entities().any(|it| it.pile.is_some())),
    )
    .await
    .unwrap();
    assert_eq!((ada.view().instance(), delve::is_lord_alive(&ada)), (Some("one"), false));
    delve::enter(&mut ada, "two").await;
    assert!(delve::is_lord_alive(&ada));
}

#[tokio::test]
async fn an_operator_lists_an_instance_sends_a_player_there_and_closes_it() {
    let directory = tempdir().unwrap();
    let data = directory.path();
    let server = ServerProcess::serve(delve::WORLD, data);
    let mut ada = server.join(Hello::new("Ada")).await;
    let mut bob = server.join(Hello::new("Bob")).await;
    delve::enter(&mut ada, "one").await;

    for (words, cause) in [
        ("teleport Bob crypt 5 5", "use `send-to-instance`"),
        ("send-to-instance Bob crypt two", "no open instance with the key \"two\""),
        ("send-to-instance Bob camp one", "no map with `instanced`"),
        ("send-to-instance Bob crypt one 500 500", "there is no ground"),
        ("close-instance crypt two", "no open instance"),
        ("instance 999", "no open instance has the id 999"),
        ("instance one", "is not an instance's id"),
    ] {
        let error = stderr_of_failure(&mut admin(&server, data, words));
        assert!(error.contains(cause), "{words}: {error}");
    }
    stdout_of(&mut admin(&server, data, "send-to-instance Bob crypt one 28 28"));
    with_timeout(bob.until(|view| view.instance() == Some("one") && view.named("Ada").is_some()))
        .await
        .unwrap();

    let list = admin_json(&server, data, "instances cry");
    let entry = &list["entries"][0];
    assert_eq!(
        (&entry["key"], entry["players"].as_array().unwrap().len(), &list["next"]),
        (&json!("one"), 2, &Value::Null)
    );
    assert_eq!(admin_json(&server, data, "instances nothing")["entries"], json!([]));
    let details = admin_json(&server, data, &format!("instance {}", entry["id"]));
    assert_eq!(
        (&details["data"], details["entities"].as_array().unwrap().len()),
        (&json!({ "depth": 3 }), 12)
    );
    assert_eq!(admin_json(&server, data, "player Bob")["instance"], "one");
    let open = metrics(server.address("admin"));
    assert_eq!((open["instances"], open["zone_players{zone=\"crypt#:0,0\"}"]), (1.0, 2.0));

    stdout_of(&mut admin(&server, data, "close-instance crypt one"));
    for client in [&mut ada, &mut bob] {
        with_timeout(client.until(|view| view.instance().is_none() && view.named("bat").is_none()))
            .await
            .unwrap();
    }
    let closed =
        eventually(async || Some(metrics(server.address("admin"))).filter(|it| it["instance_zones"] == 0.0))
            .await;
    let ticks = "zone_tick_seconds_count{zone=\"crypt#:0,0\"}";
    assert!(closed["instances"] == 0.0 && closed[ticks] >= open[ticks], "a counter has gone down");
}
