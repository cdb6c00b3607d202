//! A stall of the real process, or of whatever reads its log, is only a stall.

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::process::{Command, Stdio};
use std::time::Duration;

use marchland::client::{Client, News, Request};
use marchland::wire::{Hello, notice};
use serde_json::Value;
use tempfile::tempdir;

use crate::support::{
    ServerProcess, eventually, metrics, send_item_request, stdout_of, with_timeout, write_market_world,
    write_market_world_with,
};

#[tokio::test]
async fn a_log_that_nobody_reads_drops_lines_and_stops_neither_play_nor_sigterm() {
    let scratch = tempdir().unwrap();
    let world = write_market_world_with(scratch.path(), "limits = { commands_per_s = 100_000 }");
    let mut command = ServerProcess::command(world, &scratch.path().join("data"));
    let mut child =
        command.args(["--log-format", "json", "--log", "debug"]).stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(child.stderr.take().unwrap()).lines();
    let mut events = log.by_ref().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    let ready = events.find(|event| event["message"] == "ready").unwrap();
    let [tcp, admin] =
        ["tcp", "admin"].map(|name| ready[name].as_str().unwrap().parse::<SocketAddr>().unwrap());

    let mut ada = Client::join(tcp, Hello::new("Ada")).await.unwrap();
    while metrics(admin)["log_lines_dropped_total"] == 0.0 {
        // Each is refused, with a line in the log.
        for _ in 0..1000 {
            ada.send(Request::Hello(Hello::new("Ada"))).await.unwrap();
        }
        ada.send(Request::Ping(0)).await.unwrap();
        while !matches!(with_timeout(ada.next()).await.unwrap(), News::Notice(notice::Kind::Pong(_))) {}
    }
    let coin = ada.view().bag().find("coin").unwrap().portion(1);
    assert!(send_item_request(&mut ada, Request::Destroy(coin)).await.unwrap());

    stdout_of(Command::new("sh").args(["-c", r#"kill -s TERM "$0""#, &child.id().to_string()]));
    assert!(eventually(async || child.try_wait().unwrap()).await.success());
}

#[tokio::test]
async fn after_pauses_every_request_has_one_answer_and_nobody_has_rejoined() {
    const PAUSES: u64 = 6;
    let scratch = tempdir().unwrap();
    let mut server = ServerProcess::serve(write_market_world(scratch.path()), &scratch.path().join("data"));
    let mut ada = server.join(Hello::new("Ada")).await;
    let coin = ada.view().bag().find("coin").unwrap().portion(1);
    for _ in 0..PAUSES {
        ada.send(Request::Destroy(coin.clone())).await.unwrap();
        server.signal("STOP");
        // The length of the fault, and not a wait for anything.
        tokio::time::sleep(Duration::from_millis(600)).await;
        server.signal("CONT");
        loop {
            match with_timeout(ada.next()).await.unwrap() {
                News::Notice(notice::Kind::Done(_)) => break,
                News::Notice(notice::Kind::Refused(refused)) => panic!("{refused:?}"),
                _ => {}
            }
        }
    }
    assert_eq!(ada.view().bag().count("coin"), 1000 - PAUSES);
    server.stop();
    assert_eq!(server.log.iter().filter(|event| event["message"] == "join").count(), 1);
}
