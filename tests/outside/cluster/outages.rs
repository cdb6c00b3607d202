//! What operators and players are told while a service is down, and that a node still stops.

use std::fs;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use jsonwebtoken::{EncodingKey, Header};
use marchland::client::Client;
use marchland::wire::Hello;
use serde_json::json;

use super::{TestCluster, drop_coins};
use crate::support::services::PASSWORD;
use crate::support::{ServerProcess, eventually, login_refusal, marchland, metrics, with_timeout};

const JWT_SECRET: &str = "a secret that only the login service shares";

/// Waits until every node's `/readyz` says this, and its metrics have that fault and no other.
async fn until_all_report(nodes: &[ServerProcess], words: &str, cause: Option<&str>) {
    let expected = Vec::from_iter(cause.map(|cause| format!("node_fault{{cause=\"{cause}\"}}")));
    for node in nodes {
        let mut health = marchland();
        health.args(["health", "--http", &node.address("http").to_string()]);
        eventually(async || {
            let output = health.output().unwrap();
            let samples = metrics(node.address("admin")).into_iter();
            let faults = samples.filter(|(name, value)| name.starts_with("node_fault") && *value == 1.0);
            let is_reported = output.status.success() == cause.is_none()
                && String::from_utf8_lossy(&output.stderr).contains(words)
                && faults.map(|(name, _)| name).eq(expected.clone());
            is_reported.then_some(())
        })
        .await;
    }
}

async fn until_all_ready(nodes: &[ServerProcess]) {
    until_all_report(nodes, "", None).await;
}

async fn assert_told_to_try_again(node: &ServerProcess, hello: Hello) {
    let reason = login_refusal(with_timeout(node.try_join(hello)).await);
    assert!(reason.contains("try again"), "{reason}");
}

#[tokio::test]
async fn every_node_says_why_when_postgres_answers_and_cannot_commit() {
    let cluster = TestCluster::new(None);
    let postgres = &cluster.postgres;
    let standby = postgres.synchronous_standby();
    let nodes = ["a", "b"].map(|name| cluster.start(name));
    until_all_ready(&nodes).await;

    postgres.set("default_transaction_read_only", "on");
    until_all_report(&nodes, "read-only", Some("postgres_read_only")).await;
    assert_told_to_try_again(&nodes[1], Hello::new("Ada")).await;
    postgres.set("default_transaction_read_only", "off");
    until_all_ready(&nodes).await;

    postgres.sql(
        "CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
        CREATE TRIGGER no_room BEFORE INSERT ON marchland_records EXECUTE FUNCTION fail()",
    );
    until_all_report(&nodes, "disk is full", Some("postgres_disk_full")).await;
    assert_told_to_try_again(&nodes[1], Hello::new("Ada")).await;
    postgres.sql("DROP TRIGGER no_room ON marchland_records");
    until_all_ready(&nodes).await;

    standby.pause();
    until_all_report(&nodes, "synchronous standby", Some("postgres_standby")).await;
    assert_told_to_try_again(&nodes[1], Hello::new("Ada")).await;
    standby.resume();
    until_all_ready(&nodes).await;
    drop_coins(&mut nodes[1].join(Hello::new("Ada")).await, 1).await;
}

#[tokio::test]
async fn a_login_of_any_kind_is_told_to_try_again_while_postgres_hangs_or_is_gone() {
    let cluster = TestCluster::new(None);
    let key_file = cluster.path("jwt-secret");
    fs::write(&key_file, JWT_SECRET).unwrap();
    let nodes =
        ["a", "b"].map(|name| ServerProcess::start(cluster.command(name).arg("--jwt-secret").arg(&key_file)));
    let claims = json!({ "sub": "di", "exp": 4_000_000_000_u64 });
    let key = EncodingKey::from_secret(JWT_SECRET.as_bytes());
    let token = jsonwebtoken::encode(&Header::default(), &claims, &key).unwrap();
    let hellos = [
        Hello::new("Ada"),
        Hello::returning("Bob", &"Bob".repeat(16)),
        Hello::sign_up("Cy", "correct horse"),
        Hello::with_token("Di", &token),
    ];
    let all_are_refused = async || {
        let tries =
            nodes.iter().flat_map(|node| hellos.clone().map(|hello| assert_told_to_try_again(node, hello)));
        join_all(tries).await;
    };

    cluster.postgres.pause();
    all_are_refused().await;
    cluster.postgres.resume();
    until_all_ready(&nodes).await;
    for hello in hellos.clone() {
        nodes[1].join(hello).await;
    }
    drop(cluster.postgres);
    all_are_refused().await;
}

#[tokio::test]
async fn a_guest_who_was_refused_during_its_own_commit_can_still_have_its_name() {
    let cluster = TestCluster::new(None);
    let nodes = [cluster.start("a")];
    // The commit that makes a character waits for as long as the table has a row, and then goes through.
    cluster.postgres.sql(
        "CREATE TABLE hold AS SELECT 1;
        CREATE FUNCTION wait() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            WHILE EXISTS (SELECT FROM hold) LOOP PERFORM pg_sleep(0.05); END LOOP; RETURN NEW;
        END $$;
        CREATE TRIGGER slow BEFORE INSERT ON marchland_records FOR EACH ROW WHEN (get_byte(NEW.key, 0) = ascii('c'))
            EXECUTE FUNCTION wait()",
    );
    for (name, is_given_up) in [("Ada", false), ("Bob", true)] {
        cluster.postgres.sql("INSERT INTO hold VALUES (1)");
        assert_told_to_try_again(&nodes[0], Hello::new(name)).await;
        if is_given_up {
            cluster
                .postgres
                .until("SELECT count(*) > 0 FROM pg_stat_activity WHERE wait_event_type = 'Lock'");
        }
        cluster.postgres.sql("DELETE FROM hold");
        until_all_ready(&nodes).await;
        nodes[0].join(Hello::new(name)).await;
    }
    assert!(
        crate::support::stdout_of(marchland().args(["audit", "--postgres", &cluster.postgres.url]))
            .contains("add up")
    );
}

#[tokio::test]
async fn a_node_stops_before_docker_would_kill_it_though_a_service_hangs() {
    let clusters = [TestCluster::new(None), TestCluster::new(None)];
    let mut nodes: Vec<_> =
        clusters.iter().flat_map(|cluster| ["a", "b"].map(|name| cluster.start(name))).collect();
    let mut players: Vec<Client> = Vec::new();
    for (number, node) in nodes.iter().enumerate() {
        players.push(node.join(Hello::new(&format!("P{number}"))).await);
    }
    clusters[0].postgres.pause();
    clusters[1].nats.pause();
    for node in &nodes {
        node.signal("TERM");
    }
    let began = Instant::now();
    for node in &mut nodes {
        assert!(node.wait().code().is_some());
        assert!(began.elapsed() < Duration::from_secs(10), "{:?}: {:#?}", began.elapsed(), node.log);
    }
}

#[tokio::test]
async fn no_password_is_in_the_log_at_any_level() {
    let cluster = TestCluster::new(None);
    let twice = format!("{0},{0}", cluster.nats.url);
    let start = |name| {
        ServerProcess::start(
            cluster.command(name).env("MARCHLAND_NATS", &twice).args(["--log", "trace,async_nats=trace"]),
        )
    };
    let mut nodes = ["a", "b"].map(start);
    nodes[1].join(Hello::sign_up("Ada", "correct horse")).await;
    cluster.nats.pause();
    nodes[1].wait_for_event(|event| event["message"] == "disconnected");
    cluster.nats.resume();
    nodes[1].wait_for_event(|event| event["message"] == "connected to NATS again");
    for node in &mut nodes {
        let log = json!(node.read_log()).to_string();
        assert!(log.contains("async_nats"));
        for secret in [PASSWORD, "sesame", "correct horse", "$argon2"] {
            assert!(!log.contains(secret), "{secret} is in the log");
        }
    }
}
