//! Nodes as processes on loopback, with a NATS and a PostgreSQL of their own.

mod copies;
mod outages;
mod redundancy;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use marchland::client::{Client, ClientError, News, Request};
use marchland::wire::{Hello, goodbye};
use serde_json::Value;
use tempfile::{TempDir, tempdir};

use crate::support::services::{Identity, PASSWORD, Service};
use crate::support::{Process, ask, complaint, marchland, market, position, soon, stdout, walk};

struct Site {
    directory: TempDir,
    nats: Service,
    postgres: Service,
}

impl Site {
    fn new(identity: Identity<'_>) -> Self {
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
            .map_or_else(|_| self.path(node).join("market"), |()| market(&self.path(node)))
    }

    fn command(&self, node: &str) -> Command {
        let mut command = Process::command(self.world(node), &self.path(node).join("data"));
        command
            .args(["--node", node])
            .envs([("MARCHLAND_NATS", &self.nats.url), ("MARCHLAND_POSTGRES", &self.postgres.url)]);
        command
    }

    fn start(&self, node: &str) -> Process {
        Process::start(&mut self.command(node))
    }

    fn admin(&self, node: &Process, arguments: &str) -> Command {
        let mut command = marchland();
        let name = node.log.iter().find(|it| it["message"] == "ready").unwrap()["node"].clone();
        command.arg("admin").args(arguments.split(' ')).args(["--admin", &node.address("admin").to_string()]);
        command.arg("--data").arg(self.path(name.as_str().unwrap()).join("data"));
        command
    }

    fn look(&self, node: &Process, topic: &str) -> Value {
        serde_json::from_str(&stdout(&mut self.admin(node, topic))).unwrap()
    }

    fn shares(&self, node: &Process) -> Vec<String> {
        let nodes = self.look(node, "nodes");
        nodes
            .as_array()
            .unwrap()
            .iter()
            .map(|it| format!("{} {}", it["name"].as_str().unwrap(), it["zones"].as_array().unwrap().len()))
            .collect()
    }
}

#[track_caller]
fn refused(command: &mut Command, reason: &str) {
    let said = complaint(command);
    assert!(said.contains(reason), "{said}");
}

fn append(file: &Path, text: &str) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, fs::read_to_string(file).unwrap_or_default() + "\n" + text).unwrap();
}

async fn hear(client: &mut Client, part: &str) {
    while !matches!(soon(client.next()).await.unwrap(), News::Notice(it) if format!("{it:?}").contains(part))
    {
    }
}

async fn drop_coins(client: &mut Client, count: u32) {
    let portion = client.view().bag().find("coin").unwrap().portion(count);
    assert!(ask(client, Request::Drop(portion)).await.unwrap());
}

#[tokio::test]
async fn players_and_operators_on_any_node_share_one_world_while_zones_move() {
    let site = Site::new(None);
    let mut a = site.start("a");
    let b = site.start("b");
    assert_eq!(site.shares(&a), ["a 2", "b 2"]);
    let mut ada = a.join(Hello::new("Ada")).await;
    let mut bob = b.join(Hello::sign_up("Bob", "correct horse")).await;
    walk(&mut ada, [30.0, 30.0]).await;
    walk(&mut bob, [34.0, 30.0]).await;
    ada.send(Request::whisper("Bob", "psst")).await.unwrap();
    hear(&mut bob, "psst").await;
    ada.send(Request::Invite("Bob".into())).await.unwrap();
    hear(&mut bob, "Invited").await;
    bob.send(Request::JoinParty("Ada".into())).await.unwrap();
    soon(ada.until(|view| view.party().members.len() == 2)).await.unwrap();

    stdout(&mut site.admin(&b, "give Ada coin 5"));
    soon(ada.until(|view| view.bag().count("coin") == 1005)).await.unwrap();
    stdout(&mut site.admin(&b, "announce Hark"));
    hear(&mut ada, "Hark").await;
    assert_eq!(site.look(&b, "chat")[0]["text"], "psst");
    let token = stdout(&mut site.admin(&b, "create-token shared"));
    stdout(&mut site.admin(&a, &format!("revoke-token shared --token {}", token.trim())));
    refused(&mut site.admin(&b, &format!("tokens --token {}", token.trim())), "valid admin token");

    stdout(&mut site.admin(&b, "move-zone square:0,0 b"));
    assert_eq!(site.shares(&a), ["a 1", "b 3"]);
    assert_eq!(site.look(&a, "nodes")[1]["moved_here"][0], "square:0,0");
    refused(&mut site.admin(&b, "move-zone square:7,7 b"), "no zone is named");
    stdout(&mut site.admin(&b, "drain a"));
    refused(&mut site.admin(&a, "drain b"), "no other node is open");
    assert_eq!(site.shares(&a), ["a 0", "b 4"]);
    refused(marchland().args(["health", "--http", &a.address("http").to_string()]), "drained");
    drop_coins(&mut ada, 2).await;
    bob.send(Request::tell_party("still a party")).await.unwrap();
    hear(&mut ada, "still a party").await;
    stdout(&mut site.admin(&a, "undrain a"));

    // A connection on another node takes the same entity over.
    let id = bob.view().me().unwrap().id;
    let mut c = site.start("c");
    let mut bob = c.join(Hello::with_password("Bob", "correct horse")).await;
    assert_eq!((bob.view().me().unwrap().id, site.shares(&c).len()), (id, 3));
    a.stop();
    assert!(!a.log.iter().any(|event| event["message"] == "lost sight of the player; rejoining"));
    soon(bob.until(|view| view.named("Ada").is_none())).await.unwrap();
    drop_coins(&mut bob, 1).await;

    stdout(&mut site.admin(&b, "restart 1"));
    let ending = soon(bob.until(|_| false)).await;
    assert!(matches!(ending, Err(ClientError::Goodbye(why)) if why.reason() == goodbye::Reason::Stopping));
    assert!(c.wait().success() && { b }.wait().success());
}

#[tokio::test]
async fn a_reload_takes_effect_on_every_node_or_on_none_and_a_later_node_falls_in_with_it() {
    let site = Site::new(None);
    let a = site.start("a");
    let b = site.start("b");
    let mut ada = b.join(Hello::new("Ada")).await;
    // The new map comes first, so a fresh start would number it otherwise than a reload does.
    let edit = |node| {
        let world = site.world(node);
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
    refused(&mut site.admin(&a, "reload"), "the node b has another \"npcs.toml\"");
    edit("c");
    refused(&mut site.command("c"), "differs from the one that the cluster runs, in \"npcs.toml\"");
    edit("b");
    stdout(&mut site.admin(&b, "reload"));

    let c = site.start("c");
    assert_eq!(site.look(&c, "nodes")[2]["zones"][1], "cellar:0,0");
    stdout(&mut site.admin(&c, "teleport Ada cellar 6 6"));
    soon(ada.until(|view| view.named("statue").is_some())).await.unwrap();
    ada.send(Request::say("/hello")).await.unwrap();
    soon(ada.until(|view| view.bag().count("hat") == 3)).await.unwrap();
}

#[test]
fn a_node_that_does_not_fit_is_refused_with_the_reason() {
    let site = Site::new(None);
    let other_nats = Service::nats(None);
    let _a = site.start("a");
    let twin = || complaint(&mut site.command("a"));
    let astray = || complaint(site.command("b").env("MARCHLAND_NATS", &other_nats.url));
    let [twin, astray] =
        std::thread::scope(|scope| [scope.spawn(twin), scope.spawn(astray)].map(|it| it.join().unwrap()));
    assert!(twin.contains("a node named a is running already"), "{twin}");
    assert!(astray.contains("the node a does not answer on this NATS"), "{astray}");
    for (variable, url, reason) in [
        ("MARCHLAND_NATS", &site.nats.url, "NATS: authorization violation"),
        ("MARCHLAND_POSTGRES", &site.postgres.url, "PostgreSQL: password authentication failed"),
    ] {
        let said = complaint(site.command("b").env(variable, url.replace(PASSWORD, "hunter2")));
        assert!(said.contains(reason) && !said.contains("hunter2"), "{said}");
    }
    site.postgres.sql("UPDATE marchland_cluster SET protocol = 99, release = '9.9.9'");
    refused(&mut site.command("b"), "the cluster runs Marchland 9.9.9, whose nodes speak protocol 99");
}

#[tokio::test]
async fn both_services_are_reached_over_tls_and_their_certificates_are_checked() {
    let issued = rcgen::generate_simple_self_signed(["localhost".into()]).unwrap();
    let site = Site::new(Some([&issued.cert.pem(), &issued.signing_key.serialize_pem()]));
    let trusted = site.path("ca.pem");
    fs::write(&trusted, issued.cert.pem()).unwrap();

    let required = format!("{}?sslmode=verify-full", site.postgres.url);
    refused(site.command("a").env("MARCHLAND_POSTGRES", required), "invalid peer certificate");
    refused(site.command("a").arg("--postgres-ca").arg(&trusted), "invalid peer certificate");
    let a =
        Process::start(site.command("a").arg("--postgres-ca").arg(&trusted).arg("--nats-ca").arg(&trusted));
    drop_coins(&mut a.join(Hello::new("Ada")).await, 1).await;
}

#[tokio::test]
async fn backup_and_restore_move_a_world_from_sled_to_postgres_and_back() {
    let site = Site::new(None);
    let hello = || Hello::returning("Ada", &"Ada".repeat(16));
    let command = |arguments: &str| {
        let mut command = marchland();
        command.current_dir(site.path("")).args(arguments.replace("URL", &site.postgres.url).split(' '));
        command
    };
    let play = async |mut server: Process, coins: u64, piles: usize| {
        let mut ada = server.join(hello()).await;
        assert!(piles == 0 || position(&ada).x == 33.0);
        walk(&mut ada, [33.0, 33.0]).await;
        let has_all =
            |view: &marchland::client::View| view.entities().filter(|it| it.pile.is_some()).count() == piles;
        soon(ada.until(has_all)).await.unwrap();
        assert_eq!(ada.view().bag().count("coin"), coins);
        drop_coins(&mut ada, 10).await;
        server.stop();
    };
    play(Process::serve(site.world("a"), &site.path("sled")), 1000, 0).await;
    refused(&mut command("backup none.bak --postgres URL"), "no Marchland data");
    stdout(&mut command("backup 1.bak --data sled"));
    stdout(&mut command("restore 1.bak --postgres URL"));

    let a = site.start("a");
    refused(&mut command("restore 1.bak --postgres URL --replace"), "stop all of its nodes first");
    play(a, 990, 1).await;
    assert!(stdout(&mut command("audit --postgres URL")).ends_with("The items add up.\n"));
    refused(&mut command("restore 1.bak --postgres URL"), "already holds data");
    stdout(&mut command("backup 2.bak --postgres URL"));
    stdout(&mut command("restore 1.bak --postgres URL --replace --data aside"));
    assert_eq!(fs::read(site.path("aside/replaced-1.bak")).unwrap(), fs::read(site.path("2.bak")).unwrap());
    let a = site.start("a");
    assert_eq!(
        site.look(&a, "player Ada")["belongings"]["stacks"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["count"].as_u64().unwrap())
            .sum::<u64>(),
        992
    );

    stdout(command("restore 2.bak --data again").env("MARCHLAND_POSTGRES", &site.postgres.url));
    play(Process::serve(site.world("a"), &site.path("again")), 980, 2).await;
}

#[test]
fn a_database_that_loses_every_lease_between_two_beats_costs_no_node_its_place() {
    let site = Site::new(None);
    let mut a = site.start("a");
    let b = site.start("b");
    let mut c = site.start("c");
    // By the time that they have removed one, the other two are both fit to judge.
    c.kill();
    a.event(|event| {
        event["message"] == "chart" && event["nodes"] == "a b" && event["version"].as_u64() > Some(6)
    });
    site.postgres.sql(
        "BEGIN; TRUNCATE marchland_leases;
        SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name LIKE 'marchland%'; COMMIT",
    );
    // This takes longer than a lease.
    refused(&mut site.command("a"), "a node named a is running already");
    assert_eq!(site.shares(&b), ["a 2", "b 2"]);
}

#[test]
fn without_nats_a_restore_a_restart_and_a_reload_are_refused_and_change_nothing() {
    let site = Site::new(None);
    let mut a = site.start("a");
    let mut b = site.start("b");
    let offline = |arguments: &str| {
        let mut command = marchland();
        command
            .current_dir(site.path(""))
            .args(arguments.split(' '))
            .args(["--postgres", &site.postgres.url]);
        command
    };
    stdout(&mut offline("backup 1.bak"));
    stdout(Command::new("kill").args(["-KILL", &site.nats.id().to_string()]));
    for node in [&mut a, &mut b] {
        node.event(|it| it["cause"] == "NATS does not answer");
    }
    site.postgres.sql("DELETE FROM marchland_leases");

    refused(&mut offline("restore 1.bak --replace"), "stop all of its nodes first");
    for action in ["restart 60", "reload"] {
        refused(&mut site.admin(&a, action), "b does not answer, so nothing has been changed");
    }
}

#[test]
fn a_node_that_joins_during_a_countdown_stops_with_the_others() {
    let site = Site::new(None);
    let mut a = site.start("a");
    stdout(&mut site.admin(&a, "restart 12"));
    let mut b = site.start("b");
    assert_eq!(site.shares(&a).len(), 2);
    assert!(a.wait().success() && b.wait().success());
}
