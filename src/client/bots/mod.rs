//! Many clients at once, to load a server and measure what its players get.

mod behaviour;
mod bot;
mod report;

use std::cell::RefCell;
use std::net::SocketAddr;
use std::rc::Rc;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::task::{JoinSet, LocalSet};
use tokio::time::{self, Instant, MissedTickBehavior};

use self::bot::Bot;
use self::report::BotStats;
pub use self::report::Report;

const MAX_CONCURRENT_JOINS: usize = 200;
const PROGRESS_EVERY: Duration = Duration::from_millis(100);

/// Joins `players` new characters, and then plays them for `duration`: each runs about, and fights, loots,
/// equips, drops and trades if the world has anything for that.
/// `progress` is called ten times a second.
///
/// All of them run on the caller's thread. Each takes a file descriptor, so the process's limit is raised.
pub async fn run(
    server: SocketAddr,
    players: u32,
    duration: Duration,
    mut progress: impl FnMut(&Report),
) -> Report {
    // If the limit cannot be raised, the bots beyond it fail, and the report says why.
    rlimit::increase_nofile_limit(u64::from(players) + 64).ok();
    let stats = Rc::new(RefCell::new(BotStats::new(players)));
    let join_permits = Rc::new(Semaphore::new(MAX_CONCURRENT_JOINS));
    // Names are new in each run, because the characters of the last one are still there.
    let run_id = getrandom::u32().expect("the operating system provides randomness") >> 8;
    // Each bot is a task. Tokio makes a busy task yield, so as futures of one task some bots would never be polled.
    let tasks = LocalSet::new();
    let mut bots = JoinSet::new();
    for number in 0..players {
        let stats = stats.clone();
        let join_permits = join_permits.clone();
        bots.spawn_local_on(
            async move { Bot::run(server, run_id, number, &join_permits, &stats).await },
            &tasks,
        );
    }

    let mut timer = time::interval(PROGRESS_EVERY);
    timer.set_missed_tick_behavior(MissedTickBehavior::Skip);
    let watch = async {
        loop {
            timer.tick().await;
            let report = stats.borrow_mut().report(Instant::now());
            progress(&report);
            if !report.is_joining() && report.seconds >= duration.as_secs_f64() {
                return report;
            }
        }
    };
    tokio::select! {
        report = watch => report,
        _ = tasks.run_until(bots.join_all()) => stats.borrow_mut().report(Instant::now()),
    }
}
