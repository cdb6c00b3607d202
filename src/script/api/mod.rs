//! The table that declares the API: every hook, field and method that scripts can use.
//!
//! The table is assembled from the files in `topics/`. The sandbox is built from it, and so are the Luau types and the
//! reference page. To add a method, declare and implement it in its topic's file, and then rewrite those two files with
//! `UPDATE_GENERATED=1 cargo test --lib generated_files`.

mod checks;
mod declaration;
#[cfg(test)]
pub mod generate;
pub mod handle;
mod results;
mod text;
mod topics;

use std::sync::LazyLock;

pub use self::checks::{MAX_DATA_BYTES, whole_number};
use self::declaration::{Field, Method, Topic};
pub use self::declaration::{HookDeclaration, HookMode, KeyKind};
pub use self::results::record_result;
use crate::model::Hook;

static TOPICS: LazyLock<Vec<Topic>> = LazyLock::new(topics::all);

pub fn hooks() -> impl Iterator<Item = &'static HookDeclaration> {
    TOPICS.iter().flat_map(|topic| &topic.hooks)
}

pub fn fields() -> impl Iterator<Item = &'static Field> {
    TOPICS.iter().flat_map(|topic| &topic.fields)
}

pub fn methods() -> impl Iterator<Item = &'static Method> {
    TOPICS.iter().flat_map(|topic| &topic.methods)
}

pub fn declaration_of(hook: Hook) -> &'static HookDeclaration {
    hooks().find(|declaration| declaration.hook == hook).expect("a topic declares every hook")
}
