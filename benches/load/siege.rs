//! What hostile clients cost honest ones, and how fast a crowd signs up.

use std::net::SocketAddr;
use std::thread;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use marchland::client::Client;
use marchland::wire::Hello;
use tokio::time::sleep;

use crate::moving_players::{self, Latencies};
use crate::support::ServerProcess;
use crate::{hostile_clients, process_stats};

const HONEST_PLAYERS: usize = 1000;
pub const SIGN_UPS: usize = 300;
const WINDOW: Duration = Duration::from_secs(30);
/// Long enough for those that stop reading to fill their buffers, and be dropped.
const SIEGE_WINDOWS: usize = 4;

pub async fn run() {
    let data = tempfile::tempdir().unwrap();
    let serve = |world: &str| {
        ServerProcess::start(&mut ServerProcess::command_with_default_threads(
            world,
            &data.path().join(world),
        ))
    };

    let demo = serve("zones/demo");
    let began = Instant::now();
    let crowd = sign_up(demo.address("tcp")).await;
    println!(
        "{} sign-ups at once on the demo were all in the world after {:.1?}",
        crowd.len(),
        began.elapsed()
    );
    drop((crowd, demo));

    let server = serve("zones/plain");
    let address = server.address("tcp");
    let latencies = Latencies::default();
    drop(sign_up(address).await);
    let players =
        join_all((0..HONEST_PLAYERS).map(|number| server.join(Hello::new(&format!("honest{number}"))))).await;
    let measure = async |label: &str| {
        latencies.take();
        sleep(WINDOW).await;
        let (p50, p99) = moving_players::percentiles(latencies.take());
        println!(
            "{label:8} p50 {p50:6.1?}  p99 {p99:6.1?}  {} MiB",
            process_stats::resident_kib(server.id()) / 1024
        );
        p99
    };
    let run = async {
        sleep(Duration::from_secs(5)).await;
        let normal = measure("normal").await;
        let siege = thread::spawn(move || {
            hostile_clients::run_hostile_clients(address, WINDOW * SIEGE_WINDOWS as u32)
        });
        let mut worst = Duration::ZERO;
        for _ in 0..SIEGE_WINDOWS {
            worst = worst.max(measure("siege").await);
        }
        println!("the worst p99 under siege is {:.2} x normal", worst.div_duration_f64(normal));
        for (what, count) in siege.join().unwrap() {
            println!("{count:8} {what}");
        }
    };
    tokio::select! {
        () = run => {}
        error = moving_players::play(players, 768.0, &latencies) => panic!("an honest player was lost: {error}"),
    }
}

async fn sign_up(server: SocketAddr) -> Vec<Client> {
    let join = |number| Client::join(server, Hello::sign_up(&format!("member{number}"), "correct horse"));
    join_all((0..SIGN_UPS).map(join)).await.into_iter().collect::<Result<_, _>>().expect("all are let in")
}
