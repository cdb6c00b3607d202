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
use super::report::Tally;
use crate::client::{Client, ClientError, News, Request};
use crate::wire::{Entity, Hello, notice, refused};

const PING_EVERY_MS: u64 = 1000;
/// A bot that is behind with its reading yields after this many bytes, or the other bots would be cut off as idle.
const TURN_BYTES: u64 = 8192;

pub struct Bot<'a> {
    client: Client,
    tally: &'a RefCell<Tally>,
    behaviour: Behaviour,
    /// The bot's last request about an item.
    item_request: Option<Request>,
    /// When the bot joined. Pings carry the microseconds since then.
    joined_at: Instant,
    /// How many of the client's bytes are in the tally.
    bytes_counted: u64,
}

impl<'a> Bot<'a> {
    /// Joins and plays. Returns only if the bot cannot join or is disconnected.
    pub async fn run(
        server: SocketAddr,
        batch: u32,
        number: u32,
        join_permits: &Semaphore,
        tally: &'a RefCell<Tally>,
    ) {
        let permit = join_permits.acquire().await;
        let joined = Client::join(server, Hello::new(&format!("b{batch:06x}-{number}"))).await;
        drop(permit);
        let client = match joined {
            Ok(client) => client,
            Err(error) => return tally.borrow_mut().fail_to_join(&error),
        };
        tally.borrow_mut().join();
        let home = client.view().me().map_or(Vec3::ZERO, Entity::position);
        let rng = Rng::with_seed(u64::from(batch) << 32 | u64::from(number));
        let Err(error) = Self {
            client,
            tally,
            behaviour: Behaviour::new(rng, home),
            item_request: None,
            joined_at: Instant::now(),
            bytes_counted: 0,
        }
        .play()
        .await;
        tally.borrow_mut().drop_out(&error);
    }

    async fn play(&mut self) -> Result<Infallible, ClientError> {
        self.act().await?;
        let mut ping_at = self.joined_at;
        loop {
            // At uneven intervals, so that pings arrive at every moment of the server's tick.
            ping_at +=
                Duration::from_millis(self.behaviour.rng.u64(PING_EVERY_MS / 2..PING_EVERY_MS * 3 / 2));
            if let Ok(Err(error)) = time::timeout_at(ping_at, self.read_news()).await {
                return Err(error);
            }
            self.client.send(Request::Ping(self.joined_at.elapsed().as_micros() as u64)).await?;
            self.act().await?;
        }
    }

    async fn read_news(&mut self) -> Result<Infallible, ClientError> {
        loop {
            let turn_ends = self.bytes_counted + TURN_BYTES;
            while self.bytes_counted < turn_ends {
                let news = self.client.next().await?;
                self.count_news(news);
            }
            task::yield_now().await;
        }
    }

    fn count_news(&mut self, news: News) {
        let mut tally = self.tally.borrow_mut();
        let bytes = self.client.bytes_read();
        tally.counts.bytes += bytes - std::mem::replace(&mut self.bytes_counted, bytes);
        match news {
            News::Moved(_) => tally.counts.updates += 1,
            News::Notice(notice::Kind::Pong(pong)) => {
                tally.ping(self.joined_at.elapsed().saturating_sub(Duration::from_micros(pong.nonce)));
            }
            News::Notice(notice::Kind::Teleported(to)) => {
                self.behaviour.home = to.position.unwrap_or_default().into()
            }
            News::Notice(notice::Kind::Refused(why)) => {
                self.behaviour.was_refused |= why.action() == refused::Action::Attack
            }
            News::Notice(notice::Kind::Done(action)) if action == refused::Action::Trade as i32 => {
                tally.counts.trades += 1
            }
            News::Notice(notice::Kind::Done(_)) => match self.item_request.take() {
                Some(Request::PickUp(_)) => tally.counts.pickups += 1,
                Some(Request::Equip(_)) => tally.counts.equips += 1,
                Some(Request::Drop(_)) => tally.counts.drops += 1,
                _ => {}
            },
            News::Changed(id) => tally.counts.kills += u64::from(self.has_killed(id)),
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

    async fn act(&mut self) -> Result<(), ClientError> {
        let Some(request) = self.behaviour.decide(self.client.view()) else { return Ok(()) };
        if matches!(request, Request::PickUp(_) | Request::Equip(_) | Request::Drop(_) | Request::Consume(_))
        {
            self.item_request = Some(request.clone());
        }
        self.client.send(request).await
    }
}
