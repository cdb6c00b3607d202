//! What a process uses, as Linux tells it.

use std::fs;
use std::time::Duration;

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
