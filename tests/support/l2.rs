//! A bare l2unity client.

use std::net::SocketAddr;

use marchland::l2unity::{ClientPacket, ServerPacket};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::with_timeout;

pub struct L2Client {
    pub stream: TcpStream,
    undecoded: Vec<u8>,
}

impl L2Client {
    pub async fn connect(server: SocketAddr) -> Self {
        let stream = TcpStream::connect(server).await.unwrap();
        stream.set_nodelay(true).unwrap();
        Self { stream, undecoded: Vec::new() }
    }

    /// Asks to log in and to enter the world, and reads nothing.
    pub async fn join(server: SocketAddr, name: &str) -> Self {
        let mut client = Self::connect(server).await;
        client.send(ClientPacket::AuthRequest { username: name.into() }).await;
        client.send(ClientPacket::LoadWorld {}).await;
        client
    }

    pub async fn send(&mut self, packet: ClientPacket) {
        let mut bytes = Vec::new();
        packet.encode(&mut bytes).unwrap();
        self.stream.write_all(&bytes).await.unwrap();
    }

    /// `None` once the server has closed the connection.
    pub async fn next(&mut self) -> Option<ServerPacket> {
        loop {
            if let Some((packet, length)) = ServerPacket::decode(&self.undecoded).unwrap() {
                self.undecoded.drain(..length);
                return Some(packet);
            }
            if with_timeout(self.stream.read_buf(&mut self.undecoded)).await.unwrap() == 0 {
                return None;
            }
        }
    }

    /// Pings, and returns what comes before the answer. The server answers at its next tick.
    pub async fn tick(&mut self) -> Vec<ServerPacket> {
        self.send(ClientPacket::Ping {}).await;
        let mut packets = Vec::new();
        loop {
            match self.next().await.expect("the connection is open") {
                ServerPacket::Ping {} => return packets,
                packet => packets.push(packet),
            }
        }
    }

    /// Reads tick by tick until `pick` finds something in a packet.
    pub async fn find<T>(&mut self, mut pick: impl FnMut(ServerPacket) -> Option<T>) -> T {
        let search = async {
            loop {
                if let Some(found) = self.tick().await.into_iter().find_map(&mut pick) {
                    return found;
                }
            }
        };
        with_timeout(search).await
    }
}
