//! Finds the file that `require` means, by Luau's rules for paths.
//!
//! A module is `name.luau` or `name/init.luau`. `./` starts in the folder that holds the module, and `@self/` inside
//! the module. A path that gives no module by those rules may also be the plain path from one file to another.
//!
//! `@marchland` is the server's module. `@marchland/` starts in `scripts/marchland/`, where the standard modules are.

use super::{API_FILE, Bytecode, standard_module_source, standard_modules};
use crate::spelling::did_you_mean;
use crate::world_path;

const MAX_PATH_BYTES: usize = 1024;

/// Returns the name of the file that `path` means in the file `from`, or a message for the script's author.
pub fn resolve(from: &str, path: &str, modules: &Bytecode, api_file: &str) -> Result<String, String> {
    if path.len() > MAX_PATH_BYTES {
        return Err(format!(
            "the path to require has {} bytes; it must have at most {MAX_PATH_BYTES}",
            path.len()
        ));
    }
    let is_script = api_file == API_FILE;
    let exists = |name: &String| {
        name == api_file || modules.contains_key(name) || is_script && standard_module_source(name).is_some()
    };
    let follow = |from: &str, rest: &str| {
        world_path::resolve(from, rest).map_err(|error| format!("{path:?} cannot be required: {error}"))
    };
    let module = from.strip_suffix("/init.luau").or(from.strip_suffix(".luau")).unwrap_or(from);
    let mut targets = Vec::new();
    if let Some(aliased) = path.strip_prefix('@') {
        let (alias, rest) = aliased.split_once(['/', '\\']).unwrap_or((aliased, ""));
        match &*alias.to_ascii_lowercase() {
            "self" => targets.push(follow(&format!("{module}/"), rest)?),
            "marchland" if rest.is_empty() => return Ok(api_file.into()),
            "marchland" => targets.push(follow(standard_modules::FOLDER, rest)?),
            _ => {
                return Err(format!(
                    "the alias `@{alias}` is not supported; start the path with `./`, `../`, `@self/` or `@marchland/`"
                ));
            }
        }
    } else {
        if path.replace('\\', "/").split('/').next().is_some_and(|first| matches!(first, "." | "..")) {
            targets.extend(follow(module, path).ok());
        }
        targets.push(follow(from, path)?);
    }
    for target in &targets {
        match &files_of(target).into_iter().filter(exists).collect::<Vec<_>>()[..] {
            [] => {}
            [file] => return Ok(file.clone()),
            files => {
                return Err(format!("{path:?} is ambiguous: it could be {}; rename one", files.join(" or ")));
            }
        }
    }
    let missing = &files_of(&targets[0])[0];
    let standard = standard_modules::standard_modules().map(|(file, _)| file).filter(|_| is_script);
    let known = modules.keys().cloned().chain([api_file.into()]).chain(standard);
    Err(format!("there is no file {missing}{}", did_you_mean(missing, known)))
}

/// The files that could hold a module.
fn files_of(target: &str) -> Vec<String> {
    if target.ends_with(".luau") {
        vec![target.into()]
    } else {
        vec![format!("{target}.luau"), format!("{target}/init.luau")]
    }
}
