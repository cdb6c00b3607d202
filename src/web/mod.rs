//! The HTTP routes.

mod api;
mod close_code;
mod hidden;
mod origin;
mod pages;
mod serving;
mod websocket;
mod world_data;

use std::sync::Arc;

use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::get;
use axum::{Router, middleware};
use tower_http::services::ServeDir;

use self::origin::foreign_origin;
pub use self::serving::{serve, too_many_requests};
use crate::admin::Operator;
use crate::content::World;
use crate::net::{NewConnection, Quotas, TrustedProxies};

/// What the players' routes need.
#[derive(Clone)]
pub struct PlayerRoutesState {
    /// Gives the content version in force.
    pub world: Arc<dyn Fn() -> Arc<World> + Send + Sync>,
    pub quotas: Arc<Quotas>,
    /// The proxies whose `X-Forwarded-For` is trusted.
    pub proxies: TrustedProxies,
    pub accept_connection: Arc<dyn Fn(NewConnection) + Send + Sync>,
}

/// The check behind `/readyz`. Its error says why no player should be sent to this server.
pub trait Readiness: Fn() -> Result<(), &'static str> + Clone + Send + Sync + 'static {}

impl<F: Fn() -> Result<(), &'static str> + Clone + Send + Sync + 'static> Readiness for F {}

/// The routes of the players' port. A world's own files go before the built-in game's.
pub fn player_routes(site: PlayerRoutesState, readiness: impl Readiness) -> Router {
    let files = match (site.world)().web_directory() {
        Some(world_web_folder) => Router::new()
            .fallback_service(ServeDir::new(&world_web_folder).fallback(get(pages::game)))
            .layer(middleware::from_fn_with_state(world_web_folder, hidden::block_hidden_files)),
        None => Router::new().fallback(get(pages::game)),
    };
    files
        .route("/ws", get(websocket::upgrade))
        .route("/world", get(world_data::world))
        .route("/terrain/{map}/{column}/{row}", get(world_data::terrain))
        .route("/art/{map}", get(world_data::art))
        .route("/art/{map}/{sheet}", get(world_data::sheet))
        .route("/art/{map}/{column}/{row}", get(world_data::tiles))
        .with_state(site)
        .merge(health_routes(readiness))
}

/// The routes of the operators' port.
pub fn admin_routes(operator: Operator, readiness: impl Readiness) -> Router {
    Router::new()
        .route("/metrics", get(async |State(operator): State<Operator>| operator.metrics()))
        .with_state(operator.clone())
        .nest_service("/api", api::routes(operator))
        .merge(health_routes(readiness))
        .fallback(get(pages::console))
}

fn health_routes(readiness: impl Readiness) -> Router {
    let readiness = async move || match readiness() {
        Ok(()) => (StatusCode::OK, "ready\n".to_owned()),
        Err(why) => (StatusCode::SERVICE_UNAVAILABLE, format!("{why}\n")),
    };
    Router::new().route("/healthz", get(async || "ok\n")).route("/readyz", get(readiness))
}
