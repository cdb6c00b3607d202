//! `/ws`: the native protocol over a WebSocket, as protobuf or as JSON.
//!
//! A task for each connection does the framing and the JSON, away from the workers. Its session sees the same
//! bytes as over TCP.

use std::error::Error;
use std::future::pending;
use std::io::{self, ErrorKind, Write};
use std::net::SocketAddr;
use std::sync::OnceLock;
use std::time::Duration;

use axum::extract::ws::close_code::{AGAIN, INVALID, NORMAL, PROTOCOL, SIZE, UNSUPPORTED};
use axum::extract::ws::{CloseCode, CloseFrame, Message, WebSocket};
use axum::extract::{ConnectInfo, RawQuery, State, WebSocketUpgrade};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use prost::Message as _;
use tokio::sync::mpsc::{Receiver, Sender};
use tokio::time::{self, Interval, MissedTickBehavior};
use tungstenite::error::ProtocolError;

use super::origin::{foreign_origin, is_listed};
use super::{Site, close_code};
use crate::model::{CloseReason, Limit};
use crate::net::{FarEnd, NewConnection, Pipe, Socket, timer};
use crate::protocol::Protocol;
use crate::protocol::native::wire::ClientMessage;
use crate::protocol::native::wire::client_message::Kind as Request;
use crate::protocol::native::{json, split_frame};

const PROTOBUF: &str = "marchland.v1";
const JSON: &str = "marchland.v1.json";
const BUFFER_BYTES: usize = 4096;
/// How long a client gets to read its last frames, and then to answer the close.
const LINGER: Duration = Duration::from_secs(1);
const PINGS_PER_IDLE_TIMEOUT: u32 = 3;

pub async fn upgrade(
    State(site): State<Site>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Response {
    let world = (site.world)();
    if foreign_origin(&headers).is_some_and(|origin| !is_listed(origin, &world.origins)) {
        return (StatusCode::FORBIDDEN, "this page's origin is not among the world's `origins`\n")
            .into_response();
    }
    let forwarded = headers.get_all("x-forwarded-for").iter().map(HeaderValue::as_bytes);
    let peer = site.proxies.client(peer, forwarded);
    // A page cannot read the answer to a handshake that fails, so a refusal comes as a Goodbye.
    let (permit, refusal) = match site.quotas.players.enter(peer.ip()) {
        Ok(permit) => (permit, None),
        Err(limit) => match site.quotas.refusals.enter(peer.ip()) {
            Ok(permit) => (permit, Some(Protocol::Native.encode_goodbye(&CloseReason::Limit(limit), &world))),
            Err(_) => return (StatusCode::TOO_MANY_REQUESTS, format!("{limit}\n")).into_response(),
        },
    };
    let idle_timeout = Duration::from_secs(world.settings.idle_timeout_s.into());
    // A browser answers pings even in a hidden tab, whose timers it slows.
    let wants_pings = query.is_some_and(|query| query.split('&').any(|option| option == "ping"));
    let ping_period = wants_pings.then_some(idle_timeout / PINGS_PER_IDLE_TIMEOUT);
    // Leaves room for JSON's names and escapes.
    let frame_bytes = world.limits.frame_bytes;
    let limited = upgrade.max_message_size(2 * frame_bytes as usize).max_frame_size(2 * frame_bytes as usize);
    let lean = limited.read_buffer_size(BUFFER_BYTES).write_buffer_size(BUFFER_BYTES);
    lean.protocols([PROTOBUF, JSON]).on_upgrade(async move |socket| {
        let _permit = permit;
        let (mut pipe, far_end) = Pipe::new();
        let is_json = socket.protocol().is_some_and(|protocol| protocol == JSON);
        let relay = Relay { is_json, frame_bytes, ping_period, close_hint: OnceLock::new() };
        match refusal {
            None => {
                (site.admit)(NewConnection { socket: Socket::piped(pipe), peer, protocol: Protocol::Native })
            }
            Some(goodbye) => {
                relay.close_hint.set(AGAIN).ok();
                pipe.write_all(&goodbye).ok();
                drop(pipe);
            }
        }
        relay.run(socket, far_end).await;
    })
}

/// Carries messages both ways between a WebSocket and its session.
struct Relay {
    is_json: bool,
    frame_bytes: u32,
    ping_period: Option<Duration>,
    /// The hint for [`close_code::choose`]. Once it is set, the session is given no more messages.
    close_hint: OnceLock<CloseCode>,
}

/// Why a message cannot be taken: the close code for the client, and the error for its session.
struct Fault(CloseCode, io::Error);

impl Fault {
    fn new(code: CloseCode, cause: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        Self(code, io::Error::new(ErrorKind::InvalidData, cause))
    }
}

impl Relay {
    async fn run(&self, socket: WebSocket, FarEnd { incoming, outgoing }: FarEnd) {
        let (sink, stream) = socket.split();
        let session_gone = async {
            incoming.closed().await;
            timer::sleep(LINGER).await;
        };
        let writing = async {
            tokio::select! {
                _ = self.write(sink, outgoing) => {}
                () = session_gone => {}
            }
            // Closing with bytes unread sends a reset, which can destroy the Goodbye and the close code.
            timer::sleep(LINGER).await;
        };
        tokio::select! {
            () = self.read(stream, &incoming) => {}
            () = writing => {}
        }
    }

    /// Passes the client's messages to the session, until the client has gone or has closed its side.
    async fn read(&self, mut stream: SplitStream<WebSocket>, session: &Sender<io::Result<Vec<u8>>>) {
        while let Some(message) = stream.next().await {
            match message {
                Ok(_) if self.close_hint.get().is_some() => {}
                Ok(message) => {
                    if let Some(request) = self.decode(message).transpose() {
                        self.pass_on(request, session).await;
                    }
                }
                Err(error) => {
                    let Some(fault) = self.framing_fault(error) else { return };
                    self.pass_on(Err(fault), session).await;
                    // Nothing more can be read, but the client is still to be told why.
                    return pending().await;
                }
            }
        }
    }

    fn decode(&self, message: Message) -> Result<Option<ClientMessage>, Fault> {
        let request = match message {
            Message::Text(text) if self.is_json => {
                json::decode(&text).map_err(|cause| Fault::new(INVALID, cause))?
            }
            Message::Binary(bytes) if !self.is_json => {
                ClientMessage::decode(bytes).map_err(|error| Fault::new(INVALID, error))?
            }
            Message::Text(_) => {
                return Err(Fault::new(UNSUPPORTED, format!("text needs the subprotocol {JSON}")));
            }
            Message::Binary(_) => {
                return Err(Fault::new(UNSUPPORTED, format!("the subprotocol {JSON} takes only text")));
            }
            // These count as commands, so they keep a connection from being idle and a flood meets the same limit.
            Message::Ping(_) | Message::Pong(_) => Request::KeepAlive(true).into(),
            Message::Close(_) => return Ok(None),
        };
        if request.encoded_len() > self.frame_bytes as usize {
            return Err(Fault::new(SIZE, Limit::FrameBytes(self.frame_bytes)));
        }
        Ok(Some(request))
    }

    /// The client's fault behind a read error; `None` if the connection itself has failed.
    fn framing_fault(&self, error: axum::Error) -> Option<Fault> {
        match error.into_inner().downcast_ref()? {
            tungstenite::Error::Capacity(_) => Some(Fault::new(SIZE, Limit::FrameBytes(self.frame_bytes))),
            tungstenite::Error::Utf8(_) => Some(Fault::new(INVALID, "its text is not UTF-8")),
            tungstenite::Error::Protocol(ProtocolError::ResetWithoutClosingHandshake) => None,
            tungstenite::Error::Protocol(cause) => Some(Fault::new(PROTOCOL, cause.to_string())),
            _ => None,
        }
    }

    async fn pass_on(&self, request: Result<ClientMessage, Fault>, session: &Sender<io::Result<Vec<u8>>>) {
        let bytes = match request {
            Ok(request) => {
                if matches!(request.kind, Some(Request::LogOut(_))) {
                    self.close_hint.set(NORMAL).ok();
                }
                Ok(request.encode_length_delimited_to_vec())
            }
            Err(Fault(code, error)) => {
                self.close_hint.set(code).ok();
                Err(error)
            }
        };
        session.send(bytes).await.ok();
    }

    /// Passes the session's frames to the client until the session finishes, and then sends the close.
    async fn write(
        &self,
        mut sink: SplitSink<WebSocket, Message>,
        mut session: Receiver<Vec<u8>>,
    ) -> Result<(), axum::Error> {
        let mut pings = self.ping_period.map(ping_interval);
        let mut last_write = Vec::new();
        loop {
            let bytes = tokio::select! {
                bytes = session.recv() => bytes,
                Some(_) = async { Some(pings.as_mut()?.tick().await) } => {
                    sink.send(Message::Ping(Default::default())).await?;
                    continue;
                }
            };
            let Some(bytes) = bytes else { break };
            let mut rest = &bytes[..];
            while let Ok(Some((frame, length))) = split_frame(rest, u32::MAX) {
                let message =
                    if self.is_json { Message::text(json::encode(frame)) } else { frame.to_vec().into() };
                sink.feed(message).await?;
                rest = &rest[length..];
            }
            sink.flush().await?;
            last_write = bytes;
        }
        let code = close_code::choose(&last_write, self.close_hint.get().copied());
        sink.send(Message::Close(Some(CloseFrame { code, reason: Default::default() }))).await
    }
}

fn ping_interval(period: Duration) -> Interval {
    let mut interval = time::interval_at(time::Instant::now() + period, period);
    interval.set_missed_tick_behavior(MissedTickBehavior::Delay);
    interval
}
