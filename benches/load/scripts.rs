//! A large game's scripts: what they cost each awake zone, and whether many zones can wake at once.

use std::fs;
use std::time::Duration;

use marchland::client::{News, Request};
use marchland::wire::notice;
use tempfile::TempDir;

use crate::support::with_timeout;
use crate::{plain_world, process_stats};

const FILES: usize = 1000;
const HOOKS_PER_FILE: usize = 10;
const PLAYERS: usize = 50;
/// So large that few players start in the same zone.
const SIDE_M: f32 = 4096.0;

pub async fn run() {
    let small = measure(1).await;
    let large = measure(FILES).await;
    println!("the large game adds {} KiB for each player's zone", (large - small) / PLAYERS as i64);
}

/// Returns how much the server grows, in KiB, when all the players enter at once and each runs a hook.
async fn measure(files: usize) -> i64 {
    let world = world(files);
    let mut server = plain_world::serve(&world);
    tokio::time::sleep(Duration::from_secs(3)).await;
    let empty_kib = process_stats::resident_kib(server.id());
    let mut clients = plain_world::join(std::slice::from_ref(&server), PLAYERS).await;
    for client in &mut clients {
        client.send(Request::custom("m0_0", "")).await.unwrap();
    }
    for client in &mut clients {
        while !matches!(with_timeout(client.next()).await.unwrap(), News::Notice(notice::Kind::Done(_))) {}
    }
    let busy_kib = process_stats::resident_kib(server.id());
    server.stop();

    let events = |message: &'static str| server.log.iter().filter(move |event| event["message"] == message);
    let mut zones: Vec<_> = events("join").map(|event| event["zone"].to_string()).collect();
    zones.sort();
    zones.dedup();
    println!(
        "{} hooks: {empty_kib} KiB empty, {busy_kib} KiB with players in {} zones, {} overruns",
        files * HOOKS_PER_FILE,
        zones.len(),
        events("overrun").count(),
    );
    busy_kib as i64 - empty_kib as i64
}

fn world(files: usize) -> TempDir {
    let world = plain_world::world(SIDE_M, |text| text);
    let scripts = world.path().join("scripts");
    fs::create_dir(&scripts).unwrap();
    for file in 0..files {
        let mut text = String::from("local on = require('./marchland')\n");
        for hook in 0..HOOKS_PER_FILE {
            let name = format!("m{file}_{hook}");
            text += &format!(
                "on.message('{name}', function(player)
                    local visits = (player:get('{name}') or 0) + 1
                    player:set('{name}', visits)
                    player:tell(`You have sent {name} {{visits}} times.`)
                end)\n"
            );
        }
        fs::write(scripts.join(format!("{file}.luau")), text).unwrap();
    }
    world
}
