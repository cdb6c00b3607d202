//! Data and backups that each format wrote, kept in `tests/formats/`. Every later version must open them whole.

use std::fs;
use std::path::Path;
use std::process::Command;

use marchland::Vec3;
use marchland::client::{News, Request};
use marchland::wire::{Hello, notice};
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::support::{Process, ask, json, marchland, position, refusal, soon, stdout, walk};

const KEPT: &str = "tests/formats";
const WORLD: &str = "tests/formats/world";
const PASSWORD: &str = "correct horse";
const SECRET: &str = "a secret that is long enough to be taken";

#[tokio::test]
async fn the_data_and_the_backup_of_every_format_open_whole() {
    keep_the_current_format().await;
    for kept in fs::read_dir(KEPT).unwrap().map(|entry| entry.unwrap().path()).filter(|it| it != WORLD) {
        let scratch = tempdir().unwrap();
        let [copied, restored] = ["copied", "restored"].map(|name| scratch.path().join(name));
        stdout(Command::new("cp").arg("-R").arg(kept.join("data")).arg(&copied));
        stdout(marchland().arg("restore").arg(kept.join("backup")).arg("--data").arg(&restored));
        let format = kept.file_name().unwrap().to_str().unwrap().parse().unwrap();
        assert_is_whole(&copied, format).await;
        assert_is_whole(&restored, format).await;
    }
}

/// Writes a format that is not kept yet, and fails so that it gets committed.
async fn keep_the_current_format() {
    let fresh = tempdir().unwrap();
    Process::serve(WORLD, fresh.path()).stop();
    let format = fs::read_to_string(fresh.path().join("FORMAT")).unwrap();
    let kept = Path::new(KEPT).join(format.split_whitespace().last().unwrap());
    if !kept.exists() {
        live_a_little(fresh.path()).await;
        fs::remove_dir_all(fresh.path().join("backups")).unwrap();
        fs::create_dir(&kept).unwrap();
        stdout(marchland().arg("backup").arg(kept.join("backup")).arg("--data").arg(fresh.path()));
        stdout(Command::new("cp").arg("-R").arg(fresh.path()).arg(kept.join("data")));
        panic!("{} is new: commit it", kept.display());
    }
}

fn admin(server: &Process, data: &Path, words: &str) -> String {
    let address = server.address("admin").to_string();
    stdout(marchland().arg("admin").args(words.split(' ')).args(["--admin", &address, "--data"]).arg(data))
}

async fn live_a_little(data: &Path) {
    let mut server = Process::serve(WORLD, data);
    let mut ada = server.join(Hello::sign_up("Ada", PASSWORD)).await;
    let _guests = [
        server.join(Hello::returning("Bob", SECRET)).await,
        server.join(Hello::returning("Cy", SECRET)).await,
    ];
    let coins = ada.view().bag().find("coin").unwrap().clone();
    for request in [Request::Drop(coins.portion(10)), Request::Destroy(coins.portion(5))] {
        assert!(ask(&mut ada, request).await.unwrap());
    }
    ada.send(Request::report("Bob", "Rude")).await.unwrap();
    while !matches!(soon(ada.next()).await.unwrap(), News::Notice(notice::Kind::Done(_))) {}
    ada.send(Request::say("/remember the old ways")).await.unwrap();
    while !matches!(soon(ada.next()).await.unwrap(), News::Notice(notice::Kind::Done(_))) {}
    walk(&mut ada, [40.0, 20.0]).await;
    ada.send(Request::say("/brew")).await.unwrap();
    while !matches!(soon(ada.next()).await.unwrap(), News::Notice(notice::Kind::Done(_))) {}
    for words in [
        "ban Bob Cheating",
        "rename Cy Di",
        "set-spawn coop hen yard 44 20 --count 2",
        "create-invite beta --uses 3",
    ] {
        admin(&server, data, words);
    }
    server.stop();
}

async fn assert_is_whole(data: &Path, format: u32) {
    let audit = json(marchland().args(["audit", "--data"]).arg(data));
    assert_eq!(
        audit["totals"]["coin"],
        json!({ "created": 300, "destroyed": 5, "held": 285, "on_ground": 10 })
    );
    let history = stdout(marchland().args(["audit", "--item", "coin", "--data"]).arg(data));
    assert!(history.contains("drop: 10 coin"), "{history}");

    let server = Process::serve(WORLD, data);
    let migration = server.log.iter().find(|event| event["message"] == "migrating the data");
    assert_eq!(migration.map(|event| event["from"].clone()), (format < 3).then(|| json!(format)));
    let mut ada = server.join(Hello::with_password("Ada", PASSWORD)).await;
    let bag = ada.view().bag();
    assert_eq!((bag.count("coin"), &*bag.find("hat").unwrap().worn), (85, "head"));
    assert_eq!(position(&ada), Vec3::new(40.0, 0.0, 20.0));
    // Format 2 stored no timers.
    while format > 2 && soon(ada.next()).await.unwrap() != News::Notice(notice::Kind::OnScreen("tea".into()))
    {
    }
    ada.send(Request::say("/recall the old ways")).await.unwrap();
    soon(ada.until(|view| view.bag().count("medal") == 2)).await.unwrap();
    soon(ada.until(|view| view.entities().filter(|it| it.name == "Hen").count() == 2)).await.unwrap();

    assert!(refusal(server.try_join(Hello::returning("Bob", SECRET)).await).ends_with("Cheating"));
    assert_eq!(server.join(Hello::returning("Di", SECRET)).await.view().me().unwrap().name, "Di");
    let [reports, gate] =
        ["reports", "gate"].map(|it| serde_json::from_str::<Value>(&admin(&server, data, it)).unwrap());
    assert_eq!((&reports[0]["reason"], &gate["invites"]), (&json!("Rude"), &json!({ "beta": 3 })));
}
