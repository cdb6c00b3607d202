//! Nodes as processes on loopback, with a NATS and a PostgreSQL of their own.

mod database_copies;
mod economy;
mod instances;
mod outages;
mod redundancy;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use marchland::client::{Client, ClientError, News, Request};
use marchland::wire::{Hello, goodbye};
use serde_json::Value;
use tempfile::{TempDir, tempdir};

use crate::support::services::{PASSWORD, Service, TlsIdentity};
use crate::support::{
    ServerProcess, marchland, position, send_item_request, stderr_of_failure, stdout_of, walk, with_timeout,
    write_market_world,
};

struct TestCluster {
    directory: TempDir,
    nats: Service,
    postgres: Service,
}

impl TestCluster {
    fn new(identity: TlsIdentity<'_>) -> Self {
        Self {
            directory: tempdir().unwrap(),
            nats: Service::nats(identity),
            postgres: Service::postgres(identity),
        }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    /// Each node has a copy of the market.
    fn world(&self, node: &str) -> PathBuf {
        fs::create_dir(self.path(node))
            .map_or_else(|_| self.path(node).join("market"), |()| write_market_world(&self.path(node)))
    }

    fn command(&self, node: &str) -> Command {
        self.command_for(&self.world(node), node)
    }

    fn command_for(&self, world: &Path, node: &str) -> Command {
        let mut command = ServerProcess::command(world, &self.path(node).join("data"));
        command
            .args(["--node", node])
            .envs([("MARCHLAND_NATS", &self.nats.url), ("MARCHLAND_POSTGRES", &self.postgres.url)]);
        command
    }

    fn start(&self, node: &str) -> ServerProcess {
        ServerProcess::start(&mut self.command(node))
    }

    fn admin(&self, node: &ServerProcess, arguments: &str) -> Command {
        let mut command = marchland();
        let name = node.log.iter().find(|it| it["message"] == "ready").unwrap()["node"].clone();
        command.arg("admin").args(arguments.split(' ')).args(["--admin", &node.address("admin").to_string()]);
        command.arg("--data").arg(self.path(name.as_str().unwrap()).join("data"));
        command
    }

    fn admin_json(&self, node: &ServerProcess, topic: &str) -> Value {
        serde_json::from_str(&stdout_of(&mut self.admin(node, topic))).unwrap()
    }

    fn zones_per_node(&self, node: &ServerProcess) -> Vec<String> {
        let nodes = self.admin_json(node, "nodes");
        nodes
            .as_array()
            .unwrap()
            .iter()
            .map(|it| format!("{} {}", it["name"].as_str().unwrap(), it["zones"].as_array().unwrap().len()))
            .collect()
    }
}

#[track_caller]
fn assert_fails_with(command: &mut Command, reason: &str) {
    let stderr = stderr_of_failure(command);
    assert!(stderr.contains(reason), "{stderr}");
}

fn append(file: &Path, text: &str) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, fs::read_to_string(file).unwrap_or_default() + "\n" + text).unwrap();
}

async fn wait_for_notice(client: &mut Client, part: &str) {
    while !matches!(with_timeout(client.next()).await.unwrap(), News::Notice(it) if format!("{it:?}").contains(part))
    {
    }
}

async fn drop_coins(client: &mut Client, count: u32) {
    let portion = client.view().bag().find("coin").unwrap().portion(count);
    assert!(send_item_request(client, Request::Drop(portion)).await.unwrap());
}

#[tokio::test]
async fn players_and_operators_on_any_node_share_one_world_while_zones_move() {
    let cluster = TestCluster::new(None);
    let mut a = cluster.start("a");
    let b = cluster.start("b");
    assert_eq!(cluster.zones_per_node(&a), ["a 2", "b 2"]);
    let mut ada = a.join(Hello::new("Ada")).await;
    let mut bob = b.join(Hello::sign_up("Bob", "correct horse")).await;
    walk(&mut ada, [30.0, 30.0]).await;
    walk(&mut bob, [34.0, 30.0]).await;
    ada.send(Request::whisper("Bob", "psst")).await.unwrap();
    wait_for_notice(&mut bob, "psst").await;
    ada.send(Request::Invite("Bob".into())).await.unwrap();
    wait_for_notice(&mut bob, "Invited").await;
    bob.send(Request::JoinParty("Ada".into())).await.unwrap();
    with_timeout(ada.until(|view| view.party().members.len() == 2)).await.unwrap();

    stdout_of(&mut cluster.admin(&b, "give Ada coin 5"));
    with_timeout(ada.until(|view| view.bag().count("coin") == 1005)).await.unwrap();
    stdout_of(&mut cluster.admin(&b, "announce Hark"));
    wait_for_notice(&mut ada, "Hark").await;
    assert_eq!(cluster.admin_json(&b, "chat")[0]["text"], "psst");
    let token = stdout_of(&mut cluster.admin(&b, "create-token shared"));
    stdout_of(&mut cluster.admin(&a, &format!("revoke-token shared --token {}", token.trim())));
    assert_fails_with(
        &mut cluster.admin(&b, &format!("tokens --token {}", token.trim())),
        "valid admin token",
    );

    stdout_of(&mut cluster.admin(&b, "move-zone square:0,0 b"));
    assert_eq!(cluster.zones_per_node(&a), ["a 1", "b 3"]);
    assert_eq!(cluster.admin_json(&a, "nodes")[1]["moved_here"][0], "square:0,0");
    assert_fails_with(&mut cluster.admin(&b, "move-zone square:7,7 b"), "no zone is named");
    stdout_of(&mut cluster.admin(&b, "drain a"));
    assert_fails_with(&mut cluster.admin(&a, "drain b"), "no other node is open");
    assert_eq!(cluster.zones_per_node(&a), ["a 0", "b 4"]);
    assert_fails_with(marchland().args(["health", "--http", &a.address("http").to_string()]), "drained");
    drop_coins(&mut ada, 2).await;
    bob.send(Request::tell_party("still a party")).await.unwrap();
    wait_for_notice(&mut ada, "still a party").await;
    stdout_of(&mut cluster.admin(&a, "undrain a"));

    // A connection on another node takes the same entity over.
    let id = bob.view().me().unwrap().id;
    let mut c = cluster.start("c");
    let mut bob = c.join(Hello::with_password("Bob", "correct horse")).await;
    assert_eq!((bob.view().me().unwrap().id, cluster.zones_per_node(&c).len()), (id, 3));
    a.stop();
    assert!(!a.log.iter().any(|event| event["message"] == "lost sight of the player; rejoining"));
    with_timeout(bob.until(|view| view.named("Ada").is_none())).await.unwrap();
    drop_coins(&mut bob, 1).await;

    stdout_of(&mut cluster.admin(&b, "restart 1"));
    let ending = with_timeout(bob.until(|_| false)).await;
    assert!(matches!(ending, Err(ClientError::Goodbye(why)) if why.reason() == goodbye::Reason::Stopping));
    assert!(c.wait().success() && { b }.wait().success());
}

#[tokio::test]
async fn a_reload_takes_effect_on_every_node_or_on_none_and_a_later_node_falls_in_with_it() {
    let cluster = TestCluster::new(None);
    let a = cluster.start("a");
    let b = cluster.start("b");
    let mut ada = b.join(Hello::new("Ada")).await;
    // The new map comes first, so a fresh start would number it otherwise than a reload does.
    let edit = |node| {
        let world = cluster.world(node);
        let maps = "maps = [{ id = 'cellar', flat = [20, 20] }, ";
        let text = fs::read_to_string(world.join("world.toml")).unwrap().replace("maps = [", maps);
        fs::write(world.join("world.toml"), text + "\nzones = [{ map = 'cellar', node = 'c' }]").unwrap();
        append(&world.join("npcs.toml"), "npcs = [{ id = 'statue' }]");
        append(
            &world.join("spawns.toml"),
            "spawns = [{ id = 's', npc = 'statue', map = 'cellar', at = [5, 5] }]",
        );
        append(
            &world.join("scripts/hello.luau"),
            "local on = require('./marchland') on.command('hello', function(player) player:give('hat') end)",
        );
    };
    edit("a");
    assert_fails_with(&mut cluster.admin(&a, "reload"), "the node b has another \"npcs.toml\"");
    edit("c");
    assert_fails_with(
        &mut cluster.command("c"),
        "differs from the one that the cluster runs, in \"npcs.toml\"",
    );
    edit("b");
    stdout_of(&mut cluster.admin(&b, "reload"));

    let c = cluster.start("c");
    assert_eq!(cluster.admin_json(&c, "nodes")[2]["zones"][1], "cellar:0,0");
    stdout_of(&mut cluster.admin(&c, "teleport Ada cellar 6 6"));
    with_timeout(ada.until(|view| view.named("statue").is_some())).await.unwrap();
    ada.send(Request::say("/hello")).await.unwrap();
    with_timeout(ada.until(|view| view.bag().count("hat") == 3)).await.unwrap();
}

#[test]
fn a_node_that_does_not_fit_is_refused_with_the_reason() {
    let cluster = TestCluster::new(None);
    let other_nats = Service::nats(None);
    let _a = cluster.start("a");
    let same_name = || stderr_of_failure(&mut cluster.command("a"));
    let wrong_nats = || stderr_of_failure(cluster.command("b").env("MARCHLAND_NATS", &other_nats.url));
    let [same_name, wrong_nats] = std::thread::scope(|scope| {
        [scope.spawn(same_name), scope.spawn(wrong_nats)].map(|it| it.join().unwrap())
    });
    assert!(same_name.contains("a node named a is running already"), "{same_name}");
    assert!(wrong_nats.contains("the node a does not answer on this NATS"), "{wrong_nats}");
    for (variable, url, reason) in [
        ("MARCHLAND_NATS", &cluster.nats.url, "NATS: authorization violation"),
        ("MARCHLAND_POSTGRES", &cluster.postgres.url, "PostgreSQL: password authentication failed"),
    ] {
        let stderr = stderr_of_failure(cluster.command("b").env(variable, url.replace(PASSWORD, "hunter2")));
        assert!(stderr.contains(reason) && !stderr.contains("hunter2"), "{stderr}");
    }
    cluster.postgres.sql("UPDATE marchland_cluster SET protocol = 99, release = '9.9.9'");
    assert_fails_with(
        &mut cluster.command("b"),
        "the cluster runs Marchland 9.9.9, whose nodes speak protocol 99",
    );
}

#[tokio::test]
async fn both_services_are_reached_over_tls_and_their_certificates_are_checked() {
    let issued = rcgen::generate_simple_self_signed(["localhost".into()]).unwrap();
    let cluster = TestCluster::new(Some([&issued.cert.pem(), &issued.signing_key.serialize_pem()]));
    let trusted = cluster.path("ca.pem");
    fs::write(&trusted, issued.cert.pem()).unwrap();

    let required = format!("{}?sslmode=verify-full", cluster.postgres.url);
    assert_fails_with(cluster.command("a").env("MARCHLAND_POSTGRES", required), "invalid peer certificate");
    assert_fails_with(cluster.command("a").arg("--postgres-ca").arg(&trusted), "invalid peer certificate");
    let a = ServerProcess::start(
        cluster.command("a").arg("--postgres-ca").arg(&trusted).arg("--nats-ca").arg(&trusted),
    );
    drop_coins(&mut a.join(Hello::new("Ada")).await, 1).await;
}

#[tokio::test]
async fn backup_and_restore_move_a_world_from_sled_to_postgres_and_back() {
    let cluster = TestCluster::new(None);
    let hello = || Hello::returning("Ada", &"Ada".repeat(16));
    let command = |arguments: &str| {
        let mut command = marchland();
        command
            .current_dir(cluster.path(""))
            .args(arguments.replace("URL", &cluster.postgres.url).split(' '));
        command
    };
    let play = async |mut server: ServerProcess, coins: u64, piles: usize| {
        let mut ada = server.join(hello()).await;
        assert!(piles == 0 || position(&ada).x == 33.0);
        walk(&mut ada, [33.0, 33.0]).await;
        let has_all =
            |view: &marchland::client::View| view.entities().filter(|it| it.pile.is_some()).count() == piles;
        with_timeout(ada.until(has_all)).await.unwrap();
        assert_eq!(ada.view().bag().count("coin"), coins);
        drop_coins(&mut ada, 10).await;
        server.stop();
    };
    play(ServerProcess::serve(cluster.world("a"), &cluster.path("sled")), 1000, 0).await;
    assert_fails_with(&mut command("backup none.bak --postgres URL"), "no Marchland data");
    stdout_of(&mut command("backup 1.bak --data sled"));
    stdout_of(&mut command("restore 1.bak --postgres URL"));

    let a = cluster.start("a");
    assert_fails_with(&mut command("restore 1.bak --postgres URL --replace"), "stop all of its nodes first");
    play(a, 990, 1).await;
    assert!(stdout_of(&mut command("audit --postgres URL")).ends_with("The items add up.\n"));
    assert_fails_with(&mut command("restore 1.bak --postgres URL"), "already holds data");
    stdout_of(&mut command("backup 2.bak --postgres URL"));
    stdout_of(&mut command("restore 1.bak --postgres URL --replace --data aside"));
    assert_eq!(
        fs::read(cluster.path("aside/replaced-1.bak")).unwrap(),
        fs::read(cluster.path("2.bak")).unwrap()
    );
    let a = cluster.start("a");
    assert_eq!(
        cluster.admin_json(&a, "player Ada")["belongings"]["stacks"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["count"].as_u64().unwrap())
            .sum::<u64>(),
        992
    );

    stdout_of(command("restore 2.bak --data again").env("MARCHLAND_POSTGRES", &cluster.postgres.url));
    play(ServerProcess::serve(cluster.world("a"), &cluster.path("again")), 980, 2).await;
}

#[test]
fn a_database_that_loses_every_lease_between_two_beats_costs_no_node_its_place() {
    let cluster = TestCluster::new(None);
    let mut a = cluster.start("a");
    let b = cluster.start("b");
    let mut c = cluster.start("c");
    // By the time that they have removed one, the other two are both fit to judge.
    c.kill();
    a.wait_for_event(|event| {
        event["message"] == "chart" && event["nodes"] == "a b" && event["version"].as_u64() > Some(6)
    });
    cluster.postgres.sql(
        "BEGIN; TRUNCATE marchland_leases;
        SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name LIKE 'marchland%'; COMMIT",
    );
    // This takes longer than a lease.
    assert_fails_with(&mut cluster.command("a"), "a node named a is running already");
    assert_eq!(cluster.zones_per_node(&b), ["a 2", "b 2"]);
}

#[test]
fn without_nats_a_restore_a_restart_and_a_reload_are_refused_and_change_nothing() {
    let cluster = TestCluster::new(None);
    let mut a = cluster.start("a");
    let mut b = cluster.start("b");
    let offline = |arguments: &str| {
        let mut command = marchland();
        command
            .current_dir(cluster.path(""))
            .args(arguments.split(' '))
            .args(["--postgres", &cluster.postgres.url]);
        command
    };
    stdout_of(&mut offline("backup 1.bak"));
    stdout_of(Command::new("kill").args(["-KILL", &cluster.nats.id().to_string()]));
    for node in [&mut a, &mut b] {
        node.wait_for_event(|it| it["cause"] == "NATS does not answer");
    }
    cluster.postgres.sql("DELETE FROM marchland_leases");

    assert_fails_with(&mut offline("restore 1.bak --replace"), "stop all of its nodes first");
    for action in ["restart 60", "reload"] {
        assert_fails_with(&mut cluster.admin(&a, action), "b does not answer, so nothing has been changed");
    }
}

#[test]
fn a_node_that_joins_during_a_countdown_stops_with_the_others() {
    let cluster = TestCluster::new(None);
    let mut a = cluster.start("a");
    stdout_of(&mut cluster.admin(&a, "restart 12"));
    let mut b = cluster.start("b");
    assert_eq!(cluster.zones_per_node(&a).len(), 2);
    assert!(a.wait().success() && b.wait().success());
}
