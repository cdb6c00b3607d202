//! The files of the game, the console and the TypeScript client library, which are built into the binary.

use std::path::Path;

use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use include_dir::{Dir, include_dir};

use super::hidden::has_hidden_name;

static GAME: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/web/game");
static CONSOLE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/web/console");
static LIBRARY: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/sdk/typescript/src");

/// The content security policy: a page can load and run nothing but its own files.
const CSP_HEADER_VALUE: &str = "default-src 'self'; base-uri 'none'; frame-ancestors 'none'";

pub async fn game(uri: Uri) -> Response {
    match uri.path().strip_prefix("/marchland/") {
        Some(name) => serve_embedded_file(name, &[&LIBRARY]),
        None if uri.path() == "/link.js" => serve_embedded_file(uri.path(), &[&LIBRARY]),
        None => serve_embedded_file(uri.path(), &[&GAME]),
    }
}

/// Serves a file of the console, which borrows the game's icon and its helpers for building a page.
pub async fn console(uri: Uri) -> Response {
    serve_embedded_file(uri.path(), &[&CONSOLE, &GAME])
}

fn serve_embedded_file(path: &str, folders: &[&'static Dir<'static>]) -> Response {
    let name = Some(path.trim_start_matches('/')).filter(|name| !name.is_empty()).unwrap_or("index.html");
    let file = folders.iter().find_map(|folder| folder.get_file(name));
    let Some(file) = file.filter(|_| !has_hidden_name(Path::new(name))) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let content_type = match mime_guess::from_path(name).first_raw() {
        Some("text/html") => "text/html; charset=utf-8",
        guess => guess.unwrap_or("application/octet-stream"),
    };
    let headers = [
        (header::CONTENT_TYPE, content_type),
        (header::CACHE_CONTROL, "no-cache"),
        (header::CONTENT_SECURITY_POLICY, CSP_HEADER_VALUE),
    ];
    (headers, file.contents()).into_response()
}
