//! Turns Luau's errors into messages for a script's author, with a file and a line.

use mlua::{Error, Lua};

use super::freeze::FROZEN_VARIABLE_ERROR;
use super::standard_modules;

/// The name that `library.luau` has in errors.
pub const LIBRARY_CHUNK: &str = "[library]";

const MAX_STACK_LINES: usize = 16;
/// The folders of a world that hold Luau.
const FOLDERS: [&str; 2] = ["scripts/", "tests/"];

/// A file, and a line of it.
pub type Location = (String, usize);

/// Why a script was stopped, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub file: String,
    pub line: usize,
    pub message: String,
    /// The calls that were under way in the world's files, the innermost first.
    pub stack: Vec<Location>,
}

impl Fault {
    pub fn new((file, line): Location, message: String) -> Self {
        Self { file, line, message, stack: Vec::new() }
    }

    /// Locates and explains an error. `start` is where the script begins, and is used for an error with no location.
    pub fn from_error(error: &Error, start: &Location) -> Self {
        let text = message_of(error);
        let traced = || split_location(&error.to_string()).map(|(at, _)| at);
        let ((file, line), message) =
            own_location(&text).unwrap_or_else(|| (traced().unwrap_or(start.clone()), &text));
        Self { file, line, message: explain(message), stack: traceback(error) }
    }
}

/// The lines of the world's files that an error's traceback names.
fn traceback(error: &Error) -> Vec<Location> {
    let text = error.to_string();
    let frames = text.rsplit_once("stack traceback:").map_or("", |(_, frames)| frames);
    frames.lines().filter_map(split_location).map(|(at, _)| at).take(MAX_STACK_LINES).collect()
}

/// The innermost line of a script that is running.
pub fn current_location(lua: &Lua) -> Option<Location> {
    frames(lua).next()
}

/// The innermost line that is running outside the standard modules, which is the line that a world's author can change.
pub fn authors_location(lua: &Lua) -> Option<Location> {
    frames(lua)
        .find(|(file, _)| !file.starts_with(standard_modules::FOLDER))
        .or_else(|| current_location(lua))
}

/// The line of each call that is under way in a world's files, the innermost first.
pub fn stack(lua: &Lua) -> Vec<Location> {
    frames(lua).take(MAX_STACK_LINES).collect()
}

fn frames(lua: &Lua) -> impl Iterator<Item = Location> {
    let at = |frame: &mlua::Debug<'_>| Some((frame.source().short_src?.into_owned(), frame.current_line()?));
    (0..)
        .map_while(move |level| lua.inspect_stack(level, at))
        .flatten()
        .filter(|(file, _)| is_world_file(file))
}

fn is_world_file(path: &str) -> bool {
    FOLDERS.iter().any(|folder| path.starts_with(folder))
}

/// Shortens an error message, and adds advice for the most common mistakes.
fn explain(message: &str) -> String {
    const NO_STATE: &str = "globals, libraries and all that the files made as they loaded are constant in a hook, \
        because each thread has its own copy. Keep state with an entity's `get` and `set`, or change a `table.clone`";
    const ADVICE: [(&str, &str); 6] = [
        ("bad argument `self`", "call a method with a colon, like `player:give(…)`"),
        ("of Entity", "marchland.luau lists the methods"),
        ("index Entity with", "an entity's fields can only be read, and marchland.luau lists them"),
        ("readonly table", NO_STATE),
        (FROZEN_VARIABLE_ERROR, NO_STATE),
        ("no longer in sight", "an entity is good only during the hook that it was given to"),
    ];
    let shortened: String = message.chars().take(500).collect();
    match ADVICE.iter().find(|(sign, _)| message.contains(sign)) {
        Some((_, advice)) => format!("{shortened}; {advice}"),
        None => shortened,
    }
}

/// The innermost error of a chain of callbacks.
pub fn cause(error: &Error) -> &Error {
    if let Error::CallbackError { cause: inner, .. } = error { cause(inner) } else { error }
}

/// An error's message, without a traceback.
pub fn message_of(error: &Error) -> String {
    let text = match cause(error) {
        Error::RuntimeError(text) => text.clone(),
        other => other.to_string(),
    };
    without_library_location(text.split("\nstack traceback").next().unwrap_or_default()).to_owned()
}

/// Strips a leading location in `library.luau`, which means nothing to a script's author.
pub fn without_library_location(text: &str) -> &str {
    text.strip_prefix(LIBRARY_CHUNK)
        .and_then(|rest| rest.split_once(": "))
        .map_or(text, |(_, message)| message)
}

/// The location that a message starts with, and the rest of the message.
pub fn own_location(text: &str) -> Option<(Location, &str)> {
    split_location(text).filter(|_| is_world_file(text))
}

/// The first location like `scripts/….luau:LINE` in `text`, and what follows it.
fn split_location(text: &str) -> Option<(Location, &str)> {
    let (before, rest) = text.split_once(".luau:")?;
    let last_line = before.rsplit('\n').next()?;
    let stem = &last_line[FOLDERS.iter().filter_map(|folder| last_line.find(folder)).min()?..];
    let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let line = rest[..rest.len() - after.len()].parse().ok()?;
    Some(((format!("{stem}.luau"), line), after.trim_start_matches([':', ' '])))
}
