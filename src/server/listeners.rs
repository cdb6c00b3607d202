//! The server's listening sockets, from binding them to serving on them.

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpListener as AsyncListener;
use tokio::task::JoinSet;
use tracing::field::display;
use tracing::{debug, info, warn};

use super::{Addresses, Config, Listener, Operator, ServeError};
use crate::content::World;
use crate::model::CloseReason;
use crate::net::{self, Acceptor, Certificate, Incoming, NewConnection, Proxies, Quotas, Socket};
use crate::protocol::Protocol;
use crate::web;

pub struct Listeners {
    /// With the ports that were really given.
    pub addresses: Addresses,
    http: TcpListener,
    admin: TcpListener,
    game: Vec<(Listener, Protocol, TcpListener)>,
    acceptors: Acceptors,
}

/// What the listeners' doors are made from.
struct Acceptors {
    quotas: Arc<Quotas>,
    certificate: Option<Arc<Certificate>>,
    proxies: Proxies,
    proxy_protocol: Vec<Listener>,
    timeout: Duration,
}

impl Listeners {
    pub fn bind(config: &Config, world: &World) -> Result<Self, ServeError> {
        let (acceptors, mut addresses) = (Acceptors::new(config, world)?, config.addresses);
        let (http, admin) = (bind("http", &mut addresses.http)?, bind("admin", &mut addresses.admin)?);
        let mut game = vec![(Listener::Tcp, Protocol::Native, bind("tcp", &mut addresses.tcp)?)];
        if let Some(address) = &mut addresses.l2unity {
            game.push((Listener::L2unity, Protocol::L2unity, bind("l2unity", address)?));
        }
        if let Some(address) = &mut addresses.zelands {
            game.push((Listener::Zelands, Protocol::Zelands, bind("zelands", address)?));
        }
        warn_of_exposure(addresses, config);
        Ok(Self { addresses, http, admin, game, acceptors })
    }

    /// Players are accepted until the returned tasks are dropped. HTTP is served as long as the thread runs.
    pub fn serve(self, operator: &Operator) -> io::Result<JoinSet<()>> {
        let (Self { addresses, http, admin, game, acceptors }, mut tasks) = (self, JoinSet::new());
        for (listener, protocol, socket) in game {
            let (router, world) = (operator.router.clone(), operator.world());
            let refusal = Box::new(move |limit| protocol.farewell(&CloseReason::Limit(limit), &world));
            let acceptor = Acceptor { listener: protocol.name(), refusal, ..acceptors.acceptor(listener) };
            tasks.spawn(acceptor.serve(
                AsyncListener::from_std(socket)?,
                move |incoming @ Incoming { peer, .. }| match Socket::new(incoming) {
                    Ok(socket) => router.admit(NewConnection { socket, peer, protocol }),
                    Err(error) => debug!(%peer, %error, "a connection ended as it began"),
                },
            ));
        }
        let (halt, node) = (operator.halt.clone(), operator.router.node().cloned());
        let readiness = move || match &node {
            _ if halt.is_asked() => Err("stopping"),
            Some(node) => match node.fault() {
                Some(fault) => Err(fault.message()),
                None if !node.is_open() => Err("drained"),
                None => Ok(()),
            },
            None => Ok(()),
        };
        let public =
            Acceptor { quota: acceptors.quotas.browsers.clone(), ..acceptors.acceptor(Listener::Http) };
        let (quota, proxies) = (acceptors.quotas.operators.clone(), Proxies::default());
        let private =
            Acceptor { listener: "admin", quota, proxies, tls: None, ..acceptors.acceptor(Listener::Http) };
        for (socket, acceptor, routes) in [
            (http, public, web::public(acceptors.site(operator), readiness.clone())),
            (admin, private, web::admin(operator.clone(), readiness)),
        ] {
            let timeout = acceptor.timeout;
            let admit = move |incoming| drop(tokio::spawn(web::serve(incoming, routes.clone(), timeout)));
            tokio::spawn(acceptor.serve(AsyncListener::from_std(socket)?, admit));
        }
        if let Some(certificate) = acceptors.certificate.clone() {
            tasks.spawn(certificate.keep_current());
        }
        let Addresses { http, tcp, admin, l2unity, zelands } = addresses;
        let (l2unity, zelands, tls) =
            (l2unity.map(display), zelands.map(display), acceptors.certificate.is_some());
        let node = operator.config.cluster.as_ref().map(|cluster| &cluster.node);
        info!(world = operator.world().name, %http, %tcp, %admin, l2unity, zelands, tls, node, "ready");
        Ok(tasks)
    }
}

impl Acceptors {
    fn new(config: &Config, world: &World) -> Result<Self, ServeError> {
        if !config.proxy_protocol.is_empty() && config.trusted_proxies.is_empty() {
            return Err(ServeError::Config(
                "--proxy-protocol needs a --trusted-proxy to take it from".into(),
            ));
        }
        let certificate = config.tls.as_ref().map(|tls| Certificate::load(&tls.certificate, &tls.key));
        let certificate = certificate.transpose().map_err(ServeError::Config)?;
        let threads = u64::from(config.threads.get()) + world.zoning.threads.len() as u64;
        let proxies = Proxies(config.trusted_proxies.clone());
        Ok(Self {
            quotas: Quotas::new(&world.limits, &proxies, net::raise_file_limit(), threads).into(),
            certificate,
            proxies,
            proxy_protocol: config.proxy_protocol.clone(),
            timeout: Duration::from_secs(world.limits.login_s.into()),
        })
    }

    /// One for players, which refuses in HTTP.
    fn acceptor(&self, listener: Listener) -> Acceptor {
        let is_secure = matches!(listener, Listener::Tcp | Listener::Http);
        Acceptor {
            listener: "http",
            quota: self.quotas.players.clone(),
            refusals: self.quotas.refusals.clone(),
            proxies: self.proxies_if(self.proxy_protocol.contains(&listener)),
            tls: self.certificate.clone().filter(|_| is_secure).map(Certificate::acceptor),
            timeout: self.timeout,
            refusal: Box::new(web::refusal),
        }
    }

    fn site(&self, operator: &Operator) -> web::Site {
        let (router, operator) = (operator.router.clone(), operator.clone());
        web::Site {
            world: Arc::new(move || operator.world()),
            quotas: self.quotas.clone(),
            // A proxy that speaks PROXY does not read HTTP, so the header would be the client's own.
            proxies: self.proxies_if(!self.proxy_protocol.contains(&Listener::Http)),
            admit: Arc::new(move |connection| router.admit(connection)),
        }
    }

    fn proxies_if(&self, are_heard: bool) -> Proxies {
        if are_heard { self.proxies.clone() } else { Proxies::default() }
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
    let is_bare = config.tls.is_none() && config.trusted_proxies.is_empty();
    for (listener, address, risk) in [
        ("l2unity", l2unity, "it has no passwords, so whoever knows a name can play that character"),
        (
            "zelands",
            zelands,
            "it has no passwords or TLS, so whoever overhears a client id can play that character",
        ),
        ("tcp", is_bare.then_some(tcp), "it has no TLS, so passwords can be overheard"),
        ("http", is_bare.then_some(http), "it has no TLS, so passwords can be overheard"),
    ] {
        if let Some(address) = address.filter(|address| !address.ip().to_canonical().is_loopback()) {
            warn!(listener, %address, risk, "a listener is open beyond loopback");
        }
    }
}
