//! What a URL and the `PG*` variables mean. `store::tests::postgres` connects with them.

use std::fs;
use std::time::Duration;

use tokio_postgres::config::SslMode::{Disable, Prefer, Require};

use super::settings::{Settings, TargetSessionAttrs};
use crate::endpoint::Endpoint;

fn read(url: &str, variables: &[(&str, &str)]) -> Result<Settings, String> {
    let environment = |name: &str| variables.iter().find(|it| it.0 == name).map(|it| it.1.to_owned());
    Settings::new(&Endpoint::new(url), &environment)
}

fn hosts(settings: &Settings) -> Vec<String> {
    let describe = |host: &super::settings::Host| {
        format!("{} {} {}", host.name, host.port, host.password.as_deref().unwrap_or("-"))
    };
    settings.hosts.iter().map(describe).collect()
}

#[test]
fn hosts_and_ports_come_from_any_part_of_the_url() {
    for (url, expected) in [
        (
            "postgres://u:p%40ss@one:1,two,[::1]:3,[::2]/db",
            &["one 1 p@ss", "two 5432 p@ss", "::1 3 p@ss", "::2 5432 p@ss"][..],
        ),
        ("postgresql:///db?host=one,two&port=7&password=a+b", &["one 7 a+b", "two 7 a+b"]),
        ("postgres://%2Frun%2Fdb/db?user=ada@example", &["/run/db 5432 -"]),
        ("postgres://one/db?host=two", &["two 5432 -"]),
        ("postgres://u:sslmode=verify-ca@/db?hostaddr=192.0.2.1", &["192.0.2.1 5432 sslmode=verify-ca"]),
    ] {
        assert_eq!(hosts(&read(url, &[]).unwrap()), expected, "{url}");
    }
}

#[test]
fn a_variable_gives_what_the_url_leaves_out() {
    let variables = [
        ("PGHOST", "there"),
        ("PGPORT", "7"),
        ("PGUSER", "ada"),
        ("PGPASSWORD", "hers"),
        ("PGDATABASE", "world"),
        ("PGSSLMODE", "allow"),
        ("PGTARGETSESSIONATTRS", "primary"),
        ("PGCONNECT_TIMEOUT", "9"),
        ("PGAPPNAME", "game"),
    ];
    let bare = read("postgres://", &variables).unwrap();
    assert_eq!(hosts(&bare), ["there 7 hers"]);
    assert_eq!((bare.config.get_user(), bare.config.get_dbname()), (Some("ada"), Some("world")));
    assert_eq!((bare.ssl_modes, bare.target), (&[Disable, Require][..], TargetSessionAttrs::Primary));
    assert_eq!((bare.connect_timeout.as_secs(), bare.application_name.as_deref()), (9, Some("game")));

    let full = read("postgres://bob:his@here/other?sslmode=disable&connect_timeout=0", &variables).unwrap();
    assert_eq!(hosts(&full), ["here 7 his"]);
    assert_eq!((full.config.get_user(), full.config.get_dbname()), (Some("bob"), Some("other")));
    assert_eq!((full.ssl_modes, full.connect_timeout), (&[Disable][..], Duration::MAX));
}

#[test]
fn by_default_tls_is_tried_first_and_an_idle_connection_is_probed_within_seconds() {
    let settings = read("postgres://here/db", &[]).unwrap();
    assert_eq!(settings.ssl_modes, [Prefer, Disable]);
    assert!(settings.config.get_keepalives());
    assert_eq!(settings.config.get_keepalives_idle(), Duration::from_secs(10));
    assert_eq!(read("postgres://here/db?ssl=true", &[]).unwrap().ssl_modes, [Require]);
}

#[cfg(unix)]
#[test]
fn a_password_file_gives_each_host_its_password_unless_others_can_read_it() {
    use std::os::unix::fs::PermissionsExt;

    let home = tempfile::tempdir().unwrap();
    let file = home.path().join(".pgpass");
    fs::write(&file, "# one:*:*:*:no\r\none:5432:db:bob:no\r\none:*:db:ada:a\\:b\r\n*:7:*:*:any\r\n")
        .unwrap();
    let with_mode = |mode| {
        fs::set_permissions(&file, PermissionsExt::from_mode(mode)).unwrap();
        hosts(&read("postgres://ada@one,two:7,three/db", &[("HOME", home.path().to_str().unwrap())]).unwrap())
    };
    assert_eq!(with_mode(0o600), ["one 5432 a:b", "two 7 any", "three 5432 -"]);
    assert_eq!(with_mode(0o644), ["one 5432 -", "two 7 -", "three 5432 -"]);
}

#[test]
fn what_is_wrong_or_unsupported_is_refused_by_name_and_no_password_is_shown() {
    for (url, reason) in [
        ("postgres://u:hunter2@h/db?sslcert=client.crt", "parameter sslcert is not supported"),
        ("postgres://u:hunter2@h/db?sslmode=on", "sslmode must be one of disable, allow, prefer"),
        ("postgres://u:hunter2@h/db?gssencmode=require", "gssencmode must be one of disable, prefer"),
        ("postgres://u:hunter2@h/db?target_session_attrs=master", "target_session_attrs must be one of"),
        ("postgres://u:hunter2@h/db?connect_timeout=5s", "connect_timeout must be a whole number"),
        ("postgres://u:hunter2@h/db?sslrootcert=system&sslmode=require", "needs sslmode=verify-full"),
        ("postgres://u:hunter2@h/db?sslrootcert=/no/root.crt", "/no/root.crt"),
        ("postgres://u:hunter2@h/db?sslnegotiation=direct", "needs sslmode=require"),
        ("postgres://u:hunter2@a,b,c/db?port=1,2", "3 hosts and 2 ports"),
        ("postgres://u:hunter2/x@h/db", "percent-encoded"),
        ("postgres://u:12/hunter2@h/db", "percent-encoded"),
        ("postgres://u:12/?hunter2@h/db?sslmode=allow", "percent-encoded"),
        ("host=h password=hunter2", "must be like postgres://"),
    ] {
        let error = read(url, &[]).err().unwrap();
        assert!(error.contains(reason) && !error.contains("hunter2"), "{url}: {error}");
    }
    let error = read("postgres://h/db", &[("PGSERVICE", "world")]).err().unwrap();
    assert!(error.contains("PGSERVICE is not supported"), "{error}");
}
