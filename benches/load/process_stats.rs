//! What a process uses, as Linux tells it.

use std::collections::BTreeMap;
use std::fs;
use std::time::{Duration, Instant};

pub fn resident_kib(process: u32) -> u64 {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    status
        .lines()
        .find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next()?.parse().ok())
        .unwrap()
}

/// The time on a core of each thread that it has now, by the thread's name.
pub fn threads(process: u32) -> Vec<(String, Duration)> {
    let read = |task: fs::DirEntry| {
        let [name, stat] = ["comm", "schedstat"].map(|file| fs::read_to_string(task.path().join(file)).ok());
        Some((name?.trim().into(), Duration::from_nanos(stat?.split(' ').next()?.parse().ok()?)))
    };
    fs::read_dir(format!("/proc/{process}/task")).unwrap().flatten().filter_map(read).collect()
}

pub fn cpu(process: u32) -> Duration {
    threads(process).into_iter().map(|(_, time)| time).sum()
}

/// The cores that it uses over the coming `window`.
pub async fn cores(process: u32, window: Duration) -> f64 {
    let before = cpu(process);
    let began = Instant::now();
    tokio::time::sleep(window).await;
    (cpu(process) - before).div_duration_f64(began.elapsed())
}

/// The median, and then the least and the most.
pub fn median_and_range(figures: impl IntoIterator<Item = f64>) -> String {
    let mut figures = Vec::from_iter(figures);
    figures.sort_by(f64::total_cmp);
    format!("{:.3} ({:.3} to {:.3})", figures[figures.len() / 2], figures[0], figures[figures.len() - 1])
}

/// Prints how long zones' ticks took between two readings of the server's metrics.
pub fn print_zone_ticks(before: &BTreeMap<String, f64>, after: &BTreeMap<String, f64>) {
    for bound in ["0.001", "0.005", "0.025", "+Inf"] {
        let suffix = format!("le=\"{bound}\"}}");
        let bucket =
            after.iter().filter(|(name, _)| name.starts_with("zone_tick") && name.ends_with(&suffix));
        let ticks: f64 = bucket.map(|(name, count)| count - before.get(name).unwrap_or(&0.0)).sum();
        println!("{ticks:8} zone ticks within {bound} s");
    }
}
