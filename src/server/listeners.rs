//! The server's listening sockets, from binding them to serving on them.

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpListener as AsyncListener;
use tokio::task::JoinSet;
use tracing::field::display;
use tracing::{debug, info, warn};

use super::{Addresses, Config, Listener, ServeError};
use crate::actors::{Router, Shutdown};
use crate::admin::Operator;
use crate::content::World;
use crate::model::CloseReason;
use crate::net::{
    self, AcceptedStream, Acceptor, Certificate, NetworkConditions, NewConnection, Quotas, Socket,
    TrustedProxies,
};
use crate::protocol::Protocol;
use crate::web;

pub struct Listeners {
    /// The addresses as bound, with any port 0 replaced by the real one.
    pub addresses: Addresses,
    http: TcpListener,
    admin: TcpListener,
    game_listeners: Vec<(Listener, Protocol, TcpListener)>,
    acceptor_factory: AcceptorFactory,
}

/// The settings and quotas from which each listener's [`Acceptor`] is made.
struct AcceptorFactory {
    quotas: Arc<Quotas>,
    certificate: Option<Arc<Certificate>>,
    proxies: TrustedProxies,
    proxy_protocol: Vec<Listener>,
    simulated_network: Option<NetworkConditions>,
    timeout: Duration,
}

impl Listeners {
    pub fn bind(config: &Config, world: &World) -> Result<Self, ServeError> {
        let acceptor_factory = AcceptorFactory::new(config, world)?;
        let mut addresses = config.addresses;
        let http = bind("http", &mut addresses.http)?;
        let admin = bind("admin", &mut addresses.admin)?;
        let mut game_listeners = vec![(Listener::Tcp, Protocol::Native, bind("tcp", &mut addresses.tcp)?)];
        if let Some(address) = &mut addresses.l2unity {
            game_listeners.push((Listener::L2unity, Protocol::L2unity, bind("l2unity", address)?));
        }
        if let Some(address) = &mut addresses.zelands {
            game_listeners.push((Listener::Zelands, Protocol::Zelands, bind("zelands", address)?));
        }
        warn_of_exposure(addresses, config);
        if let Some(conditions) = config.simulated_network {
            warn!(?conditions, "players' connections are slowed by a simulated network");
        }
        Ok(Self { addresses, http, admin, game_listeners, acceptor_factory })
    }

    /// Accepts players until the returned tasks are dropped, and serves HTTP for as long as the thread runs.
    pub fn serve(
        self,
        router: Router,
        operator: &Operator,
        shutdown: &Shutdown,
        config: &Config,
    ) -> io::Result<JoinSet<()>> {
        let Self { addresses, http, admin, game_listeners, acceptor_factory } = self;
        let mut tasks = JoinSet::new();
        for (listener, protocol, socket) in game_listeners {
            let router = router.clone();
            let world = router.running_world().world();
            let refusal = Box::new(move |limit| protocol.encode_goodbye(&CloseReason::Limit(limit), &world));
            let acceptor = Acceptor {
                listener: protocol.name(),
                encode_refusal: refusal,
                ..acceptor_factory.acceptor(listener)
            };
            tasks.spawn(acceptor.serve(
                AsyncListener::from_std(socket)?,
                move |incoming @ AcceptedStream { peer, .. }| match Socket::new(incoming) {
                    Ok(socket) => router.accept_connection(NewConnection { socket, peer, protocol }),
                    Err(error) => debug!(%peer, %error, "a connection ended as it began"),
                },
            ));
        }
        let shutdown = shutdown.clone();
        let node = router.node().cloned();
        let readiness = move || match &node {
            _ if shutdown.is_requested() => Err("stopping"),
            Some(node) => match node.fault() {
                Some(fault) => Err(fault.message()),
                None if !node.is_open() => Err("drained"),
                None => Ok(()),
            },
            None => Ok(()),
        };
        let player_acceptor = Acceptor {
            quota: acceptor_factory.quotas.browsers.clone(),
            ..acceptor_factory.acceptor(Listener::Http)
        };
        let admin_acceptor = Acceptor {
            listener: "admin",
            quota: acceptor_factory.quotas.operators.clone(),
            proxies: TrustedProxies::default(),
            tls: None,
            simulated_network: None,
            ..acceptor_factory.acceptor(Listener::Http)
        };
        for (socket, acceptor, routes) in [
            (
                http,
                player_acceptor,
                web::player_routes(acceptor_factory.site(router.clone()), readiness.clone()),
            ),
            (admin, admin_acceptor, web::admin_routes(operator.clone(), readiness)),
        ] {
            let timeout = acceptor.timeout;
            let accept_connection =
                move |incoming| drop(tokio::spawn(web::serve(incoming, routes.clone(), timeout)));
            tokio::spawn(acceptor.serve(AsyncListener::from_std(socket)?, accept_connection));
        }
        if let Some(certificate) = acceptor_factory.certificate.clone() {
            tasks.spawn(certificate.reload_on_change());
        }
        let Addresses { http, tcp, admin, l2unity, zelands } = addresses;
        let l2unity = l2unity.map(display);
        let zelands = zelands.map(display);
        let tls = acceptor_factory.certificate.is_some();
        let node = config.cluster.as_ref().map(|cluster| &cluster.node);
        info!(world = router.running_world().world().name, %http, %tcp, %admin, l2unity, zelands, tls, node, "ready");
        Ok(tasks)
    }
}

impl AcceptorFactory {
    fn new(config: &Config, world: &World) -> Result<Self, ServeError> {
        if !config.proxy_protocol.is_empty() && config.trusted_proxies.is_empty() {
            return Err(ServeError::Config(
                "--proxy-protocol needs a --trusted-proxy to take it from".into(),
            ));
        }
        let certificate = config.tls.as_ref().map(|tls| Certificate::load(&tls.certificate, &tls.key));
        let certificate = certificate.transpose().map_err(ServeError::Config)?;
        let threads = u64::from(config.threads.get()) + world.zone_settings.threads.len() as u64;
        let proxies = TrustedProxies(config.trusted_proxies.clone());
        Ok(Self {
            quotas: Quotas::new(&world.limits, &proxies, net::raise_file_limit(), threads).into(),
            certificate,
            proxies,
            proxy_protocol: config.proxy_protocol.clone(),
            simulated_network: config.simulated_network,
            timeout: Duration::from_secs(world.limits.login_s.into()),
        })
    }

    /// An acceptor with the players' quota, whose refusals are HTTP responses.
    fn acceptor(&self, listener: Listener) -> Acceptor {
        let supports_tls = matches!(listener, Listener::Tcp | Listener::Http);
        Acceptor {
            listener: "http",
            quota: self.quotas.players.clone(),
            refusal_quota: self.quotas.refusals.clone(),
            proxies: self.proxies_if(self.proxy_protocol.contains(&listener)),
            tls: self.certificate.clone().filter(|_| supports_tls).map(Certificate::acceptor),
            simulated_network: self.simulated_network,
            timeout: self.timeout,
            encode_refusal: Box::new(web::too_many_requests),
        }
    }

    fn site(&self, router: Router) -> web::PlayerRoutesState {
        let world_source = router.clone();
        web::PlayerRoutesState {
            world: Arc::new(move || world_source.running_world().world()),
            quotas: self.quotas.clone(),
            // A proxy that speaks PROXY does not read HTTP, so `X-Forwarded-For` would be the client's own.
            proxies: self.proxies_if(!self.proxy_protocol.contains(&Listener::Http)),
            accept_connection: Arc::new(move |connection| router.accept_connection(connection)),
        }
    }

    fn proxies_if(&self, are_trusted: bool) -> TrustedProxies {
        if are_trusted { self.proxies.clone() } else { TrustedProxies::default() }
    }
}

fn bind(listener: &'static str, address: &mut SocketAddr) -> Result<TcpListener, ServeError> {
    let asked = *address;
    let failed = |cause| ServeError::Listen { listener, address: asked, cause };
    let socket = net::listen(asked).map_err(failed)?;
    *address = socket.local_addr().map_err(failed)?;
    Ok(socket)
}

fn warn_of_exposure(Addresses { http, tcp, l2unity, zelands, .. }: Addresses, config: &Config) {
    let is_plaintext = config.tls.is_none() && config.trusted_proxies.is_empty();
    for (listener, address, risk) in [
        ("l2unity", l2unity, "it has no passwords, so whoever knows a name can play that character"),
        (
            "zelands",
            zelands,
            "it has no passwords or TLS, so whoever overhears a client id can play that character",
        ),
        ("tcp", is_plaintext.then_some(tcp), "it has no TLS, so passwords can be overheard"),
        ("http", is_plaintext.then_some(http), "it has no TLS, so passwords can be overheard"),
    ] {
        if let Some(address) = address.filter(|address| !address.ip().to_canonical().is_loopback()) {
            warn!(listener, %address, risk, "a listener is open beyond loopback");
        }
    }
}
