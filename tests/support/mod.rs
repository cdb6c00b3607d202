//! What both suites use to run the real binary and talk to it.

#![allow(dead_code, unused_imports, reason = "each suite uses its own part")]

mod admin_api;
pub mod busy_world;
pub mod compose;
pub mod delve;
pub mod docker_cluster;
pub mod economy;
pub mod item_trader;
mod l2;
mod market;
mod process;
#[cfg(unix)]
pub mod services;

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::{Command, Output};
use std::time::Duration;

use marchland::Vec3;
use marchland::client::{Client, ClientError, News, Request};
use marchland::wire::{Button, Entity, notice};
use serde_json::Value;

pub use self::admin_api::AdminApi;
pub use self::l2::L2Client;
pub use self::market::{send_item_request, write_market_world, write_market_world_with};
pub use self::process::ServerProcess;

/// No test measures time. This only turns a hang into a failure.
pub const TIMEOUT: Duration = Duration::from_secs(120);

pub async fn with_timeout<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(TIMEOUT, future).await.expect("it never happened")
}

/// For what nothing announces: looks again and again, until there is something to return.
pub async fn eventually<T>(mut poll: impl AsyncFnMut() -> Option<T>) -> T {
    let mut timer = tokio::time::interval(Duration::from_millis(100));
    with_timeout(async {
        loop {
            timer.tick().await;
            if let Some(found) = poll().await {
                return found;
            }
        }
    })
    .await
}

/// The binary, with none of the tester's own settings.
pub fn marchland() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_marchland"));
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("MARCHLAND_"))
    {
        command.env_remove(name);
    }
    command
}

/// What a command that must succeed prints.
#[track_caller]
pub fn stdout_of(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(status.success(), "{command:?}: {}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

#[track_caller]
pub fn json_of(command: &mut Command) -> Value {
    serde_json::from_str(&stdout_of(command.arg("--json"))).unwrap()
}

/// The standard error of a command that must fail.
#[track_caller]
pub fn stderr_of_failure(command: &mut Command) -> String {
    let Output { status, stderr, .. } = command.output().unwrap();
    let stderr = String::from_utf8(stderr).unwrap();
    assert!(matches!(status.code(), Some(1 | 2)), "{command:?}: {status}: {stderr}");
    stderr
}

/// The samples of `/metrics`, named without their prefix.
pub fn metrics(admin: SocketAddr) -> BTreeMap<String, f64> {
    let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    let mut answer = agent.get(format!("http://{admin}/metrics")).call().unwrap();
    let page = answer.body_mut().with_config().read_to_string().unwrap();
    let samples = page.lines().filter_map(|line| line.strip_prefix("marchland_")?.rsplit_once(' '));
    samples.map(|(name, value)| (name.into(), value.parse().unwrap())).collect()
}

#[track_caller]
pub fn metric(admin: SocketAddr, name: &str) -> f64 {
    let samples = metrics(admin);
    *samples.get(name).unwrap_or_else(|| panic!("there is no metric {name} in {samples:?}"))
}

/// A file or folder of the reference data.
pub fn reference_data_path(name: &str) -> PathBuf {
    let path = PathBuf::from(std::env::var_os("SHARED_DIR").unwrap_or("../shared".into())).join(name);
    assert!(path.exists(), "{} is missing; set SHARED_DIR to the reference data", path.display());
    path
}

/// The words with which a login is turned away.
pub fn login_refusal(joined: Result<Client, ClientError>) -> String {
    match joined.err().expect("it was let in") {
        ClientError::Refused(why) => why.detail,
        ClientError::Goodbye(why) => why.detail,
        error => panic!("{error}"),
    }
}

pub fn position(client: &Client) -> Vec3 {
    client.view().me().unwrap().position()
}

pub async fn walk(client: &mut Client, [x, z]: [f32; 2]) {
    client.send(Request::GoTo(Vec3::new(x, 0.0, z).into())).await.unwrap();
    // Positions are rounded, so a player can seem to be there a tick before it stops.
    let has_stopped = |me: &Entity| me.pose.is_some_and(|pose| pose.course == 0);
    let is_there = |me: &Entity| has_stopped(me) && (me.position().x, me.position().z) == (x, z);
    with_timeout(client.until(|view| view.me().is_some_and(is_there))).await.unwrap();
}

/// Chases an NPC until it is dead.
pub async fn attack_until_dead(client: &mut Client, id: i32) {
    let mut was_refused = false;
    while let Some(npc) = client.view().get(id).filter(|npc| !npc.is_dead()) {
        let at = npc.position();
        let me = client.view().me().unwrap();
        assert!(!me.is_dead(), "the NPC won");
        if std::mem::take(&mut was_refused) || at.distance(me.position()) > 1.5 {
            client.send(Request::GoTo(at.into())).await.unwrap();
        } else if !me.is_attacking() {
            client.send(Request::auto_attack(Button::Primary, id)).await.unwrap();
        }
        client.send(Request::Ping(0)).await.unwrap();
        loop {
            match with_timeout(client.next()).await.unwrap() {
                News::Notice(notice::Kind::Pong(_)) => break,
                News::Notice(notice::Kind::Refused(_)) => was_refused = true,
                _ => {}
            }
        }
    }
}

/// The events of one player in a JSON log, one line each.
pub fn player_log_lines(log: &[Value], player: &str) -> Vec<String> {
    let describe = |event: &Value| {
        let words = ["message", "from", "zone", "reason"].iter().filter_map(|field| event[field].as_str());
        format!("#{} {}", event["connection"], words.collect::<Vec<_>>().join(" "))
    };
    log.iter().filter(|event| event["player"] == player).map(describe).collect()
}
