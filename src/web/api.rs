//! `/api/`: `GET /api/TOPIC?q=TEXT` looks something up, and `POST /api/actions` does something.

use axum::extract::rejection::JsonRejection;
use axum::extract::{Path, Query, Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};

use super::foreign_origin;
use crate::audit::Books;
use crate::model::Spawn;
use crate::{Action, Operator, OperatorError, backup};

/// The most lines of chat, history or reports in one answer: the latest.
const MAX_LINES: usize = 200;

#[derive(Clone)]
struct TokenName(String);

#[derive(Deserialize)]
struct Search {
    #[serde(default)]
    q: String,
}

pub fn routes(operator: Operator) -> Router {
    Router::new()
        .route("/actions", post(act))
        .route("/{topic}", get(look))
        .fallback(async || failure(StatusCode::NOT_FOUND, "there is no such route"))
        .layer(middleware::from_fn_with_state(operator.clone(), guard))
        .with_state(operator)
}

async fn guard(State(operator): State<Operator>, mut request: Request, next: Next) -> Response {
    let token = request.headers().get(header::AUTHORIZATION).and_then(|it| {
        let (scheme, token) = it.to_str().ok()?.split_once(' ')?;
        scheme.eq_ignore_ascii_case("Bearer").then_some(token)
    });
    let Some(name) = token.and_then(|token| operator.name_of_token(token.trim())) else {
        let refusal = failure(StatusCode::UNAUTHORIZED, "this needs a valid admin token");
        return ([(header::WWW_AUTHENTICATE, "Bearer")], refusal).into_response();
    };
    if foreign_origin(request.headers()).is_some() {
        return failure(StatusCode::FORBIDDEN, "a page from another origin cannot use this");
    }
    request.extensions_mut().insert(TokenName(name));
    ([(header::CACHE_CONTROL, "no-store")], next.run(request).await).into_response()
}

async fn act(
    State(operator): State<Operator>,
    Extension(TokenName(by)): Extension<TokenName>,
    body: Result<Json<Action>, JsonRejection>,
) -> Response {
    match body {
        Ok(Json(action)) => {
            answer(move || {
                Ok(Json(json!({ "result": operator.perform(&by, action)?.unwrap_or_default() }))
                    .into_response())
            })
            .await
        }
        Err(rejection) => failure(StatusCode::BAD_REQUEST, &rejection.body_text()),
    }
}

async fn look(
    State(operator): State<Operator>,
    Extension(TokenName(by)): Extension<TokenName>,
    Path(topic): Path<String>,
    Query(Search { q }): Query<Search>,
) -> Response {
    answer(move || {
        let found = match topic.as_str() {
            "overview" => operator.overview(),
            "nodes" => operator.list_nodes(),
            "players" => json!(operator.books()?.search(&q)?),
            "player" => player(&operator.books()?, &q)?,
            "history" => json!(latest(&operator.books()?.history(&q)?)),
            "chat" => json!(latest(&operator.chat(&q))),
            "spawns" => operator.books()?.spawns()?.iter().map(spawn).collect(),
            "reports" => json!(latest(&operator.books()?.reports()?)),
            "gate" => json!(operator.books()?.gate()?),
            "tokens" => json!(operator.tokens().into_keys().collect::<Vec<_>>()),
            "audit" => json!(Books::on(operator.copy()?).audit()?),
            "spawns.toml" => return Ok(export(&operator.books()?.spawns()?).into_response()),
            "backup" => {
                tracing::info!(token = by, "backup downloaded");
                return Ok(backup::encode(&operator.copy()?).into_response());
            }
            _ => return Ok(failure(StatusCode::NOT_FOUND, "there is no such route")),
        };
        Ok(Json(found).into_response())
    })
    .await
}

/// An operator's calls wait for the disk, so they are made off the thread that serves HTTP.
async fn answer(call: impl FnOnce() -> Result<Response, OperatorError> + Send + 'static) -> Response {
    let outcome = match tokio::task::spawn_blocking(call).await {
        Err(error) if error.is_panic() => {
            return failure(StatusCode::INTERNAL_SERVER_ERROR, &error.to_string());
        }
        joined => joined.unwrap_or(Err(OperatorError::Stopped)),
    };
    match outcome {
        Ok(response) => response,
        Err(OperatorError::Invalid(cause)) => failure(StatusCode::BAD_REQUEST, &cause),
        Err(error) => failure(StatusCode::SERVICE_UNAVAILABLE, &error.to_string()),
    }
}

fn failure(status: StatusCode, error: &str) -> Response {
    (status, Json(json!({ "error": error }))).into_response()
}

fn player(books: &Books, name: &str) -> Result<Value, OperatorError> {
    let profile = books
        .profile(name)?
        .ok_or_else(|| OperatorError::Invalid(format!("no character is named {name:?}")))?;
    let mut player = json!(profile);
    player["belongings"] = json!(books.belongings(name)?);
    Ok(player)
}

fn latest<T>(lines: &[T]) -> &[T] {
    &lines[lines.len().saturating_sub(MAX_LINES)..]
}

/// With the keys of `spawns.toml`, and the shortest decimals that give the same numbers.
fn spawn(Spawn { id, npc, map, position, heading, count, spread_m, respawn_s }: &Spawn) -> Value {
    let [x, y, z, heading, spread_m, respawn_s] =
        [position.x, position.y, position.z, *heading, *spread_m, *respawn_s]
            .map(|it| it.to_string().parse::<f64>().ok());
    json!({ "id": id, "npc": npc, "map": map, "at": [x, z], "y": y, "heading": heading, "count": count, "spread_m": spread_m, "respawn_s": respawn_s })
}

fn export(spawns: &[Spawn]) -> String {
    toml::to_string(&json!({ "spawns": spawns.iter().map(spawn).collect::<Vec<_>>() }))
        .expect("it has only text and finite numbers")
}
