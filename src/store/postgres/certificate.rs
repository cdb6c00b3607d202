//! Checks PostgreSQL's certificate.
//!
//! rustls does that by the web's rules, which refuse what PostgreSQL's manual tells people to make: a self-signed
//! certificate that is marked as an authority, one of X.509 version 1, and a name that is only in the CN. These are
//! accepted here as libpq accepts them, but only from a file of authorities that the user has supplied.

use std::path::PathBuf;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::WebPkiSupportedAlgorithms;
use rustls::pki_types::{CertificateDer, ServerName, SignatureVerificationAlgorithm, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use x509_cert::der::oid::db::rfc4519::COMMON_NAME;
use x509_cert::der::{Decode, Encode, EncodeValue};
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{NameConstraints, SubjectAltName};
use x509_cert::spki::AlgorithmIdentifierOwned;
use x509_cert::{Certificate, Version};

use crate::endpoint::Endpoint;

/// What a server's certificate must show.
pub enum Verification {
    /// Nothing. The connection is hidden from those who only listen.
    None,
    /// The host's name, and an authority of the system's or of this file.
    System { extra_authorities: Option<PathBuf> },
    /// An authority of this file.
    File { file: PathBuf, checks_name: bool },
}

impl Verification {
    pub fn client_config(&self) -> Result<ClientConfig, String> {
        let (file, trusts_system, checks_name) = match self {
            Self::None => (None, false, false),
            Self::System { extra_authorities } => (extra_authorities.as_ref(), true, true),
            Self::File { file, checks_name } => (Some(file), false, *checks_name),
        };
        let user_authorities = file.map(|file| Endpoint::read_ca_file(file)).transpose()?.unwrap_or_default();
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(user_authorities.iter().cloned());
        let user_roots = roots.clone();
        if trusts_system {
            roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        }
        let builder = Endpoint::tls_builder();
        let verifier = Verifier {
            checks_issuer: !matches!(self, Self::None),
            checks_name,
            roots,
            user_roots,
            user_authorities: user_authorities
                .iter()
                .filter_map(|der| Certificate::from_der(der).ok())
                .collect(),
            algorithms: builder.crypto_provider().signature_verification_algorithms,
        };
        Ok(builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier)).with_no_client_auth())
    }
}

#[derive(Debug)]
struct Verifier {
    checks_issuer: bool,
    checks_name: bool,
    roots: RootCertStore,
    /// The authorities of the user's file, in both forms.
    user_roots: RootCertStore,
    user_authorities: Vec<Certificate>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        der: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        host: &ServerName<'_>,
        _ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if !self.checks_issuer {
            return Ok(ServerCertVerified::assertion());
        }
        let leaf = parse(der)?;
        let chain_to = |roots| {
            let parsed = ParsedCertificate::try_from(der)?;
            verify_server_cert_signed_by_trust_anchor(&parsed, roots, intermediates, now, self.algorithms.all)
        };
        let is_directly_trusted = self.user_authorities.contains(&leaf) || self.has_issued_version_1(&leaf);
        if is_directly_trusted {
            check_dates(&leaf, now)?;
        } else {
            chain_to(&self.roots).map_err(|error| explain_issuer(&leaf, &error))?;
        }
        if !self.checks_name
            || ParsedCertificate::try_from(der).is_ok_and(|it| verify_server_name(&it, host).is_ok())
        {
            return Ok(ServerCertVerified::assertion());
        }

        // rustls holds only the names that it reads itself to an authority's name constraints.
        let parsed_intermediates: Vec<_> = intermediates.iter().map(parse).collect::<Result<_, _>>()?;
        let has_no_name_constraints =
            !parsed_intermediates.iter().chain(&self.user_authorities).any(constrains_names);
        let is_trusted_by_user_file =
            is_directly_trusted || has_no_name_constraints && chain_to(&self.user_roots).is_ok();
        let names = names(&leaf, host);
        let host = host.to_str();
        if is_trusted_by_user_file && names.iter().any(|name| name_matches(name, &host)) {
            return Ok(ServerCertVerified::assertion());
        }
        Err(certificate_error(&format!(
            "it is not for {host}, but for {names:?}; connect by a name that it has, or make it again with \
             `-addext subjectAltName=DNS:{host}`"
        )))
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        der: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let signer = parse(der)?;
        let schemes = self.algorithms.mapping.iter().filter(|(scheme, _)| *scheme == signed.scheme);
        let mut algorithms = schemes.flat_map(|(_, algorithms)| algorithms.iter());
        if algorithms.any(|algorithm| has_signed(&signer, *algorithm, message, signed.signature())) {
            Ok(HandshakeSignatureValid::assertion())
        } else {
            Err(CertificateError::BadSignature.into())
        }
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        der: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let key = parse(der)?.tbs_certificate.subject_public_key_info.to_der();
        let key = key.map_err(|_| CertificateError::BadEncoding)?;
        rustls::crypto::verify_tls13_signature_with_raw_key(message, &key.into(), signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

impl Verifier {
    /// Whether `leaf` is of version 1, and so has no extensions to obey, and a supplied authority has signed it.
    fn has_issued_version_1(&self, leaf: &Certificate) -> bool {
        let body = &leaf.tbs_certificate;
        let Ok(message) = body.to_der() else { return false };
        let Some(signature) = leaf.signature.as_bytes() else { return false };
        let is_leaf_algorithm = |algorithm: &&dyn SignatureVerificationAlgorithm| {
            is_algorithm(&leaf.signature_algorithm, &algorithm.signature_alg_id())
        };
        let has_issued = |issuer: &Certificate| {
            let mut algorithms = self.algorithms.all.iter().copied().filter(is_leaf_algorithm);
            issuer.tbs_certificate.subject == body.issuer
                && !constrains_names(issuer)
                && algorithms.any(|algorithm| has_signed(issuer, algorithm, &message, signature))
        };
        body.version == Version::V1 && self.user_authorities.iter().any(has_issued)
    }
}

fn parse(der: &CertificateDer<'_>) -> Result<Certificate, Error> {
    Certificate::from_der(der).map_err(|error| certificate_error(&format!("it cannot be read: {error}")))
}

fn has_signed(
    signer: &Certificate,
    algorithm: &dyn SignatureVerificationAlgorithm,
    message: &[u8],
    signature: &[u8],
) -> bool {
    let key = &signer.tbs_certificate.subject_public_key_info;
    is_algorithm(&key.algorithm, &algorithm.public_key_alg_id())
        && algorithm.verify_signature(key.subject_public_key.raw_bytes(), message, signature).is_ok()
}

fn is_algorithm(identifier: &AlgorithmIdentifierOwned, encoded: &[u8]) -> bool {
    let mut bytes = Vec::new();
    identifier.encode_value(&mut bytes).is_ok() && bytes == encoded
}

fn constrains_names(authority: &Certificate) -> bool {
    !matches!(authority.tbs_certificate.get::<NameConstraints>(), Ok(None))
}

fn check_dates(leaf: &Certificate, now: UnixTime) -> Result<(), Error> {
    let validity = leaf.tbs_certificate.validity;
    let seconds =
        validity.not_before.to_unix_duration().as_secs()..=validity.not_after.to_unix_duration().as_secs();
    if seconds.contains(&now.as_secs()) {
        Ok(())
    } else {
        Err(certificate_error(&format!(
            "it is valid only from {} to {}",
            validity.not_before, validity.not_after
        )))
    }
}

/// The names that libpq compares with a host. The CN counts if no alternative name is of the host's kind.
fn names(leaf: &Certificate, host: &ServerName<'_>) -> Vec<String> {
    let Ok(extension) = leaf.tbs_certificate.get::<SubjectAltName>() else { return Vec::new() };
    let is_address = matches!(host, ServerName::IpAddress(_));
    let mut names = Vec::new();
    let mut has_alt_name_of_host_kind = false;
    for name in extension.map_or_else(Vec::new, |(_, names)| names.0) {
        match name {
            GeneralName::DnsName(name) => {
                names.push(name.to_string());
                has_alt_name_of_host_kind |= !is_address;
            }
            GeneralName::IpAddress(_) => has_alt_name_of_host_kind |= is_address,
            _ => {}
        }
    }
    let mut attributes = leaf.tbs_certificate.subject.0.iter().flat_map(|part| part.0.iter());
    let common =
        attributes.find(|attribute| attribute.oid == COMMON_NAME).filter(|_| !has_alt_name_of_host_kind);
    names.extend(common.map(|name| String::from_utf8_lossy(name.value.value()).into_owned()));
    names
}

/// A leading `*` stands for one label.
fn name_matches(name: &str, host: &str) -> bool {
    match name.strip_prefix("*.").zip(host.split_once('.')) {
        Some((domain, (_, rest))) => domain.eq_ignore_ascii_case(rest),
        None => name.eq_ignore_ascii_case(host),
    }
}

fn explain_issuer(leaf: &Certificate, error: &Error) -> Error {
    let body = &leaf.tbs_certificate;
    let issuer = body.issuer.to_string();
    let is_unknown = matches!(error, Error::InvalidCertificate(CertificateError::UnknownIssuer));
    if body.issuer == body.subject {
        certificate_error(
            "it is self-signed and not trusted; give a copy of it as --postgres-ca or sslrootcert",
        )
    } else if body.version == Version::V1 {
        certificate_error(&format!(
            "it is of X.509 version 1, so its own issuer, {issuer:?}, must be in the file of --postgres-ca or \
             sslrootcert; for an intermediate, run `cat intermediate.crt >> root.crt`"
        ))
    } else if is_unknown {
        certificate_error(&format!(
            "its issuer, {issuer:?}, is not trusted; give that authority's certificate as --postgres-ca or sslrootcert"
        ))
    } else {
        error.clone()
    }
}

fn certificate_error(why: &str) -> Error {
    Error::General(format!("invalid peer certificate: {why}"))
}
