//! The table that declares the API: every hook, field and method that scripts can use.
//!
//! The table is assembled from the files in `sections/`. The sandbox is built from it, and so are the Luau types and the
//! reference page. To add a method, declare and implement it in its section's file, and then rewrite those two files with
//! `UPDATE_GENERATED=1 cargo test --lib generated_files`.

mod checks;
mod declaration;
#[cfg(test)]
pub mod generate;
pub mod handle;
mod holder_methods;
mod query;
mod results;
mod sections;
mod text;

use std::sync::LazyLock;

pub use self::checks::{MAX_DATA_BYTES, whole_number};
use self::declaration::{Field, Method, Section};
pub use self::declaration::{HookDeclaration, HookMode, KeyKind};
pub use self::results::{ReturnedDrop, record_result};

use crate::model::Hook;

static SECTIONS: LazyLock<Vec<Section>> = LazyLock::new(sections::all);

pub fn hooks() -> impl Iterator<Item = &'static HookDeclaration> {
    SECTIONS.iter().flat_map(|section| &section.hooks)
}

pub fn fields() -> impl Iterator<Item = &'static Field> {
    SECTIONS.iter().flat_map(|section| &section.fields)
}

pub fn methods() -> impl Iterator<Item = &'static Method> {
    SECTIONS.iter().flat_map(|section| &section.methods)
}

pub fn declaration_of(hook: Hook) -> &'static HookDeclaration {
    hooks()
        .find(|declaration| declaration.hook == hook)
        .expect("a section declares every hook that scripts handle")
}

pub fn mode_of(hook: Hook) -> HookMode {
    if hook == Hook::EnterInstance { HookMode::Transaction } else { declaration_of(hook).mode }
}
