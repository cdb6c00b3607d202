//! Imports point down the table in `docs/architecture.md`, and no two modules import each other.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// The modules of the library, from the top down. The command line is a crate of its own.
const LAYERS: &[&[&str]] = &[
    &["sim", "fuzz"],
    &["client"],
    &["server"],
    &["web"],
    &["admin"],
    &["actors", "cluster"],
    &["auth"],
    &["store"],
    &["session"],
    &["net", "protocol"],
    &["zone", "view", "jobs"],
    &["content"],
    &["script"],
    &["rules"],
    &["nav"],
    &["model", "clock", "endpoint", "spelling", "world_path"],
];

/// Imports that point down, and are forbidden all the same.
const FORBIDDEN: &[(&str, &[&str])] = &[
    ("client", &["server", "web", "admin", "actors", "cluster", "auth", "store", "session", "zone"]),
    ("web", &["zone"]),
    ("store", &["net", "protocol", "rules", "content", "zone"]),
    ("net", &["zone"]),
    ("protocol", &["zone"]),
];

/// Each module that another imports, with a file that does.
type Imports = BTreeMap<(String, String), PathBuf>;

#[test]
fn imports_point_down_and_no_two_modules_import_each_other() {
    assert_eq!(violations(&imports_under("src".as_ref())), [""; 0]);
}

#[test]
fn an_import_that_points_up_is_found_in_any_form() {
    let root = tempfile::tempdir().unwrap();
    fs::create_dir(root.path().join("zone")).unwrap();
    for (file, text) in [
        ("lib.rs", "mod zone;\npub use self::server::{Config, Server};"),
        (
            "zone/mod.rs",
            "use crate::{model::{Entity, web}, store::Store};\nfn start() { crate::Server::start() }",
        ),
        (
            "zone/pace.rs",
            "// crate::admin\nuse crate::view::Table;\n#[cfg(test)]\nmod tests {\n    use crate::sim;\n}\n",
        ),
        ("view.rs", "use super::zone;"),
    ] {
        fs::write(root.path().join(file), text).unwrap();
    }
    let violations = violations(&imports_under(root.path()));
    let found: Vec<_> = violations.iter().map(|fault| fault.split(", in ").next().unwrap()).collect();
    assert_eq!(found, ["view and zone import each other", "zone imports server", "zone imports store"]);
}

fn violations(imports: &Imports) -> Vec<String> {
    let layer = |module: &str| {
        let found = LAYERS.iter().position(|layer| layer.contains(&module));
        found.unwrap_or_else(|| panic!("the module {module} is in no layer"))
    };
    let mut violations = Vec::new();
    for ((from, to), file) in imports {
        let is_forbidden =
            FORBIDDEN.iter().any(|(module, unknown)| module == from && unknown.contains(&&**to));
        let is_at_the_bottom = layer(from) == LAYERS.len() - 1;
        if layer(to) < layer(from) || is_forbidden || is_at_the_bottom {
            violations.push(format!("{from} imports {to}, in {}", file.display()));
        } else if from < to && imports.contains_key(&(to.clone(), from.clone())) {
            violations.push(format!("{from} and {to} import each other, in {}", file.display()));
        }
    }
    violations
}

/// Tests are left out, since they may use any module.
fn imports_under(root: &Path) -> Imports {
    let re_exports = re_exports(&code_of(&root.join("lib.rs")));
    let mut imports = Imports::new();
    for file in source_files(root) {
        let inner = file.strip_prefix(root).unwrap().with_extension("");
        let mut path: Vec<_> = inner.iter().map(|part| part.to_str().unwrap()).collect();
        path.retain(|part| *part != "mod");
        if ["lib", "main", "cli"].contains(&path[0]) || path.contains(&"tests") {
            continue;
        }
        let code = code_of(&file);
        let by_way_of_parents = "super::".repeat(path.len());
        let paths = ["crate::", &by_way_of_parents].into_iter().flat_map(|root| code.split(root).skip(1));
        for name in paths.flat_map(first_names) {
            let module = re_exports.get(&name).unwrap_or(&name);
            if module != path[0] {
                imports.entry((path[0].into(), module.clone())).or_insert(file.clone());
            }
        }
    }
    imports
}

/// The module behind each name that the crate's root re-exports.
fn re_exports(root: &str) -> BTreeMap<String, String> {
    let mut modules = BTreeMap::new();
    for statement in root.split("pub use self::").skip(1) {
        let (statement, _) = statement.split_once(';').unwrap();
        let (module, rest) = statement.split_once("::").unwrap();
        for item in rest.split(',') {
            let name = item.rsplit(|letter| !is_in_name(letter)).find(|word| !word.is_empty());
            modules.extend(name.map(|name| (name.to_owned(), module.to_owned())));
        }
    }
    modules
}

/// The first name of the path that `text` begins with, or of each path in a group like `{a::b, c}`.
fn first_names(text: &str) -> BTreeSet<String> {
    let first_name =
        |path: &str| path.trim_start().chars().take_while(|letter| is_in_name(*letter)).collect();
    let mut names = BTreeSet::from([first_name(text)]);
    let mut depth = 0;
    for (at, letter) in text.char_indices() {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        if depth <= 0 {
            break;
        } else if depth == 1 && matches!(letter, '{' | ',') {
            names.insert(first_name(&text[at + 1..]));
        }
    }
    names.remove("");
    names
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// A file's text without its comments, and without the module of tests that it ends with.
fn code_of(file: &Path) -> String {
    let text = fs::read_to_string(file).unwrap();
    let lines = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    lines.take_while(|line| *line != "mod tests {").collect::<Vec<_>>().join("\n")
}

fn source_files(directory: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(directory).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(source_files(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.push(path);
        }
    }
    files
}
