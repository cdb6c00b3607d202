//! One of the shipped compose files, as a project of its own. It takes the variables that choose its images from the
//! environment.

use std::process::Command;

use serde_json::Value;

use super::stdout_of;

/// It is removed when this is dropped.
pub struct ComposeProject {
    pub name: String,
    file: &'static str,
    variables: Vec<(String, String)>,
}

impl ComposeProject {
    pub fn up(label: &str, file: &'static str, variables: Vec<(String, String)>) -> Self {
        let project = Self { name: format!("marchland-{label}-{}", std::process::id()), file, variables };
        project.run(&["up", "--detach", "--build"]);
        project
    }

    pub fn run(&self, arguments: &[&str]) -> String {
        stdout_of(self.command().args(arguments))
    }

    pub fn container(&self, service: &str) -> String {
        self.run(&["ps", "-a", "-q", service]).trim().into()
    }

    pub fn inspect(&self, service: &str) -> Value {
        let text = stdout_of(Command::new("docker").args([
            "inspect",
            "--format",
            "{{json .}}",
            &self.container(service),
        ]));
        serde_json::from_str(&text).unwrap()
    }

    fn command(&self) -> Command {
        let has_plugin =
            Command::new("docker").args(["compose", "version"]).output().is_ok_and(|it| it.status.success());
        let mut command = Command::new(if has_plugin { "docker" } else { "docker-compose" });
        command.args(has_plugin.then_some("compose")).args([
            "--project-name",
            &self.name,
            "--file",
            self.file,
        ]);
        command.env_remove("WORLD").env_remove("BIND").env_remove("PREBUILT").envs(self.variables.clone());
        command
    }
}

impl Drop for ComposeProject {
    fn drop(&mut self) {
        if std::thread::panicking()
            && let Ok(logs) = self.command().args(["logs", "--no-color", "--tail", "60"]).output()
        {
            eprintln!("{}", String::from_utf8_lossy(&logs.stdout));
        }
        self.command().args(["down", "--timeout", "1", "--volumes", "--rmi", "local"]).output().ok();
    }
}
