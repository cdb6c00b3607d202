//! A large world with nobody in it: 40,000 spawns in 10,000 zones.

use std::fs;
use std::time::{Duration, Instant};

use crate::{plain_world, process_stats};

const ZONES_A_SIDE: usize = 100;
const RUNS: usize = 5;

pub async fn run() {
    let spawns = (0..(2 * ZONES_A_SIDE).pow(2)).map(|id| {
        let [x, z] = [id % (2 * ZONES_A_SIDE), id / (2 * ZONES_A_SIDE)].map(|half| half * 64 + 32);
        format!("[[spawns]]\nid = '{id}'\nnpc = 'deer'\nmap = 'plain'\nat = [{x}, {z}]\n")
    });
    let spawns = String::from_iter(spawns);
    let mut figures = Vec::new();
    for _ in 0..RUNS {
        let world = plain_world::world(ZONES_A_SIDE as f32 * 128.0, |text| text);
        fs::write(world.path().join("npcs.toml"), "npcs = [{ id = 'deer', patrol_m = 10 }]").unwrap();
        fs::write(world.path().join("spawns.toml"), &spawns).unwrap();
        let start = || {
            let began = Instant::now();
            (plain_world::serve(&world), began.elapsed().as_secs_f64())
        };
        let (mut first, new_s) = start();
        first.stop();
        let (second, used_s) = start();
        let cores = process_stats::cores(second.id(), Duration::from_secs(5)).await;
        figures.push([
            new_s,
            used_s,
            cores * 100.0,
            process_stats::resident_kib(second.id()) as f64 / 1024.0,
        ]);
    }
    for (at, name) in
        ["s until ready, with new data", "s with used data", "% of a core", "MiB"].iter().enumerate()
    {
        println!("{} {name}", process_stats::median_and_range(figures.iter().map(|run| run[at])));
    }
}
