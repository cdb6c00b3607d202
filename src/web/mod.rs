//! The HTTP routes.

use axum::Router;
use axum::http::StatusCode;
use axum::routing::get;

/// The routes of the players' port. `front_page` is plain text.
pub fn public(front_page: String, is_ready: impl Fn() -> bool + Clone + Send + Sync + 'static) -> Router {
    probes(is_ready).route("/", get(async move || front_page))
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
