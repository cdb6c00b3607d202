//! What the server has for those who write clients: a simulated bad line, the Godot project, and answers by id.

use std::fs;

use marchland::client::{Client, ClientError, Request};
use marchland::wire::Hello;
use marchland::wire::refused::Reason;
use tempfile::tempdir;

use crate::support::{ServerProcess, marchland, stderr_of_failure, stdout_of, write_market_world_with};

#[tokio::test]
async fn a_simulated_network_loses_and_reorders_nothing_and_passes_on_the_goodbye() {
    let directory = tempdir().unwrap();
    let world = write_market_world_with(directory.path(), "");
    let flags = ["--simulate-network", "delay=20ms,jitter=20ms,loss=20%"];
    let mut server =
        ServerProcess::start(ServerProcess::command(&world, &directory.path().join("data")).args(flags));
    let mut ada = server.join(Hello::new("Ada")).await;
    for heading in 1..100 {
        ada.send(Request::Turn(heading as f32)).await.unwrap();
    }
    assert_eq!(ada.request(Request::Turn(100.0)).await.unwrap(), Ok(()));
    assert_eq!(ada.view().me().unwrap().pose.unwrap().heading, 100);
    assert_eq!(ada.request(Request::Target(-7)).await.unwrap().unwrap_err().reason(), Reason::UnknownTarget);
    assert!(matches!(ada.request(Request::Ping(1)).await, Err(ClientError::IgnoresRequestId)));

    for (version, too_old) in [(0, "client"), (2, "server")] {
        let mut hello = Hello::new("Bob");
        hello.version = version;
        let Err(ClientError::Goodbye(why)) = Client::join(server.address("tcp"), hello).await else {
            panic!("version {version} was not told goodbye");
        };
        assert!(why.version == 1 && why.detail.ends_with(&format!("the {too_old} is too old")), "{why:?}");
    }
    server.stop();
}

#[test]
fn a_bad_simulated_network_is_refused_by_name() {
    let error = stderr_of_failure(marchland().args(["serve", "--simulate-network", "delay=150"]));
    assert!(error.contains("delay is \"150\"; give a time"), "{error}");
}

#[test]
fn new_writes_a_godot_project_beside_the_world_or_nothing_at_all() {
    let home = tempdir().unwrap();
    let new = |world: &str| {
        let mut command = marchland();
        command.current_dir(&home).args(["new", world, "--client", "godot"]);
        command
    };
    assert!(stdout_of(&mut new("my game/")).contains("my game-godot"));
    for file in
        ["my game/world.toml", "my game-godot/project.godot", "my game-godot/addons/marchland/client.gd"]
    {
        assert!(home.path().join(file).is_file(), "{file}");
    }

    fs::write(home.path().join("other-godot"), "").unwrap();
    assert!(stderr_of_failure(&mut new("other")).contains("other-godot is in the way"));
    assert!(!home.path().join("other").exists());
}
