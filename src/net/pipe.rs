//! A connection that another task serves, made to look like a socket that never blocks.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};

use tokio::sync::mpsc::error::{TryRecvError, TrySendError};
use tokio::sync::mpsc::{self, Receiver, Sender};

const MAX_QUEUED_READS: usize = 64;
/// A client that is this many writes behind has stalled.
const MAX_QUEUED_WRITES: usize = 4;

pub struct Pipe {
    incoming: Receiver<io::Result<Vec<u8>>>,
    unread: VecDeque<u8>,
    read_error: Option<io::Error>,
    pub(super) outgoing: Option<Sender<Vec<u8>>>,
}

/// The serving task's end. Each piece of `outgoing` is one whole write.
pub struct PipeTaskEnd {
    pub incoming: Sender<io::Result<Vec<u8>>>,
    pub outgoing: Receiver<Vec<u8>>,
}

impl Pipe {
    pub fn new() -> (Self, PipeTaskEnd) {
        let (to_server, incoming) = mpsc::channel(MAX_QUEUED_READS);
        let (outgoing, from_server) = mpsc::channel(MAX_QUEUED_WRITES);
        let pipe = Self { incoming, unread: VecDeque::new(), read_error: None, outgoing: Some(outgoing) };
        (pipe, PipeTaskEnd { incoming: to_server, outgoing: from_server })
    }
}

impl Read for Pipe {
    /// Reads what has arrived. An error is reported only after all the bytes that came before it.
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.unread.len() < buffer.len() && self.read_error.is_none() {
            match self.incoming.try_recv() {
                Ok(Ok(bytes)) => self.unread.extend(bytes),
                Ok(Err(error)) => self.read_error = Some(error),
                Err(TryRecvError::Empty) if self.unread.is_empty() => {
                    return Err(ErrorKind::WouldBlock.into());
                }
                Err(_) => break,
            }
        }
        self.unread.make_contiguous();
        self.read_error.take_if(|_| self.unread.is_empty()).map_or_else(|| self.unread.read(buffer), Err)
    }
}

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.outgoing.as_ref().ok_or(ErrorKind::BrokenPipe)?.try_reserve() {
            Ok(permit) => permit.send(bytes.into()),
            Err(TrySendError::Full(())) => return Err(ErrorKind::WouldBlock.into()),
            Err(TrySendError::Closed(())) => return Err(ErrorKind::BrokenPipe.into()),
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
