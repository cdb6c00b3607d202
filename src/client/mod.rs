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

use futures_util::{FutureExt, SinkExt, StreamExt};
use thiserror::Error;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpStream, ToSocketAddrs};
use tokio::time::{Instant, timeout, timeout_at};
use tokio_util::codec::Framed;

use self::codec::Codec;
pub use self::request::Request;
pub use self::view::{News, View};
use crate::wire::{ClientMessage, Goodbye, Hello, LoginRefused, Play, Refused, notice};

const JOIN_TIMEOUT: Duration = Duration::from_secs(60);
/// The time between two keep-alives, until the world has given its idle timeout.
const LOBBY_KEEP_ALIVE: Duration = Duration::from_secs(1);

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
    #[error("no answer to the login within {JOIN_TIMEOUT:?}; is this the native protocol's port?")]
    NoAnswer,
    /// What the server sent is not the native protocol.
    #[error("the server broke the protocol: {0}")]
    Protocol(String),
    /// The server is from before request ids, so it would never answer.
    #[error("the server is too old to answer requests by id")]
    ServerTooOld,
    /// The request is of a kind that gets no answer by id, such as a ping. It has not been sent.
    #[error("this kind of request gets no answer by id; use `send`")]
    IgnoresRequestId,
}

trait Stream: AsyncRead + AsyncWrite + Send + Sync + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Sync + Unpin> Stream for T {}

/// One player's connection. Dropping it logs the player out.
pub struct Client {
    stream: Framed<Box<dyn Stream>, Codec>,
    view: View,
    secret: String,
    /// News that the caller has not taken yet, from frames that are already applied to the view.
    news: VecDeque<News>,
    last_sent_at: Instant,
    last_request_id: u32,
    logs_out_on_drop: bool,
}

impl Client {
    /// Connects and logs in. It returns once the player is in the world, or in the lobby if it asked for that.
    /// [`Client::next`] then starts from the first thing that the server said.
    pub async fn join(address: impl ToSocketAddrs, hello: Hello) -> Result<Self, ClientError> {
        let stream =
            timeout(JOIN_TIMEOUT, TcpStream::connect(address)).await.map_err(|_| ClientError::NoAnswer)??;
        stream.set_nodelay(true)?;
        Self::join_over(stream, hello).await
    }

    /// Logs in like [`Client::join`], over a connection that the caller has made, such as one with TLS.
    pub async fn join_over(
        stream: impl AsyncRead + AsyncWrite + Send + Sync + Unpin + 'static,
        hello: Hello,
    ) -> Result<Self, ClientError> {
        let stream = Framed::new(Box::new(stream) as _, Codec::default());
        let secret = hello.secret.clone();
        let view = View::default();
        let news = VecDeque::new();
        let is_for_lobby = hello.lobby;
        let mut client = Self {
            stream,
            view,
            secret,
            news,
            last_sent_at: Instant::now(),
            last_request_id: 0,
            logs_out_on_drop: true,
        };
        let is_logged_in =
            |view: &View| if is_for_lobby { view.account().is_some() } else { view.me().is_some() };
        client.log_in(Request::Hello(hello), is_logged_in).await.map(|()| client)
    }

    /// Enters the world from the lobby. After a refusal the client is still in the lobby.
    pub async fn play(&mut self, choice: Play) -> Result<(), ClientError> {
        self.log_in(Request::Play(choice), |view| view.me().is_some()).await
    }

    /// Closes the connection as a failing network would. The player stays for the world's grace period.
    pub fn hang_up(mut self) {
        self.logs_out_on_drop = false;
    }

    /// The secret that [`Hello::returning`] needs to get this account back. The server cannot give it again.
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
        self.send_message(request.into()).await
    }

    /// Sends a request with a new id, and returns the id. A [`News::Answer`] repeats it.
    pub async fn send_with_id(&mut self, request: Request) -> Result<u32, ClientError> {
        if request.ignores_request_id() {
            return Err(ClientError::IgnoresRequestId);
        } else if self.view.account().is_some_and(|account| account.revision == 0) {
            return Err(ClientError::ServerTooOld);
        }
        let request_id = self.last_request_id.checked_add(1).unwrap_or(1);
        self.last_request_id = request_id;
        self.send_message(ClientMessage { kind: Some(request), request_id }).await?;
        Ok(request_id)
    }

    /// Sends a request, and waits for its answer. [`Client::next`] still gives the news that comes meanwhile. If the
    /// connection fails first, the request may or may not have been carried out.
    pub async fn request(&mut self, request: Request) -> Result<Result<(), Refused>, ClientError> {
        let request_id = self.send_with_id(request).await?;
        let answer = |news: &News| match news {
            News::Answer(id, outcome) if *id == request_id => Some(outcome.clone()),
            _ => None,
        };
        loop {
            if let Some(outcome) = self.read_and_find(answer).await? {
                return Ok(outcome);
            }
        }
    }

    /// Waits for the next piece of news, and keeps the connection alive meanwhile. It is cancel safe.
    pub async fn next(&mut self) -> Result<News, ClientError> {
        loop {
            match self.news.pop_front() {
                Some(News::Notice(notice::Kind::Goodbye(goodbye))) => {
                    return Err(ClientError::Goodbye(goodbye));
                }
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

    async fn send_message(&mut self, message: ClientMessage) -> Result<(), ClientError> {
        self.last_sent_at = Instant::now();
        self.stream.send(message).await
    }

    /// Reads one frame, and returns what `find` first picks from its news. All the news stays queued.
    async fn read_and_find<T>(
        &mut self,
        find: impl Fn(&News) -> Option<T>,
    ) -> Result<Option<T>, ClientError> {
        let seen = self.news.len();
        self.read_frame().await?;
        let found = self.news.range(seen..).find_map(|news| match news {
            News::Notice(notice::Kind::Goodbye(why)) => Some(Err(ClientError::Goodbye(why.clone()))),
            news => find(news).map(Ok),
        });
        found.transpose()
    }

    async fn log_in(
        &mut self,
        request: Request,
        is_logged_in: impl Fn(&View) -> bool,
    ) -> Result<(), ClientError> {
        // A server that has closed the connection already may have said why.
        self.send(request).await.ok();
        let wait = async {
            while !is_logged_in(&self.view) {
                let refusal = self.read_and_find(|news| match news {
                    News::Notice(notice::Kind::LoginRefused(why)) => Some(why.clone()),
                    _ => None,
                });
                if let Some(why) = refusal.await? {
                    return Err(ClientError::Refused(why));
                }
            }
            Ok(())
        };
        timeout(JOIN_TIMEOUT, wait).await.unwrap_or(Err(ClientError::NoAnswer))
    }

    async fn read_frame(&mut self) -> Result<(), ClientError> {
        let keep_alive_every = self
            .view
            .world()
            .map_or(LOBBY_KEEP_ALIVE, |world| Duration::from_secs(world.idle_timeout_s.into()) / 3);
        loop {
            if self.last_sent_at.elapsed() >= keep_alive_every {
                // If the connection is gone, what was read before that says more about why.
                self.send(Request::KeepAlive(true)).await.ok();
            }
            if let Ok(frame) = timeout_at(self.last_sent_at + keep_alive_every, self.stream.next()).await {
                return self.view.apply(frame.ok_or(ClientError::Closed)??, |news| {
                    if let News::Notice(notice::Kind::Account(account)) = &news
                        && !account.secret.is_empty()
                    {
                        self.secret.clone_from(&account.secret);
                    }
                    self.news.push_back(news);
                });
            }
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        if self.logs_out_on_drop {
            // `drop` cannot wait. If the logout cannot be sent at once, the server treats the client as cut off.
            tokio::task::unconstrained(self.stream.send(Request::LogOut(true).into())).now_or_never();
        }
    }
}
