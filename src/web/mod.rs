//! The HTTP routes.

mod game;
mod websocket;

use std::sync::Arc;

use axum::Router;
use axum::http::StatusCode;
use axum::routing::get;

use crate::content::World;
use crate::net::Connection;

/// What the players' routes need.
#[derive(Clone)]
pub struct Site {
    pub world: Arc<World>,
    pub admit: Arc<dyn Fn(Connection) + Send + Sync>,
}

/// The routes of the players' port.
pub fn public(site: Site, is_ready: impl Fn() -> bool + Clone + Send + Sync + 'static) -> Router {
    Router::new()
        .route("/ws", get(websocket::upgrade))
        .route("/world", get(game::world))
        .route("/terrain/{map}/{column}/{row}", get(game::terrain))
        .with_state(site)
        .merge(probes(is_ready))
        .fallback(get(game::file))
}

/// The routes of the operators' port.
pub fn admin(is_ready: impl Fn() -> bool + Clone + Send + Sync + 'static) -> Router {
    probes(is_ready)
}

fn probes(is_ready: impl Fn() -> bool + Clone + Send + Sync + 'static) -> Router {
    let readiness = async move || {
        if is_ready() { (StatusCode::OK, "ready\n") } else { (StatusCode::SERVICE_UNAVAILABLE, "stopping\n") }
    };
    Router::new().route("/healthz", get(async || "ok\n")).route("/readyz", get(readiness))
}
