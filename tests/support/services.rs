//! PostgreSQL and NATS servers of a test's own, on loopback.

#![allow(dead_code, reason = "each suite uses its own part")]

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{fs, thread};

use tempfile::TempDir;

/// As it is written in a URL.
pub const PASSWORD: &str = "open%20sesame";
const NOBODY: u32 = 65_534;

pub struct Service {
    pub url: String,
    child: Child,
    directory: TempDir,
}

/// A certificate for `localhost`, and its key, in PEM form.
pub type Identity<'a> = Option<[&'a str; 2]>;

impl Service {
    /// With an identity, it takes nothing but TLS.
    pub fn postgres(identity: Identity<'_>) -> Self {
        let (directory, port) = (directory(identity), free_port());
        let run = |program: &str| {
            let mut command = Command::new(postgres_program(program));
            // It refuses to run as root.
            if directory.path().metadata().unwrap().uid() == NOBODY {
                command.uid(NOBODY).gid(NOBODY);
            }
            command.current_dir(directory.path()).args(["-D", "data"]);
            command
        };
        let made = run("initdb")
            .args(["--no-sync", "-U", "marchland", "--pwfile", "password", "-A", "scram-sha-256"])
            .output();
        assert!(
            made.as_ref().is_ok_and(|made| made.status.success()),
            "this test needs PostgreSQL: {made:?}"
        );
        let mut command = run("postgres");
        command.args(["-h", "127.0.0.1", "-k", "", "-p", &port]);
        if identity.is_some() {
            fs::write(directory.path().join("data/pg_hba.conf"), "hostssl all all all scram-sha-256")
                .unwrap();
            command.args(["--ssl=on", "--ssl_cert_file=../certificate", "--ssl_key_file=../key"]);
        }
        let url = format!("postgres://marchland:{PASSWORD}@localhost:{port}/postgres");
        Self { url, child: start(&mut command, "ready to accept connections"), directory }
    }

    pub fn nats(identity: Identity<'_>) -> Self {
        let (directory, port) = (directory(identity), free_port());
        let mut command = Command::new("nats-server");
        command.current_dir(directory.path()).args([
            "-a",
            "127.0.0.1",
            "-p",
            &port,
            "--user",
            "marchland",
            "--pass",
            "open sesame",
        ]);
        command.args(identity.iter().flat_map(|_| ["--tls", "--tlscert", "certificate", "--tlskey", "key"]));
        let url = format!("nats://marchland:{PASSWORD}@localhost:{port}");
        Self { url, child: start(&mut command, "Server is ready"), directory }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Runs a statement on PostgreSQL.
    pub fn sql(&self, statement: &str) {
        let done =
            Command::new(postgres_program("psql")).args([&self.url, "-c", statement]).output().unwrap();
        assert!(done.status.success(), "{done:?}");
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        // Both stop at once on this, and PostgreSQL takes its children along.
        Command::new("sh").args(["-c", r#"kill -s INT "$0""#, &self.id().to_string()]).status().ok();
        self.child.wait().ok();
    }
}

/// Debian keeps them off the path.
fn postgres_program(name: &str) -> PathBuf {
    let versions = Path::new("/usr/lib/postgresql").read_dir().into_iter().flatten().flatten();
    versions
        .map(|version| version.path().join("bin").join(name))
        .filter(|it| it.exists())
        .max()
        .unwrap_or(name.into())
}

fn directory(identity: Identity<'_>) -> TempDir {
    let directory = tempfile::tempdir().unwrap();
    let owner = (directory.path().metadata().unwrap().uid() == 0).then_some(NOBODY);
    chown(directory.path(), owner, owner).unwrap();
    for (name, text) in ["certificate", "key"]
        .into_iter()
        .zip(identity.into_iter().flatten())
        .chain([("password", "open sesame")])
    {
        let path = directory.path().join(name);
        fs::write(&path, text).unwrap();
        fs::set_permissions(&path, PermissionsExt::from_mode(0o600)).unwrap();
        chown(&path, owner, owner).unwrap();
    }
    directory
}

pub fn free_port() -> String {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string()
}

fn start(command: &mut Command, ready: &str) -> Child {
    let mut child =
        command.stderr(Stdio::piped()).spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let (mut lines, mut log) =
        (BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok), String::new());
    assert!(
        lines.by_ref().inspect(|line| log += line).any(|line| line.contains(ready)),
        "{command:?}: {log}"
    );
    thread::spawn(move || lines.count());
    child
}
