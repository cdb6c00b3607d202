//! Listening for players, and their sockets.

mod pipe;
mod socket;

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::time::Duration;

use socket2::{Domain, Type};
use tracing::{debug, warn};

pub use self::pipe::{FarEnd, Pipe};
pub use self::socket::{ReadBuffer, Socket};
use crate::protocol::Protocol;

/// Room for a whole world's players to reconnect at once. The kernel may allow less.
const BACKLOG: i32 = 4096;
/// How long to wait when `accept` fails, as it does while the process is out of file descriptors.
const ACCEPT_PAUSE: Duration = Duration::from_millis(250);

pub struct Connection {
    pub socket: Socket,
    pub peer: SocketAddr,
    pub protocol: Protocol,
}

pub fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = socket2::Socket::new(Domain::for_address(address), Type::STREAM, None)?;
    // On Unix this allows a quick restart. On Windows it would allow two servers on one port.
    socket.set_reuse_address(cfg!(unix))?;
    socket.bind(&address.into())?;
    socket.listen(BACKLOG)?;
    socket.set_nonblocking(true)?;
    Ok(socket.into())
}

/// Passes each new connection to `admit`, until the future is dropped.
pub async fn accept(listener: tokio::net::TcpListener, protocol: Protocol, admit: impl Fn(Connection)) {
    loop {
        match listener.accept().await {
            Ok((stream, peer)) => match stream.into_std().and_then(Socket::new) {
                Ok(socket) => admit(Connection { socket, peer, protocol }),
                Err(error) => debug!(%peer, %error, "a connection ended as it began"),
            },
            Err(error) => {
                warn!(protocol = protocol.name(), %error, "cannot accept connections");
                tokio::time::sleep(ACCEPT_PAUSE).await;
            }
        }
    }
}

/// Each player takes a file descriptor, and the usual soft limit is only 1,024. Returns the limit in force.
pub fn raise_file_limit() -> io::Result<u64> {
    rlimit::increase_nofile_limit(1 << 20)
}
