//! A service that the server connects to, and how its certificate is checked.

use std::fmt;
use std::path::{Path, PathBuf};

use rustls::pki_types::CertificateDer;
use rustls::{ClientConfig, ConfigBuilder, WantsVerifier};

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
    /// The URL says whether it uses TLS. PostgreSQL's is read as libpq reads it, with the `PG*` variables.
    pub fn new(url: impl Into<String>) -> Self {
        Self { url: url.into(), authorities: None }
    }

    pub(crate) fn read_authorities(file: &Path) -> Result<Vec<CertificateDer<'static>>, String> {
        read_certificates(file)
    }

    pub(crate) fn tls_builder() -> ConfigBuilder<ClientConfig, WantsVerifier> {
        let builder = ClientConfig::builder_with_provider(provider().into());
        builder.with_safe_default_protocol_versions().expect("ring has suites for both")
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Endpoint").field("authorities", &self.authorities).finish_non_exhaustive()
    }
}
