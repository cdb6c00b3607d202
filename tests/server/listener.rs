//! What the listeners let in and give out: limits, proxies, hidden files, and running out of descriptors.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::symlink;
use std::time::Duration;

use marchland::client::{Client, Request};
use marchland::l2unity::ServerPacket;
use marchland::wire::Hello;
use tempfile::tempdir;
use tokio::io::AsyncWriteExt;

use crate::support::{
    L2Client, ServerProcess, login_refusal, marchland, send_item_request, stderr_of_failure, with_timeout,
    write_market_world, write_market_world_with,
};

fn raw_response(server: &ServerProcess, listener: &str, request: &[u8]) -> String {
    let mut stream = TcpStream::connect(server.address(listener)).unwrap();
    let mut answer = Vec::new();
    stream.write_all(request).unwrap();
    stream.read_to_end(&mut answer).unwrap();
    String::from_utf8_lossy(&answer).into()
}

#[tokio::test]
async fn a_full_server_says_so_in_every_protocol_and_has_room_again_when_someone_leaves() {
    let directory = tempdir().unwrap();
    let world = write_market_world_with(
        directory.path(),
        "limits = { connections = 2, connections_per_address = 0 }",
    );
    let server = ServerProcess::serve(world, &directory.path().join("data"));
    let ada = server.join(Hello::new("Ada")).await;
    let _bob = server.join(Hello::new("Bob")).await;

    let full = "the server is full (connections = 2)";
    assert_eq!(login_refusal(server.try_join(Hello::new("Cy")).await), full);
    let packet = L2Client::join(server.address("l2unity"), "Lin").await.next().await;
    assert!(matches!(packet, Some(ServerPacket::Message { text, .. }) if text.ends_with(full)));
    assert!(raw_response(&server, "zelands", b"").contains(full));
    assert!(raw_response(&server, "http", b"GET /readyz HTTP/1.0\r\n\r\n").ends_with("ready\n"));

    drop(ada);
    with_timeout(async { while server.try_join(Hello::new("Cy")).await.is_err() {} }).await;
}

#[tokio::test]
async fn a_proxy_header_gives_the_address_that_is_limited_and_logged_but_only_from_a_trusted_proxy() {
    let directory = tempdir().unwrap();
    let world = write_market_world_with(directory.path(), "limits = { connections_per_address = 1 }");
    let serve = |proxy: &str| {
        let mut command = ServerProcess::command(&world, &directory.path().join(proxy));
        ServerProcess::start(command.args(["--trusted-proxy", proxy, "--proxy-protocol", "tcp,http"]))
    };
    let join = async |server: &ServerProcess, from: &str, name: &str| {
        let mut stream = tokio::net::TcpStream::connect(server.address("tcp")).await.unwrap();
        stream.write_all(format!("PROXY TCP4 {from} 192.0.2.200 5 7777\r\n").as_bytes()).await.unwrap();
        Client::join_over(stream, Hello::new(name)).await
    };
    let mut server = serve("127.0.0.1");
    let _in =
        [join(&server, "192.0.2.1", "Ada").await.unwrap(), join(&server, "192.0.2.2", "Bob").await.unwrap()];
    assert!(login_refusal(join(&server, "192.0.2.1", "Cy").await).contains("connections_per_address = 1"));
    assert_eq!(server.wait_for_event(|event| event["message"] == "login")["peer"], "192.0.2.1:5");
    assert!(
        raw_response(&server, "http", b"PROXY UNKNOWN\r\nGET /healthz HTTP/1.0\r\n\r\n").ends_with("ok\n")
    );
    let local = b"\r\n\r\n\0\r\nQUIT\n\x20\x11\0\0GET /healthz HTTP/1.0\r\n\r\n";
    assert!(raw_response(&server, "http", local).ends_with("ok\n"));

    let server = serve("192.0.2.200");
    let name = "a name that makes the frame longer than its first byte, the P of PROXY, says";
    assert!(login_refusal(join(&server, "192.0.2.1", name).await).starts_with("malformed"));
    assert!(
        stderr_of_failure(marchland().current_dir(&directory).args(["--proxy-protocol", "tcp"]))
            .contains("--trusted-proxy")
    );
}

#[test]
fn a_connection_that_says_nothing_is_closed_on_every_port() {
    let directory = tempdir().unwrap();
    let server = ServerProcess::serve(
        write_market_world_with(directory.path(), "limits = { login_s = 1 }"),
        &directory.path().join("data"),
    );
    assert!(
        ["tcp", "l2unity", "zelands"]
            .iter()
            .all(|port| raw_response(&server, port, b"").contains("login_s = 1"))
    );
    assert!(["http", "admin"].iter().all(|port| !raw_response(&server, port, b"GET / HT").contains("200")));
}

#[tokio::test]
async fn few_descriptors_lower_the_limit_and_leave_enough_for_the_store_and_operators() {
    let directory = tempdir().unwrap();
    let world =
        write_market_world_with(directory.path(), "limits = { connections_per_address = 0, login_s = 600 }");
    let limited = ["sh", "-c", r#"ulimit -Sn 50 && ulimit -Hn 200 && exec "$@""#, "sh"];
    let mut server = ServerProcess::serve_under_wrapper(&limited, world, &directory.path().join("data"));
    assert_eq!(server.wait_for_event(|event| event["level"] == "WARN")["files"], 200);
    let mut ada = server.join(Hello::new("Ada")).await;

    let connect = |listener| TcpStream::connect(server.address(listener)).unwrap();
    let _crowd: Vec<_> = (0..200).flat_map(|_| [connect("tcp"), connect("http")]).collect();
    assert!(raw_response(&server, "tcp", b"").contains("the server is full"));
    let coins = ada.view().bag().find("coin").unwrap().portion(1);
    assert!(send_item_request(&mut ada, Request::Drop(coins)).await.unwrap());
    assert!(raw_response(&server, "admin", b"GET /readyz HTTP/1.0\r\n\r\n").ends_with("ready\n"));
    server.stop();
    assert!(server.log.iter().all(|event| event["message"] != "cannot accept connections"));
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn with_no_descriptor_left_it_waits_plays_on_and_accepts_again() {
    let directory = tempdir().unwrap();
    let mut server =
        ServerProcess::serve(write_market_world(directory.path()), &directory.path().join("data"));
    let mut ada = server.join(Hello::new("Ada")).await;
    let id = server.id().cast_signed();
    let mut soft = 0;
    let mut hard = 0;
    rlimit::prlimit(id, rlimit::Resource::NOFILE, None, Some((&mut soft, &mut hard))).unwrap();
    let limit = |files| rlimit::prlimit(id, rlimit::Resource::NOFILE, Some((files, hard)), None).unwrap();

    limit(3);
    let waiting = tokio::net::TcpStream::connect(server.address("tcp")).await.unwrap();
    server.wait_for_event(|event| event["message"] == "cannot accept connections");
    let coins = ada.view().bag().find("coin").unwrap().portion(1);
    assert!(send_item_request(&mut ada, Request::Drop(coins)).await.unwrap());
    limit(soft);
    Client::join_over(waiting, Hello::new("Bob")).await.unwrap();
}

#[test]
fn a_listener_with_no_passwords_is_warned_of_beyond_loopback() {
    let warnings = ["127.0.0.1:0", "0.0.0.0:0"].map(|address| {
        let data = tempdir().unwrap();
        let mut command = marchland();
        command.arg("--data").arg(data.path()).args(["--l2unity", address]);
        command.envs(["HTTP", "TCP", "ADMIN"].map(|name| (format!("MARCHLAND_{name}"), "127.0.0.1:0")));
        ServerProcess::start(&mut command).log.iter().filter(|event| event["listener"] == "l2unity").count()
    });
    assert_eq!(warnings, [0, 1]);
}

#[test]
fn a_pause_of_the_server_does_not_use_up_the_time_for_a_handshake_or_a_request() {
    let directory = tempdir().unwrap();
    let world = write_market_world_with(directory.path(), "limits = { login_s = 4 }");
    let mut command = ServerProcess::command(world, &directory.path().join("data"));
    let server =
        ServerProcess::start(command.args(["--trusted-proxy", "127.0.0.1", "--proxy-protocol", "http"]));
    let whole = b"PROXY UNKNOWN\r\nGET /healthz HTTP/1.0\r\n\r\n";
    // One waits in its PROXY header, and one in the head of its request.
    let waiting = [5, 20].map(|length| {
        let mut stream = TcpStream::connect(server.address("http")).unwrap();
        stream.write_all(&whole[..length]).unwrap();
        (stream, &whole[length..])
    });
    // Connections are taken in order, so an answer to a later one shows that the server has seen to them.
    assert!(raw_response(&server, "http", whole).ends_with("ok\n"));
    server.signal("STOP");
    std::thread::sleep(Duration::from_secs(5));
    server.signal("CONT");
    assert!(raw_response(&server, "http", whole).ends_with("ok\n"));

    for (mut stream, rest) in waiting {
        stream.write_all(rest).unwrap();
        assert!(std::io::read_to_string(stream).unwrap().ends_with("ok\n"));
    }
}

#[test]
fn hidden_files_are_neither_served_nor_listed_however_they_are_reached() {
    let directory = tempdir().unwrap();
    let home = directory.path().join(".local");
    fs::create_dir(&home).unwrap();
    let world = write_market_world(&home);
    let web = world.join("web");
    let hidden = [".env", ".git/config", ".well-known/.key", "sprites/._wolf.png", "../.token"];
    let public =
        [".well-known/security.txt", "sprites/wolf.png", "docs/a.b.txt", "../logo.svg", "..data/app.js"];
    for (names, text) in [(hidden, "private"), (public, "public")] {
        for name in names {
            fs::create_dir_all(web.join(name).parent().unwrap()).unwrap();
            fs::write(web.join(name), text).unwrap();
        }
    }
    for (link, target) in [
        ("settings", ".env"),
        ("source", ".git"),
        ("token", "../.token"),
        ("docs/index.html", "../.env"),
        ("sprites/rat.png", "../.env"),
        (".alias", "../logo.svg"),
        ("logo.svg", "../logo.svg"),
        ("app.js", "..data/app.js"),
    ] {
        symlink(target, web.join(link)).unwrap();
    }
    let server = ServerProcess::serve(&world, &directory.path().join("data"));
    let get = |path: &str| raw_response(&server, "http", format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes());

    for path in [
        "/.env",
        "/%2eenv",
        "//./.env?a",
        "/.git",
        "/.git/config",
        "/%2Egit%2Fconfig",
        "/.well-known/.key",
        "/.well-known/../.env",
        "/sprites%2f._wolf.png",
        "/..data/app.js",
        "/settings",
        "/settings/",
        "/settings/.",
        "/source/config",
        "/token",
        "/docs/",
        "/sprites/rat.png",
        "/.alias",
    ] {
        assert!(get(path).starts_with("HTTP/1.0 404"), "{path}");
    }
    for path in ["/.well-known/security.txt", "/sprites/wolf.png", "/docs/a.b.txt", "/logo.svg", "/app.js"] {
        assert!(get(path).ends_with("public"), "{path}");
    }
    assert!(get("/").contains("<title>"));
    assert!(get("/world").contains(r#""sprites":["wolf.png"]"#));
}
