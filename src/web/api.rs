//! `/api/`: `GET /api/TOPIC?q=TEXT` looks something up, and `POST /api/actions` does something.

use axum::extract::rejection::JsonRejection;
use axum::extract::{self, Path, Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use serde::Deserialize;
use serde_json::json;

use super::foreign_origin;
use crate::admin::{Action, Operator, OperatorError, Query, QueryResult};

/// The name of the admin token that came with a request.
#[derive(Clone)]
struct TokenName(String);

#[derive(Deserialize)]
struct SearchParams {
    #[serde(default)]
    q: String,
}

pub fn routes(operator: Operator) -> Router {
    Router::new()
        .route("/actions", post(perform))
        .route("/{topic}", get(query))
        .fallback(async || not_found())
        .layer(middleware::from_fn_with_state(operator.clone(), authorize))
        .with_state(operator)
}

/// Middleware that requires an admin token, and refuses pages of other origins.
async fn authorize(State(operator): State<Operator>, mut request: Request, next: Next) -> Response {
    let token = request.headers().get(header::AUTHORIZATION).and_then(|it| {
        let (scheme, token) = it.to_str().ok()?.split_once(' ')?;
        scheme.eq_ignore_ascii_case("Bearer").then_some(token)
    });
    let Some(name) = token.and_then(|token| operator.name_of_token(token.trim())) else {
        let refusal = error_response(StatusCode::UNAUTHORIZED, "this needs a valid admin token");
        return ([(header::WWW_AUTHENTICATE, "Bearer")], refusal).into_response();
    };
    if foreign_origin(request.headers()).is_some() {
        return error_response(StatusCode::FORBIDDEN, "a page from another origin cannot use this");
    }
    request.extensions_mut().insert(TokenName(name));
    ([(header::CACHE_CONTROL, "no-store")], next.run(request).await).into_response()
}

async fn perform(
    State(operator): State<Operator>,
    Extension(TokenName(issuer)): Extension<TokenName>,
    body: Result<Json<Action>, JsonRejection>,
) -> Response {
    match body {
        Ok(Json(action)) => {
            run_blocking(move || {
                Ok(Json(json!({ "result": operator.perform(&issuer, action)?.unwrap_or_default() }))
                    .into_response())
            })
            .await
        }
        Err(rejection) => error_response(StatusCode::BAD_REQUEST, &rejection.body_text()),
    }
}

async fn query(
    State(operator): State<Operator>,
    Extension(TokenName(issuer)): Extension<TokenName>,
    Path(topic): Path<String>,
    extract::Query(SearchParams { q }): extract::Query<SearchParams>,
) -> Response {
    let Ok(query) = serde_json::from_value::<Query>(json!({ "topic": topic, "q": q })) else {
        return not_found();
    };
    run_blocking(move || {
        Ok(match operator.query(&issuer, query)? {
            QueryResult::Json(value) => Json(value).into_response(),
            QueryResult::Text(text) => text.into_response(),
            QueryResult::Bytes(bytes) => bytes.into_response(),
        })
    })
    .await
}

/// Runs an operator's call off the thread that serves HTTP, because such calls wait for the disk.
async fn run_blocking(call: impl FnOnce() -> Result<Response, OperatorError> + Send + 'static) -> Response {
    let outcome = match tokio::task::spawn_blocking(call).await {
        Err(error) if error.is_panic() => {
            return error_response(StatusCode::INTERNAL_SERVER_ERROR, &error.to_string());
        }
        joined => joined.unwrap_or(Err(OperatorError::Stopped)),
    };
    match outcome {
        Ok(response) => response,
        Err(OperatorError::Invalid(cause)) => error_response(StatusCode::BAD_REQUEST, &cause),
        Err(error) => error_response(StatusCode::SERVICE_UNAVAILABLE, &error.to_string()),
    }
}

fn error_response(status: StatusCode, error: &str) -> Response {
    (status, Json(json!({ "error": error }))).into_response()
}

fn not_found() -> Response {
    error_response(StatusCode::NOT_FOUND, "there is no such route")
}
