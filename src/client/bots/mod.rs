//! Many clients at once, to load a server and measure what its players get.

mod bot;
mod brain;
mod report;

use std::cell::RefCell;
use std::net::SocketAddr;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::sync::Semaphore;
use tokio::time::{self, Instant, MissedTickBehavior};

use self::bot::Bot;
pub use self::report::Report;
use self::report::Tally;

const MAX_JOINING: usize = 200;
const PROGRESS_EVERY: Duration = Duration::from_millis(100);

/// Joins `players` new characters, and then plays them for `duration`: each runs about, and fights, loots,
/// equips, drops and trades if the world has anything for that.
/// `progress` is called ten times a second.
///
/// All of them run on the caller's task. Each takes a file descriptor, so the process's limit is raised.
pub async fn run(
    server: SocketAddr,
    players: u32,
    duration: Duration,
    mut progress: impl FnMut(&Report),
) -> Report {
    // If that fails, so do the bots beyond the limit, and the report says why.
    rlimit::increase_nofile_limit(u64::from(players) + 64).ok();
    let (tally, door) = (RefCell::new(Tally::new(players)), Semaphore::new(MAX_JOINING));
    // Names are new in each run, because the characters of the last one are still there.
    let batch = getrandom::u32().expect("the operating system provides randomness") >> 8;
    let mut bots: FuturesUnordered<_> =
        (0..players).map(|number| Bot::live(server, batch, number, &door, &tally)).collect();

    let mut timer = time::interval(PROGRESS_EVERY);
    timer.set_missed_tick_behavior(MissedTickBehavior::Skip);
    loop {
        tokio::select! {
            biased;
            _ = timer.tick() => {
                let report = tally.borrow_mut().report(Instant::now());
                progress(&report);
                if !report.is_joining() && report.seconds >= duration.as_secs_f64() {
                    return report;
                }
            }
            ended = bots.next() => if ended.is_none() {
                return tally.borrow_mut().report(Instant::now());
            },
        }
    }
}
