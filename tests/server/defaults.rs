//! With no setting changed, nothing is lost, leaked or brought back.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, SystemTime};

use marchland::wire::Hello;
use serde_json::json;
use tempfile::tempdir;

use crate::admin::AdminFixture;
use crate::support::{
    ServerProcess, eventually, json_of, login_refusal, marchland, metrics, stderr_of_failure, stdout_of,
    write_market_world, write_market_world_with,
};

fn edit(file: &Path, from: &str, to: &str) {
    let text = fs::read_to_string(file).unwrap();
    assert!(text.contains(from));
    fs::write(file, text.replace(from, to)).unwrap();
}

fn copy_format_2(to: &Path) {
    stdout_of(Command::new("cp").args(["-R", "tests/formats/2/data"]).arg(to));
}

#[tokio::test]
async fn another_world_is_refused_and_a_renamed_or_moved_one_is_not() {
    let scratch = tempdir().unwrap();
    let data = scratch.path().join("data");
    let world = write_market_world(scratch.path());
    let mut server = ServerProcess::serve(&world, &data);
    let secret = server.join(Hello::new("Ada")).await.secret().to_owned();
    server.stop();
    assert!(
        stderr_of_failure(&mut ServerProcess::command("zones/demo", &data))
            .contains(r#"belongs to the world "Market""#)
    );

    let moved = scratch.path().join("moved");
    fs::rename(world, &moved).unwrap();
    let file = moved.join("world.toml");
    edit(&file, "'square'", "'plaza'");
    assert!(stderr_of_failure(&mut ServerProcess::command(&moved, &data)).contains(r#"`was = ["square"]`"#));
    edit(&file, "name = 'Market'", "name = 'Bazaar'");
    assert!(stderr_of_failure(&mut ServerProcess::command(&moved, &data)).contains(r#"set `id = "Market"`"#));
    edit(&file, "name = 'Bazaar'", "id = 'Market'\nname = 'Bazaar'");
    let server = ServerProcess::serve(&moved, &data);
    assert_eq!(server.join(Hello::returning("Ada", &secret)).await.view().bag().count("coin"), 1000);
}

#[test]
fn data_from_before_worlds_had_ids_is_not_taken_over_by_a_world_with_other_maps_or_an_id() {
    let scratch = tempdir().unwrap();
    let data = scratch.path().join("data");
    copy_format_2(&data);
    assert!(stderr_of_failure(&mut ServerProcess::command("zones/demo", &data)).contains("another world"));
    let newer = write_market_world_with(scratch.path(), "id = 'new'");
    edit(&newer.join("world.toml"), "'square'", "'yard'");
    assert!(
        stderr_of_failure(&mut ServerProcess::command(newer, &data)).contains("before worlds had an `id`")
    );

    let backup = scratch.path().join("backup");
    stdout_of(marchland().arg("backup").arg(&backup).arg("--data").arg(&data));
    assert!(fs::read(backup).unwrap().starts_with(b"marchland-backup 2\n"));
    assert_eq!(fs::read_to_string(data.join("FORMAT")).unwrap(), "marchland-data 2\n");
}

#[test]
fn only_its_owner_can_read_a_data_directory_new_or_upgraded() {
    let scratch = tempdir().unwrap();
    let [new, old] = ["new", "old"].map(|name| scratch.path().join(name));
    copy_format_2(&old);
    fs::set_permissions(&old, Permissions::from_mode(0o755)).unwrap();
    for data in [new, old] {
        let mut server = ServerProcess::serve_under_wrapper(
            &["sh", "-c", r#"umask 022 && exec "$0" "$@""#],
            "tests/formats/world",
            &data,
        );
        server.wait_for_event(|event| event["message"] == "backup");
        server.stop();
        for path in [data.clone(), data.join("sled"), data.join("backups")] {
            assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o077, 0, "{}", path.display());
        }
    }
}

#[test]
fn a_server_that_never_runs_for_long_still_makes_a_backup_when_one_is_due() {
    let data = tempdir().unwrap();
    for _ in 0..2 {
        let mut server = ServerProcess::serve("zones/demo", data.path());
        let backup = server.wait_for_event(|event| event["message"] == "backup");
        assert_eq!(metrics(server.address("admin"))["backup_overdue"], 0.0);
        server.stop();
        let file = fs::File::open(backup["file"].as_str().unwrap()).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(3600)).unwrap();
    }
}

#[test]
fn a_backup_that_fails_shows_in_the_metrics() {
    let mut fixture = AdminFixture::new(&["--backups", "Cargo.toml/backups"]);
    fixture.server.wait_for_event(|event| event["message"] == "a scheduled backup failed");
    let metrics = metrics(fixture.server.address("admin"));
    assert_eq!([metrics["backup_failures_total"], metrics["backup_overdue"]], [1.0, 1.0]);
}

#[tokio::test]
async fn a_restore_leaves_erased_accounts_erased() {
    let mut fixture = AdminFixture::new(&[]);
    for name in ["Ada", "Gone"] {
        fixture.server.join(Hello::new(name)).await;
    }
    let backup_in_data_dir = fixture.admin("backup");
    let elsewhere = tempdir().unwrap();
    let backup_elsewhere = elsewhere.path().join("copy.bak");
    fs::copy(backup_in_data_dir.trim(), &backup_elsewhere).unwrap();
    fixture.admin("delete-account Gone");
    fixture.server.stop();

    let restore = |backup: &Path, data: &Path| {
        let output =
            stdout_of(marchland().arg("restore").arg(backup).args(["--replace", "--data"]).arg(data));
        assert_eq!(json_of(marchland().args(["audit", "--data"]).arg(data))["faults"], json!([]));
        let has = |name| {
            marchland()
                .args(["audit", "--character", name, "--data"])
                .arg(data)
                .output()
                .unwrap()
                .status
                .success()
        };
        assert!(has("Ada"));
        (has("Gone"), output)
    };
    let (is_back, output) = restore(backup_in_data_dir.trim().as_ref(), &elsewhere.path().join("new"));
    assert!(!is_back && output.contains("stay erased: 1"), "{output}");

    fs::remove_dir_all(fixture.data.path().join("backups")).unwrap();
    assert!(!restore(&backup_elsewhere, fixture.data.path()).0);

    let (is_back, output) = restore(&backup_elsewhere, &elsewhere.path().join("blind"));
    assert!(is_back && output.contains("No list of erased accounts"), "{output}");
}

#[test]
fn a_restore_names_the_accounts_of_format_2_that_the_data_no_longer_had() {
    let data = tempdir().unwrap();
    ServerProcess::serve("tests/formats/world", data.path()).stop();
    let output = stdout_of(
        marchland().args(["restore", "tests/formats/2/backup", "--replace", "--data"]).arg(data.path()),
    );
    assert!(output.contains(r#"["Ada", "Bob", "Cy"]"#), "{output}");
}

#[tokio::test]
async fn with_a_key_and_guests_off_a_token_is_the_only_way_in_unless_the_world_says_otherwise() {
    const KEY: &str = "a secret that the login service shares";
    let expires_s = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() + 3600;
    let key = jsonwebtoken::EncodingKey::from_secret(KEY.as_bytes());
    let token =
        jsonwebtoken::encode(&Default::default(), &json!({ "sub": "1", "exp": expires_s }), &key).unwrap();
    for (accounts, takes_passwords) in
        [("guests = false", false), ("guests = false, tokens_only = false", true)]
    {
        let scratch = tempdir().unwrap();
        let world = write_market_world_with(scratch.path(), &format!("accounts = {{ {accounts} }}"));
        let key_file = scratch.path().join("key");
        fs::write(&key_file, KEY).unwrap();
        let server = ServerProcess::start(
            ServerProcess::command(world, &scratch.path().join("data")).arg("--jwt-secret").arg(key_file),
        );
        server.join(Hello::with_token("Ada", &token)).await;
        let signed_up = server.try_join(Hello::sign_up("Eve", "correct horse")).await;
        assert_eq!(signed_up.is_ok(), takes_passwords);
        assert!(takes_passwords || login_refusal(signed_up).contains("takes no other login"));
    }
}

#[tokio::test]
async fn a_restart_is_refused_or_called_off_if_the_world_would_not_load() {
    let data = tempdir().unwrap();
    let scratch = tempdir().unwrap();
    let world = write_market_world(scratch.path());
    let mut fixture = AdminFixture { server: ServerProcess::serve(&world, data.path()), data };
    let file = world.join("world.toml");
    edit(&file, "tick_ms = 20", "tick_ms = 2000");
    let refused = stderr_of_failure(&mut fixture.command("admin restart 0"));
    assert!(refused.contains("would not start again") && refused.contains("tick_ms"), "{refused}");

    edit(&file, "tick_ms = 2000", "tick_ms = 50");
    fixture.server.join(Hello::new("Bob")).await;
    edit(&file, "'square'", "'plaza'");
    assert!(stderr_of_failure(&mut fixture.command("admin restart 0")).contains("another world"));

    edit(&file, "'plaza'", "'square'");
    fixture.admin("restart 3");
    edit(&file, "tick_ms = 50", "tick_ms = 2000");
    fixture
        .server
        .wait_for_event(|event| event["message"].as_str().unwrap().starts_with("the restart is called off"));
    eventually(async || fixture.server.try_join(Hello::new("Ada")).await.ok()).await;
}
