//! A world's scripts: compiled, run once to learn their hooks, and checked against the rest of it.

mod bytecode;
mod freeze;
mod hooks;
mod instrument;
mod library;
mod meter;
mod require;
mod sandbox;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use mlua::Compiler;

pub use self::meter::Fault;
pub use self::sandbox::Sandbox;
use super::checker::Checker;
use super::source::Size;
use super::world::World;
use crate::model::Hook;

/// What scripts require to reach the server. A file of this name holds only types, for editors.
const API_FILE: &str = "scripts/marchland.luau";
/// As the key of a hook about NPCs, it is all of them.
const ANY: &str = "*";
const MAX_FILES: usize = 1024;
const MAX_FOLDER_DEPTH: usize = 8;

#[derive(Debug, Default)]
pub struct Scripts {
    /// Bytecode, by the name of its file.
    modules: Arc<BTreeMap<String, Vec<u8>>>,
    keys: BTreeMap<Hook, BTreeSet<String>>,
}

impl Scripts {
    pub(super) fn load(world: &World, checker: &mut Checker<'_>) -> Self {
        let (errors_before, mut modules) = (checker.error_count(), BTreeMap::new());
        compile_folder("scripts", &mut modules, checker);
        let mut scripts = Self { modules: modules.into(), keys: BTreeMap::new() };
        if scripts.modules.is_empty() || checker.error_count() > errors_before {
            return scripts;
        }
        let (sandbox, mut faults) = Sandbox::open(&scripts, true);
        faults.dedup();
        for Fault { file, line, message } in faults {
            checker.error(&checker.line(&file, line).unwrap_or_default(), message);
        }
        for (hook, key, (file, line)) in sandbox.registrations() {
            let span = checker.line(&file, line).unwrap_or_default();
            hooks::check_key(hook, &key, &span, world, checker);
            if !scripts.keys.entry(hook).or_default().insert(key.clone()) && hook == Hook::Talk {
                checker.error(
                    &span,
                    format!(
                        "{key:?} has another `on.talk`; both would hear each choice, so join them in one"
                    ),
                );
            }
        }
        scripts
    }

    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    pub fn has(&self, hook: Hook, key: &str) -> bool {
        self.keys.get(&hook).is_some_and(|keys| keys.contains(key) || keys.contains(ANY))
    }

    pub fn keys(&self, hook: Hook) -> impl Iterator<Item = &String> {
        self.keys.get(&hook).into_iter().flatten()
    }

    /// The version that data has after every migration.
    pub fn data_version(&self) -> u32 {
        self.migrations().max().unwrap_or(0)
    }

    pub fn migration_after(&self, version: u32) -> Option<u32> {
        self.migrations().filter(|next| *next > version).min()
    }

    fn migrations(&self) -> impl Iterator<Item = u32> {
        self.keys(Hook::Migrate).filter_map(|key| key.parse().ok())
    }
}

fn compile_folder(folder: &str, modules: &mut BTreeMap<String, Vec<u8>>, checker: &mut Checker<'_>) {
    for name in checker.list(folder).into_iter().map(|name| format!("{folder}/{name}")) {
        match name.rsplit_once('.').map(|(_, extension)| extension) {
            _ if name == API_FILE => {}
            _ if modules.len() == MAX_FILES => {
                return checker.error_in(folder, format!("a world has at most {MAX_FILES} scripts"));
            }
            Some("luau") => modules.extend(compile(&name, checker).map(|bytecode| (name, bytecode))),
            Some("lua") => checker.warn_in(&name, "this file is not read; a script's name ends in .luau"),
            None if name.matches('/').count() < MAX_FOLDER_DEPTH => compile_folder(&name, modules, checker),
            None if !checker.list(&name).is_empty() => {
                checker.warn_in(&name, "this folder is too deep to be read")
            }
            _ => {}
        }
    }
}

fn compile(name: &str, checker: &mut Checker<'_>) -> Option<Vec<u8>> {
    let text = checker.source.text(name, Size::Script);
    let text = text.map_err(|error| checker.error_in(name, format!("cannot be read: {error}"))).ok()?;
    checker.register(name, text.as_str().into());
    let report = |error: mlua::Error| {
        let message =
            if let mlua::Error::SyntaxError { message, .. } = error { message } else { error.to_string() };
        let located = message.split_once(": ").and_then(|(line, rest)| Some((line.parse().ok()?, rest)));
        let (line, message) = located.unwrap_or((1, &message));
        checker.error(&checker.line(name, line).unwrap_or_default(), message);
    };
    let compiled = Compiler::new().compile(&text).map_err(report).ok()?;
    let report = |error: bytecode::Error| {
        let line = if let bytecode::Error::TooLarge { line } = error { line } else { 1 };
        checker.error(&checker.line(name, line).unwrap_or_default(), error.to_string());
    };
    instrument::instrument(&compiled).map_err(report).ok()
}
