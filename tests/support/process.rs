//! A `marchland serve` process, and its log.

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use marchland::client::{Client, ClientError};
use marchland::wire::Hello;
use serde_json::Value;

use super::{TIMEOUT, marchland, stdout_of};

pub struct ServerProcess {
    child: Child,
    lines: Receiver<String>,
    /// The events read so far.
    pub log: Vec<Value>,
}

impl ServerProcess {
    /// `serve` on free ports.
    pub fn command(world: impl AsRef<Path>, data: &Path) -> Command {
        let mut command = Self::command_with_default_threads(world, data);
        command.args(["--threads", "2"]);
        command
    }

    pub fn command_with_default_threads(world: impl AsRef<Path>, data: &Path) -> Command {
        let mut command = marchland();
        command.arg("serve").arg(world.as_ref()).arg("--data").arg(data);
        for flag in ["--http", "--tcp", "--admin", "--l2unity", "--zelands"] {
            command.args([flag, "127.0.0.1:0"]);
        }
        command
    }

    /// The same, as the last arguments of another program.
    pub fn serve_under_wrapper(wrapper: &[&str], world: impl AsRef<Path>, data: &Path) -> Self {
        let serve = Self::command(world, data);
        Self::start(
            Command::new(wrapper[0]).args(&wrapper[1..]).arg(serve.get_program()).args(serve.get_args()),
        )
    }

    pub fn serve(world: impl AsRef<Path>, data: &Path) -> Self {
        Self::start(&mut Self::command(world, data))
    }

    /// Returns once the server is ready.
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.env("MARCHLAND_LOG_FORMAT", "json").stderr(Stdio::piped()).spawn().unwrap();
        let stderr = BufReader::new(child.stderr.take().unwrap());
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || stderr.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        let mut process = Self { child, lines, log: Vec::new() };
        process.wait_for_event(|event| event["message"] == "ready");
        process
    }

    /// The first event that `matches`, waiting for it if need be.
    pub fn wait_for_event(&mut self, matches: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(event) = self.log.iter().find(|event| matches(event)) {
                return event.clone();
            }
            let line = self.lines.recv_timeout(TIMEOUT).unwrap_or_else(|_| panic!("not in {:#?}", self.log));
            self.log.push(parse_log_line(&line));
        }
    }

    /// All that it has logged so far.
    pub fn read_log(&mut self) -> &[Value] {
        self.log.extend(self.lines.try_iter().map(|line| parse_log_line(&line)));
        &self.log
    }

    pub fn address(&self, listener: &str) -> SocketAddr {
        let ready = self.log.iter().find(|event| event["message"] == "ready").unwrap();
        ready[listener].as_str().unwrap().parse().unwrap()
    }

    pub async fn join(&self, hello: Hello) -> Client {
        self.try_join(hello).await.unwrap()
    }

    pub async fn try_join(&self, hello: Hello) -> Result<Client, ClientError> {
        Client::join(self.address("tcp"), hello).await
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn signal(&self, name: &str) {
        stdout_of(Command::new("sh").args([
            "-c",
            r#"kill -s "$0" "$1""#,
            name,
            &self.child.id().to_string(),
        ]));
    }

    /// SIGKILL, with no delay.
    pub fn kill(&mut self) {
        self.child.kill().unwrap();
    }

    /// Waits for the process to end, and reads the rest of its log.
    pub fn wait(&mut self) -> ExitStatus {
        while let Ok(line) = self.lines.recv_timeout(TIMEOUT) {
            self.log.push(parse_log_line(&line));
        }
        self.child.wait().unwrap()
    }

    pub fn stop(&mut self) {
        self.signal("TERM");
        assert!(self.wait().success(), "{:#?}", self.log);
    }
}

impl Drop for ServerProcess {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

fn parse_log_line(line: &str) -> Value {
    serde_json::from_str(line).unwrap_or_else(|_| panic!("a line of the log is not JSON: {line}"))
}
