//! A running server: its settings, its probes and its log.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::process::Stdio;

use marchland::l2unity::ServerPacket;
use marchland::wire::Hello;
use tempfile::tempdir;
use tokio::io::AsyncWriteExt;

use crate::support::{
    L2Client, ServerProcess, json_of, marchland, player_log_lines, stderr_of_failure, stdout_of, walk,
    with_timeout,
};

fn get(server: SocketAddr, path: &str) -> String {
    let mut stream = TcpStream::connect(server).unwrap();
    let mut response = String::new();
    write!(stream, "GET {path} HTTP/1.0\r\n\r\n").unwrap();
    stream.read_to_string(&mut response).unwrap();
    response
}

#[test]
fn a_bare_marchland_serves_the_demo_with_settings_from_variables() {
    let data = tempdir().unwrap();
    let mut command = marchland();
    command.current_dir(&data).env("MARCHLAND_DATA", "saved").env("MARCHLAND_THREADS", "1");
    command.envs(["HTTP", "TCP", "ADMIN"].map(|name| (format!("MARCHLAND_{name}"), "127.0.0.1:0")));
    let mut server = ServerProcess::start(&mut command);
    let http = server.address("http");

    let ready = server.wait_for_event(|event| event["message"] == "ready");
    assert_eq!((ready["world"].as_str(), ready.get("l2unity")), (Some("Thornvale"), None));
    assert!(data.path().join("saved/FORMAT").exists());
    assert!(["/", "/healthz", "/readyz"].iter().all(|path| get(http, path).starts_with("HTTP/1.0 200")));
    assert_eq!(stdout_of(marchland().args(["health", "--http", &http.to_string()])), "ready\n");
    server.stop();
}

#[test]
fn the_start_says_where_to_connect() {
    let data = tempdir().unwrap();
    let mut child = ServerProcess::command("zones/plain", data.path())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let address = lines
        .map(Result::unwrap)
        .find_map(|line| line.trim().strip_prefix("native protocol")?.trim().parse::<SocketAddr>().ok());
    let connected = address.map(TcpStream::connect);
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(matches!(connected, Some(Ok(_))), "{connected:?}");
}

#[test]
fn a_port_that_is_taken_is_named_with_its_flag() {
    let data = tempdir().unwrap();
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    let mut command = marchland();
    command.arg("--data").arg(data.path()).args([
        "--http",
        "127.0.0.1:0",
        "--admin",
        "127.0.0.1:0",
        "--tcp",
        &address,
    ]);
    let error = stderr_of_failure(&mut command);
    assert!(
        error.contains(&format!("cannot listen for tcp on {address}")) && error.contains("--tcp"),
        "{error}"
    );
}

#[tokio::test]
async fn the_log_alone_tells_a_players_login_handovers_and_logout() {
    let data = tempdir().unwrap();
    let mut server = ServerProcess::serve("zones/crowd", data.path());
    let name = r#"A"da\n{x}"#;
    let mut ada = server.join(Hello::new(name)).await;
    let start = ada.view().world().unwrap().position.unwrap();
    let (column, other) = if start.x < 128.0 { (0, 1) } else { (1, 0) };
    let row = u8::from(start.z >= 128.0);
    walk(&mut ada, [if other == 1 { 134.0 } else { 122.0 }, if row == 1 { 130.0 } else { 126.0 }]).await;
    drop(ada);
    server.wait_for_event(|event| event["message"] == "logout");

    let first = format!("crowd:{column},{row}");
    let second = format!("crowd:{other},{row}");
    assert_eq!(
        player_log_lines(&server.log, name),
        [
            "#1 login".into(),
            format!("#1 join {first}"),
            format!("#1 handover {first} {second}"),
            format!("#1 logout {second} the client logged out")
        ]
    );
}

#[tokio::test]
async fn a_malformed_frame_costs_only_its_sender_and_the_reason_is_logged() {
    let data = tempdir().unwrap();
    let mut server = ServerProcess::serve("zones/crowd", data.path());
    let mut ada = server.join(Hello::new("Ada")).await;
    let mut lin = L2Client::join(server.address("l2unity"), "Lin").await;
    with_timeout(ada.until(|view| view.named("Lin").is_some())).await.unwrap();

    lin.stream.write_all(b"\x7f\x02").await.unwrap();
    let mut stranger = TcpStream::connect(server.address("tcp")).unwrap();
    stranger.write_all(b"\xff\xff\x7f").unwrap();

    let mut last = None;
    while let Some(packet) = lin.next().await {
        last = Some(packet);
    }
    let reason = "malformed frame: no packet has the opcode 0x7f";
    assert_eq!(
        last,
        Some(ServerPacket::Message { sender: String::new(), text: format!("Disconnected: {reason}") })
    );
    assert_eq!(server.wait_for_event(|event| event["message"] == "logout")["reason"], reason);
    let reason = "a frame is too long (frame_bytes = 4096)";
    assert_eq!(server.wait_for_event(|event| event["message"] == "disconnect")["reason"], reason);
    with_timeout(ada.until(|view| view.named("Lin").is_none())).await.unwrap();
}

#[test]
fn bots_play_and_report_and_can_be_run_again() {
    let data = tempdir().unwrap();
    let mut server = ServerProcess::serve("zones/demo", data.path());
    let address = server.address("tcp").to_string();
    let arguments = ["bots", "--connect", &address, "--players", "12", "--seconds", "1"];

    let report = json_of(marchland().args(arguments));
    assert_eq!((&report["joined"], &report["dropped"]), (&12.into(), &0.into()));
    assert!(report["updates"].as_u64() > Some(0) && report["bytes"].as_u64() > report["updates"].as_u64());
    assert!(stdout_of(marchland().args(arguments)).starts_with("joined   12 of 12"));

    server.stop();
    assert!(stderr_of_failure(marchland().args(arguments)).contains("12 of 12 bots did not play"));
}
