//! One vein of ore on a corner of four zones, 50 players, and `kill -9`.

use std::fs;
use std::path::Path;

use futures_util::future::join_all;
use marchland::client::{Client, News, Request};
use marchland::wire::{Hello, notice};
use tempfile::tempdir;

use crate::support::{ServerProcess, marchland, stdout_of, with_timeout};

const PLAYERS: usize = 50;

const FILES: [(&str, &str); 6] = [
    (
        "world.toml",
        "name = 'Mine'
        settings = { zone_size_m = 64, view_radius_m = 20, leash_m = 16 }
        limits = { connections_per_address = 0 }
        maps = [{ id = 'field', flat = [128, 128] }]
        start = { map = 'field', area = [[63, 63], [65, 65]] }",
    ),
    ("classes.toml", "classes = [{ id = 'miner' }]"),
    ("items.toml", "items = [{ id = 'ore' }]"),
    ("objects.toml", "objects = [{ id = 'vein' }]"),
    (
        "spawns.toml",
        "spawns = [{ id = 'vein', object = 'vein', map = 'field', at = [64, 64], respawn_s = 3600 }]",
    ),
    (
        "scripts/vein.luau",
        "require('./marchland').interact('vein', function(player, vein) vein:deplete() player:give('ore') end)",
    ),
];

async fn log_in_all(server: &ServerProcess) -> Vec<Client> {
    let names: Vec<_> = (0..PLAYERS).map(|number| format!("P{number}")).collect();
    join_all(names.iter().map(|name| server.join(Hello::returning(name, &name.repeat(16))))).await
}

/// Waits for the answer to a request, and returns whether it was done.
async fn answer(client: &mut Client) -> bool {
    loop {
        match with_timeout(client.next()).await.unwrap() {
            News::Notice(notice::Kind::Done(_)) => return true,
            News::Notice(notice::Kind::Refused(_)) => return false,
            _ => {}
        }
    }
}

/// Has every player use the vein, and kills the server once `answers` of them have been answered.
async fn mine_and_kill(world: &Path, data: &Path, answers: usize) {
    let mut server = ServerProcess::serve(world, data);
    let mut clients = log_in_all(&server).await;
    for client in &mut clients {
        with_timeout(client.until(|view| view.named("vein").is_some())).await.unwrap();
    }
    let vein = clients[0].view().named("vein").unwrap().id;
    for client in &mut clients {
        client.send(Request::talk(vein, "")).await.unwrap();
    }
    let done = join_all(clients[..answers].iter_mut().map(answer)).await;
    server.kill();
    assert!(answers < PLAYERS || done.iter().filter(|is_done| **is_done).count() == 1, "{done:?}");
}

#[tokio::test]
async fn one_of_fifty_miners_is_paid_through_kill_9() {
    let world = tempdir().unwrap();
    fs::create_dir(world.path().join("scripts")).unwrap();
    for (name, text) in FILES {
        fs::write(world.path().join(name), text).unwrap();
    }
    for answers in [0, 1, PLAYERS] {
        let data = tempdir().unwrap();
        mine_and_kill(world.path(), data.path(), answers).await;

        // If the kill came before the commit, the vein is still there for everyone to try again.
        let mut server = ServerProcess::serve(world.path(), data.path());
        let mut clients = log_in_all(&server).await;
        for client in &mut clients {
            client
                .send(Request::talk(client.view().named("vein").map_or(1, |vein| vein.id), ""))
                .await
                .unwrap();
        }
        join_all(clients.iter_mut().map(answer)).await;
        server.stop();
        let audit = stdout_of(marchland().args(["audit", "--item", "ore", "--data"]).arg(data.path()));
        assert_eq!(audit.matches("script: 1 ore").count(), 1, "killed after {answers} answers: {audit}");
    }
}
