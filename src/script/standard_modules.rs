//! The standard modules, which are plain Luau built into the binary. A world's own file of the same name replaces one.

use std::sync::LazyLock;

use include_dir::{Dir, include_dir};

use super::{Bytecode, compile};

/// The folder that `@marchland/` stands for in a `require`.
pub const FOLDER: &str = "scripts/marchland/";

static SOURCES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/script/standard_modules");
static BYTECODE: LazyLock<Bytecode> = LazyLock::new(|| {
    let compiled = |(file, text): (String, _)| {
        let bytecode = compile(&file, text).expect("a test loads every standard module");
        (file, bytecode)
    };
    standard_modules().map(compiled).collect()
});

/// Each standard module's path in a world's directory, and its text.
pub fn standard_modules() -> impl Iterator<Item = (String, &'static str)> {
    SOURCES
        .files()
        .filter_map(|file| Some((format!("{FOLDER}{}", file.path().display()), file.contents_utf8()?)))
}

pub fn standard_module_source(file: &str) -> Option<&'static str> {
    SOURCES.get_file(file.strip_prefix(FOLDER)?)?.contents_utf8()
}

/// The bytecode of the standard module `file`. The first call compiles them all.
pub fn bytecode(file: &str) -> Option<&'static Vec<u8>> {
    BYTECODE.get(file)
}
