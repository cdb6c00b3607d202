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
use super::{PlayerRoutesState, close_code};
use crate::model::{CloseReason, Limit};
use crate::net::{NewConnection, Pipe, PipeTaskEnd, Socket, timer};
use crate::protocol::Protocol;
use crate::protocol::native::wire::ClientMessage;
use crate::protocol::native::wire::client_message::Kind as Request;
use crate::protocol::native::{json, split_frame};

const PROTOBUF_SUBPROTOCOL: &str = "marchland.v1";
const JSON_SUBPROTOCOL: &str = "marchland.v1.json";
const BUFFER_BYTES: usize = 4096;
/// How long a client gets to read its last frames, and then to answer the close.
const CLOSE_GRACE: Duration = Duration::from_secs(1);
const PINGS_PER_IDLE_TIMEOUT: u32 = 3;

pub async fn upgrade(
    State(site): State<PlayerRoutesState>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Response {
    let world = (site.world)();
    if foreign_origin(&headers).is_some_and(|origin| !is_listed(origin, &world.allowed_origins)) {
        return (StatusCode::FORBIDDEN, "this page's origin is not among the world's `origins`\n")
            .into_response();
    }
    let forwarded = headers.get_all("x-forwarded-for").iter().map(HeaderValue::as_bytes);
    let peer = site.proxies.client_address(peer, forwarded);
    // A page cannot read the answer to a handshake that fails, so a refusal comes as a Goodbye.
    let (permit, refusal) = match site.quotas.players.try_acquire(peer.ip()) {
        Ok(permit) => (permit, None),
        Err(limit) => match site.quotas.refusals.try_acquire(peer.ip()) {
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
    let upgrade = upgrade.max_message_size(2 * frame_bytes as usize).max_frame_size(2 * frame_bytes as usize);
    let upgrade = upgrade.read_buffer_size(BUFFER_BYTES).write_buffer_size(BUFFER_BYTES);
    upgrade.protocols([PROTOBUF_SUBPROTOCOL, JSON_SUBPROTOCOL]).on_upgrade(async move |socket| {
        let _permit = permit;
        let (mut pipe, task_end) = Pipe::new();
        let is_json = socket.protocol().is_some_and(|protocol| protocol == JSON_SUBPROTOCOL);
        let relay = Relay { is_json, frame_bytes, ping_period, close_hint: OnceLock::new() };
        match refusal {
            None => (site.accept_connection)(NewConnection {
                socket: Socket::from_pipe(pipe),
                peer,
                protocol: Protocol::Native,
            }),
            Some(goodbye) => {
                relay.close_hint.set(AGAIN).ok();
                pipe.write_all(&goodbye).ok();
                drop(pipe);
            }
        }
        relay.run(socket, task_end).await;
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
struct BadMessage(CloseCode, io::Error);

impl BadMessage {
    fn new(code: CloseCode, cause: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        Self(code, io::Error::new(ErrorKind::InvalidData, cause))
    }
}

impl Relay {
    async fn run(&self, socket: WebSocket, PipeTaskEnd { incoming, outgoing }: PipeTaskEnd) {
        let (sink, stream) = socket.split();
        let session_gone = async {
            incoming.closed().await;
            timer::sleep(CLOSE_GRACE).await;
        };
        let writing = async {
            tokio::select! {
                _ = self.write(sink, outgoing) => {}
                () = session_gone => {}
            }
            // Closing with bytes unread sends a reset, which can destroy the Goodbye and the close code.
            timer::sleep(CLOSE_GRACE).await;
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
                        self.forward_to_session(request, session).await;
                    }
                }
                Err(error) => {
                    let Some(bad_message) = self.framing_error(error) else { return };
                    self.forward_to_session(Err(bad_message), session).await;
                    // Nothing more can be read, but the client is still to be told why.
                    return pending().await;
                }
            }
        }
    }

    fn decode(&self, message: Message) -> Result<Option<ClientMessage>, BadMessage> {
        let request = match message {
            Message::Text(text) if self.is_json => {
                json::decode(&text).map_err(|cause| BadMessage::new(INVALID, cause))?
            }
            Message::Binary(bytes) if !self.is_json => {
                ClientMessage::decode(bytes).map_err(|error| BadMessage::new(INVALID, error))?
            }
            Message::Text(_) => {
                return Err(BadMessage::new(
                    UNSUPPORTED,
                    format!("text needs the subprotocol {JSON_SUBPROTOCOL}"),
                ));
            }
            Message::Binary(_) => {
                return Err(BadMessage::new(
                    UNSUPPORTED,
                    format!("the subprotocol {JSON_SUBPROTOCOL} takes only text"),
                ));
            }
            // These count as commands, so they keep a connection from being idle and a flood meets the same limit.
            Message::Ping(_) | Message::Pong(_) => Request::KeepAlive(true).into(),
            Message::Close(_) => return Ok(None),
        };
        if request.encoded_len() > self.frame_bytes as usize {
            return Err(BadMessage::new(SIZE, Limit::FrameBytes(self.frame_bytes)));
        }
        Ok(Some(request))
    }

    /// The client's fault behind a read error; `None` if the connection itself has failed.
    fn framing_error(&self, error: axum::Error) -> Option<BadMessage> {
        match error.into_inner().downcast_ref()? {
            tungstenite::Error::Capacity(_) => {
                Some(BadMessage::new(SIZE, Limit::FrameBytes(self.frame_bytes)))
            }
            tungstenite::Error::Utf8(_) => Some(BadMessage::new(INVALID, "its text is not UTF-8")),
            tungstenite::Error::Protocol(ProtocolError::ResetWithoutClosingHandshake) => None,
            tungstenite::Error::Protocol(cause) => Some(BadMessage::new(PROTOCOL, cause.to_string())),
            _ => None,
        }
    }

    async fn forward_to_session(
        &self,
        request: Result<ClientMessage, BadMessage>,
        session: &Sender<io::Result<Vec<u8>>>,
    ) {
        let bytes = match request {
            Ok(request) => {
                if matches!(request.kind, Some(Request::LogOut(_))) {
                    self.close_hint.set(NORMAL).ok();
                }
                Ok(request.encode_length_delimited_to_vec())
            }
            Err(BadMessage(code, error)) => {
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
