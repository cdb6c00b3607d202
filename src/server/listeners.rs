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
use crate::net::{self, Certificate, Connection, Door, Proxies, Quotas, Socket, Visitor};
use crate::protocol::Protocol;
use crate::web;

pub struct Listeners {
    /// With the ports that were really given.
    pub addresses: Addresses,
    http: TcpListener,
    admin: TcpListener,
    game: Vec<(Listener, Protocol, TcpListener)>,
    doors: Doors,
}

/// What the listeners' doors are made from.
struct Doors {
    quotas: Arc<Quotas>,
    certificate: Option<Arc<Certificate>>,
    proxies: Proxies,
    proxy_protocol: Vec<Listener>,
    patience: Duration,
}

impl Listeners {
    pub fn bind(config: &Config, world: &World) -> Result<Self, ServeError> {
        let (doors, mut addresses) = (Doors::new(config, world)?, config.addresses);
        let (http, admin) = (bind("http", &mut addresses.http)?, bind("admin", &mut addresses.admin)?);
        let mut game = vec![(Listener::Tcp, Protocol::Native, bind("tcp", &mut addresses.tcp)?)];
        if let Some(address) = &mut addresses.l2unity {
            game.push((Listener::L2unity, Protocol::L2unity, bind("l2unity", address)?));
        }
        if let Some(address) = &mut addresses.zelands {
            game.push((Listener::Zelands, Protocol::Zelands, bind("zelands", address)?));
        }
        warn_of_exposure(addresses, config);
        Ok(Self { addresses, http, admin, game, doors })
    }

    /// Players are accepted until the returned tasks are dropped. HTTP is served as long as the thread runs.
    pub fn serve(self, operator: &Operator) -> io::Result<JoinSet<()>> {
        let (Self { addresses, http, admin, game, doors }, mut tasks) = (self, JoinSet::new());
        for (listener, protocol, socket) in game {
            let (router, world) = (operator.router.clone(), operator.world());
            let refusal = Box::new(move |limit| protocol.farewell(&CloseReason::Limit(limit), &world));
            let door = Door { listener: protocol.name(), refusal, ..doors.door(listener) };
            tasks.spawn(door.serve(
                AsyncListener::from_std(socket)?,
                move |visitor @ Visitor { peer, .. }| match Socket::new(visitor) {
                    Ok(socket) => router.admit(Connection { socket, peer, protocol }),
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
        let public = Door { quota: doors.quotas.browsers.clone(), ..doors.door(Listener::Http) };
        let (quota, proxies) = (doors.quotas.operators.clone(), Proxies::default());
        let private = Door { listener: "admin", quota, proxies, tls: None, ..doors.door(Listener::Http) };
        for (socket, door, routes) in [
            (http, public, web::public(doors.site(operator), readiness.clone())),
            (admin, private, web::admin(operator.clone(), readiness)),
        ] {
            let patience = door.patience;
            let admit = move |visitor| drop(tokio::spawn(web::serve(visitor, routes.clone(), patience)));
            tokio::spawn(door.serve(AsyncListener::from_std(socket)?, admit));
        }
        if let Some(certificate) = doors.certificate.clone() {
            tasks.spawn(certificate.keep_current());
        }
        let Addresses { http, tcp, admin, l2unity, zelands } = addresses;
        let (l2unity, zelands, tls) =
            (l2unity.map(display), zelands.map(display), doors.certificate.is_some());
        let node = operator.config.cluster.as_ref().map(|cluster| &cluster.node);
        info!(world = operator.world().name, %http, %tcp, %admin, l2unity, zelands, tls, node, "ready");
        Ok(tasks)
    }
}

impl Doors {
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
            patience: Duration::from_secs(world.limits.login_s.into()),
        })
    }

    /// One for players, which refuses in HTTP.
    fn door(&self, listener: Listener) -> Door {
        let is_secure = matches!(listener, Listener::Tcp | Listener::Http);
        Door {
            listener: "http",
            quota: self.quotas.players.clone(),
            refusals: self.quotas.refusals.clone(),
            proxies: self.proxies_if(self.proxy_protocol.contains(&listener)),
            tls: self.certificate.clone().filter(|_| is_secure).map(Certificate::acceptor),
            patience: self.patience,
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
