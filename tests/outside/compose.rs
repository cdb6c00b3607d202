//! The shipped `docker-compose.yml`.

use std::net::SocketAddr;

use marchland::client::{Client, ClientError};
use marchland::wire::{Hello, goodbye};
use serde_json::Value;

use crate::support::compose::ComposeProject;
use crate::support::{eventually, json_of, marchland, player_log_lines, position, walk, with_timeout};

/// The native protocol's address, once Docker finds the container healthy.
async fn when_healthy(project: &ComposeProject) -> SocketAddr {
    eventually(async || {
        (project.inspect("marchland")["State"]["Health"]["Status"] == "healthy").then_some(())
    })
    .await;
    project.run(&["port", "marchland", "7777"]).trim().parse().unwrap()
}

#[tokio::test]
async fn a_character_outlasts_a_restart_and_the_logs_alone_tell_its_story() {
    let ports = ["HTTP_PORT", "TCP_PORT", "ADMIN_PORT"].map(|name| (name.into(), "0".into()));
    let project = ComposeProject::up("single", "docker-compose.yml", ports.into());
    let address = when_healthy(&project).await;
    let container = project.inspect("marchland");
    assert!(address.ip().is_loopback());
    assert_eq!(container["Config"]["User"], "10001:10001");
    assert_eq!(container["HostConfig"]["RestartPolicy"]["Name"], "unless-stopped");

    project.run(&["exec", "-T", "marchland", "test", "-s", "/etc/ssl/certs/ca-certificates.crt"]);
    let bots = json_of(marchland().args([
        "bots",
        "--connect",
        &address.to_string(),
        "--players",
        "20",
        "--seconds",
        "3",
    ]));
    assert_eq!(bots["joined"], 20, "{bots}");
    project.run(&["restart"]);
    let address = when_healthy(&project).await;

    // Out of the village by the north road and, after the restart, back in.
    let mut ada = Client::join(address, Hello::new("Ada")).await.unwrap();
    walk(&mut ada, [145.0, 89.0]).await;
    project.run(&["restart"]);
    let ending = with_timeout(ada.until(|_| false)).await;
    assert!(matches!(ending, Err(ClientError::Goodbye(why)) if why.reason() == goodbye::Reason::Stopping));

    let mut back =
        Client::join(when_healthy(&project).await, Hello::returning("Ada", ada.secret())).await.unwrap();
    assert_eq!(position(&back), position(&ada));
    walk(&mut back, [145.0, 103.0]).await;
    drop(back);
    project.run(&["stop"]);
    assert_eq!(project.inspect("marchland")["State"]["ExitCode"], 0);

    let logs = project.run(&["logs", "--no-color", "--no-log-prefix"]);
    let lines = logs.lines().filter(|line| !line.starts_with("Attaching to"));
    let log: Vec<Value> = lines.map(|line| serde_json::from_str(line).expect(line)).collect();
    assert_eq!(
        player_log_lines(&log, "Ada"),
        [
            "#1 login",
            "#1 join vale:1,1",
            "#1 handover vale:1,1 vale:1,0",
            "#1 logout vale:1,0 the server is stopping",
            "#1 login",
            "#1 join vale:1,0",
            "#1 handover vale:1,0 vale:1,1",
            "#1 logout vale:1,1 the client logged out",
        ]
    );
}
