//! One bot: it runs from place to place, and pings once a second.

use std::cell::RefCell;
use std::convert::Infallible;
use std::f32::consts::TAU;
use std::net::SocketAddr;
use std::time::Duration;

use fastrand::Rng;
use glam::{Vec2, Vec3};
use tokio::sync::Semaphore;
use tokio::time::{self, Instant};

use super::report::Tally;
use crate::client::{Client, ClientError, News, Request};
use crate::wire::{Entity, Hello, notice};

/// How far from where it first stood a bot goes.
const RANGE_M: f32 = 40.0;
const PING_EVERY_MS: u64 = 1000;

pub struct Bot<'a> {
    client: Client,
    tally: &'a RefCell<Tally>,
    rng: Rng,
    home: Vec3,
    /// Pings carry the microseconds since this.
    born: Instant,
    /// How many of the client's bytes are in the tally.
    bytes_counted: u64,
}

impl<'a> Bot<'a> {
    /// Returns only if the bot cannot join or is disconnected.
    pub async fn live(
        server: SocketAddr,
        batch: u32,
        number: u32,
        door: &Semaphore,
        tally: &'a RefCell<Tally>,
    ) {
        let turn = door.acquire().await;
        let joined = Client::join(server, Hello::new(&format!("b{batch:06x}-{number}"))).await;
        drop(turn);
        let client = match joined {
            Ok(client) => client,
            Err(error) => return tally.borrow_mut().fail_to_join(&error),
        };
        tally.borrow_mut().join();
        let home = client.view().me().map_or(Vec3::ZERO, Entity::position);
        let rng = Rng::with_seed(u64::from(batch) << 32 | u64::from(number));
        let Err(error) =
            Self { client, tally, rng, home, born: Instant::now(), bytes_counted: 0 }.play().await;
        tally.borrow_mut().drop_out(&error);
    }

    async fn play(&mut self) -> Result<Infallible, ClientError> {
        self.set_off().await?;
        let mut ping_at = self.born;
        loop {
            // At uneven intervals, so that pings arrive at every moment of the server's tick.
            ping_at += Duration::from_millis(self.rng.u64(PING_EVERY_MS / 2..PING_EVERY_MS * 3 / 2));
            if let Ok(Err(error)) = time::timeout_at(ping_at, self.watch()).await {
                return Err(error);
            }
            self.client.send(Request::Ping(self.born.elapsed().as_micros() as u64)).await?;
            if self.is_standing() {
                self.set_off().await?;
            }
        }
    }

    async fn watch(&mut self) -> Result<Infallible, ClientError> {
        loop {
            let news = self.client.next().await?;
            let (mut tally, bytes) = (self.tally.borrow_mut(), self.client.bytes_read());
            tally.counts.bytes += bytes - std::mem::replace(&mut self.bytes_counted, bytes);
            match news {
                News::Moved(_) => tally.counts.updates += 1,
                News::Notice(notice::Kind::Pong(pong)) => {
                    tally.ping(self.born.elapsed().saturating_sub(Duration::from_micros(pong.nonce)));
                }
                News::Notice(notice::Kind::Teleported(to)) => {
                    self.home = to.position.unwrap_or_default().into()
                }
                _ => {}
            }
        }
    }

    fn is_standing(&self) -> bool {
        self.client.view().me().and_then(|me| me.pose).is_some_and(|pose| pose.course == 0)
    }

    async fn set_off(&mut self) -> Result<(), ClientError> {
        let offset = Vec2::from_angle(self.rng.f32() * TAU) * RANGE_M * self.rng.f32().sqrt();
        self.client.send(Request::GoTo((self.home + Vec3::new(offset.x, 0.0, offset.y)).into())).await
    }
}
