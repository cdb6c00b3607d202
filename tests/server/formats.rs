//! Data and backups that each format wrote, kept in `tests/formats/`. Every later version must open them whole.

use std::fs;
use std::path::Path;
use std::process::Command;

use marchland::Vec3;
use marchland::client::{Client, News, Request};
use marchland::wire::{Hello, notice};
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::support::{
    AdminApi, ServerProcess, json_of, login_refusal, marchland, position, send_item_request, stdout_of, walk,
    with_timeout,
};

const FORMATS_DIR: &str = "tests/formats";
const WORLD: &str = "tests/formats/world";
const PASSWORD: &str = "correct horse";
const SECRET: &str = "a secret that is long enough to be taken";

#[tokio::test]
async fn the_data_and_the_backup_of_every_format_open_whole() {
    let current_format = save_current_format_if_new().await;
    for format_dir in
        fs::read_dir(FORMATS_DIR).unwrap().map(|entry| entry.unwrap().path()).filter(|it| it != WORLD)
    {
        let scratch = tempdir().unwrap();
        let [copied, restored] = ["copied", "restored"].map(|name| scratch.path().join(name));
        stdout_of(Command::new("cp").arg("-R").arg(format_dir.join("data")).arg(&copied));
        stdout_of(marchland().arg("restore").arg(format_dir.join("backup")).arg("--data").arg(&restored));
        let format = format_dir.file_name().unwrap().to_str().unwrap().parse().unwrap();
        assert_data_intact(&copied, format, current_format).await;
        assert_data_intact(&restored, format, current_format).await;
    }
}

/// Writes a format that is not kept yet, and fails so that it gets committed. Returns the current format.
async fn save_current_format_if_new() -> u32 {
    let fresh = tempdir().unwrap();
    ServerProcess::serve(WORLD, fresh.path()).stop();
    let format = fs::read_to_string(fresh.path().join("FORMAT")).unwrap();
    let format = format.split_whitespace().last().unwrap();
    let format_dir = Path::new(FORMATS_DIR).join(format);
    if !format_dir.exists() {
        populate_data(fresh.path()).await;
        fs::remove_dir_all(fresh.path().join("backups")).unwrap();
        fs::create_dir(&format_dir).unwrap();
        stdout_of(marchland().arg("backup").arg(format_dir.join("backup")).arg("--data").arg(fresh.path()));
        stdout_of(Command::new("cp").arg("-R").arg(fresh.path()).arg(format_dir.join("data")));
        panic!("{} is new: commit it", format_dir.display());
    }
    format.parse().unwrap()
}

fn admin(server: &ServerProcess, data: &Path, words: &str) -> String {
    let address = server.address("admin").to_string();
    stdout_of(marchland().arg("admin").args(words.split(' ')).args(["--admin", &address, "--data"]).arg(data))
}

async fn populate_data(data: &Path) {
    let mut server = ServerProcess::serve(WORLD, data);
    let mut ada = server.join(Hello::sign_up("Ada", PASSWORD)).await;
    let _guests = [
        server.join(Hello::returning("Bob", SECRET)).await,
        server.join(Hello::returning("Cy", SECRET)).await,
    ];
    let coins = ada.view().bag().find("coin").unwrap().clone();
    for request in [Request::Drop(coins.portion(10)), Request::Destroy(coins.portion(5))] {
        assert!(send_item_request(&mut ada, request).await.unwrap());
    }
    ada.send(Request::report("Bob", "Rude")).await.unwrap();
    while !matches!(with_timeout(ada.next()).await.unwrap(), News::Notice(notice::Kind::Done(_))) {}
    ada.send(Request::say("/remember the old ways")).await.unwrap();
    while !matches!(with_timeout(ada.next()).await.unwrap(), News::Notice(notice::Kind::Done(_))) {}
    walk(&mut ada, [40.0, 20.0]).await;
    ada.send(Request::say("/brew")).await.unwrap();
    while !matches!(with_timeout(ada.next()).await.unwrap(), News::Notice(notice::Kind::Done(_))) {}
    for words in [
        "ban Bob Cheating",
        "rename Cy Di",
        "set-spawn coop hen yard 44 20 --count 2",
        "create-invite beta --uses 3",
    ] {
        admin(&server, data, words);
    }
    // After a restart nobody is online, so the delivery has to wait.
    server.stop();
    let mut server = ServerProcess::serve(WORLD, data);
    let api = AdminApi::new(server.address("admin"), data);
    api.call("stock", "1", Value::Null);
    api.call("dig", "1", Value::Null);
    admin(&server, data, "send-to-instance Di cellar deep");
    server.stop();
}

async fn assert_data_intact(data: &Path, format: u32, current_format: u32) {
    let audit = json_of(marchland().args(["audit", "--data"]).arg(data));
    assert_eq!(
        audit["totals"]["coin"],
        json!({ "created": 300, "destroyed": 5, "held": 285, "on_ground": 10 })
    );
    let history = stdout_of(marchland().args(["audit", "--item", "coin", "--data"]).arg(data));
    assert!(history.contains("drop: 10 coin"), "{history}");

    let server = ServerProcess::serve(WORLD, data);
    let migration = server.log.iter().find(|event| event["message"] == "migrating the data");
    assert_eq!(
        migration.map(|event| event["from"].clone()),
        (format < current_format).then(|| json!(format))
    );
    let mut ada = server.join(Hello::with_password("Ada", PASSWORD)).await;
    let bag = ada.view().bag();
    assert_eq!((bag.count("coin"), &*bag.find("hat").unwrap().worn), (85, "head"));
    assert_eq!(position(&ada), Vec3::new(40.0, 0.0, 20.0));
    // Format 2 stored no timers.
    while format > 2
        && with_timeout(ada.next()).await.unwrap() != News::Notice(notice::Kind::OnScreen("tea".into()))
    {}
    ada.send(Request::say("/recall the old ways")).await.unwrap();
    with_timeout(ada.until(|view| view.bag().count("medal") == 2)).await.unwrap();
    with_timeout(ada.until(|view| view.entities().filter(|it| it.name == "Hen").count() == 2)).await.unwrap();

    assert!(login_refusal(server.try_join(Hello::returning("Bob", SECRET)).await).ends_with("Cheating"));
    let mut di = server.join(Hello::returning("Di", SECRET)).await;
    assert_eq!(di.view().me().unwrap().name, "Di");
    if format >= 5 {
        assert_shared_state_intact(&server, data, &mut di).await;
    }
    if format >= 6 {
        with_timeout(di.until(|view| view.instance() == Some("deep"))).await.unwrap();
        let api = AdminApi::new(server.address("admin"), data);
        let id = &api.get("instances").1["entries"][0]["id"];
        assert_eq!(api.get(&format!("instance?q={id}")).1["data"], json!({ "barrels": 3 }));
    }
    let [reports, gate] =
        ["reports", "gate"].map(|it| serde_json::from_str::<Value>(&admin(&server, data, it)).unwrap());
    assert_eq!((&reports[0]["reason"], &gate["invites"]), (&json!("Rude"), &json!({ "beta": 3 })));
}

async fn assert_shared_state_intact(server: &ServerProcess, data: &Path, di: &mut Client) {
    while with_timeout(di.next()).await.unwrap() != News::Notice(notice::Kind::OnScreen("hello".into())) {}
    let api = AdminApi::new(server.address("admin"), data);
    assert_eq!(api.call("inspect", "1", Value::Null), json!(["short", 16_000, "Top Hat"]));
    assert_eq!(api.get("jobs").1[0]["value"], json!("tea"));
}
