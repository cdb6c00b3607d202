//! Accepting a connection: counting it against a quota, reading its PROXY header, and setting up TLS.

use std::io::{self, ErrorKind, Write};
use std::net::SocketAddr;
use std::sync::{Arc, Once};
use std::time::Duration;

use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{self, Instant};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;
use tokio_util::either::Either;
use tracing::{debug, warn};

use super::proxy::{self, TrustedProxies};
use super::timer::timeout;
use super::{NetworkConditions, Permit, Quota};
use crate::model::{Limit, Rate, RateLimiter};

/// How long to wait when `accept` fails, as it does while the process is out of file descriptors.
const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(250);
/// How long a refused client gets to read the reason.
const REFUSAL_TIMEOUT: Duration = Duration::from_secs(1);

pub type Stream = Either<TcpStream, TlsStream<TcpStream>>;

/// Accepts connections for one listener.
pub struct Acceptor {
    pub listener: &'static str,
    pub quota: Arc<Quota>,
    pub refusal_quota: Arc<Quota>,
    /// The proxies whose connections must begin with a PROXY header.
    pub proxies: TrustedProxies,
    pub tls: Option<TlsAcceptor>,
    pub simulated_network: Option<NetworkConditions>,
    /// The time allowed for the PROXY header and the TLS handshake together.
    pub timeout: Duration,
    /// Encodes a refusal in the listener's protocol.
    pub encode_refusal: Box<dyn Fn(Limit) -> Vec<u8> + Send + Sync>,
}

pub struct AcceptedStream {
    pub stream: Stream,
    pub peer: SocketAddr,
    pub permit: Permit,
}

impl Acceptor {
    /// Passes each accepted connection to `admit`, until the future is dropped.
    pub async fn serve(self, listener: TcpListener, admit: impl Fn(AcceptedStream) + Clone + Send + 'static) {
        let acceptor = Arc::new(self);
        let started_at = Instant::now();
        let mut failure_warnings = RateLimiter::default();
        let mut refusal_warnings = RateLimiter::default();
        let missing_header_warning = Arc::new(Once::new());
        let may_warn =
            |limiter: &mut RateLimiter| limiter.take(Rate::WARNINGS, started_at.elapsed().as_millis() as u64);
        loop {
            let (stream, peer) = match listener.accept().await {
                Ok((stream, peer)) => (stream, proxy::canonical(peer)),
                Err(error) => {
                    if may_warn(&mut failure_warnings) {
                        warn!(listener = acceptor.listener, %error, "cannot accept connections");
                    }
                    time::sleep(ACCEPT_RETRY_DELAY).await;
                    continue;
                }
            };
            match acceptor.quota.try_acquire(peer.ip()) {
                Ok(permit) => drop(tokio::spawn(acceptor.clone().accept(
                    stream,
                    peer,
                    permit,
                    missing_header_warning.clone(),
                    admit.clone(),
                ))),
                Err(limit) => {
                    if may_warn(&mut refusal_warnings) {
                        warn!(listener = acceptor.listener, %peer, %limit, "refused");
                    }
                    acceptor.refuse(stream, peer, limit, acceptor.proxies.trusts(peer.ip()));
                }
            }
        }
    }

    async fn accept(
        self: Arc<Self>,
        mut stream: TcpStream,
        mut peer: SocketAddr,
        mut permit: Permit,
        missing_header_warning: Arc<Once>,
        admit: impl FnOnce(AcceptedStream),
    ) {
        let acceptor = &self;
        let socket_peer = peer;
        let handshake = async move {
            stream.set_nodelay(true)?;
            if acceptor.proxies.trusts(peer.ip()) {
                let header = proxy::read_header(&mut stream).await;
                if header.as_ref().is_err_and(|error| error.kind() == ErrorKind::InvalidData) {
                    missing_header_warning.call_once(
                        || warn!(listener = acceptor.listener, %peer, "a trusted proxy sent no PROXY header"),
                    );
                }
                peer = header?.unwrap_or(peer);
                drop(permit);
                permit = match acceptor.quota.try_acquire(peer.ip()) {
                    Ok(permit) => permit,
                    Err(limit) => {
                        acceptor.refuse(stream, peer, limit, false);
                        return Ok(());
                    }
                };
            }
            if let Some(conditions) = acceptor.simulated_network {
                stream = conditions.apply(stream).await?;
            }
            acceptor.start_tls(stream).await.map(|stream| admit(AcceptedStream { stream, peer, permit }))
        };
        if let Err(error) = timeout(self.timeout, handshake).await.flatten() {
            debug!(listener = self.listener, peer = %socket_peer, %error, "a connection ended as it began");
        }
    }

    /// Sends a refusal, and waits for the client to close, unless too many refused clients are being waited for.
    /// Closing with bytes unread sends a reset, which can destroy the refusal.
    fn refuse(
        self: &Arc<Self>,
        mut stream: TcpStream,
        peer: SocketAddr,
        limit: Limit,
        has_proxy_header: bool,
    ) {
        let acceptor = self.clone();
        let refusal = (self.encode_refusal)(limit);
        let Ok(permit) = self.refusal_quota.try_acquire(peer.ip()) else {
            if self.tls.is_none() {
                stream.into_std().and_then(|mut stream| stream.write(&refusal)).ok();
            }
            return;
        };
        tokio::spawn(timeout(REFUSAL_TIMEOUT, async move {
            let _permit = permit;
            if has_proxy_header {
                proxy::read_header(&mut stream).await?;
            }
            let mut stream = acceptor.start_tls(stream).await?;
            stream.write_all(&refusal).await?;
            stream.shutdown().await?;
            tokio::io::copy(&mut stream, &mut tokio::io::sink()).await
        }));
    }

    async fn start_tls(&self, stream: TcpStream) -> io::Result<Stream> {
        match &self.tls {
            Some(tls) => tls.accept(stream).await.map(Either::Right),
            None => Ok(Either::Left(stream)),
        }
    }
}
