//! Listening for players, letting them in, and their sockets.

mod acceptor;
mod conditions;
mod idle_poller;
mod pipe;
mod proxy;
mod quota;
mod socket;
pub mod timer;
mod tls;

use std::io;
use std::net::{SocketAddr, TcpListener};

use socket2::{Domain, Type};

pub use self::acceptor::{AcceptedStream, Acceptor};
pub use self::conditions::NetworkConditions;
pub use self::idle_poller::IdlePoller;
pub use self::pipe::{Pipe, PipeTaskEnd};
pub use self::proxy::TrustedProxies;
pub use self::quota::{Permit, Quota, Quotas};
pub use self::socket::{ReadBuffer, Socket};
pub use self::tls::Certificate;
use crate::protocol::Protocol;

/// Room for a whole world's players to reconnect at once. The kernel may allow less.
const BACKLOG: i32 = 4096;

pub struct NewConnection {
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

/// Each player takes a file descriptor, and the usual soft limit is only 1,024. Returns the limit in force.
pub fn raise_file_limit() -> u64 {
    rlimit::increase_nofile_limit(1 << 20).unwrap_or(1024)
}
