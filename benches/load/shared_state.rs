//! Hooks on separate records, hooks on one record, and pages of a table with a million rows.

use std::cell::Cell;
use std::fs;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use marchland::client::{Client, News, Request};
use marchland::wire::notice;
use serde_json::json;
use tempfile::TempDir;
use tokio::time::sleep;

use crate::support::{AdminApi, ServerProcess, metrics};
use crate::{moving_players, plain_world, process_stats};

const WARM_UP: Duration = Duration::from_secs(3);
const WINDOW: Duration = Duration::from_secs(10);
const ROWS: u32 = 1_000_000;
const ROWS_PER_CALL: u32 = 250;
const SCRIPT: &str = "
    local on = require('@marchland')
    local world = require('@marchland/world')
    local counters = world.table('counters', {})
    local listings = world.table('listings', { indexes = { by_price = { 'item', 'price' } } })
    local function raise(key) counters:set(key, (counters:get(key) or 0) + 1) end
    on.message('own', function(player) raise(player.uid) end)
    on.message('common', function() raise('common') end)
    on.call('fill', function(first)
        for number = first, first + 249 do
            listings:set(`{number}`, { item = `item{number % 100}`, price = math.random(1e6), seller = 'somebody' })
        end
    end)
    on.call('page', function()
        local item = `item{math.random(0, 99)}`
        local after = { key = '', value = { item = item, price = math.random(9e5) } }
        return #listings:query({ index = 'by_price', prefix = item, after = after, limit = 50 })
    end)";

pub async fn run() {
    for (message, players) in [("own", 1000), ("common", 200)] {
        let world = world();
        let mut server = plain_world::serve(&world);
        let clients = plain_world::join(std::slice::from_ref(&server), players).await;
        let commits = vec![Cell::new(0); players];
        let crowd =
            clients.into_iter().zip(&commits).map(|(client, commits)| repeat(client, message, commits));
        print!("{players} players on {message} records: ");
        tokio::select! {
            () = measure_commits(&mut server, &commits) => {}
            _ = join_all(crowd) => unreachable!("they never stop"),
        }
    }
    measure_pages().await;
}

fn world() -> TempDir {
    let world = plain_world::world(512.0, |text| text.replace("view_radius_m = 50", "view_radius_m = 5"));
    fs::create_dir(world.path().join("scripts")).unwrap();
    fs::write(world.path().join("scripts/shared.luau"), SCRIPT).unwrap();
    world
}

fn overruns(server: &mut ServerProcess) -> usize {
    server.read_log().iter().filter(|event| event["message"] == "overrun").count()
}

async fn measure_commits(server: &mut ServerProcess, commits: &[Cell<u32>]) {
    sleep(WARM_UP).await;
    let before = metrics(server.address("admin"));
    let overruns_before = overruns(server);
    let take_counts = || Vec::from_iter(commits.iter().map(Cell::take));
    take_counts();
    let cores = process_stats::cores(server.id(), WINDOW).await;
    let counts = take_counts();
    let rate = f64::from(counts.iter().sum::<u32>()) / WINDOW.as_secs_f64();
    let [fewest, most] = [counts.iter().min(), counts.iter().max()].map(Option::unwrap);
    println!("{rate:.0} commits a second, {fewest} to {most} for each player, {cores:.2} cores");
    process_stats::print_zone_ticks(&before, &metrics(server.address("admin")));
    println!("{} overruns of a zone or a hub", overruns(server) - overruns_before);
}

/// Keeps two requests under way, so that one is always waiting when the other is done.
async fn repeat(mut client: Client, message: &str, commits: &Cell<u32>) {
    client.send(Request::custom(message, "null")).await.unwrap();
    loop {
        client.send(Request::custom(message, "null")).await.unwrap();
        loop {
            match client.next().await.expect("nobody is disconnected") {
                News::Notice(notice::Kind::Done(_)) => break commits.update(|count| count + 1),
                News::Notice(notice::Kind::Refused(_)) => break,
                _ => {}
            }
        }
    }
}

/// Times whole calls, each of which reads a page and commits its answer, while 200 players are online.
async fn measure_pages() {
    let world = world();
    let mut server = plain_world::serve(&world);
    let api = AdminApi::new(server.address("admin"), &world.path().join("data"));
    for first in (0..ROWS).step_by(ROWS_PER_CALL as usize) {
        api.call("fill", &first.to_string(), json!(first));
    }
    let clients = plain_world::join(std::slice::from_ref(&server), 200).await;
    let overruns_before = overruns(&mut server);
    let time_page = move |number: u32| {
        let began = Instant::now();
        assert_eq!(api.call("page", &number.to_string(), json!(null)), json!(50));
        began.elapsed()
    };
    let crowd = clients.into_iter().map(async |mut client| client.until(|_| false).await);
    let latencies = tokio::select! {
        latencies = tokio::task::spawn_blocking(move || (0..2000).map(time_page).collect()) => latencies.unwrap(),
        _ = join_all(crowd) => unreachable!("nobody is disconnected"),
    };
    let (p50, p99) = moving_players::percentiles(latencies);
    let overruns = overruns(&mut server) - overruns_before;
    println!("a page of 50 from {ROWS} rows: p50 {p50:.1?}, p99 {p99:.1?}; {overruns} overruns");
}
