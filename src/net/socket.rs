//! A player's socket. It never blocks, and nothing waits on it: it is read and written once a tick, which
//! costs less than waking whenever it is ready.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::Duration;

use socket2::{SockRef, TcpKeepalive};
use tokio_util::either::Either;

use super::tls::TlsStream;
use super::{Permit, Pipe, Visitor};
use crate::model::CloseReason;

/// The most that is read from one client in one tick.
const READ_BYTES: usize = 4096;
/// Left to itself the kernel would queue megabytes for a slow reader, all of it stale when it arrived.
const SEND_BUFFER_BYTES: usize = 128 * 1024;
/// How long a client gets to read its last bytes.
const LINGER_MS: u64 = 1000;
/// Zelands clients never ping, so only the kernel can find out that one has gone.
const KEEP_ALIVE: TcpKeepalive =
    TcpKeepalive::new().with_time(Duration::from_secs(60)).with_interval(Duration::from_secs(10));

pub struct ReadBuffer([u8; READ_BYTES]);

impl Default for ReadBuffer {
    fn default() -> Self {
        Self([0; READ_BYTES])
    }
}

trait Stream: Read + Write + Send {
    fn finish_writing(&mut self);
}

impl Stream for TcpStream {
    fn finish_writing(&mut self) {
        self.shutdown(Shutdown::Write).ok();
    }
}

impl Stream for TlsStream {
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
    /// `None` once it is closed.
    stream: Option<Box<dyn Stream>>,
    /// Given back when it closes. That of a pipe is held by whoever has the real socket.
    permit: Option<Permit>,
    /// Why a write failed, until a read reports it.
    fault: Option<ErrorKind>,
    closing_since_ms: Option<u64>,
}

impl Socket {
    pub fn new(Visitor { stream, permit, .. }: Visitor) -> io::Result<Self> {
        let unhook = |stream: tokio::net::TcpStream| {
            SockRef::from(&stream).set_send_buffer_size(SEND_BUFFER_BYTES)?;
            SockRef::from(&stream).set_tcp_keepalive(&KEEP_ALIVE)?;
            stream.into_std()
        };
        Ok(match stream {
            Either::Left(plain) => Self::on(unhook(plain)?, Some(permit)),
            Either::Right(secure) => {
                let (socket, tls) = secure.into_inner();
                Self::on(TlsStream { socket: unhook(socket)?, tls }, Some(permit))
            }
        })
    }

    pub fn piped(pipe: Pipe) -> Self {
        Self::on(pipe, None)
    }

    fn on(stream: impl Stream + 'static, permit: Option<Permit>) -> Self {
        Self { stream: Some(Box::new(stream)), permit, fault: None, closing_since_ms: None }
    }

    /// What has arrived, which may be nothing. An error means that no more ever will.
    pub fn read<'a>(&mut self, ReadBuffer(buffer): &'a mut ReadBuffer) -> Result<&'a [u8], CloseReason> {
        match self.stream.as_mut().map_or(Ok(0), |stream| stream.read(buffer)) {
            Ok(0) => Err(CloseReason::Left),
            Ok(length) => Ok(&buffer[..length]),
            Err(error) if is_passing(&error) => self.fault.map_or(Ok(&[]), |kind| Err(ending(kind))),
            Err(error) if error.kind() == ErrorKind::InvalidData => Err(error
                .downcast()
                .map_or_else(|error| CloseReason::Malformed(error.to_string()), CloseReason::Limit)),
            Err(error) => Err(ending(error.kind())),
        }
    }

    /// Returns how many bytes are dealt with. A broken socket swallows them all.
    pub fn write(&mut self, bytes: &[u8]) -> usize {
        match self.stream.as_mut().map_or(Ok(bytes.len()), |stream| stream.write(bytes)) {
            Ok(length) => length,
            Err(error) if is_passing(&error) => 0,
            Err(error) => {
                self.fault = Some(error.kind());
                bytes.len()
            }
        }
    }

    /// One step towards closing, and whether that is done.
    ///
    /// Closing with bytes unread would send a reset, which can destroy the goodbye before the client reads
    /// it. So the socket says that it has finished, and is drained until the client says the same.
    pub fn wind_down(&mut self, has_unsent: bool, now_ms: u64) -> bool {
        if let Some(stream) = self.stream.as_mut().filter(|_| !has_unsent) {
            stream.finish_writing();
        }
        let is_overdue = now_ms >= *self.closing_since_ms.get_or_insert(now_ms) + LINGER_MS;
        let has_ended = self.read(&mut ReadBuffer::default()).is_err();
        if is_overdue || (has_ended && !has_unsent) {
            (self.stream, self.permit) = (None, None);
        }
        self.stream.is_none()
    }
}

fn is_passing(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}

/// A client that quits with bytes unread resets the connection, and has done nothing wrong.
fn ending(kind: ErrorKind) -> CloseReason {
    match kind {
        ErrorKind::ConnectionReset | ErrorKind::BrokenPipe => CloseReason::Left,
        _ => CloseReason::Broken(kind.to_string()),
    }
}
