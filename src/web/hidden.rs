//! Keeps hidden files, such as `.env` and `.git/config`, from being served or listed.

use std::path::{Component, Path, PathBuf};

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use percent_encoding::percent_decode_str;

/// Middleware that answers for a hidden file of `folder` as if it did not exist.
pub async fn block_hidden_files(State(folder): State<PathBuf>, request: Request, next: Next) -> Response {
    let path = percent_decode_str(request.uri().path()).decode_utf8_lossy();
    // The file server ignores a final slash or dot, so the path must lose them here too.
    let mut path: PathBuf = Path::new(path.trim_start_matches('/')).components().collect();
    let check = tokio::task::spawn_blocking(move || {
        if !has_hidden_name(&path) && folder.join(&path).is_dir() {
            path.push("index.html");
        }
        is_hidden(&folder, &path)
    });
    match check.await {
        Ok(false) => next.run(request).await,
        Ok(true) | Err(_) => StatusCode::NOT_FOUND.into_response(),
    }
}

/// Whether `path` within `folder` is hidden, or leads to a hidden file through symbolic links.
pub fn is_hidden(folder: &Path, path: &Path) -> bool {
    if has_hidden_name(path) {
        return true;
    }
    let Ok(target) = folder.join(path).canonicalize() else { return false };
    let Ok(folder) = folder.canonicalize() else { return true };
    // The whole world may be in a hidden folder, such as `~/.local`.
    let shared = target.iter().zip(&folder).take_while(|(first, second)| first == second).count();
    // Kubernetes makes each file of a volume a link into a folder whose name begins with two dots.
    let mut names = target.iter().skip(shared).filter(|name| !name.as_encoded_bytes().starts_with(b".."));
    names.any(|name| has_hidden_name(Path::new(name)))
}

/// Whether any part of `path` begins with a dot, other than `.well-known`. A path that could leave its folder counts too.
pub fn has_hidden_name(path: &Path) -> bool {
    path.components().any(|component| match component {
        Component::Normal(name) => name.as_encoded_bytes().starts_with(b".") && name != ".well-known",
        Component::CurDir => false,
        Component::ParentDir | Component::RootDir | Component::Prefix(_) => true,
    })
}
