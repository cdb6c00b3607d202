//! 1,000 players, who each cast a scripted ability every 2 s.

use std::cell::Cell;
use std::fs;
use std::time::Duration;

use futures_util::future::join_all;
use marchland::client::{Client, News, Request};
use marchland::wire::{event, notice};
use tokio::time::{Instant, sleep, timeout_at};

use crate::support::{ServerProcess, metrics, position};
use crate::{plain_world, process_stats};

const PLAYERS: usize = 1000;
const INTERVAL: Duration = Duration::from_secs(2);
const WARM_UP: Duration = Duration::from_secs(5);
const WINDOW: Duration = Duration::from_secs(20);

const CLASSES: &str = "classes = [{ id = 'mage', resources = { hp = 1_000_000 }, abilities = ['frost'] }]";
const ABILITIES: &str = "
    effects = [{ id = 'chill', duration_s = 3, speed = 0.8, max_stacks = 3 }]
    abilities = [{ id = 'frost', kind = 'script', range_m = 10, radius_m = 12, cast_s = 0.5, cooldown_s = 1 }]";
const SCRIPT: &str = "
    local on = require('./marchland')
    on.ability('frost', function(caster, targets)
        for _, target in targets do
            caster:damage(target, 10 + target:effect_stacks('chill'))
            target:afflict('chill')
        end
    end)";

#[derive(Default)]
struct Counts {
    casts: Cell<u32>,
    hits: Cell<u32>,
    refusals: Cell<u32>,
}

pub async fn run() {
    let world = plain_world::world(plain_world::side_m(PLAYERS), |text| text + "\n[combat]\npvp = true\n");
    fs::create_dir(world.path().join("scripts")).unwrap();
    for (name, text) in
        [("classes.toml", CLASSES), ("abilities.toml", ABILITIES), ("scripts/frost.luau", SCRIPT)]
    {
        fs::write(world.path().join(name), text).unwrap();
    }
    let mut server = plain_world::serve(&world);
    let players = plain_world::join(std::slice::from_ref(&server), PLAYERS).await;
    let counts = Counts::default();
    let phase = INTERVAL / PLAYERS as u32;
    let crowd = players.into_iter().zip(0..).map(|(client, number)| cast(client, phase * number, &counts));
    tokio::select! {
        () = measure(&mut server, &counts) => {}
        _ = join_all(crowd) => unreachable!("they never stop"),
    }
}

async fn measure(server: &mut ServerProcess, counts: &Counts) {
    let overruns =
        |server: &mut ServerProcess| server.read_log().iter().filter(|it| it["message"] == "overrun").count();
    sleep(WARM_UP).await;
    let before = metrics(server.address("admin"));
    let overruns_before = overruns(server);
    let take_counts = || [&counts.casts, &counts.hits, &counts.refusals].map(Cell::take);
    take_counts();
    let cores = process_stats::cores(server.id(), WINDOW).await;
    let [casts, hits, refusals] = take_counts();
    let after = metrics(server.address("admin"));

    let resident_mib = process_stats::resident_kib(server.id()) / 1024;
    println!(
        "{casts} casts, {hits} hits and {refusals} refusals in {WINDOW:?}: {cores:.3} cores, {resident_mib} MiB"
    );
    process_stats::print_zone_ticks(&before, &after);
    println!("{} overruns of a zone or a hub", overruns(server) - overruns_before);
}

/// Casts at its own feet, and counts its own casts and the hits that it takes.
async fn cast(mut client: Client, phase: Duration, counts: &Counts) {
    let me = client.view().me().expect("it has entered").id;
    let mut due = Instant::now() + phase;
    loop {
        while let Ok(news) = timeout_at(due, client.next()).await {
            let count = match news.expect("nobody is disconnected") {
                News::Event(id, event::Kind::Swing(_)) if id == me => &counts.casts,
                News::Event(id, event::Kind::Hit(_)) if id == me => &counts.hits,
                News::Notice(notice::Kind::Refused(_)) => &counts.refusals,
                _ => continue,
            };
            count.update(|count| count + 1);
        }
        client.send(Request::cast_at("frost", position(&client))).await.unwrap();
        due += INTERVAL;
    }
}
