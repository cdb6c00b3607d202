//! `/ws`: the native protocol over a WebSocket, as protobuf or as JSON.
//!
//! A task for each connection does the framing and the JSON, away from the workers. Its session sees the same
//! bytes as over TCP.

use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::time::Duration;

use axum::extract::ws::{Message, WebSocket};
use axum::extract::{ConnectInfo, State, WebSocketUpgrade};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use futures_util::{Sink, SinkExt, Stream, StreamExt};
use prost::Message as _;
use tokio::sync::mpsc::{Receiver, Sender};

use super::{Site, foreign_origin};
use crate::net::{Connection, FarEnd, Pipe, Socket};
use crate::protocol::Protocol;
use crate::protocol::native::{MAX_REQUEST_BYTES, split_frame};
use crate::wire::{ClientMessage, ServerFrame};

const PROTOBUF: &str = "marchland.v1";
const JSON: &str = "marchland.v1.json";
/// Leaves room for JSON's names and escapes.
const MAX_MESSAGE_BYTES: usize = 2 * MAX_REQUEST_BYTES;
const BUFFER_BYTES: usize = 4096;
/// How long a client gets to read its last frames.
const LINGER: Duration = Duration::from_secs(1);

pub async fn upgrade(
    State(site): State<Site>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Response {
    let is_listed = |origin| site.world.origins.iter().any(|it| it == "*" || it.eq_ignore_ascii_case(origin));
    if !foreign_origin(&headers).is_none_or(is_listed) {
        return (StatusCode::FORBIDDEN, "this page's origin is not among the world's `origins`\n")
            .into_response();
    }
    let limited = upgrade.max_message_size(MAX_MESSAGE_BYTES).max_frame_size(MAX_MESSAGE_BYTES);
    let lean = limited.read_buffer_size(BUFFER_BYTES).write_buffer_size(BUFFER_BYTES);
    lean.protocols([PROTOBUF, JSON]).on_upgrade(async move |socket| {
        let (pipe, far_end) = Pipe::new();
        (site.admit)(Connection { socket: Socket::piped(pipe), peer, protocol: Protocol::Native });
        relay(socket, far_end).await;
    })
}

async fn relay(socket: WebSocket, FarEnd { incoming, outgoing }: FarEnd) {
    let is_json = socket.protocol().is_some_and(|protocol| protocol == JSON);
    let (sink, stream) = socket.split();
    let reading = async {
        read(stream, incoming, is_json).await;
        tokio::time::sleep(LINGER).await;
    };
    tokio::select! {
        () = reading => {}
        _ = write(sink, outgoing, is_json) => {}
    }
}

/// Returns when the client has gone, or the session has.
async fn read(
    mut stream: impl Stream<Item = Result<Message, axum::Error>> + Unpin,
    to: Sender<io::Result<Vec<u8>>>,
    is_json: bool,
) {
    let pass_on = async {
        while let Some(Ok(message)) = stream.next().await {
            let request = match message {
                Message::Text(text) if is_json => {
                    serde_json::from_str(&text).map_err(|error| error.to_string())
                }
                Message::Binary(bytes) if !is_json => {
                    ClientMessage::decode(bytes).map_err(|error| error.to_string())
                }
                Message::Text(_) => Err(format!("text needs the subprotocol {JSON}")),
                Message::Binary(_) => Err(format!("the subprotocol {JSON} takes only text")),
                Message::Ping(_) | Message::Pong(_) | Message::Close(_) => continue,
            };
            let bytes = request.map(|request| request.encode_length_delimited_to_vec());
            to.send(bytes.map_err(|cause| io::Error::new(ErrorKind::InvalidData, cause))).await.ok();
        }
    };
    tokio::select! {
        () = pass_on => {}
        () = to.closed() => {}
    }
}

async fn write<S: Sink<Message> + Unpin>(
    mut sink: S,
    mut from: Receiver<Vec<u8>>,
    is_json: bool,
) -> Result<(), S::Error> {
    while let Some(bytes) = from.recv().await {
        let mut rest = &bytes[..];
        while let Ok(Some((frame, length))) = split_frame(rest, usize::MAX) {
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
