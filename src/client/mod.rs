//! A client for the native protocol, and bots built on it. It runs on tokio.
//!
//! ```no_run
//! use marchland::client::{Client, News, Request};
//! use marchland::wire::{Hello, event};
//!
//! # async fn play() -> Result<(), marchland::client::ClientError> {
//! let mut client = Client::join("127.0.0.1:7777", Hello::new("Ada")).await?;
//! client.send(Request::say("Good morning")).await?;
//! loop {
//!     if let News::Event(_, event::Kind::Said(text)) = client.next().await? {
//!         println!("{text:?}");
//!     }
//! }
//! # }
//! ```

pub mod bots;
mod codec;
mod request;
mod view;

use std::collections::VecDeque;
use std::io;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use thiserror::Error;
use tokio::net::{TcpStream, ToSocketAddrs};
use tokio::time::{Instant, timeout, timeout_at};
use tokio_util::codec::Framed;

use self::codec::Codec;
pub use self::request::Request;
pub use self::view::{News, View};
use crate::wire::{Goodbye, Hello, LoginRefused, notice};

const JOIN_PATIENCE: Duration = Duration::from_secs(20);
/// The nonce of the pings that keep the connection alive. Their answers are not passed on.
const KEEP_ALIVE: u64 = u64::MAX;

/// Why a client cannot go on.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum ClientError {
    /// The connection cannot be made, or broke.
    #[error("the connection failed: {0}")]
    Io(#[from] io::Error),
    /// The server does not allow this login.
    #[error("the login was refused: {}", .0.detail)]
    Refused(LoginRefused),
    /// The server ended the connection, and said why.
    #[error("the server said goodbye: {}", .0.detail)]
    Goodbye(Goodbye),
    /// The server ended the connection without a word.
    #[error("the server closed the connection")]
    Closed,
    /// Whatever is at the address did not let the player in, and did not refuse it either.
    #[error("no answer to the login within {JOIN_PATIENCE:?}; is this the native protocol's port?")]
    NoAnswer,
    /// What the server sent is not the native protocol.
    #[error("the server broke the protocol: {0}")]
    Protocol(String),
}

/// One player's connection. Dropping it logs the player out.
pub struct Client {
    stream: Framed<TcpStream, Codec>,
    view: View,
    secret: String,
    /// From frames that are applied to the view already.
    news: VecDeque<News>,
    sent_at: Instant,
}

impl Client {
    /// Connects and logs in. It returns once the player is in the world; [`Client::next`] then starts from
    /// the first thing that the server said.
    pub async fn join(address: impl ToSocketAddrs, hello: Hello) -> Result<Self, ClientError> {
        timeout(JOIN_PATIENCE, Self::enter(address, hello)).await.unwrap_or(Err(ClientError::NoAnswer))
    }

    /// What [`Hello::returning`] needs to get this character back. The server cannot give it again.
    pub fn secret(&self) -> &str {
        &self.secret
    }

    /// What the player sees, as of the last frame read.
    pub fn view(&self) -> &View {
        &self.view
    }

    /// How many bytes the server has sent.
    pub fn bytes_read(&self) -> u64 {
        self.stream.codec().bytes_read
    }

    /// Sends one request.
    pub async fn send(&mut self, request: Request) -> Result<(), ClientError> {
        self.sent_at = Instant::now();
        self.stream.send(request).await
    }

    /// Waits for the next piece of news, and keeps the connection alive meanwhile. It is cancel safe.
    pub async fn next(&mut self) -> Result<News, ClientError> {
        loop {
            match self.news.pop_front() {
                Some(News::Notice(notice::Kind::Goodbye(goodbye))) => {
                    return Err(ClientError::Goodbye(goodbye));
                }
                Some(News::Notice(notice::Kind::Pong(pong))) if pong.nonce == KEEP_ALIVE => {}
                Some(news) => return Ok(news),
                None => self.read_frame().await?,
            }
        }
    }

    /// Reads, and drops the news, until the view satisfies `is_reached`.
    pub async fn until(&mut self, mut is_reached: impl FnMut(&View) -> bool) -> Result<(), ClientError> {
        while !is_reached(&self.view) {
            self.next().await?;
        }
        Ok(())
    }

    async fn enter(address: impl ToSocketAddrs, hello: Hello) -> Result<Self, ClientError> {
        let stream = TcpStream::connect(address).await?;
        stream.set_nodelay(true)?;
        let (stream, secret) = (Framed::new(stream, Codec::default()), hello.secret.clone());
        let mut client =
            Self { stream, view: View::default(), secret, news: VecDeque::new(), sent_at: Instant::now() };
        client.send(Request::Hello(hello)).await?;
        while client.view.me().is_none() {
            let seen = client.news.len();
            client.read_frame().await?;
            for news in client.news.range(seen..) {
                match news {
                    News::Notice(notice::Kind::Accepted(accepted)) if !accepted.secret.is_empty() => {
                        client.secret.clone_from(&accepted.secret);
                    }
                    News::Notice(notice::Kind::LoginRefused(why)) => {
                        return Err(ClientError::Refused(why.clone()));
                    }
                    News::Notice(notice::Kind::Goodbye(why)) => {
                        return Err(ClientError::Goodbye(why.clone()));
                    }
                    _ => {}
                }
            }
        }
        Ok(client)
    }

    async fn read_frame(&mut self) -> Result<(), ClientError> {
        let quiet = self
            .view
            .world()
            .map_or(JOIN_PATIENCE, |world| Duration::from_secs(world.idle_timeout_s.into()) / 3);
        loop {
            if self.sent_at.elapsed() >= quiet {
                // If the connection is gone, what was read before that says more about why.
                self.send(Request::Ping(KEEP_ALIVE)).await.ok();
            }
            if let Ok(frame) = timeout_at(self.sent_at + quiet, self.stream.next()).await {
                return self.view.apply(frame.ok_or(ClientError::Closed)??, |news| self.news.push_back(news));
            }
        }
    }
}
