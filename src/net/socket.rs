//! A player's socket. It never blocks, and nothing waits on it: it is read and written once a tick, which
//! costs less than waking whenever it is ready. A silent socket becomes idle, and is not read until its [`IdlePoller`]
//! reports bytes. A [`Pipe`] never becomes idle, since reading a pipe takes no system call.

use std::io::{self, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::time::Duration;

use mio::Token;
use mio::net::TcpStream;
use socket2::{SockRef, TcpKeepalive};
use tokio_util::either::Either;

use super::tls::TlsStream;
use super::{AcceptedStream, IdlePoller, Permit, Pipe, timer};
use crate::model::CloseReason;

/// The most that is read from one client in one tick.
const MAX_READ_BYTES: usize = 4096;
/// The kernel's send buffer. By default it would queue megabytes for a slow reader, all of it stale when it arrived.
const SEND_BUFFER_BYTES: usize = 128 * 1024;
/// The empty reads after which a socket becomes idle. Becoming idle and waking cost about as much as these reads.
const IDLE_AFTER_READS: u8 = 10;
/// How long a client gets to read its last bytes.
const LINGER_MS: u64 = 1000;
/// Zelands clients never ping, so only the kernel can find out that one has gone.
const KEEP_ALIVE: TcpKeepalive =
    TcpKeepalive::new().with_time(Duration::from_secs(60)).with_interval(Duration::from_secs(10));

pub struct ReadBuffer([u8; MAX_READ_BYTES]);

impl Default for ReadBuffer {
    fn default() -> Self {
        Self([0; MAX_READ_BYTES])
    }
}

trait Stream: Read + Write + Send {
    fn finish_writing(&mut self);

    fn socket(&mut self) -> Option<&mut TcpStream> {
        None
    }

    /// Whether the stream has buffered bytes to send, which it does when it is read.
    fn has_unsent(&self) -> bool {
        false
    }
}

impl Stream for TcpStream {
    fn socket(&mut self) -> Option<&mut TcpStream> {
        Some(self)
    }

    fn finish_writing(&mut self) {
        self.shutdown(Shutdown::Write).ok();
    }
}

impl Stream for TlsStream {
    fn socket(&mut self) -> Option<&mut TcpStream> {
        Some(&mut self.socket)
    }

    fn has_unsent(&self) -> bool {
        self.tls.wants_write()
    }

    fn finish_writing(&mut self) {
        self.tls.send_close_notify();
        if self.flush().is_ok() {
            self.socket.finish_writing();
        }
    }
}

impl Stream for Pipe {
    fn finish_writing(&mut self) {
        self.outgoing = None;
    }
}

pub struct Socket {
    /// The connection; `None` once it is closed.
    stream: Option<Box<dyn Stream>>,
    /// The place in a quota, released on closing. A pipe's permit is held by the task that has the real socket.
    permit: Option<Permit>,
    /// Why a write failed, until a read reports it.
    write_error: Option<ErrorKind>,
    /// When [`Socket::close_gracefully`] was last called, and how much of the client's time that has used.
    last_close_attempt_ms: Option<u64>,
    lingered_ms: u64,
    empty_reads: u8,
    /// The socket's token in the [`IdlePoller`], while the socket is idle.
    idle_token: Option<Token>,
}

impl Socket {
    pub fn new(AcceptedStream { stream, permit, .. }: AcceptedStream) -> io::Result<Self> {
        let into_mio_stream = |stream: tokio::net::TcpStream| {
            SockRef::from(&stream).set_send_buffer_size(SEND_BUFFER_BYTES)?;
            SockRef::from(&stream).set_tcp_keepalive(&KEEP_ALIVE)?;
            stream.into_std().map(TcpStream::from_std)
        };
        Ok(match stream {
            Either::Left(plain) => Self::from_stream(into_mio_stream(plain)?, Some(permit)),
            Either::Right(secure) => {
                let (socket, tls) = secure.into_inner();
                Self::from_stream(TlsStream { socket: into_mio_stream(socket)?, tls }, Some(permit))
            }
        })
    }

    pub fn from_pipe(pipe: Pipe) -> Self {
        Self::from_stream(pipe, None)
    }

    fn from_stream(stream: impl Stream + 'static, permit: Option<Permit>) -> Self {
        Self {
            stream: Some(Box::new(stream)),
            permit,
            write_error: None,
            last_close_attempt_ms: None,
            lingered_ms: 0,
            empty_reads: 0,
            idle_token: None,
        }
    }

    /// Makes the socket idle or active, and returns whether to read in this tick. Must be called in every tick.
    pub fn poll_should_read(&mut self, idle_poller: &mut IdlePoller) -> bool {
        let Some(stream) = &mut self.stream else { return true };
        let is_silent =
            self.empty_reads >= IDLE_AFTER_READS && self.write_error.is_none() && !stream.has_unsent();
        match self.idle_token {
            Some(idle_token) if is_silent && !idle_poller.is_readable(idle_token) => return false,
            Some(_) => {
                self.idle_token = None;
                self.empty_reads = 0;
                if let Some(socket) = stream.socket() {
                    idle_poller.deregister(socket);
                }
            }
            // The socket is read once more, because the poller has already run in this tick.
            None if is_silent => {
                self.idle_token = stream.socket().and_then(|socket| idle_poller.register(socket))
            }
            None => {}
        }
        true
    }

    /// Reads what has arrived, which may be nothing. An error means that no more ever will.
    pub fn read<'a>(&mut self, ReadBuffer(buffer): &'a mut ReadBuffer) -> Result<&'a [u8], CloseReason> {
        match self.stream.as_mut().map_or(Ok(0), |stream| stream.read(buffer)) {
            Ok(0) => Err(CloseReason::Left),
            Ok(length) => {
                self.empty_reads = 0;
                Ok(&buffer[..length])
            }
            Err(error) if is_transient(&error) => {
                self.empty_reads = self.empty_reads.saturating_add(1);
                self.write_error.map_or(Ok(&[]), |kind| Err(close_reason(kind)))
            }
            Err(error) if error.kind() == ErrorKind::InvalidData => Err(error
                .downcast()
                .map_or_else(|error| CloseReason::Malformed(error.to_string()), CloseReason::Limit)),
            Err(error) => Err(close_reason(error.kind())),
        }
    }

    /// Writes what fits, and returns how many bytes were taken. A broken socket takes and discards them all.
    pub fn write(&mut self, bytes: &[u8]) -> usize {
        match self.stream.as_mut().map_or(Ok(bytes.len()), |stream| stream.write(bytes)) {
            Ok(length) => length,
            Err(error) if is_transient(&error) => 0,
            Err(error) => {
                self.write_error = Some(error.kind());
                bytes.len()
            }
        }
    }

    /// Takes one step towards closing, and returns whether the socket is closed.
    ///
    /// Closing with bytes unread would send a reset, which can destroy the goodbye before the client reads
    /// it. So the socket says that it has finished, and is drained until the client says the same.
    pub fn close_gracefully(&mut self, has_unsent: bool, now_ms: u64) -> bool {
        if let Some(stream) = self.stream.as_mut().filter(|_| !has_unsent) {
            stream.finish_writing();
        }
        // A long gap between two calls is the server's own stall, so it counts as a short one.
        let gap_ms = now_ms.saturating_sub(self.last_close_attempt_ms.replace(now_ms).unwrap_or(now_ms));
        self.lingered_ms += gap_ms.min(timer::MAX_SLEEP_STEP.as_millis() as u64);
        let is_overdue = self.lingered_ms >= LINGER_MS;
        let has_ended = self.read(&mut ReadBuffer::default()).is_err();
        if is_overdue || (has_ended && !has_unsent) {
            self.stream = None;
            self.permit = None;
        }
        self.stream.is_none()
    }
}

fn is_transient(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}

/// The close reason for an error. A reset counts as leaving, since a client that quits with bytes unread sends one.
fn close_reason(kind: ErrorKind) -> CloseReason {
    match kind {
        ErrorKind::ConnectionReset | ErrorKind::BrokenPipe => CloseReason::Left,
        _ => CloseReason::Broken(kind.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use std::net::{self, TcpListener};

    use super::*;

    /// One tick's reading; `None` if there was no read.
    fn tick(socket: &mut Socket, idle_poller: &mut IdlePoller) -> Option<Result<Vec<u8>, CloseReason>> {
        idle_poller.poll();
        socket.poll_should_read(idle_poller).then(|| socket.read(&mut ReadBuffer::default()).map(Vec::from))
    }

    #[test]
    fn a_stall_of_the_server_does_not_use_up_a_clients_time_to_read_its_goodbye() {
        let (pipe, _task_end) = Pipe::new();
        let mut socket = Socket::from_pipe(pipe);
        assert!(!socket.close_gracefully(true, 0));
        let closed_ms = (60_000..).step_by(100).find(|now_ms| socket.close_gracefully(true, *now_ms));
        assert_eq!(closed_ms, Some(60_800));
    }

    #[test]
    fn a_silent_socket_is_not_read_until_something_comes_and_is_then_read_at_once() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mut client = net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        let (accepted, _) = listener.accept().unwrap();
        accepted.set_nonblocking(true).unwrap();
        let accepted_clone = accepted.try_clone().unwrap();
        let mut socket = Socket::from_stream(TcpStream::from_std(accepted), None);
        let mut idle_poller = IdlePoller::new().unwrap();

        // The bytes come before the socket becomes idle, as it does, and long after.
        for silent_ticks in [9, 10, 11, 50] {
            let reads = (0..silent_ticks).filter_map(|_| tick(&mut socket, &mut idle_poller)).count();
            assert_eq!(reads, silent_ticks.min(usize::from(IDLE_AFTER_READS) + 1));
            client.write_all(&[7; 2 * MAX_READ_BYTES]).unwrap();
            while accepted_clone.peek(&mut [0; 2 * MAX_READ_BYTES]).ok() != Some(2 * MAX_READ_BYTES) {}
            for _ in 0..2 {
                assert_eq!(tick(&mut socket, &mut idle_poller), Some(Ok(vec![7; MAX_READ_BYTES])));
            }
        }
        while tick(&mut socket, &mut idle_poller).is_some() {}
        drop(client);
        assert_eq!(
            std::iter::repeat_with(|| tick(&mut socket, &mut idle_poller)).flatten().next(),
            Some(Err(CloseReason::Left))
        );
    }
}
