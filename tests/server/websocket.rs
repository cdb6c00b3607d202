//! `/ws`.

use std::net::TcpStream;

use marchland::client::{Request, View};
use marchland::wire::{ClientMessage, Hello, ServerFrame};
use prost::Message as _;
use serde_json::{Value, json};
use tempfile::tempdir;
use tungstenite::stream::MaybeTlsStream;
use tungstenite::{ClientRequestBuilder, Message, WebSocket};

use crate::support::{Process, market_with};

type Socket = WebSocket<MaybeTlsStream<TcpStream>>;

fn request(server: &Process) -> ClientRequestBuilder {
    ClientRequestBuilder::new(format!("ws://{}/ws", server.address("http")).parse().unwrap())
}

/// Reads JSON frames up to a notice of this kind.
fn notice(socket: &mut Socket, kind: &str) -> Value {
    loop {
        let frame: Value = serde_json::from_str(socket.read().unwrap().to_text().unwrap()).unwrap();
        if let Some(notice) = frame["notices"][0].get(kind) {
            return notice.clone();
        }
    }
}

#[test]
fn protobuf_and_json_clients_share_a_world_and_are_told_why_they_are_closed() {
    let data = tempdir().unwrap();
    let mut server = Process::serve("zones/crowd", data.path());
    let speak_json = |text: &str| {
        let mut socket =
            tungstenite::connect(request(&server).with_sub_protocol("marchland.v1.json")).unwrap().0;
        socket.send(Message::text(text)).unwrap();
        socket
    };
    let mut bob = speak_json(r#"{"hello": {"version": 1, "name": "Bob"}}"#);
    assert_eq!(notice(&mut bob, "entered")["tickMs"], 100);

    let (mut ada, mut view) = (tungstenite::connect(request(&server)).unwrap().0, View::default());
    for request in [Request::Hello(Hello::new("Ada")), Request::shout("Hi")] {
        ada.send(Message::binary(ClientMessage::from(request).encode_to_vec())).unwrap();
    }
    while view.named("Bob").is_none() {
        view.apply(ServerFrame::decode(ada.read().unwrap().into_data()).unwrap(), drop).unwrap();
    }
    assert_eq!(notice(&mut bob, "chat"), json!({ "channel": "CHANNEL_WORLD", "from": "Ada", "text": "Hi" }));

    assert_eq!(notice(&mut speak_json(r#"{"fly": 1}"#), "refused")["reason"], "REASON_UNSUPPORTED");
    let goodbye = notice(&mut speak_json(r#"{"turn": "left"}"#), "goodbye");
    assert!(
        goodbye["reason"] == "REASON_MALFORMED" && goodbye["detail"].to_string().contains("column"),
        "{goodbye}"
    );

    drop(ada);
    server.event(|event| event["message"] == "logout" && event["player"] == "Ada");
    server.stop();
    assert_eq!(notice(&mut bob, "goodbye")["reason"], "REASON_STOPPING");
}

#[test]
fn a_page_connects_only_from_the_server_itself_or_an_origin_that_the_world_allows() {
    let directory = tempdir().unwrap();
    let world = market_with(directory.path(), "origins = ['https://game.example']");
    let server = Process::serve(world, &directory.path().join("data"));

    let own = format!("http://{}", server.address("http"));
    let connects =
        |origin: &str| tungstenite::connect(request(&server).with_header("Origin", origin)).is_ok();
    let origins = [&own, "https://game.example", "https://game.example.org", "http://game.example", "null"];
    assert_eq!(origins.map(connects), [true, true, false, false, false]);
}

#[test]
fn a_forwarded_address_counts_only_from_a_trusted_proxy_and_a_page_can_read_its_refusal() {
    for (proxy, second_is_refused) in [("127.0.0.1", false), ("192.0.2.200", true)] {
        let directory = tempdir().unwrap();
        let world = market_with(directory.path(), "limits = { connections_per_address = 1 }");
        let mut command = Process::command(world, &directory.path().join("data"));
        let server = Process::start(command.args(["--trusted-proxy", proxy]));
        let knock = |from: &str, name: &str| {
            let request =
                request(&server).with_sub_protocol("marchland.v1.json").with_header("X-Forwarded-For", from);
            let mut socket = tungstenite::connect(request).unwrap().0;
            socket.send(Message::text(json!({ "hello": { "version": 1, "name": name } }).to_string())).ok();
            (socket.read().unwrap().to_text().unwrap().contains("connections_per_address = 1"), socket)
        };
        let knocks =
            [knock("192.0.2.1", "Ada"), knock("192.0.2.2", "Bob"), knock("192.0.2.3, 192.0.2.1", "Cy")];
        assert_eq!(knocks.map(|(is_refused, _)| is_refused), [false, second_is_refused, true]);
    }
}

#[test]
fn a_message_that_is_too_long_is_told_the_limit_and_a_wrong_one_is_not_quoted() {
    let data = tempdir().unwrap();
    let server = Process::serve("zones/crowd", data.path());
    let farewell = |text: String| {
        let mut socket =
            tungstenite::connect(request(&server).with_sub_protocol("marchland.v1.json")).unwrap().0;
        socket.send(Message::text(text)).unwrap();
        notice(&mut socket, "goodbye").to_string()
    };
    for bytes in [5000, 9000, 200_000] {
        let told = farewell(json!({ "hello": { "name": "a".repeat(bytes) } }).to_string());
        assert!(told.contains("frame_bytes = 4096") && told.contains("REASON_LIMIT"), "{bytes}: {told}");
    }
    assert!(!farewell(r#"{"hello": {"password": 19700101}}"#.into()).contains("19700101"));
}
