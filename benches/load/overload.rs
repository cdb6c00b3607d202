//! What one overloaded zone costs players who are far from it, with placement by load and without.

use std::fs;
use std::time::Duration;

use futures_util::future::join_all;
use marchland::wire::Hello;
use tokio::time::sleep;

use crate::moving_players::{self, Latencies};
use crate::support::{ServerProcess, marchland, metrics, stdout_of};

const PLAYERS: usize = 300;
const WINDOW: Duration = Duration::from_secs(20);
const WORLD: &str = "name = 'Overload'
    limits = { connections_per_address = 0 }
    settings = { idle_timeout_s = 600, login_notices = false }
    start = { map = 'plain', area = [[0, 0], [768, 768]] }
    maps = [{ id = 'plain', flat = [768, 768] }, { id = 'pit', flat = [128, 128] }]";
/// Each of them looks over all the others for prey.
const NPCS: &str = "npcs = [{ id = 'imp', temper = 'aggressive', notice_m = 30, resources = { hp = 1 } }]";

pub async fn run() {
    for (label, spawn_count, thread) in [
        ("calm", 0, ""),
        ("by load", 10, ""),
        ("never moved", 10, "placement = { by_load = false }"),
        ("own thread", 10, "zones = [{ map = 'pit', thread = 'pit' }]"),
    ] {
        let directory = tempfile::tempdir().unwrap();
        let world = directory.path();
        let data = directory.path().join("data");
        let spawn = |id| {
            format!(
                "[[spawns]]\nid = '{id}'\nnpc = 'imp'\nmap = 'pit'\nat = [16, 16]\ncount = 1000\nspread_m = 10\n"
            )
        };
        let (settings, spawns) =
            (format!("{WORLD}\n{thread}"), (0..spawn_count).map(spawn).collect::<String>());
        for (name, text) in [
            ("world", &*settings),
            ("classes", "classes = [{ id = 'runner' }]"),
            ("npcs", NPCS),
            ("spawns", &spawns),
        ] {
            fs::write(world.join(name).with_extension("toml"), text).unwrap();
        }
        let server = ServerProcess::serve(world, &data);
        let admin = server.address("admin");
        let _keeper = server.join(Hello::new("Keeper")).await;
        let players =
            join_all((0..PLAYERS).map(|number| server.join(Hello::new(&format!("far{number}"))))).await;
        let wake_the_pit = || {
            let words = "admin teleport Keeper pit 120 120 --admin".split(' ');
            stdout_of(marchland().args(words).arg(admin.to_string()).arg("--data").arg(&data))
        };

        let latencies = Latencies::default();
        let read = || {
            // A zone that has never been awake has no samples.
            let samples = metrics(admin);
            ["count{zone=\"plain:3,3\"}", "count{zone=\"pit:0,0\"}", "sum{zone=\"pit:0,0\"}"]
                .map(|it| samples.get(&format!("zone_tick_seconds_{it}")).copied().unwrap_or(0.0))
        };
        let measure = async {
            sleep(Duration::from_secs(3)).await;
            wake_the_pit();
            let _ = latencies.take();
            print!("{label:14} p99 in each second:");
            for _ in 0..10 {
                sleep(Duration::from_secs(1)).await;
                print!(" {}", moving_players::percentiles(latencies.take()).1.as_millis());
            }
            println!(" ms; then");
            let before = read();
            sleep(WINDOW).await;
            let (p50, p99) = moving_players::percentiles(latencies.take());
            let after = read();
            let [far_ticks, pit_ticks, pit_s] = [0, 1, 2].map(|at| after[at] - before[at]);
            let rate = far_ticks / WINDOW.as_secs_f64();
            let pit_ms = pit_s * 1000.0 / pit_ticks;
            println!(
                "{label:14} its tick {pit_ms:6.1} ms; far away {rate:4.1} ticks a second, p50 {p50:6.1?}, p99 {p99:6.1?}"
            );
        };
        tokio::select! {
            () = measure => {}
            error = moving_players::play(players, 768.0, &latencies) => panic!("a player was lost: {error}"),
        }
    }
}
