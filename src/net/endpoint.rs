//! A service that the server connects to, and how its certificate is checked.

use std::fmt;
use std::path::PathBuf;

use rustls::{ClientConfig, RootCertStore};

use super::tls::{provider, read_certificates};

/// Where NATS or PostgreSQL is. Its URL may hold a password, so it is never shown.
#[derive(Clone)]
#[non_exhaustive]
pub struct Endpoint {
    /// Like `nats://user:password@host:4222` or `postgres://user:password@host/database`.
    pub url: String,
    /// A file of certificates in PEM form. With it the connection must be TLS, and only these authorities are trusted.
    pub authorities: Option<PathBuf>,
}

impl Endpoint {
    /// It uses TLS if the URL asks for that, and trusts the system's authorities.
    pub fn new(url: impl Into<String>) -> Self {
        Self { url: url.into(), authorities: None }
    }

    /// For the end of an error: where it is, with nothing that may be a password.
    pub(crate) fn hint(&self) -> String {
        let rest = self.url.rsplit_once('@').or_else(|| self.url.split_once("://")).map(|(_, rest)| rest);
        let place = rest.and_then(|rest| rest.split(['/', '?', ',']).next());
        let is_plain = |place: &&str| {
            !self.url.contains("password=")
                && place.rsplit_once(':').is_none_or(|(_, port)| port.parse::<u16>().is_ok())
        };
        place.filter(is_plain).map(|place| format!(" (at {place})")).unwrap_or_default()
    }

    pub(crate) fn tls(&self) -> Result<ClientConfig, String> {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(match &self.authorities {
            Some(file) => read_certificates(file)?,
            None => rustls_native_certs::load_native_certs().certs,
        });
        let builder = ClientConfig::builder_with_provider(provider().into());
        let builder = builder.with_safe_default_protocol_versions().expect("ring has suites for both");
        Ok(builder.with_root_certificates(roots).with_no_client_auth())
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Endpoint").field("authorities", &self.authorities).finish_non_exhaustive()
    }
}
