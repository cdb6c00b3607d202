//! The address of a service that the server connects to, and the TLS basics that its listeners share.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use rustls::crypto::CryptoProvider;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, ConfigBuilder, WantsVerifier};

/// Where NATS or PostgreSQL is. Its URL may hold a password, so it is never shown.
#[derive(Clone)]
#[non_exhaustive]
pub struct Endpoint {
    /// Like `nats://user:password@host:4222` or `postgres://user:password@host/database`.
    pub url: String,
    /// A file of certificates in PEM form. With it the connection must be TLS, and only these authorities are trusted.
    pub ca_file: Option<PathBuf>,
}

impl Endpoint {
    /// Makes an endpoint whose URL says whether to use TLS. A PostgreSQL URL is read as libpq reads it, with the
    /// `PG*` variables.
    pub fn new(url: impl Into<String>) -> Self {
        Self { url: url.into(), ca_file: None }
    }

    pub(crate) fn read_ca_file(file: &Path) -> Result<Vec<CertificateDer<'static>>, String> {
        read_certificates(file)
    }

    pub(crate) fn tls_builder() -> ConfigBuilder<ClientConfig, WantsVerifier> {
        let builder = ClientConfig::builder_with_provider(crypto_provider().into());
        builder.with_safe_default_protocol_versions().expect("ring has suites for both")
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Endpoint").field("ca_file", &self.ca_file).finish_non_exhaustive()
    }
}

#[allow(
    deprecated,
    reason = "ring has no post-quantum key exchange, but builds in a fraction of AWS-LC's time"
)]
pub fn crypto_provider() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

/// Reads the certificates in a PEM file, which must hold at least one.
pub fn read_certificates(file: &Path) -> Result<Vec<CertificateDer<'static>>, String> {
    let chain: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(&read_file(file)?).collect();
    let chain = chain.ok().filter(|chain| !chain.is_empty());
    chain.ok_or_else(|| format!("{} holds no certificate in PEM form", file.display()))
}

pub fn read_file(file: &Path) -> Result<Vec<u8>, String> {
    fs::read(file).map_err(|error| format!("cannot read {}: {error}", file.display()))
}
