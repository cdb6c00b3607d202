//! Limits on connections, proxies, and running out of descriptors.

use std::io::{Read, Write};
use std::net::TcpStream;

use marchland::client::{Client, Request};
use marchland::l2unity::ServerPacket;
use marchland::wire::Hello;
use tempfile::tempdir;
use tokio::io::AsyncWriteExt;

use crate::support::{L2Client, Process, ask, complaint, marchland, market, market_with, refusal, soon};

fn answer(server: &Process, listener: &str, request: &[u8]) -> String {
    let (mut stream, mut answer) = (TcpStream::connect(server.address(listener)).unwrap(), Vec::new());
    stream.write_all(request).unwrap();
    stream.read_to_end(&mut answer).unwrap();
    String::from_utf8_lossy(&answer).into()
}

#[tokio::test]
async fn a_full_server_says_so_in_every_protocol_and_has_room_again_when_someone_leaves() {
    let directory = tempdir().unwrap();
    let world = market_with(directory.path(), "limits = { connections = 2, connections_per_address = 0 }");
    let server = Process::serve(world, &directory.path().join("data"));
    let (ada, _bob) = (server.join(Hello::new("Ada")).await, server.join(Hello::new("Bob")).await);

    let full = "the server is full (connections = 2)";
    assert_eq!(refusal(server.try_join(Hello::new("Cy")).await), full);
    let told = L2Client::join(server.address("l2unity"), "Lin").await.next().await;
    assert!(matches!(told, Some(ServerPacket::Message { text, .. }) if text.ends_with(full)));
    assert!(answer(&server, "zelands", b"").contains(full));
    assert!(answer(&server, "http", b"GET /readyz HTTP/1.0\r\n\r\n").ends_with("ready\n"));

    drop(ada);
    soon(async { while server.try_join(Hello::new("Cy")).await.is_err() {} }).await;
}

#[tokio::test]
async fn a_proxy_header_gives_the_address_that_is_limited_and_logged_but_only_from_a_trusted_proxy() {
    let directory = tempdir().unwrap();
    let world = market_with(directory.path(), "limits = { connections_per_address = 1 }");
    let serve = |proxy: &str| {
        let mut command = Process::command(&world, &directory.path().join(proxy));
        Process::start(command.args(["--trusted-proxy", proxy, "--proxy-protocol", "tcp,http"]))
    };
    let join = async |server: &Process, from: &str, name: &str| {
        let mut stream = tokio::net::TcpStream::connect(server.address("tcp")).await.unwrap();
        stream.write_all(format!("PROXY TCP4 {from} 192.0.2.200 5 7777\r\n").as_bytes()).await.unwrap();
        Client::join_over(stream, Hello::new(name)).await
    };
    let mut server = serve("127.0.0.1");
    let _in =
        [join(&server, "192.0.2.1", "Ada").await.unwrap(), join(&server, "192.0.2.2", "Bob").await.unwrap()];
    assert!(refusal(join(&server, "192.0.2.1", "Cy").await).contains("connections_per_address = 1"));
    assert_eq!(server.event(|event| event["message"] == "login")["peer"], "192.0.2.1:5");
    assert!(answer(&server, "http", b"PROXY UNKNOWN\r\nGET /healthz HTTP/1.0\r\n\r\n").ends_with("ok\n"));

    let server = serve("192.0.2.200");
    let name = "a name that makes the frame longer than its first byte, the P of PROXY, says";
    assert!(refusal(join(&server, "192.0.2.1", name).await).starts_with("malformed"));
    assert!(
        complaint(marchland().current_dir(&directory).args(["--proxy-protocol", "tcp"]))
            .contains("--trusted-proxy")
    );
}

#[test]
fn a_connection_that_says_nothing_is_closed_on_every_port() {
    let directory = tempdir().unwrap();
    let server = Process::serve(
        market_with(directory.path(), "limits = { login_s = 1 }"),
        &directory.path().join("data"),
    );
    assert!(
        ["tcp", "l2unity", "zelands"].iter().all(|port| answer(&server, port, b"").contains("login_s = 1"))
    );
    assert!(["http", "admin"].iter().all(|port| !answer(&server, port, b"GET / HT").contains("200")));
}

#[tokio::test]
async fn few_descriptors_lower_the_limit_and_leave_enough_for_the_store_and_operators() {
    let directory = tempdir().unwrap();
    let world = market_with(directory.path(), "limits = { connections_per_address = 0, login_s = 600 }");
    let limited = ["sh", "-c", r#"ulimit -Sn 50 && ulimit -Hn 200 && exec "$@""#, "sh"];
    let mut server = Process::under(&limited, world, &directory.path().join("data"));
    assert_eq!(server.event(|event| event["level"] == "WARN")["files"], 200);
    let mut ada = server.join(Hello::new("Ada")).await;

    let connect = |listener| TcpStream::connect(server.address(listener)).unwrap();
    let _crowd: Vec<_> = (0..200).flat_map(|_| [connect("tcp"), connect("http")]).collect();
    assert!(answer(&server, "tcp", b"").contains("the server is full"));
    let coins = ada.view().bag().find("coin").unwrap().portion(1);
    assert!(ask(&mut ada, Request::Drop(coins)).await.unwrap());
    assert!(answer(&server, "admin", b"GET /readyz HTTP/1.0\r\n\r\n").ends_with("ready\n"));
    server.stop();
    assert!(server.log.iter().all(|event| event["message"] != "cannot accept connections"));
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn with_no_descriptor_left_it_waits_plays_on_and_accepts_again() {
    let directory = tempdir().unwrap();
    let mut server = Process::serve(market(directory.path()), &directory.path().join("data"));
    let (mut ada, id, (mut soft, mut hard)) =
        (server.join(Hello::new("Ada")).await, server.id().cast_signed(), (0, 0));
    rlimit::prlimit(id, rlimit::Resource::NOFILE, None, Some((&mut soft, &mut hard))).unwrap();
    let limit = |files| rlimit::prlimit(id, rlimit::Resource::NOFILE, Some((files, hard)), None).unwrap();

    limit(3);
    let waiting = tokio::net::TcpStream::connect(server.address("tcp")).await.unwrap();
    server.event(|event| event["message"] == "cannot accept connections");
    let coins = ada.view().bag().find("coin").unwrap().portion(1);
    assert!(ask(&mut ada, Request::Drop(coins)).await.unwrap());
    limit(soft);
    Client::join_over(waiting, Hello::new("Bob")).await.unwrap();
}

#[test]
fn a_listener_with_no_passwords_is_warned_of_beyond_loopback() {
    let warnings = ["127.0.0.1:0", "0.0.0.0:0"].map(|address| {
        let (data, mut command) = (tempdir().unwrap(), marchland());
        command.arg("--data").arg(data.path()).args(["--l2unity", address]);
        command.envs(["HTTP", "TCP", "ADMIN"].map(|name| (format!("MARCHLAND_{name}"), "127.0.0.1:0")));
        Process::start(&mut command).log.iter().filter(|event| event["listener"] == "l2unity").count()
    });
    assert_eq!(warnings, [0, 1]);
}
