//! What survives a stop, a kill, and a data directory that cannot be used.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use futures_util::future::join_all;
use marchland::Vec3;
use marchland::client::{ClientError, News, Request};
use marchland::wire::{Hello, goodbye};
use tempfile::tempdir;

use crate::support::{L2Client, ServerProcess, position, stderr_of_failure, walk, with_timeout};

#[tokio::test]
async fn a_signal_under_load_tells_everyone_why_saves_them_where_they_were_and_exits_with_0() {
    for signal in ["TERM", "INT"] {
        let data = tempdir().unwrap();
        let mut server = ServerProcess::serve("zones/crowd", data.path());
        let names: Vec<_> = (0..100).map(|number| format!("P{number}")).collect();
        let mut players = join_all(names.iter().map(|name| server.join(Hello::new(name)))).await;
        let _never_reads = L2Client::join(server.address("l2unity"), "Deaf").await;
        // Everyone runs through the corner, so some are being handed over when the signal comes.
        let courses: Vec<_> = players
            .iter()
            .map(|it| (Vec3::new(128.0, 0.0, 128.0) - position(it)).normalize_or(Vec3::X))
            .collect();
        for (player, course) in players.iter_mut().zip(&courses) {
            player.send(Request::Steer((*course).into())).await.unwrap();
        }
        server.wait_for_event(|event| event["message"] == "handover");

        server.signal(signal);
        let last_seen = join_all(players.into_iter().map(async |mut player| {
            let ending = with_timeout(player.until(|_| false)).await;
            assert!(
                matches!(ending, Err(ClientError::Goodbye(why)) if why.reason() == goodbye::Reason::Stopping)
            );
            (player.secret().to_owned(), position(&player))
        }));
        let last_seen = last_seen.await;
        assert_eq!(server.wait().code(), Some(0));
        assert_eq!(server.log.iter().filter(|event| event["message"] == "logout").count(), 101);

        let server = ServerProcess::serve("zones/crowd", data.path());
        let comes_back = async |number: usize| {
            let (secret, seen_at) = &last_seen[number];
            let saved_at = position(&server.join(Hello::returning(&names[number], secret)).await);
            // The zone runs the player on until it hears that the session has closed, so it may be ahead.
            assert!(
                (saved_at - *seen_at).dot(courses[number]) > -0.05,
                "seen at {seen_at}, and saved at {saved_at}"
            );
        };
        join_all((0..names.len()).map(comes_back)).await;
    }
}

#[tokio::test]
async fn a_character_is_exactly_where_it_was_after_a_restart() {
    let data = tempdir().unwrap();
    let mut server = ServerProcess::serve("zones/demo", data.path());
    let mut ada = server.join(Hello::new("Ada")).await;
    walk(&mut ada, [146.25, 141.5]).await;
    let before = ada.view().me().unwrap().clone();
    server.stop();

    let back =
        ServerProcess::serve("zones/demo", data.path()).join(Hello::returning("Ada", ada.secret())).await;
    let after = back.view().me().unwrap();
    assert_eq!(
        (after.pose, &after.template, &after.appearance),
        (before.pose, &before.template, &before.appearance)
    );
}

#[tokio::test]
async fn a_runner_is_at_most_five_seconds_behind_after_kill_9() {
    let data = tempdir().unwrap();
    let mut server = ServerProcess::serve("zones/crowd", data.path());
    let mut ada = server.join(Hello::new("Ada")).await;
    // Away from the borders, so that no handover saves it.
    ada.send(Request::Steer((position(&ada) - 128.0).with_y(0.0).signum().into())).await.unwrap();
    let mut trail = vec![position(&ada)];
    while trail.len() < 80 {
        if let News::Moved(_) = with_timeout(ada.next()).await.unwrap() {
            trail.push(position(&ada));
        }
    }
    server.signal("KILL");
    server.wait();
    with_timeout(ada.until(|_| false)).await.unwrap_err();

    let back =
        ServerProcess::serve("zones/crowd", data.path()).join(Hello::returning("Ada", ada.secret())).await;
    let lost_s = position(&back).distance(position(&ada)) / 5.0;
    assert!(lost_s <= 5.0, "{lost_s} s of running are lost");
}

fn contents(directory: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let read = |path: PathBuf| {
        if path.is_dir() { contents(&path) } else { [(path.clone(), fs::read(path).unwrap())].into() }
    };
    fs::read_dir(directory).unwrap().flat_map(|entry| read(entry.unwrap().path())).collect()
}

#[track_caller]
fn assert_refused_untouched(data: &Path, expected: &str) {
    let before = contents(data);
    let error = stderr_of_failure(&mut ServerProcess::command("zones/demo", data));
    assert!(error.contains(expected) && error.contains(data.to_str().unwrap()), "{error}");
    assert!(contents(data) == before, "the directory was changed");
}

#[test]
fn a_data_directory_that_is_locked_newer_damaged_or_foreign_is_refused_and_left_untouched() {
    let directory = tempdir().unwrap();
    let data = directory.path();
    let mut server = ServerProcess::serve("zones/demo", data);
    server.wait_for_event(|event| event["message"] == "backup");
    assert_refused_untouched(data, "is in use by another process");
    server.stop();

    fs::write(data.join("sled/db"), vec![0x5a; 4096]).unwrap();
    assert_refused_untouched(data, "the stored data is damaged");

    fs::write(data.join("FORMAT"), "marchland-data 99\n").unwrap();
    assert_refused_untouched(data, "has format 99, and this version reads up to 6; upgrade Marchland");

    fs::remove_file(data.join("FORMAT")).unwrap();
    assert_refused_untouched(data, "is not a Marchland data directory");

    let file = data.join("sled/db");
    assert!(
        stderr_of_failure(&mut ServerProcess::command("zones/demo", &file))
            .contains("cannot use the data directory")
    );
}

#[tokio::test]
async fn damage_that_would_lose_characters_is_refused_whether_or_not_the_server_has_restarted_since() {
    for restarts in 0..2 {
        let data = tempdir().unwrap();
        let mut server = ServerProcess::serve("zones/demo", data.path());
        for name in ["First", "Middle", "Last"] {
            server.join(Hello::new(name)).await;
        }
        server.stop();
        for _ in 0..restarts {
            ServerProcess::serve("zones/demo", data.path()).stop();
        }

        let log = data.path().join("sled/db");
        let mut bytes = fs::read(&log).unwrap();
        let places: Vec<_> = (0..bytes.len()).filter(|at| bytes[*at..].starts_with(b"Middle")).collect();
        fs::write(&log, &bytes[..places[0]]).unwrap();
        assert_refused_untouched(data.path(), "the stored data is damaged");
        for at in places {
            bytes[at] ^= 1;
        }
        fs::write(&log, bytes).unwrap();
        assert_refused_untouched(data.path(), "from a backup");
    }
}
