//! Reads a connection URL and the `PG*` variables as libpq does.
//!
//! No error here repeats a part of the URL that may be a password.

use std::collections::BTreeMap;
use std::str::FromStr;

use percent_encoding::percent_decode_str;

const URL_FORMAT_ERROR: &str = "the URL must be like postgres://user:password@host:5432/database, with anything but letters and \
                    digits in the password percent-encoded";

/// The parameters that are supported, each with the variable that stands in for it.
const SUPPORTED_PARAMETERS: [(&str, Option<&str>); 24] = [
    ("application_name", Some("PGAPPNAME")),
    ("channel_binding", Some("PGCHANNELBINDING")),
    ("connect_timeout", Some("PGCONNECT_TIMEOUT")),
    ("dbname", Some("PGDATABASE")),
    ("fallback_application_name", None),
    ("gssencmode", Some("PGGSSENCMODE")),
    ("host", Some("PGHOST")),
    ("hostaddr", Some("PGHOSTADDR")),
    ("keepalives", None),
    ("keepalives_count", None),
    ("keepalives_idle", None),
    ("keepalives_interval", None),
    ("load_balance_hosts", Some("PGLOADBALANCEHOSTS")),
    ("options", Some("PGOPTIONS")),
    ("passfile", Some("PGPASSFILE")),
    ("password", Some("PGPASSWORD")),
    ("port", Some("PGPORT")),
    ("sslmode", Some("PGSSLMODE")),
    ("sslnegotiation", Some("PGSSLNEGOTIATION")),
    ("sslrootcert", Some("PGSSLROOTCERT")),
    ("sslsni", Some("PGSSLSNI")),
    ("target_session_attrs", Some("PGTARGETSESSIONATTRS")),
    ("tcp_user_timeout", None),
    ("user", Some("PGUSER")),
];

/// Variables that choose a server or a protection. Ignoring one would connect in another way than it asks.
const UNSUPPORTED_VARIABLES: [&str; 10] = [
    "PGREQUIREAUTH",
    "PGREQUIREPEER",
    "PGREQUIRESSL",
    "PGSERVICE",
    "PGSSLCERT",
    "PGSSLCRL",
    "PGSSLCRLDIR",
    "PGSSLKEY",
    "PGSSLMAXPROTOCOLVERSION",
    "PGSSLMINPROTOCOLVERSION",
];

/// Looks up an environment variable.
pub type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Connection parameters by libpq's names.
pub struct ConnectionOptions(BTreeMap<&'static str, String>);

impl ConnectionOptions {
    /// Reads the parameters of a URL. An environment variable gives each parameter that the URL leaves out.
    pub fn read(url: &str, environment: Environment<'_>) -> Result<Self, String> {
        let variable = |name: &str| environment(name).filter(|value| !value.is_empty());
        if let Some(name) = UNSUPPORTED_VARIABLES.iter().find(|name| variable(name).is_some()) {
            return Err(format!("the variable {name} is not supported; unset it"));
        }
        let mut options = Self::parse(url)?;
        for (parameter, name) in SUPPORTED_PARAMETERS {
            if let Some(value) = name.and_then(variable) {
                options.0.entry(parameter).or_insert(value);
            }
        }
        Ok(options)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn list(&self, name: &str) -> Vec<&str> {
        self.text(name).map_or_else(Vec::new, |value| value.split(',').collect())
    }

    pub fn number<T: FromStr>(&self, name: &str) -> Result<Option<T>, String> {
        let parse = |text: &str| text.trim().parse().map_err(|_| format!("{name} must be a whole number"));
        self.text(name).map(parse).transpose()
    }

    pub fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Result<Option<T>, String> {
        let Some(given) = self.text(name) else { return Ok(None) };
        match choices.iter().find(|(word, _)| *word == given) {
            Some((_, choice)) => Ok(Some(*choice)),
            None => {
                let words: Vec<_> = choices.iter().map(|(word, _)| *word).collect();
                Err(format!("{name} must be one of {}", words.join(", ")))
            }
        }
    }

    /// Parses a URL by hand. The `url` crate is of no use, because a list of hosts is not a URL by RFC 3986.
    fn parse(url: &str) -> Result<Self, String> {
        let mut options = Self(BTreeMap::new());
        let rest = url.strip_prefix("postgres://").or_else(|| url.strip_prefix("postgresql://"));
        let mut rest = rest.ok_or(URL_FORMAT_ERROR)?;
        if let Some(at) = rest[..rest.find('/').unwrap_or(rest.len())].rfind('@') {
            let (user, password) = split(&rest[..at], ':');
            options.set_part("user", user)?;
            options.set_part("password", password)?;
            rest = &rest[at + 1..];
        }
        let (rest, query) = split(rest, '?');
        let (hosts, database) = split(rest, '/');
        if database.contains('@') {
            return Err(URL_FORMAT_ERROR.into());
        }
        options.set_part("dbname", database)?;
        options.set_hosts(hosts)?;
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            let (name, value) = pair.split_once('=').ok_or(URL_FORMAT_ERROR)?;
            options.set_parameter(&decode(name)?, decode(value)?)?;
        }
        Ok(options)
    }

    fn set_hosts(&mut self, list: &str) -> Result<(), String> {
        let mut hosts = Vec::new();
        let mut ports = Vec::new();
        for entry in list.split(',') {
            let (host, port) = match entry.strip_prefix('[') {
                Some(ipv6) => {
                    ipv6.split_once("]:").or(ipv6.strip_suffix(']').zip(Some(""))).ok_or(URL_FORMAT_ERROR)?
                }
                None => split(entry, ':'),
            };
            if !port.is_empty() && port.parse::<u16>().is_err() {
                return Err(URL_FORMAT_ERROR.into());
            }
            hosts.push(host);
            ports.push(port);
        }
        self.set_part("host", &hosts.join(","))?;
        self.set_part("port", &ports.join(","))
    }

    fn set_part(&mut self, name: &'static str, encoded: &str) -> Result<(), String> {
        if !encoded.is_empty() {
            self.0.insert(name, decode(encoded)?);
        }
        Ok(())
    }

    fn set_parameter(&mut self, name: &str, value: String) -> Result<(), String> {
        match SUPPORTED_PARAMETERS.iter().find(|(known, _)| *known == name) {
            Some((name, _)) => self.0.insert(name, value),
            // libpq takes this for the sake of JDBC's URLs.
            None if name == "ssl" && value == "true" => self.0.insert("sslmode", "require".into()),
            None if name.chars().all(|letter| letter.is_ascii_alphabetic() || letter == '_') => {
                return Err(format!("the URL's parameter {name} is not supported"));
            }
            None => return Err(URL_FORMAT_ERROR.into()),
        };
        Ok(())
    }
}

/// Splits text at a separator. The second part is empty if there is no separator.
fn split(text: &str, separator: char) -> (&str, &str) {
    text.split_once(separator).unwrap_or((text, ""))
}

fn decode(text: &str) -> Result<String, String> {
    Ok(percent_decode_str(text).decode_utf8().map_err(|_| URL_FORMAT_ERROR)?.into_owned())
}
