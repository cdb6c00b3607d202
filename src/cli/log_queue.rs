//! Standard error, behind a queue. If nothing reads it, lines are dropped and counted, and the world goes on.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, SyncSender};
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
    entries: SyncSender<Entry>,
    pub dropped_lines: Arc<AtomicU64>,
}

impl LogQueue {
    pub fn start() -> io::Result<Self> {
        let (entries, waiting) = mpsc::sync_channel(MAX_WAITING_LINES);
        let queue = Self { entries, dropped_lines: Arc::default() };
        let dropped_lines = queue.dropped_lines.clone();
        thread::Builder::new().name("log".into()).spawn(move || write_all(&waiting, &dropped_lines))?;
        Ok(queue)
    }

    /// Waits a short while for the lines that are queued.
    pub fn flush_before_exit(&self) {
        let (done, written) = mpsc::channel();
        let entries = self.entries.clone();
        thread::spawn(move || entries.send(Entry::Flush(done)));
        written.recv_timeout(FLUSH_TIMEOUT).ok();
    }
}

/// Each write is one whole line.
impl Write for LogQueue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if self.entries.try_send(Entry::Line(line.into())).is_err() {
            self.dropped_lines.fetch_add(1, Relaxed);
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn write_all(waiting: &Receiver<Entry>, dropped_lines: &AtomicU64) {
    let mut reported = 0;
    while let Ok(first) = waiting.recv() {
        for entry in [first].into_iter().chain(waiting.try_iter()) {
            match entry {
                // With standard error closed there is nowhere to complain.
                Entry::Line(line) => _ = io::stderr().write_all(&line),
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
