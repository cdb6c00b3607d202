//! TLS: a certificate that follows its files, and a stream that is polled at the tick like any other.

use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, RwLock};
use std::time::Duration;

use mio::net::TcpStream;
use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::PemObject;
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use rustls::{ServerConfig, ServerConnection};
use tokio_rustls::TlsAcceptor;
use tracing::{info, warn};

use crate::endpoint::{crypto_provider, read_certificates, read_file};

const RELOAD_CHECK_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub struct Certificate {
    chain_file: PathBuf,
    key_file: PathBuf,
    current: RwLock<Arc<CertifiedKey>>,
}

impl Certificate {
    pub fn load(chain_file: &Path, key_file: &Path) -> Result<Arc<Self>, String> {
        let current = Arc::new(read_certified_key(chain_file, key_file)?).into();
        Ok(Arc::new(Self { chain_file: chain_file.into(), key_file: key_file.into(), current }))
    }

    pub fn acceptor(self: Arc<Self>) -> TlsAcceptor {
        let builder = ServerConfig::builder_with_provider(crypto_provider().into());
        let builder = builder.with_safe_default_protocol_versions().expect("ring has suites for both");
        Arc::new(builder.with_no_client_auth().with_cert_resolver(self)).into()
    }

    /// Reloads the certificate when its files change. A renewal writes two files, so a mismatch only logs a warning.
    pub async fn reload_on_change(self: Arc<Self>) {
        let mut last_error = None;
        loop {
            tokio::time::sleep(RELOAD_CHECK_INTERVAL).await;
            let outcome = read_certified_key(&self.chain_file, &self.key_file).map(|fresh| {
                let mut current = self.current.write().expect("nothing panics while it holds the lock");
                if fresh.cert != current.cert {
                    *current = fresh.into();
                    info!(file = %self.chain_file.display(), "certificate reloaded");
                }
            });
            if let Err(error) = &outcome
                && last_error.as_ref() != Some(error)
            {
                warn!(error, "the old certificate stays");
            }
            last_error = outcome.err();
        }
    }
}

impl ResolvesServerCert for Certificate {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        self.current.read().ok().map(|current| current.clone())
    }
}

/// Reads a certificate chain and its key. The parser's own errors can quote a key, so they are left out.
fn read_certified_key(chain_file: &Path, key_file: &Path) -> Result<CertifiedKey, String> {
    let chain = read_certificates(chain_file)?;
    let chain_name = chain_file.display();
    let key_name = key_file.display();
    let key = PrivateKeyDer::from_pem_slice(&read_file(key_file)?)
        .map_err(|_| format!("{key_name} holds no unencrypted private key in PEM form"))?;
    CertifiedKey::from_der(chain, key, &crypto_provider()).map_err(|error| {
        format!("{key_name} is not a usable key for the first certificate in {chain_name}: {error}")
    })
}

/// A connection past its handshake, on a socket that never blocks.
pub struct TlsStream {
    pub socket: TcpStream,
    pub tls: ServerConnection,
}

impl Read for TlsStream {
    /// Reads, after sending any bytes that an earlier write left unsent.
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.flush().ok();
        if self.tls.wants_read() {
            self.tls.read_tls(&mut self.socket)?;
            self.tls.process_new_packets().map_err(|error| io::Error::new(ErrorKind::InvalidData, error))?;
        }
        match self.tls.reader().read(buffer) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => Ok(0),
            outcome => outcome,
        }
    }
}

impl Write for TlsStream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.flush()?;
        let mut taken = 0;
        while let length @ 1.. = self.tls.writer().write(&bytes[taken..])? {
            taken += length;
            if self.flush().is_err() {
                break;
            }
        }
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        while self.tls.wants_write() {
            self.tls.write_tls(&mut self.socket)?;
        }
        Ok(())
    }
}
