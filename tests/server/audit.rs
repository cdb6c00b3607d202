//! `audit`, `backup` and `restore`, and a disk that fills up.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Command;

use marchland::client::Request;
use marchland::wire::{Bag, Hello};
use serde_json::json;
use tempfile::{TempDir, tempdir};

use crate::support::{
    ServerProcess, json_of, marchland, send_item_request, stderr_of_failure, stdout_of, write_market_world,
};

const SECRET: &str = "a secret that is long enough to be taken";

/// A directory whose `data` has Ada in it, who has dropped 10 coins and destroyed 5. Returns her bag too.
async fn data_after_play() -> (TempDir, Bag) {
    let directory = tempdir().unwrap();
    let mut server =
        ServerProcess::serve(write_market_world(directory.path()), &directory.path().join("data"));
    let mut ada = server.join(Hello::returning("Ada", SECRET)).await;
    let coins = ada.view().bag().find("coin").unwrap().clone();
    for request in [Request::Drop(coins.portion(10)), Request::Destroy(coins.portion(5))] {
        assert!(send_item_request(&mut ada, request).await.unwrap());
    }
    assert!(
        stderr_of_failure(&mut marchland_in(&directory, "audit --data data"))
            .contains("is in use by another process")
    );
    server.stop();
    (directory, ada.view().bag().clone())
}

fn marchland_in(directory: impl AsRef<Path>, arguments: &str) -> Command {
    let mut command = marchland();
    command.current_dir(directory).args(arguments.split(' '));
    command
}

async fn bag_in(directory: &TempDir, data: &str) -> Bag {
    let server = ServerProcess::serve(directory.path().join("market"), &directory.path().join(data));
    server.join(Hello::returning("Ada", SECRET)).await.view().bag().clone()
}

#[tokio::test]
async fn audit_gives_totals_histories_and_belongings() {
    let (directory, bag) = data_after_play().await;
    let audit = json_of(&mut marchland_in(&directory, "audit --data data"));
    assert_eq!(
        audit["totals"]["coin"],
        json!({ "created": 1000, "destroyed": 5, "held": 985, "on_ground": 10 })
    );

    let coins = &bag.find("coin").unwrap().id;
    let history = stdout_of(&mut marchland_in(&directory, &format!("audit --data data --item {coins}")));
    for part in [
        "start: 1000 coin",
        "drop: 10 coin (run 1 connection 1 command 1)",
        &format!("from \"Ada\" {coins} to nowhere"),
    ] {
        assert!(history.contains(part), "{history}");
    }
    assert!(
        stdout_of(&mut marchland_in(&directory, "audit --data data --character ADA"))
            .contains("1 hat, worn in head")
    );
    for (arguments, cause) in [
        ("audit --data data --item sword", "is about \"sword\""),
        ("audit --data data --character Bob", "no character is named \"Bob\""),
        ("audit --data elsewhere", "there is no Marchland data in elsewhere"),
        ("backup data/sled/db --data data --replace", "part of the data"),
        ("backup file --data elsewhere", "there is no Marchland data in elsewhere"),
    ] {
        assert!(stderr_of_failure(&mut marchland_in(&directory, arguments)).contains(cause), "{arguments}");
    }
    assert_eq!(fs::read_dir(&directory).unwrap().count(), 2);
}

#[tokio::test]
async fn a_backup_restores_everything_and_neither_overwrites_anything_unasked() {
    let (directory, bag) = data_after_play().await;
    let audit = |data: &str| json_of(&mut marchland_in(&directory, &format!("audit --data {data}")));
    stdout_of(&mut marchland_in(&directory, "backup saved --data data"));
    assert_eq!(fs::metadata(directory.path().join("saved")).unwrap().mode() & 0o77, 0);
    stdout_of(&mut marchland_in(&directory, "restore saved --data copy"));
    assert_eq!((audit("copy"), bag_in(&directory, "copy").await), (audit("data"), bag.clone()));

    ServerProcess::serve(directory.path().join("market"), &directory.path().join("data"))
        .join(Hello::new("Bob"))
        .await;
    let later = audit("data");
    for arguments in ["backup saved --data data", "restore saved --data data"] {
        assert!(stderr_of_failure(&mut marchland_in(&directory, arguments)).contains("--replace"));
    }
    assert!(
        stderr_of_failure(&mut marchland_in(&directory, "restore saved --data market --replace"))
            .contains("not a Marchland data")
    );
    assert_eq!(audit("data"), later);

    assert!(
        stdout_of(&mut marchland_in(&directory, "restore saved --data data --replace"))
            .contains("data/replaced-1")
    );
    assert_eq!((audit("data"), audit("data/replaced-1")), (audit("copy"), later));
    assert_eq!(bag_in(&directory, "data").await, bag);
}

#[tokio::test]
async fn a_damaged_backup_is_refused_and_nothing_is_made() {
    let (directory, _) = data_after_play().await;
    stdout_of(&mut marchland_in(&directory, "backup saved --data data"));
    let good = fs::read(directory.path().join("saved")).unwrap();
    let flipped = |at: usize| [&good[..at], &[good[at] ^ 1], &good[at + 1..]].concat();
    let of_format_9 = [&good[..17], b"9", &good[18..]].concat();
    let mut cases = vec![(flipped(0), "not a Marchland backup"), (of_format_9, "upgrade Marchland")];
    cases.extend([(Vec::new(), "not a Marchland backup"), ([&good[..], b"\n"].concat(), "checksum")]);
    cases.extend(
        (19..good.len())
            .step_by(61)
            .flat_map(|at| [(flipped(at), "damaged"), (good[..at].into(), "damaged")]),
    );
    for (bytes, cause) in cases {
        fs::write(directory.path().join("bad"), bytes).unwrap();
        let error = stderr_of_failure(&mut marchland_in(&directory, "restore bad --data new"));
        assert!(error.contains(cause) && !directory.path().join("new").exists(), "{error}");
    }
}

#[tokio::test]
async fn with_the_disk_full_nothing_is_confirmed_that_was_not_stored() {
    for blocks in [60, 75, 90] {
        let directory = tempdir().unwrap();
        // Past this size, a write fails as it does on a full disk.
        let limited = format!(r#"trap '' XFSZ; ulimit -f {blocks}; exec "$0" "$@""#);
        let mut server = ServerProcess::serve_under_wrapper(
            &["sh", "-c", &limited],
            write_market_world(directory.path()),
            &directory.path().join("data"),
        );
        let mut ada = server.join(Hello::returning("Ada", SECRET)).await;
        let coins = ada.view().bag().find("coin").unwrap().clone();
        let mut confirmed = 0;
        while let Ok(is_done) = send_item_request(&mut ada, Request::Destroy(coins.portion(1))).await {
            assert!(is_done);
            confirmed += 1;
        }
        assert_eq!(server.wait().code(), Some(1));
        assert!(
            server.log.last().unwrap()["error"].as_str().unwrap().contains("cannot use the data directory")
        );

        let destroyed = 1000 - bag_in(&directory, "data").await.count("coin");
        assert!(
            confirmed > 5 && (confirmed..=confirmed + 1).contains(&destroyed),
            "{confirmed} and {destroyed}"
        );
        stdout_of(&mut marchland_in(&directory, "audit --data data"));
    }
}
