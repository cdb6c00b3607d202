//! The server's listening sockets, from binding them to serving on them.

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;

use axum::serve::ListenerExt;
use tokio::task::JoinSet;
use tracing::info;

use super::{Addresses, Operator, ServeError};
use crate::protocol::Protocol;
use crate::{net, web};

pub struct Listeners {
    /// With the ports that were really given.
    pub addresses: Addresses,
    http: TcpListener,
    admin: TcpListener,
    game: Vec<(Protocol, TcpListener)>,
}

impl Listeners {
    pub fn bind(mut addresses: Addresses) -> Result<Self, ServeError> {
        let (http, admin) = (bind("http", &mut addresses.http)?, bind("admin", &mut addresses.admin)?);
        let mut game = vec![(Protocol::Native, bind("tcp", &mut addresses.tcp)?)];
        if let Some(address) = &mut addresses.l2unity {
            game.push((Protocol::L2unity, bind("l2unity", address)?));
        }
        Ok(Self { addresses, http, admin, game })
    }

    /// Players are accepted until the returned tasks are dropped. HTTP is served as long as the thread runs.
    pub fn serve(self, operator: &Operator) -> io::Result<JoinSet<()>> {
        let Operator { world, router, halt, .. } = operator;
        let (mut doors, Addresses { http, tcp, admin, l2unity }) = (JoinSet::new(), self.addresses);
        for (protocol, listener) in self.game {
            let (listener, router) = (tokio::net::TcpListener::from_std(listener)?, router.clone());
            doors.spawn(net::accept(listener, protocol, move |connection| router.admit(connection)));
        }
        let halt = halt.clone();
        let is_ready = move || !halt.is_asked();
        let router = router.clone();
        let site =
            web::Site { world: world.clone(), admit: Arc::new(move |connection| router.admit(connection)) };
        for (listener, routes) in [
            (self.http, web::public(site, is_ready.clone())),
            (self.admin, web::admin(operator.clone(), is_ready)),
        ] {
            let listener =
                tokio::net::TcpListener::from_std(listener)?.tap_io(|stream| drop(stream.set_nodelay(true)));
            tokio::spawn(
                axum::serve(listener, routes.into_make_service_with_connect_info::<SocketAddr>())
                    .into_future(),
            );
        }
        info!(world = world.name, %http, %tcp, %admin, l2unity = l2unity.map(tracing::field::display), "ready");
        Ok(doors)
    }
}

fn bind(listener: &'static str, address: &mut SocketAddr) -> Result<TcpListener, ServeError> {
    let asked = *address;
    let failed = |cause| ServeError::Listen { listener, address: asked, cause };
    let socket = net::listen(asked).map_err(failed)?;
    *address = socket.local_addr().map_err(failed)?;
    Ok(socket)
}
