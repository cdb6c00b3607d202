//! One bot's connection. About once a second the bot pings, and sends the request that its behaviour chooses.

use std::cell::RefCell;
use std::convert::Infallible;
use std::net::SocketAddr;
use std::time::Duration;

use fastrand::Rng;
use glam::Vec3;
use tokio::sync::Semaphore;
use tokio::task;
use tokio::time::{self, Instant};

use super::behaviour::Behaviour;
use super::report::BotStats;
use crate::client::{Client, ClientError, News, Request};
use crate::wire::{Entity, Hello, notice, refused};

const PING_EVERY_MS: u64 = 1000;
/// A bot that is behind with its reading yields after this many bytes, or the other bots would be cut off as idle.
const YIELD_AFTER_BYTES: u64 = 8192;

pub struct Bot<'a> {
    client: Client,
    stats: &'a RefCell<BotStats>,
    behaviour: Behaviour,
    /// The bot's last request about an item.
    item_request: Option<Request>,
    /// When the bot joined. Pings carry the microseconds since then.
    joined_at: Instant,
    /// How many of the client's bytes are counted in `stats`.
    bytes_counted: u64,
}

impl<'a> Bot<'a> {
    /// Joins and plays. Returns only if the bot cannot join or is disconnected.
    pub async fn run(
        server: SocketAddr,
        run_id: u32,
        number: u32,
        join_permits: &Semaphore,
        stats: &'a RefCell<BotStats>,
    ) {
        let permit = join_permits.acquire().await;
        let joined = Client::join(server, Hello::new(&format!("b{run_id:06x}-{number}"))).await;
        drop(permit);
        let client = match joined {
            Ok(client) => client,
            Err(error) => return stats.borrow_mut().record_join_failure(&error),
        };
        stats.borrow_mut().record_join();
        let home = client.view().me().map_or(Vec3::ZERO, Entity::position);
        let rng = Rng::with_seed(u64::from(run_id) << 32 | u64::from(number));
        let Err(error) = Self {
            client,
            stats,
            behaviour: Behaviour::new(rng, home),
            item_request: None,
            joined_at: Instant::now(),
            bytes_counted: 0,
        }
        .play()
        .await;
        stats.borrow_mut().record_disconnect(&error);
    }

    async fn play(&mut self) -> Result<Infallible, ClientError> {
        self.send_next_request().await?;
        let mut ping_at = self.joined_at;
        loop {
            // At uneven intervals, so that pings arrive at every moment of the server's tick.
            ping_at +=
                Duration::from_millis(self.behaviour.rng.u64(PING_EVERY_MS / 2..PING_EVERY_MS * 3 / 2));
            if let Ok(Err(error)) = time::timeout_at(ping_at, self.read_news()).await {
                return Err(error);
            }
            self.client.send(Request::Ping(self.joined_at.elapsed().as_micros() as u64)).await?;
            self.send_next_request().await?;
        }
    }

    async fn read_news(&mut self) -> Result<Infallible, ClientError> {
        loop {
            let yield_at_bytes = self.bytes_counted + YIELD_AFTER_BYTES;
            while self.bytes_counted < yield_at_bytes {
                let news = self.client.next().await?;
                self.count_news(news);
            }
            task::yield_now().await;
        }
    }

    fn count_news(&mut self, news: News) {
        let mut stats = self.stats.borrow_mut();
        let bytes = self.client.bytes_read();
        stats.counts.bytes += bytes - std::mem::replace(&mut self.bytes_counted, bytes);
        match news {
            News::Moved(_) => stats.counts.updates += 1,
            News::Notice(notice::Kind::Pong(pong)) => {
                stats.record_ping(self.joined_at.elapsed().saturating_sub(Duration::from_micros(pong.nonce)));
            }
            News::Notice(notice::Kind::Teleported(to)) => {
                self.behaviour.home = to.position.unwrap_or_default().into()
            }
            News::Notice(notice::Kind::Refused(why)) => {
                self.behaviour.was_attack_refused |= why.action() == refused::Action::Attack
            }
            News::Notice(notice::Kind::Done(action)) if action == refused::Action::Trade as i32 => {
                stats.counts.trades += 1
            }
            News::Notice(notice::Kind::Done(_)) => match self.item_request.take() {
                Some(Request::PickUp(_)) => stats.counts.pickups += 1,
                Some(Request::Equip(_)) => stats.counts.equips += 1,
                Some(Request::Drop(_)) => stats.counts.drops += 1,
                _ => {}
            },
            News::Changed(id) => stats.counts.kills += u64::from(self.has_killed(id)),
            _ => {}
        }
    }

    fn has_killed(&self, id: i32) -> bool {
        let view = self.client.view();
        let killer = view
            .get(id)
            .filter(|entity| !entity.is_player)
            .and_then(|npc| npc.vitals.as_ref())
            .map(|vitals| vitals.killer);
        killer.is_some() && killer == view.me().map(|me| me.id)
    }

    async fn send_next_request(&mut self) -> Result<(), ClientError> {
        let Some(request) = self.behaviour.decide(self.client.view()) else { return Ok(()) };
        if matches!(request, Request::PickUp(_) | Request::Equip(_) | Request::Drop(_) | Request::Consume(_))
        {
            self.item_request = Some(request.clone());
        }
        self.client.send(request).await
    }
}
