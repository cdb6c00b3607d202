//! What the connection parameters mean: which hosts to try, with which password, and how to protect the connection.

use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustls::ClientConfig;
use tokio_postgres::Config;
use tokio_postgres::config::{ChannelBinding, SslMode, SslNegotiation};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::certificate::Verification;
use super::passfile::PasswordFile;
use super::url::{ConnectionOptions, Environment};
use crate::endpoint::Endpoint;

pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
/// The idle time before a TCP keepalive. The system's default of two hours is longer than a NAT remembers a
/// connection.
const KEEPALIVE_IDLE: Duration = Duration::from_secs(10);
const KEEPALIVE_INTERVAL: Duration = Duration::from_secs(2);
const KEEPALIVE_COUNT: u32 = 5;
const TCP_USER_TIMEOUT: Duration = Duration::from_secs(30);

pub struct Settings {
    pub hosts: Vec<Host>,
    /// Every setting but the host, the password and whether to use TLS.
    pub config: Config,
    /// The ways to connect to a host over TCP, in the order in which they are tried.
    pub ssl_modes: &'static [SslMode],
    pub tls: MakeRustlsConnect,
    pub target: TargetSessionAttrs,
    /// The timeout for each host. `Duration::MAX` waits for ever.
    pub connect_timeout: Duration,
    /// The application's name, if the user has chosen one.
    pub application_name: Option<String>,
}

pub struct Host {
    /// A name, an address, or the directory of a Unix socket.
    pub name: String,
    /// An address to use instead of looking the name up.
    pub address: Option<IpAddr>,
    pub port: u16,
    pub password: Option<String>,
}

/// `target_session_attrs`: the kind of server that will do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TargetSessionAttrs {
    Any,
    ReadWrite,
    ReadOnly,
    Primary,
    Standby,
    PreferStandby,
}

/// `sslmode`: how the connection is protected.
#[derive(Clone, Copy, PartialEq)]
enum SslModeOption {
    Disable,
    Allow,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

impl Settings {
    pub fn new(endpoint: &Endpoint, environment: Environment<'_>) -> Result<Self, String> {
        let options = ConnectionOptions::read(&endpoint.url, environment)?;
        let (ssl_modes, verification) = tls_settings(endpoint, &options, environment)?;
        let mut tls: ClientConfig = verification.client_config()?;
        tls.enable_sni = options.choice("sslsni", &[("0", false), ("1", true)])?.unwrap_or(true);
        tls.alpn_protocols = vec![b"postgresql".to_vec()];
        let targets = [
            ("any", TargetSessionAttrs::Any),
            ("read-write", TargetSessionAttrs::ReadWrite),
            ("read-only", TargetSessionAttrs::ReadOnly),
            ("primary", TargetSessionAttrs::Primary),
            ("standby", TargetSessionAttrs::Standby),
            ("prefer-standby", TargetSessionAttrs::PreferStandby),
        ];
        let connect_timeout = match options.number::<i64>("connect_timeout")? {
            None => CONNECT_TIMEOUT,
            Some(..=0) => Duration::MAX,
            Some(seconds) => Duration::from_secs(seconds.unsigned_abs()),
        };
        let application_name = options.text("application_name").or(options.text("fallback_application_name"));
        Ok(Self {
            hosts: hosts(&options, environment)?,
            config: config(&options, ssl_modes)?,
            ssl_modes,
            tls: MakeRustlsConnect::new(tls),
            target: options.choice("target_session_attrs", &targets)?.unwrap_or(TargetSessionAttrs::Any),
            connect_timeout,
            application_name: application_name.map(str::to_owned),
        })
    }
}

impl Host {
    pub fn is_socket(&self) -> bool {
        self.address.is_none() && self.name.starts_with('/')
    }
}

/// Chooses the TLS modes and the check of the certificate. libpq checks nothing under `require` unless it has a file
/// of authorities. Here the system's authorities stand in for that file.
fn tls_settings(
    endpoint: &Endpoint,
    options: &ConnectionOptions,
    environment: Environment<'_>,
) -> Result<(&'static [SslMode], Verification), String> {
    let modes = [
        ("disable", SslModeOption::Disable),
        ("allow", SslModeOption::Allow),
        ("prefer", SslModeOption::Prefer),
        ("require", SslModeOption::Require),
        ("verify-ca", SslModeOption::VerifyCa),
        ("verify-full", SslModeOption::VerifyFull),
    ];
    let mode = options.choice("sslmode", &modes)?;
    // GSSAPI is not supported, so the modes that can do without it are the only ones.
    options.choice("gssencmode", &[("disable", ()), ("prefer", ())])?;
    if let Some(file) = &endpoint.ca_file {
        return Ok((&[SslMode::Require], Verification::File { file: file.clone(), checks_name: true }));
    }
    if options.text("sslrootcert") == Some("system") {
        return match mode {
            None | Some(SslModeOption::VerifyFull) => {
                Ok((&[SslMode::Require], Verification::System { extra_authorities: None }))
            }
            Some(_) => Err("sslrootcert=system needs sslmode=verify-full".into()),
        };
    }
    let mode = mode.unwrap_or(SslModeOption::Prefer);
    let verification = match (mode, options.text("sslrootcert")) {
        (SslModeOption::Disable, _) | (SslModeOption::Allow | SslModeOption::Prefer, None) => {
            Verification::None
        }
        (_, Some(file)) => {
            Verification::File { file: file.into(), checks_name: mode == SslModeOption::VerifyFull }
        }
        (_, None) => {
            let default_file = path_in_home(environment, ".postgresql/root.crt");
            Verification::System { extra_authorities: default_file.filter(|file| file.exists()) }
        }
    };
    let ssl_modes: &[SslMode] = match mode {
        SslModeOption::Disable => &[SslMode::Disable],
        SslModeOption::Allow => &[SslMode::Disable, SslMode::Require],
        SslModeOption::Prefer => &[SslMode::Prefer, SslMode::Disable],
        SslModeOption::Require | SslModeOption::VerifyCa | SslModeOption::VerifyFull => &[SslMode::Require],
    };
    Ok((ssl_modes, verification))
}

fn config(options: &ConnectionOptions, ssl_modes: &[SslMode]) -> Result<Config, String> {
    let mut config = Config::new();
    if let Some(user) = options.text("user") {
        config.user(user);
    }
    if let Some(database) = options.text("dbname") {
        config.dbname(database);
    }
    if let Some(arguments) = options.text("options") {
        config.options(arguments);
    }
    let bindings = [
        ("disable", ChannelBinding::Disable),
        ("prefer", ChannelBinding::Prefer),
        ("require", ChannelBinding::Require),
    ];
    config.channel_binding(options.choice("channel_binding", &bindings)?.unwrap_or(ChannelBinding::Prefer));
    if options.choice("sslnegotiation", &[("postgres", false), ("direct", true)])? == Some(true) {
        if ssl_modes != [SslMode::Require] {
            return Err("sslnegotiation=direct needs sslmode=require or stricter".into());
        }
        config.ssl_negotiation(SslNegotiation::Direct);
    }

    let positive = |name| Ok::<_, String>(options.number::<u32>(name)?.filter(|number| *number > 0));
    let seconds = |name| Ok::<_, String>(positive(name)?.map(|number| Duration::from_secs(number.into())));
    let tcp_user_timeout = positive("tcp_user_timeout")?.map(|ms| Duration::from_millis(ms.into()));
    config
        .keepalives(options.number::<u32>("keepalives")? != Some(0))
        .keepalives_idle(seconds("keepalives_idle")?.unwrap_or(KEEPALIVE_IDLE))
        .keepalives_interval(seconds("keepalives_interval")?.unwrap_or(KEEPALIVE_INTERVAL))
        .keepalives_retries(positive("keepalives_count")?.unwrap_or(KEEPALIVE_COUNT))
        .tcp_user_timeout(tcp_user_timeout.unwrap_or(TCP_USER_TIMEOUT));
    Ok(config)
}

fn hosts(options: &ConnectionOptions, environment: Environment<'_>) -> Result<Vec<Host>, String> {
    let names = options.list("host");
    let addresses = options.list("hostaddr");
    let ports = options.list("port");
    let count = names.len().max(addresses.len()).max(1);
    if !names.is_empty() && !addresses.is_empty() && names.len() != addresses.len() {
        return Err(format!("there are {} hosts and {} of hostaddr", names.len(), addresses.len()));
    } else if ports.len() > 1 && ports.len() != count {
        return Err(format!("there are {count} hosts and {} ports", ports.len()));
    }
    let passfile =
        options.text("passfile").map(PathBuf::from).or_else(|| path_in_home(environment, ".pgpass"));
    let passwords = match passfile.filter(|_| options.text("password").is_none()) {
        Some(path) => PasswordFile::read(&path)?,
        None => PasswordFile::default(),
    };
    let user = options.text("user").map(str::to_owned).or_else(|| environment("USER")).unwrap_or_default();
    let database = options.text("dbname").unwrap_or(&user);

    let mut hosts = Vec::new();
    for index in 0..count {
        let address = entry(&addresses, index);
        let name = entry(&names, index).or(address);
        let port = entry(&ports, if ports.len() == 1 { 0 } else { index }).unwrap_or("5432");
        let password_from_file = || passwords.find([name.unwrap_or("localhost"), port, database, &user]);
        hosts.push(Host {
            name: name.unwrap_or(default_host()).to_owned(),
            address: address.map(str::parse).transpose().map_err(|_| "hostaddr must be an IP address")?,
            port: port.parse().map_err(|_| "port must be a number up to 65535")?,
            password: options.text("password").map(str::to_owned).or_else(password_from_file),
        });
    }
    if options.choice("load_balance_hosts", &[("disable", false), ("random", true)])? == Some(true) {
        let seed = getrandom::u64().map_err(|error| error.to_string())?;
        fastrand::Rng::with_seed(seed).shuffle(&mut hosts);
    }
    Ok(hosts)
}

/// Returns an entry of a list. An empty entry stands for the default.
fn entry<'a>(list: &[&'a str], index: usize) -> Option<&'a str> {
    list.get(index).copied().filter(|entry| !entry.is_empty())
}

/// Returns the default host, which libpq fixes when it is built. Linux distributions choose the first of these, and
/// PostgreSQL itself the second.
fn default_host() -> &'static str {
    let directories = ["/var/run/postgresql", "/tmp"];
    directories.into_iter().find(|path| cfg!(unix) && Path::new(path).is_dir()).unwrap_or("localhost")
}

fn path_in_home(environment: Environment<'_>, name: &str) -> Option<PathBuf> {
    environment("HOME").map(|home| Path::new(&home).join(name))
}
