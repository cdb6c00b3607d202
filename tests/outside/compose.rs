//! The shipped `docker-compose.yml`. It takes the variables that choose its images from the environment.

use std::net::SocketAddr;
use std::process::Command;

use marchland::client::{Client, ClientError};
use marchland::wire::{Hello, goodbye};
use serde_json::Value;

use crate::support::{position, soon, stdout, story, walk};

/// A project of its own, on free ports. It is removed when this is dropped.
struct Project(String);

impl Project {
    fn command(&self) -> Command {
        let has_plugin =
            Command::new("docker").args(["compose", "version"]).output().is_ok_and(|it| it.status.success());
        let mut command = Command::new(if has_plugin { "docker" } else { "docker-compose" });
        command.args(has_plugin.then_some("compose")).args(["--project-name", &self.0]);
        command
            .envs(["HTTP_PORT", "TCP_PORT", "ADMIN_PORT"].map(|name| (name, "0")))
            .env_remove("WORLD")
            .env_remove("BIND");
        command
    }

    fn run(&self, arguments: &[&str]) -> String {
        stdout(self.command().args(arguments))
    }

    fn inspect(&self) -> Value {
        let container = self.run(&["ps", "-a", "-q", "marchland"]);
        let text =
            stdout(Command::new("docker").args(["inspect", "--format", "{{json .}}", container.trim()]));
        serde_json::from_str(&text).unwrap()
    }

    /// The native protocol's address, once Docker finds the container healthy.
    async fn when_healthy(&self) -> SocketAddr {
        let poll = async {
            while self.inspect()["State"]["Health"]["Status"] != "healthy" {
                tokio::task::yield_now().await;
            }
        };
        soon(poll).await;
        self.run(&["port", "marchland", "7777"]).trim().parse().unwrap()
    }
}

impl Drop for Project {
    fn drop(&mut self) {
        self.command().args(["down", "--volumes", "--rmi", "local"]).output().ok();
    }
}

#[tokio::test]
async fn a_character_outlasts_a_restart_and_the_logs_alone_tell_its_story() {
    let project = Project(format!("marchland-test-{}", std::process::id()));
    project.run(&["up", "--detach", "--build"]);
    let address = project.when_healthy().await;
    let container = project.inspect();
    assert!(address.ip().is_loopback());
    assert_eq!(container["Config"]["User"], "10001:10001");
    assert_eq!(container["HostConfig"]["RestartPolicy"]["Name"], "unless-stopped");

    // Out of the village by the north road and, after the restart, back in.
    let mut ada = Client::join(address, Hello::new("Ada")).await.unwrap();
    walk(&mut ada, [145.0, 89.0]).await;
    project.run(&["restart"]);
    let ending = soon(ada.until(|_| false)).await;
    assert!(matches!(ending, Err(ClientError::Goodbye(why)) if why.reason() == goodbye::Reason::Stopping));

    let mut back =
        Client::join(project.when_healthy().await, Hello::returning("Ada", ada.secret())).await.unwrap();
    assert_eq!(position(&back), position(&ada));
    walk(&mut back, [145.0, 103.0]).await;
    drop(back);
    project.run(&["stop"]);
    assert_eq!(project.inspect()["State"]["ExitCode"], 0);

    let logs = project.run(&["logs", "--no-color", "--no-log-prefix"]);
    let lines = logs.lines().filter(|line| !line.starts_with("Attaching to"));
    let log: Vec<Value> = lines.map(|line| serde_json::from_str(line).expect(line)).collect();
    assert_eq!(
        story(&log, "Ada"),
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
