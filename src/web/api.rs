//! `/api/`: `GET /api/TOPIC?q=TEXT` looks something up, `POST /api/actions` does something, and
//! `POST /api/calls/NAME` runs a script.

use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::rejection::{BytesRejection, JsonRejection};
use axum::extract::{self, DefaultBodyLimit, Path, Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Semaphore;
use tokio_util::io::ReaderStream;

use super::foreign_origin;
use crate::admin::{Action, Operator, OperatorError, Query, QueryResult, TokenScope};
use crate::model::{Call, CallError, CallId, MAX_VALUE_BYTES, check_shared_key};
use crate::script::json;

/// A body can be several times as long as its value, with spaces and escapes.
const MAX_CALL_BODY_BYTES: usize = 8 * MAX_VALUE_BYTES;
/// Half of the admin port's connections, so that a busy shop cannot lock operators out.
const MAX_CALLS_UNDER_WAY: usize = 16;

/// The name of the token that came with a request.
#[derive(Clone)]
struct TokenName(String);

#[derive(Deserialize)]
struct SearchParams {
    #[serde(default)]
    q: String,
    #[serde(default)]
    table: String,
    after: Option<String>,
}

pub fn routes(operator: Operator) -> Router {
    let call_permits = Arc::new(Semaphore::new(MAX_CALLS_UNDER_WAY));
    let call = post(call)
        .layer(DefaultBodyLimit::max(MAX_CALL_BODY_BYTES))
        .layer(middleware::from_fn_with_state(call_permits, limit_calls));
    Router::new()
        .route("/actions", post(perform))
        .route("/{topic}", get(query))
        .fallback(async || not_found())
        .layer(middleware::from_fn(require_admin_scope))
        .route("/calls/{name}", call)
        .layer(middleware::from_fn_with_state(operator.clone(), authorize))
        .with_state(operator)
}

/// Middleware that requires a token, and refuses pages of other origins.
async fn authorize(State(operator): State<Operator>, mut request: Request, next: Next) -> Response {
    let token = request.headers().get(header::AUTHORIZATION).and_then(|it| {
        let (scheme, token) = it.to_str().ok()?.split_once(' ')?;
        scheme.eq_ignore_ascii_case("Bearer").then_some(token)
    });
    let Some((name, scope)) = token.and_then(|token| operator.find_token(token.trim())) else {
        let kind = if request.uri().path().starts_with("/calls/") { "call" } else { "admin" };
        let refusal = error_response(StatusCode::UNAUTHORIZED, &format!("this needs a valid {kind} token"));
        return ([(header::WWW_AUTHENTICATE, "Bearer")], refusal).into_response();
    };
    if foreign_origin(request.headers()).is_some() {
        return error_response(StatusCode::FORBIDDEN, "a page from another origin cannot use this");
    }
    request.extensions_mut().insert(TokenName(name));
    request.extensions_mut().insert(scope);
    ([(header::CACHE_CONTROL, "no-store")], next.run(request).await).into_response()
}

async fn require_admin_scope(
    Extension(scope): Extension<TokenScope>,
    request: Request,
    next: Next,
) -> Response {
    match scope {
        TokenScope::Admin => next.run(request).await,
        TokenScope::Calls => error_response(StatusCode::FORBIDDEN, "this token can only make calls"),
    }
}

/// Middleware that bounds the connections which calls hold, whether busy or idle.
async fn limit_calls(State(permits): State<Arc<Semaphore>>, request: Request, next: Next) -> Response {
    let response = match permits.try_acquire() {
        Ok(_permit) => next.run(request).await,
        Err(_) => error_response(
            StatusCode::SERVICE_UNAVAILABLE,
            &format!("{MAX_CALLS_UNDER_WAY} calls are under way; repeat this one with the same key"),
        ),
    };
    ([(header::CONNECTION, "close")], response).into_response()
}

async fn call(
    State(operator): State<Operator>,
    Extension(TokenName(issuer)): Extension<TokenName>,
    Path(name): Path<String>,
    headers: HeaderMap,
    body: Result<Bytes, BytesRejection>,
) -> Response {
    let body = match body {
        Ok(body) => body,
        Err(rejection) => return error_response(rejection.status(), &rejection.body_text()),
    };
    run_blocking(move || {
        let call = parse_call(name, &headers, &body).map_err(OperatorError::Invalid)?;
        Ok(match operator.call(&issuer, call) {
            Ok(result) => {
                let body = format!(r#"{{"result":{}}}"#, result.as_deref().unwrap_or("null"));
                ([(header::CONTENT_TYPE, "application/json")], body).into_response()
            }
            Err(error) => error_response(status_of(&error), &error.to_string()),
        })
    })
    .await
}

fn parse_call(name: String, headers: &HeaderMap, body: &[u8]) -> Result<Call, String> {
    let key = headers.get("idempotency-key").and_then(|key| key.to_str().ok());
    let key =
        key.ok_or("a call needs an Idempotency-Key header, in ASCII, so that a repeat of it is harmless")?;
    check_shared_key(key)?;
    let value = if body.is_empty() { Ok(Value::Null) } else { serde_json::from_slice(body) };
    let value = json::import(&value.map_err(|error| format!("the body is not JSON: {error}"))?)?;
    Ok(Call { id: CallId { name: name.into(), idempotency_key: key.into() }, value })
}

fn status_of(error: &CallError) -> StatusCode {
    match error {
        CallError::Unknown => StatusCode::NOT_FOUND,
        CallError::KeyReused => StatusCode::UNPROCESSABLE_ENTITY,
        CallError::Failed(_) => StatusCode::INTERNAL_SERVER_ERROR,
        CallError::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
    }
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
    extract::Query(SearchParams { q, table, after }): extract::Query<SearchParams>,
) -> Response {
    let Ok(query) =
        serde_json::from_value::<Query>(json!({ "topic": topic, "q": q, "table": table, "after": after }))
    else {
        return not_found();
    };
    run_blocking(move || {
        Ok(match operator.query(&issuer, query)? {
            QueryResult::Json(value) => Json(value).into_response(),
            QueryResult::Text(text) => text.into_response(),
            QueryResult::File(file) => {
                let body =
                    Body::from_stream(ReaderStream::with_capacity(tokio::fs::File::from_std(file), 1 << 16));
                ([(header::CONTENT_TYPE, "application/octet-stream")], body).into_response()
            }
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
