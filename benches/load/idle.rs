//! Many players who are connected, and few who move.

use std::cell::Cell;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use marchland::client::Client;
use tokio::time::{sleep, timeout};

use crate::moving_players::{self, Latencies};
use crate::{plain_world, process_stats};

const PLAYERS: usize = 15_000;
const MOVING_PLAYERS: usize = 1000;
const WINDOW: Duration = Duration::from_secs(15);

pub async fn run() {
    let side_m = plain_world::side_m(PLAYERS);
    let world = plain_world::world(side_m, plain_world::with_settings("idle_timeout_s = 3600"));
    let servers = [plain_world::serve(&world)];
    let process = servers[0].id();
    let empty_kib = process_stats::resident_kib(process);

    // Those who move are the westernmost, so most of the others see nothing change.
    let mut still = plain_world::join(&servers, PLAYERS).await;
    still.sort_by(|a, b| position_x(a).total_cmp(&position_x(b)));
    let moving: Vec<_> = still.drain(..MOVING_PLAYERS).collect();
    let out_of_sight_m = position_x(&still[0]) + 70.0;
    let undisturbed = still.iter().filter(|client| position_x(client) > out_of_sight_m).count();
    let bytes = Cell::new(0);
    let listen = async |mut client: Client| {
        let is_undisturbed = position_x(&client) > out_of_sight_m;
        let mut read = 0;
        loop {
            // A frame with nothing in it is no news, and must be counted too.
            timeout(WINDOW / 3, client.next()).await.ok().transpose().expect("nobody is disconnected");
            let fresh = client.bytes_read() - std::mem::replace(&mut read, client.bytes_read());
            bytes.set(bytes.get() + if is_undisturbed { fresh } else { 0 });
        }
    };

    let (latencies, mut listeners) =
        (Latencies::default(), still.into_iter().map(listen).collect::<FuturesUnordered<_>>());
    let measure = async {
        sleep(WINDOW).await;
        bytes.take();
        latencies.take();
        let cores = process_stats::cores(process, WINDOW).await;
        let kib = process_stats::resident_kib(process);
        let (p50, p99) = moving_players::percentiles(latencies.take());
        let each = |kib: u64| kib as f64 * 1.024 / PLAYERS as f64;
        println!(
            "{} MiB: {:.1} kB each, or {:.1} over the empty server; {cores:.2} cores; p50 {p50:.1?}, p99 {p99:.1?}",
            kib / 1024,
            each(kib),
            each(kib - empty_kib)
        );
        println!("{undisturbed} who saw nothing change were sent {} bytes", bytes.get());
    };
    tokio::select! {
        () = measure => {}
        _ = listeners.next() => unreachable!("they never stop"),
        error = moving_players::play(moving, side_m, &latencies) => panic!("a player was lost: {error}"),
    }
}

fn position_x(client: &Client) -> f32 {
    crate::support::position(client).x
}
