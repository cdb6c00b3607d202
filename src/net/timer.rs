//! Timeouts that count only the time in which this thread was running.
//!
//! A client cannot finish a handshake while the server is paused or overloaded, so that time is not held against it.

use std::io::{self, ErrorKind};
use std::time::Duration;

/// The most that one stall adds to a wait, however long the stall lasts.
pub const MAX_SLEEP_STEP: Duration = Duration::from_millis(250);

/// Sleeps in short steps, each of which counts as its planned length even if it ends late.
pub async fn sleep(mut duration: Duration) {
    while !duration.is_zero() {
        let step = duration.min(MAX_SLEEP_STEP);
        tokio::time::sleep(step).await;
        duration -= step;
    }
}

/// Runs `future` for as long as [`sleep`] would take.
pub async fn timeout<T>(duration: Duration, future: impl Future<Output = T>) -> io::Result<T> {
    tokio::select! {
        biased;
        output = future => Ok(output),
        () = sleep(duration) => Err(ErrorKind::TimedOut.into()),
    }
}
