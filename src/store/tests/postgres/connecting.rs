//! Connecting to real servers: TLS, certificates, several hosts, and a connection that has been dropped.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;
use std::{fs, thread};

use tempfile::TempDir;

use crate::endpoint::Endpoint;
use crate::store::postgres::{Connection, Database};
use crate::store::tests::services::{PASSWORD, Service};

const TIMEOUT: Duration = Duration::from_secs(60);

/// An overloaded machine must not look like a hung server.
fn database(url: &str) -> Database {
    let environment = |name: &str| (name == "PGCONNECT_TIMEOUT").then(|| "60".into());
    Database::with_environment(&Endpoint::new(url), &environment).unwrap()
}

/// "tls", "plain", or the error.
fn connection_outcome(url: &str) -> String {
    const SQL: &str =
        "SELECT CASE WHEN ssl THEN 'tls' ELSE 'plain' END FROM pg_stat_ssl WHERE pid = pg_backend_pid()";
    let row = database(url).connection(TIMEOUT).query_one(SQL, vec![]);
    row.map_or_else(|error| error.to_string(), |row| row.get(0))
}

#[track_caller]
fn assert_connection_outcome(url: &str, parameters: &str, outcome: &str) {
    let found = connection_outcome(&format!("{url}?{parameters}"));
    assert!(found == outcome || outcome.contains(' ') && found.contains(outcome), "{parameters}: {found}");
}

fn server_port(connection: &Connection) -> Result<String, String> {
    let row = connection.query_one("SELECT current_setting('port')", vec![]);
    row.map(|row| row.get(0)).map_err(|error| error.to_string())
}

fn url_of_ports(ports: &[&str]) -> String {
    let hosts: Vec<_> = ports.iter().map(|port| format!("127.0.0.1:{port}")).collect();
    format!("postgres://marchland:{PASSWORD}@{}/postgres", hosts.join(","))
}

/// Certificates that `openssl` makes with its defaults, as PostgreSQL's manual has people do.
struct Certificates(TempDir);

impl Certificates {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn self_signed(&self, name: &str, common_name: &str) {
        self.openssl(&format!(
            "req -new -x509 -nodes -text -out {name}.crt -keyout {name}.key -subj /CN={common_name}"
        ));
    }

    /// With no extensions, OpenSSL before 3.2 makes it of version 1.
    fn issue(&self, name: &str, common_name: &str, issuer: &str, arguments: &str) {
        fs::write(self.path("authority.cnf"), "basicConstraints = critical, CA:true").unwrap();
        self.openssl(&format!("req -new -nodes -out {name}.csr -keyout {name}.key -subj /CN={common_name}"));
        self.openssl(&format!(
            "x509 -req -in {name}.csr -text -CA {issuer}.crt -CAkey {issuer}.key -CAcreateserial -out {name}.crt {arguments}"
        ));
    }

    fn start_server(&self, name: &str) -> Service {
        Service::postgres(Some([&self.read(&format!("{name}.crt")), &self.read(&format!("{name}.key"))]))
    }

    fn parameters_trusting(&self, name: &str, mode: &str) -> String {
        format!("sslmode={mode}&sslrootcert={}", self.path(&format!("{name}.crt")))
    }

    fn path(&self, file: &str) -> String {
        self.0.path().join(file).display().to_string()
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    fn openssl(&self, arguments: &str) {
        let output = Command::new("openssl").current_dir(&self.0).args(arguments.split_whitespace()).output();
        assert!(output.as_ref().is_ok_and(|it| it.status.success()), "openssl {arguments}: {output:?}");
    }
}

#[test]
#[ignore = "needs PostgreSQL: see docs/testing.md"]
fn each_sslmode_tries_tls_and_plain_in_the_order_that_libpq_does() {
    let certificates = Certificates::new();
    certificates.self_signed("server", "localhost");
    let server = certificates.start_server("server");
    let modes = ["", "sslmode=prefer", "sslmode=allow", "sslmode=disable"];
    for (kind, outcomes) in [
        ("hostssl", ["tls", "tls", "tls", "no pg_hba.conf entry"]),
        ("host", ["tls", "tls", "plain", "plain"]),
        ("hostnossl", ["plain"; 4]),
    ] {
        server.set_pg_hba(&format!("{kind} all all all scram-sha-256"));
        for (mode, outcome) in modes.into_iter().zip(outcomes) {
            assert_connection_outcome(&server.url, mode, outcome);
        }
    }
    assert_connection_outcome(
        &server.url,
        &certificates.parameters_trusting("server", "require"),
        "no pg_hba.conf entry",
    );

    let plain = Service::postgres(None);
    assert_connection_outcome(&plain.url, "", "plain");
    assert_connection_outcome(&plain.url, "sslmode=require", "does not support TLS");
}

#[test]
#[ignore = "needs PostgreSQL: see docs/testing.md"]
fn a_self_signed_certificate_with_only_a_common_name_is_trusted_by_a_copy_of_it() {
    let certificates = Certificates::new();
    certificates.self_signed("server", "localhost");
    certificates.self_signed("twin", "localhost");
    let server = certificates.start_server("server");
    let by_address = server.url.replace("localhost", "127.0.0.1");
    for mode in ["require", "verify-ca", "verify-full"] {
        assert_connection_outcome(
            &server.url,
            &format!("sslmode={mode}"),
            "self-signed and not trusted; give a copy of it as",
        );
        assert_connection_outcome(
            &server.url,
            &certificates.parameters_trusting("twin", mode),
            "self-signed and not trusted",
        );
        assert_connection_outcome(&server.url, &certificates.parameters_trusting("server", mode), "tls");
        let outcome =
            if mode == "verify-full" { "it is not for 127.0.0.1, but for [\"localhost\"]" } else { "tls" };
        assert_connection_outcome(&by_address, &certificates.parameters_trusting("server", mode), outcome);
    }
    assert_connection_outcome(&server.url, "sslrootcert=system", "self-signed and not trusted");
    assert_connection_outcome(&server.url, "channel_binding=require", "tls");

    let mut with_flag = Endpoint::new(format!("{by_address}?sslmode=verify-ca"));
    with_flag.ca_file = Some(certificates.path("server.crt").into());
    let error = server_port(&Database::with_environment(&with_flag, &|_| None).unwrap().default_connection())
        .unwrap_err();
    assert!(error.contains("it is not for 127.0.0.1"), "{error}");
}

#[test]
#[ignore = "needs PostgreSQL: see docs/testing.md"]
fn a_certificate_with_no_extensions_is_trusted_by_its_issuer_while_it_is_valid() {
    let certificates = Certificates::new();
    certificates.self_signed("root", "root");
    certificates.self_signed("twin", "root");
    certificates.issue("server", "localhost", "root", "");
    let server = certificates.start_server("server");
    for version in ["TLSv1.3", "TLSv1.2"] {
        server.set("ssl_max_protocol_version", version);
        assert_connection_outcome(
            &server.url,
            &certificates.parameters_trusting("root", "verify-full"),
            "tls",
        );
        assert_connection_outcome(
            &server.url,
            &certificates.parameters_trusting("twin", "verify-ca"),
            "invalid peer certificate",
        );
        assert_connection_outcome(&server.url, "", "tls");
    }
    let by_address = server.url.replace("localhost", "127.0.0.1");
    assert_connection_outcome(
        &by_address,
        &certificates.parameters_trusting("root", "verify-full"),
        "it is not for 127.0.0.1",
    );

    certificates.issue("old", "localhost", "root", "-days -1");
    assert_connection_outcome(
        &certificates.start_server("old").url,
        &certificates.parameters_trusting("root", "verify-ca"),
        "invalid peer certificate",
    );

    certificates.issue("middle", "middle", "root", "-extfile authority.cnf");
    certificates.issue("leaf", "localhost", "middle", "");
    let server = certificates.start_server("leaf");
    assert_connection_outcome(
        &server.url,
        &certificates.parameters_trusting("root", "verify-full"),
        "issuer, \"CN=middle\"",
    );
    fs::write(
        certificates.path("both.crt"),
        certificates.read("root.crt") + &certificates.read("middle.crt"),
    )
    .unwrap();
    assert_connection_outcome(&server.url, &certificates.parameters_trusting("both", "verify-full"), "tls");
}

#[test]
#[ignore = "needs PostgreSQL: see docs/testing.md"]
fn a_writer_finds_the_primary_behind_a_hung_host_and_a_standby_and_a_reader_goes_where_it_is_told() {
    let primary = Service::postgres(None);
    let standby = primary.synchronous_standby();
    let hung = TcpListener::bind("127.0.0.1:0").unwrap();
    let hung_port = hung.local_addr().unwrap().port().to_string();
    let url = url_of_ports(&[&hung_port, &standby.port, &primary.port]);
    assert_eq!(server_port(&database(&url).default_connection()), Ok(primary.port.clone()));
    let alone = format!("{}?connect_timeout=1", url_of_ports(&[&hung_port]));
    assert!(
        server_port(&database(&alone).default_connection()).unwrap_err().contains("no answer came in 1s")
    );
    assert!(
        server_port(&database(&standby.url).default_connection())
            .unwrap_err()
            .contains("the server is a standby")
    );

    let [primary_first, standby_first] = [[&primary.port, &standby.port], [&standby.port, &primary.port]]
        .map(|[one, two]| url_of_ports(&[one, two]));
    for (url, target, expected) in [
        (&standby.url, "any", &standby),
        (&standby_first, "primary", &primary),
        (&standby_first, "read-write", &primary),
        (&primary_first, "standby", &standby),
        (&primary_first, "read-only", &standby),
        (&primary_first, "prefer-standby", &standby),
        (&primary.url, "prefer-standby", &primary),
    ] {
        let reader = database(&format!("{url}?target_session_attrs={target}")).reader(TIMEOUT);
        assert_eq!(server_port(&reader), Ok(expected.port.clone()), "{target}");
    }
    let error =
        database(&format!("{primary_first}?target_session_attrs=standby")).ensure_schema().unwrap_err();
    assert!(error.to_string().contains("target_session_attrs must be any, read-write or primary"));
}

#[test]
#[ignore = "needs PostgreSQL: see docs/testing.md"]
fn every_connection_follows_a_promotion_and_none_goes_back_to_the_old_primary() {
    let old = Service::postgres(None);
    let new = old.synchronous_standby();
    let database = database(&url_of_ports(&[&old.port, &new.port]));
    let early = database.default_connection();
    assert_eq!(server_port(&early), Ok(old.port.clone()));
    old.pause();
    new.sql("SELECT pg_promote()");
    assert_eq!(server_port(&database.default_connection()), Ok(new.port.clone()));
    old.resume();
    assert_eq!(server_port(&early), Ok(new.port.clone()));
    drop(new);
    let error = server_port(&database.default_connection()).unwrap_err();
    assert!(error.contains("a promoted standby has replaced this server"), "{error}");
}

/// Passes connections on to a port. Returns its own port, and how many of the first connections it drops.
fn start_nat_proxy(to: &str) -> (String, Arc<AtomicUsize>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port().to_string();
    let dropped_count = Arc::new(AtomicUsize::new(0));
    let handle = dropped_count.clone();
    let to = format!("127.0.0.1:{to}");
    thread::spawn(move || {
        for (number, client) in listener.incoming().flatten().enumerate() {
            let server = TcpStream::connect(&to).unwrap();
            for ends in [[&client, &server], [&server, &client]] {
                let [mut from, mut to] = ends.map(|end| end.try_clone().unwrap());
                let dropped_count = dropped_count.clone();
                thread::spawn(move || {
                    let mut buffer = [0; 4096];
                    while let Ok(length @ 1..) = from.read(&mut buffer) {
                        if number >= dropped_count.load(SeqCst) {
                            to.write_all(&buffer[..length]).ok();
                        }
                    }
                });
            }
        }
    });
    (port, handle)
}

#[test]
#[ignore = "needs PostgreSQL: see docs/testing.md"]
fn a_statement_succeeds_though_a_nat_has_dropped_its_idle_connection() {
    let server = Service::postgres(None);
    let (nat_port, dropped_count) = start_nat_proxy(&server.port);
    let connection = database(&url_of_ports(&[&nat_port])).connection(TIMEOUT);
    assert_eq!(server_port(&connection), Ok(server.port.clone()));
    server.until(
        "SELECT now() > state_change + '3 s' FROM pg_stat_activity WHERE application_name = 'marchland'",
    );
    dropped_count.store(1, SeqCst);
    assert_eq!(server_port(&connection), Ok(server.port.clone()));
}
