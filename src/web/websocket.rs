//! `/ws`: the native protocol over a WebSocket, as protobuf or as JSON.
//!
//! A task for each connection does the framing and the JSON, away from the workers. Its session sees the same
//! bytes as over TCP.

use std::io::{self, ErrorKind, Write};
use std::net::SocketAddr;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use axum::extract::ws::{Message, WebSocket};
use axum::extract::{ConnectInfo, State, WebSocketUpgrade};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use futures_util::{Sink, SinkExt, Stream, StreamExt};
use prost::Message as _;
use tokio::sync::mpsc::{Receiver, Sender};

use super::{Site, foreign_origin};
use crate::model::{CloseReason, Limit};
use crate::net::{Connection, FarEnd, Pipe, Socket};
use crate::protocol::Protocol;
use crate::protocol::native::split_frame;
use crate::wire::client_message::Kind as Request;
use crate::wire::{ClientMessage, ServerFrame};

const PROTOBUF: &str = "marchland.v1";
const JSON: &str = "marchland.v1.json";
const BUFFER_BYTES: usize = 4096;
/// How long a client gets to read its last frames.
const LINGER: Duration = Duration::from_secs(1);

pub async fn upgrade(
    State(site): State<Site>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Response {
    let world = (site.world)();
    let is_listed = |origin| world.origins.iter().any(|it| it == "*" || it.eq_ignore_ascii_case(origin));
    if !foreign_origin(&headers).is_none_or(is_listed) {
        return (StatusCode::FORBIDDEN, "this page's origin is not among the world's `origins`\n")
            .into_response();
    }
    let forwarded = headers.get_all("x-forwarded-for").iter().map(|value| value.to_str().unwrap_or_default());
    let peer = site.proxies.client(peer, forwarded);
    // A page cannot read the answer to a handshake that fails, so a refusal comes as a Goodbye.
    let (admission, limit) = match site.quotas.players.enter(peer.ip()) {
        Ok(permit) => (permit, None),
        Err(limit) => match site.quotas.refusals.enter(peer.ip()) {
            Ok(permit) => (permit, Some(limit)),
            Err(_) => return (StatusCode::TOO_MANY_REQUESTS, format!("{limit}\n")).into_response(),
        },
    };
    // Leaves room for JSON's names and escapes.
    let frame_bytes = world.limits.frame_bytes;
    let limited = upgrade.max_message_size(2 * frame_bytes as usize).max_frame_size(2 * frame_bytes as usize);
    let lean = limited.read_buffer_size(BUFFER_BYTES).write_buffer_size(BUFFER_BYTES);
    lean.protocols([PROTOBUF, JSON]).on_upgrade(async move |socket| {
        let (_admission, (mut pipe, far_end)) = (admission, Pipe::new());
        match limit {
            None => {
                (site.admit)(Connection { socket: Socket::piped(pipe), peer, protocol: Protocol::Native })
            }
            Some(limit) => {
                pipe.write_all(&Protocol::Native.farewell(&CloseReason::Limit(limit), &world)).ok();
                drop(pipe);
            }
        }
        relay(socket, far_end, frame_bytes).await;
    })
}

async fn relay(socket: WebSocket, FarEnd { incoming, outgoing }: FarEnd, frame_bytes: u32) {
    let is_json = socket.protocol().is_some_and(|protocol| protocol == JSON);
    let ((mut sink, stream), is_cut_short) = (socket.split(), AtomicBool::new(false));
    let reading = async {
        is_cut_short.store(read(stream, incoming, is_json, frame_bytes).await.is_err(), Relaxed);
        tokio::time::sleep(LINGER).await;
    };
    let writing = async {
        write(&mut sink, outgoing, is_json).await.ok();
        // Closing with bytes unread sends a reset, which can destroy the Goodbye.
        if is_cut_short.load(Relaxed) {
            std::future::pending().await
        }
    };
    tokio::select! {
        () = reading => {}
        () = writing => {}
    }
}

/// Returns when the client has gone, or the session has, or with an error at a message that cannot be taken.
async fn read(
    mut stream: impl Stream<Item = Result<Message, axum::Error>> + Unpin,
    to: Sender<io::Result<Vec<u8>>>,
    is_json: bool,
    frame_bytes: u32,
) -> Result<(), ()> {
    let invalid = |cause: String| io::Error::new(ErrorKind::InvalidData, cause);
    let pass_on = async {
        while let Some(message) = stream.next().await {
            let request = match message {
                // The parser's own message quotes the text, which may hold a password.
                Ok(Message::Text(text)) if is_json => serde_json::from_str(&text).map_err(|error| {
                    let (line, column) = (error.line(), error.column());
                    invalid(format!("it is not a ClientMessage in JSON, at line {line} column {column}"))
                }),
                Ok(Message::Binary(bytes)) if !is_json => {
                    ClientMessage::decode(bytes).map_err(|error| invalid(error.to_string()))
                }
                Ok(Message::Text(_)) => Err(invalid(format!("text needs the subprotocol {JSON}"))),
                Ok(Message::Binary(_)) => Err(invalid(format!("the subprotocol {JSON} takes only text"))),
                // It counts as a command, so that a flood of them meets the same limit.
                Ok(Message::Ping(_) | Message::Pong(_)) => Ok(ClientMessage::from(Request::KeepAlive(true))),
                Ok(Message::Close(_)) => continue,
                Err(error) => match error.into_inner().downcast_ref() {
                    Some(tungstenite::Error::Capacity(_)) => {
                        Err(io::Error::new(ErrorKind::InvalidData, Limit::FrameBytes(frame_bytes)))
                    }
                    _ => break,
                },
            };
            let outcome = request.as_ref().map(drop).map_err(drop);
            to.send(request.map(|request| request.encode_length_delimited_to_vec())).await.ok();
            outcome?;
        }
        Ok(())
    };
    tokio::select! {
        outcome = pass_on => outcome,
        () = to.closed() => Ok(()),
    }
}

async fn write<S: Sink<Message> + Unpin>(
    mut sink: S,
    mut from: Receiver<Vec<u8>>,
    is_json: bool,
) -> Result<(), S::Error> {
    while let Some(bytes) = from.recv().await {
        let mut rest = &bytes[..];
        while let Ok(Some((frame, length))) = split_frame(rest, u32::MAX) {
            sink.feed(if is_json { Message::text(json(frame)) } else { Message::binary(frame.to_vec()) })
                .await?;
            rest = &rest[length..];
        }
        sink.flush().await?;
    }
    sink.close().await
}

fn json(frame: &[u8]) -> String {
    let frame = ServerFrame::decode(frame).expect("the server wrote it");
    serde_json::to_string(&frame).expect("every value is of a known kind")
}
