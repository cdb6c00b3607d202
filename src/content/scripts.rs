//! Reads a world's scripts, runs them once to learn their hooks, and checks the hooks against the world. Also
//! reads its tests, which are Luau too.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use toml::Spanned;

use super::abilities::{resolve_ability, resolve_effect};
use super::checker::{Checker, Span};
use super::items::resolve_item;
use super::problem::{Problem, WorldError};
use super::source::{FileKind, FileSource};
use super::world::World;
use crate::model::{Hook, next_cron_ms};
use crate::script::{
    self, ANY, API_FILE, Bytecode, Fault, KeyKind, Sandbox, Scripts, TEST_API_FILE, WORLD_API_FILE,
};

const MAX_FILES: usize = 1024;
const MAX_FOLDER_DEPTH: usize = 8;
const SCRIPT_TYPES: &str = include_str!("../../zones/starter/scripts/marchland.luau");
const TEST_TYPES: &str = include_str!("../../zones/starter/tests/marchland.luau");

type Compiler = fn(&str, &str) -> Result<Vec<u8>, Fault>;

/// Returns the scripts, and the sandbox in which they have run, if they have.
pub fn load(world: &World, checker: &mut Checker<'_>) -> (Scripts, Option<Sandbox>) {
    let errors_before = checker.error_count();
    let mut modules = BTreeMap::new();
    compile_folder("scripts", script::compile, &mut modules, checker);
    if modules.is_empty() || checker.error_count() > errors_before {
        return (Scripts::new(modules), None);
    }
    let mut scripts = Scripts::new(modules);
    let (sandbox, mut faults) = Sandbox::open(&scripts, true);
    faults.dedup();
    for fault in faults {
        report_fault(fault, checker);
    }
    for (hook, key, (file, line)) in sandbox.registrations() {
        let span = script_span(&file, line, checker);
        check_hook_key(hook, &key, &span, world, checker);
        let is_first = scripts.add_key(hook, key.clone());
        let clash = match hook {
            Hook::Talk | Hook::Interact if !is_first => "both would hear each choice",
            Hook::Call if !is_first => "a call has one answer",
            _ => continue,
        };
        let name = script::declaration_of(hook).name;
        checker.error(&span, format!("{key:?} has another `on.{name}`; {clash}, so join them in one"));
    }
    (scripts, Some(sandbox))
}

/// The place of a line of a script, which may be a standard module.
pub(super) fn script_span(file: &str, line: usize, checker: &mut Checker<'_>) -> Span {
    if let Some(text) =
        script::standard_module_source(file).filter(|_| checker.line_span(file, line).is_none())
    {
        checker.register_file(file, text.into());
    }
    checker.line_span(file, line).unwrap_or_default()
}

/// Compiles a world's tests, and passes the name of each file to `try_file`, whose faults are reported too.
pub fn load_tests(
    directory: &Path,
    mut try_file: impl FnMut(&Arc<Bytecode>, &str) -> Result<(), Fault>,
) -> Result<Arc<Bytecode>, WorldError> {
    let source = FileSource::new(Some(directory));
    let mut checker = Checker::new(&source);
    let mut modules = BTreeMap::new();
    compile_folder("tests", script::compile_uninstrumented, &mut modules, &mut checker);
    let modules = Arc::new(modules);
    if checker.error_count() == 0 {
        let mut faults: Vec<_> = modules.keys().filter_map(|file| try_file(&modules, file).err()).collect();
        faults.dedup();
        for fault in faults {
            report_fault(fault, &mut checker);
        }
    }
    // A file that is not read would be a test that never runs, so warnings are errors here.
    match checker.finish()? {
        warnings if warnings.is_empty() => Ok(modules),
        warnings => Err(WorldError(warnings)),
    }
}

/// Type-checks the scripts and the tests of the world in `directory`. Luau runs a script whatever its types, so
/// loading a world does not do this.
pub fn type_errors(directory: &Path) -> Vec<Problem> {
    let source = FileSource::new(Some(directory));
    let mut checker = Checker::new(&source);
    let mut faults = Vec::new();
    for (folder, api_file, types) in
        [("scripts", API_FILE, SCRIPT_TYPES), ("tests", TEST_API_FILE, TEST_TYPES)]
    {
        let mut sources = BTreeMap::new();
        compile_folder(folder, |_, text| Ok(text.into()), &mut sources, &mut checker);
        if !sources.is_empty() {
            sources.insert(api_file.into(), types.into());
            faults.extend(script::type_errors(&sources, api_file));
        }
    }
    let describe = |Fault { file, line, message, .. }: Fault| {
        checker.problem_at(&checker.line_span(&file, line).unwrap_or_default(), message)
    };
    faults.into_iter().map(describe).collect()
}

fn compile_folder(folder: &str, compiler: Compiler, modules: &mut Bytecode, checker: &mut Checker<'_>) {
    for name in checker.list_folder(folder).into_iter().map(|name| format!("{folder}/{name}")) {
        match name.rsplit_once('.').map(|(_, extension)| extension) {
            _ if [API_FILE, WORLD_API_FILE, TEST_API_FILE].contains(&&*name) => {}
            _ if modules.len() == MAX_FILES => {
                return checker.error_in_file(folder, format!("a world has at most {MAX_FILES} scripts"));
            }
            Some("luau") => {
                modules.extend(compile_file(&name, compiler, checker).map(|bytecode| (name, bytecode)))
            }
            Some("lua") => {
                checker.warn_in_file(&name, "this file is not read; a script's name ends in .luau")
            }
            None if name.matches('/').count() < MAX_FOLDER_DEPTH => {
                compile_folder(&name, compiler, modules, checker)
            }
            None if !checker.list_folder(&name).is_empty() => {
                checker.warn_in_file(&name, "this folder is too deep to be read")
            }
            _ => {}
        }
    }
}

fn compile_file(name: &str, compiler: Compiler, checker: &mut Checker<'_>) -> Option<Vec<u8>> {
    let text = checker.source.text(name, FileKind::Script);
    let text = text.map_err(|error| checker.error_in_file(name, format!("cannot be read: {error}"))).ok()?;
    checker.register_file(name, text.as_str().into());
    compiler(name, &text).map_err(|fault| report_fault(fault, checker)).ok()
}

fn report_fault(Fault { file, line, message, .. }: Fault, checker: &mut Checker<'_>) {
    let span = script_span(&file, line, checker);
    checker.error(&span, message);
}

/// Checks that a hook's key names something that the world has.
fn check_hook_key(hook: Hook, key: &str, span: &Span, world: &World, checker: &mut Checker<'_>) {
    let id = Spanned::new(span.clone(), key.to_owned());
    match script::declaration_of(hook).key {
        KeyKind::None => {}
        KeyKind::Npc | KeyKind::Object | KeyKind::Ability | KeyKind::AnyItem if key == ANY => {}
        KeyKind::Object => {
            _ = checker.check_reference(
                "object",
                &id,
                world.object_templates.get(key),
                world.object_templates.keys(),
            )
        }
        KeyKind::Ability => _ = resolve_ability(&world.abilities, &id, checker),
        KeyKind::Effect => _ = resolve_effect(&world.item_catalog.effects, Some(&id), checker),
        KeyKind::AnyItem => _ = resolve_item(&world.item_catalog, &id, checker),
        KeyKind::Npc => _ = checker.check_reference("NPC", &id, world.npc_ids.get(key), &world.npc_ids),
        KeyKind::Item => {
            if resolve_item(&world.item_catalog, &id, checker).is_some_and(|item| item.consumable.is_some()) {
                checker
                    .error(span, format!("the item {key:?} has a `use` of its own; keep that or this hook"));
            }
        }
        KeyKind::InstanceMap => {
            let ids = || world.instances.templates.values().map(|template| &*template.map_id);
            if checker.invalid_ids.is_empty() {
                checker.check_reference("map with instances", &id, ids().find(|id| *id == key), ids());
            }
        }
        KeyKind::Area => {
            let ids = || world.maps.all().iter().flat_map(|map| &map.trigger_areas).map(|area| &*area.id);
            // It may be on a map that could not be read.
            if checker.invalid_ids.is_empty() {
                checker.check_reference("area", &id, ids().find(|id| *id == key), ids());
            }
        }
        KeyKind::Name if key == ANY || key.contains([' ', '/', '\0']) => {
            checker.error(span, format!("the name {key:?} must be one word, with no `/`"))
        }
        KeyKind::Name => checker.check_name(span, "name", key),
        KeyKind::Cron => {
            if next_cron_ms(key, 0).is_err() {
                checker.error(
                    span,
                    format!(
                        "{key:?} names no time; a cron expression has a minute, an hour, a day, a month, a weekday \
                         and perhaps a time zone, like \"0 20 * * FRI Europe/Berlin\""
                    ),
                );
            }
        }
        KeyKind::Version if key.parse::<u32>().is_ok_and(|it| it > 0 && it.to_string() == key) => {}
        KeyKind::Version => {
            checker.error(span, format!("the version {key:?} must be a whole number above 0"))
        }
    }
}
