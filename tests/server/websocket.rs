//! `/ws`.

use std::io::{Read, Write};
use std::net::TcpStream;

use marchland::client::{Request, View};
use marchland::wire::{ClientMessage, Hello, ServerFrame};
use prost::Message as _;
use serde_json::{Value, json};
use tempfile::tempdir;
use tungstenite::client::IntoClientRequest;
use tungstenite::stream::MaybeTlsStream;
use tungstenite::{ClientRequestBuilder, Message, WebSocket};

use crate::support::{ServerProcess, TIMEOUT, write_market_world, write_market_world_with};

type Socket = WebSocket<MaybeTlsStream<TcpStream>>;

fn request(server: &ServerProcess) -> ClientRequestBuilder {
    ClientRequestBuilder::new(format!("ws://{}/ws", server.address("http")).parse().unwrap())
}

fn connect(request: impl IntoClientRequest) -> Socket {
    let socket = tungstenite::connect(request).unwrap().0;
    if let MaybeTlsStream::Plain(stream) = socket.get_ref() {
        stream.set_read_timeout(Some(TIMEOUT)).unwrap();
    }
    socket
}

fn connect_json(server: &ServerProcess) -> Socket {
    connect(request(server).with_sub_protocol("marchland.v1.json"))
}

fn send(socket: &mut Socket, message: Value) {
    socket.send(Message::text(message.to_string())).unwrap();
}

fn close_code(socket: &mut Socket) -> u16 {
    loop {
        if let Message::Close(frame) = socket.read().unwrap() {
            return frame.expect("the close has no status code").code.into();
        }
    }
}

/// Reads JSON frames up to a notice of this kind.
fn read_notice(socket: &mut Socket, kind: &str) -> Value {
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
    let mut server = ServerProcess::serve("zones/crowd", data.path());
    let speak_json = |text: &str| {
        let mut socket =
            tungstenite::connect(request(&server).with_sub_protocol("marchland.v1.json")).unwrap().0;
        socket.send(Message::text(text)).unwrap();
        socket
    };
    let mut bob = speak_json(r#"{"hello": {"version": 1, "name": "Bob"}}"#);
    assert_eq!(read_notice(&mut bob, "entered")["tickMs"], 100);

    let mut ada = tungstenite::connect(request(&server)).unwrap().0;
    let mut view = View::default();
    for request in [Request::Hello(Hello::new("Ada")), Request::shout("Hi")] {
        ada.send(Message::binary(ClientMessage::from(request).encode_to_vec())).unwrap();
    }
    while view.named("Bob").is_none() {
        view.apply(ServerFrame::decode(ada.read().unwrap().into_data()).unwrap(), drop).unwrap();
    }
    assert_eq!(
        read_notice(&mut bob, "chat"),
        json!({ "channel": "CHANNEL_WORLD", "from": "Ada", "text": "Hi" })
    );

    assert_eq!(read_notice(&mut speak_json(r#"{"fly": 1}"#), "refused")["reason"], "REASON_UNSUPPORTED");
    let goodbye = read_notice(&mut speak_json(r#"{"turn": "left"}"#), "goodbye");
    assert!(
        goodbye["reason"] == "REASON_MALFORMED" && goodbye["detail"].to_string().contains("`turn`"),
        "{goodbye}"
    );

    drop(ada);
    server.wait_for_event(|event| event["message"] == "logout" && event["player"] == "Ada");
    server.stop();
    assert_eq!(read_notice(&mut bob, "goodbye")["reason"], "REASON_STOPPING");
    assert_eq!(close_code(&mut bob), 1001);
}

#[test]
fn a_page_connects_only_from_the_server_itself_or_an_origin_that_the_world_allows() {
    let directory = tempdir().unwrap();
    let world = write_market_world_with(directory.path(), "origins = ['https://game.example']");
    let server = ServerProcess::serve(world, &directory.path().join("data"));

    let own = format!("http://{}", server.address("http"));
    let connects =
        |origin: &str| tungstenite::connect(request(&server).with_header("Origin", origin)).is_ok();
    let origins = [&own, "https://game.example", "https://game.example.org", "http://game.example", "null"];
    assert_eq!(origins.map(connects), [true, true, false, false, false]);

    for (origin, host) in
        [("https://own.example", "own.example:443"), ("http://own.example", "own.example:80")]
    {
        let mut request = request(&server).with_header("Origin", origin).into_client_request().unwrap();
        request.headers_mut().insert("Host", host.parse().unwrap());
        connect(request);
    }
}

#[test]
fn a_forwarded_address_counts_only_from_a_trusted_proxy_and_a_page_can_read_its_refusal() {
    for (proxy, second_is_refused) in [("127.0.0.1", false), ("192.0.2.200", true)] {
        let directory = tempdir().unwrap();
        let world = write_market_world_with(directory.path(), "limits = { connections_per_address = 1 }");
        let mut command = ServerProcess::command(world, &directory.path().join("data"));
        let server = ServerProcess::start(command.args(["--trusted-proxy", proxy]));
        let connect_from = |from: &str, name: &str| {
            let request =
                request(&server).with_sub_protocol("marchland.v1.json").with_header("X-Forwarded-For", from);
            let mut socket = tungstenite::connect(request).unwrap().0;
            socket.send(Message::text(json!({ "hello": { "version": 1, "name": name } }).to_string())).ok();
            (socket.read().unwrap().to_text().unwrap().contains("connections_per_address = 1"), socket)
        };
        let attempts = [
            connect_from("192.0.2.1", "Ada"),
            connect_from("192.0.2.2", "Bob"),
            connect_from("192.0.2.3, 192.0.2.1", "Cy"),
        ];
        assert_eq!(attempts.map(|(is_refused, _)| is_refused), [false, second_is_refused, true]);
    }
}

#[test]
fn a_message_that_is_too_long_is_told_the_limit_and_a_wrong_one_is_not_quoted() {
    let data = tempdir().unwrap();
    let server = ServerProcess::serve("zones/crowd", data.path());
    let goodbye_after = |text: String| {
        let mut socket =
            tungstenite::connect(request(&server).with_sub_protocol("marchland.v1.json")).unwrap().0;
        socket.send(Message::text(text)).unwrap();
        read_notice(&mut socket, "goodbye").to_string()
    };
    for bytes in [5000, 9000, 200_000] {
        let goodbye = goodbye_after(json!({ "hello": { "name": "a".repeat(bytes) } }).to_string());
        assert!(
            goodbye.contains("frame_bytes = 4096") && goodbye.contains("REASON_LIMIT"),
            "{bytes}: {goodbye}"
        );
    }
    assert!(!goodbye_after(r#"{"hello": {"password": 19700101}}"#.into()).contains("19700101"));
}

#[test]
fn a_byte_beyond_ascii_in_a_forwarded_list_does_not_lift_the_limit() {
    let directory = tempdir().unwrap();
    let world = write_market_world_with(directory.path(), "limits = { connections_per_address = 1 }");
    let mut command = ServerProcess::command(world, &directory.path().join("data"));
    let server = ServerProcess::start(command.args(["--trusted-proxy", "127.0.0.1"]));
    let mut first = connect(request(&server).with_header("X-Forwarded-For", "192.0.2.1"));
    first.send(Message::binary(ClientMessage::from(Request::Ping(1)).encode_to_vec())).unwrap();
    assert!(first.read().unwrap().is_binary());

    // The client library sends no such header, so the handshake is written out.
    let mut second = TcpStream::connect(server.address("http")).unwrap();
    second.set_read_timeout(Some(TIMEOUT)).unwrap();
    let head = "GET /ws HTTP/1.1\r\nHost: game\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\
        Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\
        X-Forwarded-For: é, 192.0.2.1\r\n\r\n";
    second.write_all(head.as_bytes()).unwrap();
    let mut answer = Vec::new();
    second.read_to_end(&mut answer).unwrap();
    assert!(String::from_utf8_lossy(&answer).contains("connections_per_address = 1"));
    assert!(answer.ends_with(&[&[0x88, 2][..], &1013_u16.to_be_bytes()].concat()));
}

#[test]
fn nulls_are_taken_and_an_unknown_channel_is_refused_without_being_said() {
    let directory = tempdir().unwrap();
    let server = ServerProcess::serve(write_market_world(directory.path()), &directory.path().join("data"));
    let mut ada = connect_json(&server);
    send(&mut ada, json!({ "hello": { "version": "1e0", "name": "Ada", "secret": null } }));
    assert_eq!(read_notice(&mut ada, "account")["world"], "Market");
    read_notice(&mut ada, "entered");
    for channel in [json!("CHANNEL_CLAN"), json!(40)] {
        send(&mut ada, json!({ "chat": { "channel": channel, "text": "Private" } }));
        assert_eq!(read_notice(&mut ada, "refused")["reason"], "REASON_UNSUPPORTED");
    }
    send(&mut ada, json!({ "chat": { "channel": null, "text": "Public" } }));
    let mut frames = std::iter::repeat_with(|| ada.read().unwrap().into_text().unwrap());
    assert!(frames.find(|frame| frame.contains(r#""said""#)).unwrap().contains(r#""said":"Public""#));
}

#[test]
fn every_close_has_a_status_code_that_fits_its_cause() {
    let directory = tempdir().unwrap();
    let server = ServerProcess::serve(write_market_world(directory.path()), &directory.path().join("data"));
    let text = |message: Value| Message::text(message.to_string());
    for (message, code) in [
        (text(json!({ "logOut": true })), 1000),
        (Message::binary(vec![1]), 1003),
        (Message::text("{"), 1007),
        (text(json!({ "equip": "not a UUID" })), 1007),
        (text(json!({ "hello": { "version": 99 } })), 1008),
        (text(json!({ "kick": "a".repeat(5000) })), 1009),
        (text(json!({ "kick": "a".repeat(50_000) })), 1009),
    ] {
        let mut socket = connect_json(&server);
        socket.send(message).unwrap();
        assert_eq!(close_code(&mut socket), code);
    }
    let unmasked = [0x81, 0];
    let reserved_opcode = [0x83, 0x80, 0, 0, 0, 0];
    let not_utf8 = [0x81, 0x81, 0, 0, 0, 0, 0xff];
    let close_with_4000 = [0x88, 0x82, 0, 0, 0, 0, 0x0f, 0xa0];
    for (frame, code) in
        [(&unmasked[..], 1002), (&reserved_opcode, 1002), (&not_utf8, 1007), (&close_with_4000, 4000)]
    {
        let mut socket = connect_json(&server);
        socket.get_mut().write_all(frame).unwrap();
        assert_eq!(close_code(&mut socket), code);
    }

    let mut sockets = [connect_json(&server), connect_json(&server)];
    for socket in &mut sockets {
        send(socket, json!({ "hello": { "version": 1, "name": "Ada", "secret": "s".repeat(32) } }));
        read_notice(socket, "entered");
    }
    assert_eq!(close_code(&mut sockets[0]), 1000);
}

#[test]
fn a_client_that_asks_for_pings_need_only_answer_them_and_another_silent_one_is_idle() {
    let directory = tempdir().unwrap();
    let world = write_market_world(directory.path());
    let text = std::fs::read_to_string(world.join("world.toml")).unwrap();
    std::fs::write(world.join("world.toml"), text.replace("tick_ms", "idle_timeout_s = 3, tick_ms")).unwrap();
    let server = ServerProcess::serve(world, &directory.path().join("data"));
    let mut silent = connect_json(&server);
    let mut pinged = connect(format!("ws://{}/ws?ping", server.address("http")));
    // Five take longer than the timeout.
    for _ in 0..5 {
        assert!(pinged.read().unwrap().is_ping());
    }
    assert_eq!(read_notice(&mut silent, "goodbye")["reason"], "REASON_IDLE");
    assert_eq!(close_code(&mut silent), 1008);
}
