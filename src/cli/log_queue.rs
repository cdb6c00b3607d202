//! Standard error, behind a queue. If nothing reads it, lines are dropped and counted, and the world goes on.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use tracing::warn;

const MAX_WAITING_LINES: usize = 16_384;
/// How long the last lines get to be written before the process exits.
const FLUSH_TIMEOUT: Duration = Duration::from_millis(750);

enum Entry {
    Line(Vec<u8>),
    /// The sender is dropped once all earlier lines are written.
    Flush(mpsc::Sender<()>),
}

#[derive(Clone)]
pub struct LogQueue {
    /// The channel is unbounded, because a bounded one takes all its memory at once. `waiting_lines` bounds it.
    entries: Sender<Entry>,
    waiting_lines: Arc<AtomicUsize>,
    pub dropped_lines: Arc<AtomicU64>,
}

impl LogQueue {
    pub fn start() -> io::Result<Self> {
        let (entries, receiver) = mpsc::channel();
        let queue = Self { entries, waiting_lines: Arc::default(), dropped_lines: Arc::default() };
        let waiting_lines = queue.waiting_lines.clone();
        let dropped_lines = queue.dropped_lines.clone();
        let write = move || write_all(&receiver, &waiting_lines, &dropped_lines);
        thread::Builder::new().name("log".into()).spawn(write)?;
        Ok(queue)
    }

    /// Waits a short while for the lines that are queued.
    pub fn flush_before_exit(&self) {
        let (done, written) = mpsc::channel();
        self.entries.send(Entry::Flush(done)).ok();
        written.recv_timeout(FLUSH_TIMEOUT).ok();
    }
}

/// Each write is one whole line.
impl Write for LogQueue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let take_place = |waiting| (waiting < MAX_WAITING_LINES).then_some(waiting + 1);
        let has_room = self.waiting_lines.fetch_update(Relaxed, Relaxed, take_place).is_ok();
        if !has_room || self.entries.send(Entry::Line(line.into())).is_err() {
            self.dropped_lines.fetch_add(1, Relaxed);
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn write_all(waiting: &Receiver<Entry>, waiting_lines: &AtomicUsize, dropped_lines: &AtomicU64) {
    let mut reported = 0;
    while let Ok(first) = waiting.recv() {
        for entry in [first].into_iter().chain(waiting.try_iter()) {
            match entry {
                // With standard error closed there is nowhere to complain.
                Entry::Line(line) => {
                    io::stderr().write_all(&line).ok();
                    waiting_lines.fetch_sub(1, Relaxed);
                }
                Entry::Flush(done) => drop(done),
            }
        }
        let dropped = dropped_lines.load(Relaxed);
        if dropped > reported {
            warn!(lines = dropped - reported, "log lines dropped");
            reported = dropped;
        }
    }
}
