//! PostgreSQL and NATS servers of a test's own, on loopback.

#![allow(dead_code, reason = "each suite uses its own part")]

use std::io::{BufRead, BufReader};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use tempfile::TempDir;

/// As it is written in a URL.
pub const PASSWORD: &str = "open%20sesame";
const NOBODY_UID: u32 = 65_534;

pub struct Service {
    pub url: String,
    pub port: String,
    child: Child,
    directory: TempDir,
}

/// A certificate for `localhost`, and its key, in PEM form.
pub type TlsIdentity<'a> = Option<[&'a str; 2]>;

impl Service {
    /// With an identity, it takes nothing but TLS.
    pub fn postgres(identity: TlsIdentity<'_>) -> Self {
        let directory = service_directory(identity);
        let arguments = ["--no-sync", "-U", "marchland", "--pwfile", "password", "-A", "scram-sha-256"];
        run_checked(postgres_command("initdb", &directory).args(arguments));
        if identity.is_some() {
            fs::write(directory.path().join("data/pg_hba.conf"), "hostssl all all all scram-sha-256")
                .unwrap();
        }
        let tls = ["--ssl=on", "--ssl_cert_file=../certificate", "--ssl_key_file=../key"];
        Self::start_postgres(directory, if identity.is_some() { &tls } else { &[] })
    }

    /// Another PostgreSQL, on a copy of this one's files.
    pub fn physical_copy(&self) -> Self {
        self.base_backup(&[])
    }

    /// Another PostgreSQL, for which every commit of this one waits.
    pub fn synchronous_standby(&self) -> Self {
        let standby = self.base_backup(&["--write-recovery-conf"]);
        self.set("synchronous_standby_names", "*");
        self.until("SELECT sync_state = 'sync' FROM pg_stat_replication");
        standby
    }

    pub fn nats(identity: TlsIdentity<'_>) -> Self {
        let tls = ["--tls", "--tlscert", "certificate", "--tlskey", "key"];
        Self::start_nats(service_directory(identity), if identity.is_some() { &tls } else { &[] })
    }

    /// Returns once each of them has a route to the other two.
    pub fn three_nats() -> [Self; 3] {
        let listeners = [(); 3].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let routes = listeners.each_ref().map(|it| format!("nats://{}", it.local_addr().unwrap()));
        let all = routes.join(",");
        let servers = listeners.map(|listener| {
            let own = format!("nats://{}", listener.local_addr().unwrap());
            drop(listener);
            Self::start_nats(
                service_directory(None),
                &["--cluster_name", "test", "--cluster", &own, "--routes", &all],
            )
        });
        for server in &servers {
            wait_for("a cluster of NATS servers", || {
                let mut greeting = String::new();
                let socket = TcpStream::connect(format!("127.0.0.1:{}", server.port)).unwrap();
                BufReader::new(socket).read_line(&mut greeting).unwrap();
                servers.iter().all(|other| greeting.contains(&format!("127.0.0.1:{}", other.port)))
            });
        }
        servers
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Hangs it, with all of its processes.
    pub fn pause(&self) {
        self.signal("STOP");
    }

    pub fn resume(&self) {
        self.signal("CONT");
    }

    /// Runs statements on PostgreSQL, and returns what they select.
    pub fn sql(&self, statement: &str) -> String {
        let mut psql = Command::new(postgres_program("psql"));
        run_checked(psql.args([&self.url, "--no-psqlrc", "-qAt", "-c", statement])).trim().into()
    }

    /// Waits until a query selects true.
    pub fn until(&self, query: &str) {
        wait_for(query, || self.sql(query) == "t");
    }

    /// Changes a setting of the running PostgreSQL.
    pub fn set(&self, setting: &str, value: &str) {
        self.sql(&format!("ALTER SYSTEM SET {setting} = '{value}'"));
        self.sql("SELECT pg_reload_conf()");
        self.until(&format!("SELECT current_setting('{setting}') = '{value}'"));
    }

    /// Replaces PostgreSQL's `pg_hba.conf`, which must still let this user in.
    pub fn set_pg_hba(&self, rules: &str) {
        let loaded = self.sql("SELECT pg_conf_load_time()");
        fs::write(self.directory.path().join("data/pg_hba.conf"), rules).unwrap();
        self.sql("SELECT pg_reload_conf()");
        self.until(&format!("SELECT pg_conf_load_time() > '{loaded}'"));
    }

    /// The URL of another database of this PostgreSQL.
    pub fn url_of(&self, database: &str) -> String {
        format!("postgres://marchland:{PASSWORD}@localhost:{}/{database}", self.port)
    }

    /// Makes a new database with `pg_dump`.
    pub fn dump_into(&self, database: &str) {
        let dump = self.directory.path().join("dump.sql");
        run_checked(Command::new(postgres_program("pg_dump")).arg(&self.url).arg("--file").arg(&dump));
        self.sql(&format!("CREATE DATABASE {database}"));
        let mut psql = Command::new(postgres_program("psql"));
        run_checked(psql.args([&self.url_of(database), "--set", "ON_ERROR_STOP=1", "--file"]).arg(dump));
    }

    fn base_backup(&self, arguments: &[&str]) -> Self {
        let directory = service_directory(None);
        let mut command = postgres_command("pg_basebackup", &directory);
        run_checked(command.args(["--dbname", &self.url, "--checkpoint=fast", "--no-sync"]).args(arguments));
        Self::start_postgres(directory, &[])
    }

    fn start_postgres(directory: TempDir, arguments: &[&str]) -> Self {
        let port = free_port();
        let mut command = postgres_command("postgres", &directory);
        command.args(["-h", "127.0.0.1", "-k", "", "-p", &port]).args(arguments);
        let url = format!("postgres://marchland:{PASSWORD}@localhost:{port}/postgres");
        Self { url, port, child: spawn_until_ready(&mut command, "ready to accept"), directory }
    }

    fn start_nats(directory: TempDir, arguments: &[&str]) -> Self {
        let port = free_port();
        let mut command = Command::new("nats-server");
        command.current_dir(directory.path()).args(arguments);
        command.args(["-a", "127.0.0.1", "-p", &port, "--user", "marchland", "--pass", "open sesame"]);
        let url = format!("nats://marchland:{PASSWORD}@localhost:{port}");
        Self { url, port, child: spawn_until_ready(&mut command, "Server is ready"), directory }
    }

    /// Each of PostgreSQL's children has a process group of its own. One of them may end meanwhile.
    fn signal(&self, name: &str) {
        let script = r#"kill -s "$0" "$1"
            kill -s "$0" $(grep -lsx "PPid:.$1" /proc/[0-9]*/status | cut -d / -f 3)"#;
        Command::new("sh").args(["-c", script, name, &self.id().to_string()]).output().ok();
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        self.resume();
        // Both stop at once on this, and PostgreSQL takes its children along.
        let signal = if self.url.starts_with("postgres") { "QUIT" } else { "KILL" };
        Command::new("sh").args(["-c", r#"kill -s "$0" "$1""#, signal, &self.id().to_string()]).output().ok();
        self.child.wait().ok();
    }
}

/// One of PostgreSQL's programs, for the data in `directory`.
fn postgres_command(program: &str, directory: &TempDir) -> Command {
    let mut command = Command::new(postgres_program(program));
    // It refuses to run as root.
    if directory.path().metadata().unwrap().uid() == NOBODY_UID {
        command.uid(NOBODY_UID).gid(NOBODY_UID);
    }
    command.current_dir(directory.path()).env("HOME", directory.path()).args(["-D", "data"]);
    command
}

fn run_checked(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("this test needs {command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn wait_for(what: &str, mut has_happened: impl FnMut() -> bool) {
    let began = Instant::now();
    while !has_happened() {
        assert!(began.elapsed() < Duration::from_secs(120), "it never happened: {what}");
        thread::sleep(Duration::from_millis(50));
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

fn service_directory(identity: TlsIdentity<'_>) -> TempDir {
    let directory = tempfile::tempdir().unwrap();
    let owner = (directory.path().metadata().unwrap().uid() == 0).then_some(NOBODY_UID);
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

fn spawn_until_ready(command: &mut Command, ready: &str) -> Child {
    let mut child =
        command.stderr(Stdio::piped()).spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok);
    let mut log = String::new();
    assert!(
        lines.by_ref().inspect(|line| log += line).any(|line| line.contains(ready)),
        "{command:?}: {log}"
    );
    thread::spawn(move || lines.count());
    child
}
