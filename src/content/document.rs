//! Reads TOML into the schema's types. Where serde stops at a fault, this cuts the fault out and goes on, so that
//! one run reports them all.

use std::io::ErrorKind;
use std::mem;
use std::rc::Rc;

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeArray, DeTable, DeValue, ValueDeserializer};

use super::checker::{Checker, Span};
use super::problem::{hint, nearest};
use super::source::Size;

/// Each costs another pass over the entry.
const MAX_FAULTS_PER_ENTRY: usize = 32;

pub type Value<'t> = Spanned<DeValue<'t>>;

/// Reads a file that is one entry.
pub fn whole<T: DeserializeOwned>(name: &str, checker: &mut Checker<'_>) -> Option<T> {
    with_table(name, true, checker, |table, checker| entry(table, checker)).flatten()
}

/// Reads a file that is lists of entries, and may be missing.
pub fn lists<T: Default>(
    name: &str,
    checker: &mut Checker<'_>,
    read: impl FnOnce(&mut Lists<'_, '_, '_>) -> T,
) -> T {
    let read = |value: Value<'_>, checker: &mut Checker<'_>| {
        let DeValue::Table(table) = value.into_inner() else { unreachable!("a document is a table") };
        let mut lists = Lists { table, keys: Vec::new(), checker };
        let entries = read(&mut lists);
        for key in lists.table.keys() {
            let (name, expected) = (key.get_ref(), lists.keys.join("]]` and `[["));
            let hint = hint(name, &lists.keys);
            lists
                .checker
                .error(&key.span(), format!("unknown key `{name}` in a file of `[[{expected}]]`{hint}"));
            lists.checker.has_lost_file = true;
        }
        entries
    };
    with_table(name, false, checker, read).unwrap_or_default()
}

pub struct Lists<'t, 'c, 's> {
    table: DeTable<'t>,
    keys: Vec<&'static str>,
    checker: &'c mut Checker<'s>,
}

impl Lists<'_, '_, '_> {
    pub fn take<T: DeserializeOwned>(&mut self, key: &'static str) -> Vec<T> {
        self.keys.push(key);
        let Some(value) = self.table.remove(key) else { return Vec::new() };
        match (value.span(), value.into_inner()) {
            (_, DeValue::Array(list)) => list.into_iter().filter_map(|it| entry(it, self.checker)).collect(),
            (span, _) => {
                self.checker.error(&span, format!("`{key}` is a list: begin each entry with `[[{key}]]`"));
                self.checker.has_lost_file = true;
                Vec::new()
            }
        }
    }
}

fn with_table<T>(
    name: &str,
    is_required: bool,
    checker: &mut Checker<'_>,
    read: impl FnOnce(Value<'_>, &mut Checker<'_>) -> T,
) -> Option<T> {
    let text: Rc<str> = match checker.source.text(name, Size::Document) {
        Ok(text) => text.into(),
        Err(error) if error.kind() == ErrorKind::NotFound && !is_required => return None,
        Err(error) => {
            checker.error_in(name, format!("cannot be read: {error}"));
            checker.has_lost_file = true;
            return None;
        }
    };
    let start = checker.register(name, text.clone());
    let (table, mut errors) = DeTable::parse_recoverable(&text);
    if errors.is_empty() {
        return Some(read(shifted(Spanned::new(0..0, DeValue::Table(table.into_inner())), start), checker));
    }
    // What the parser finds in the rest of a broken line is only an echo.
    let at = |error: &toml::de::Error| error.span().unwrap_or_default().start;
    errors.sort_by_key(at);
    errors.dedup_by(|later, first| text.get(at(first)..at(later)).is_some_and(|gap| !gap.contains('\n')));
    errors.iter().for_each(|error| checker.error(&(start + at(error)..start + at(error)), error.message()));
    checker.has_lost_file = true;
    None
}

/// The parser allows 80 levels, which bounds this recursion.
fn shifted(value: Value<'_>, by: usize) -> Value<'_> {
    let shift = |span: Span| span.start + by..span.end + by;
    let (span, value) = (shift(value.span()), value.into_inner());
    let value = match value {
        DeValue::Array(list) => DeValue::Array(list.into_iter().map(|it| shifted(it, by)).collect()),
        DeValue::Table(table) => {
            let pairs = table
                .into_iter()
                .map(|(key, it)| (Spanned::new(shift(key.span()), key.into_inner()), shifted(it, by)));
            DeValue::Table(pairs.collect())
        }
        scalar => scalar,
    };
    Spanned::new(span, value)
}

/// `None` if too little of it is sound.
pub fn entry<T: DeserializeOwned>(mut value: Value<'_>, checker: &mut Checker<'_>) -> Option<T> {
    // Keys that are missing only because they were misspelt, or have been cut.
    let mut excused: Vec<String> = Vec::new();
    for _ in 0..MAX_FAULTS_PER_ENTRY {
        let error = match T::deserialize(ValueDeserializer::from(value.clone())) {
            Ok(entry) => return Some(entry),
            Err(error) => error,
        };
        let (span, message) = (error.span().unwrap_or(value.span()), error.message());
        let names: Vec<_> = message.split('`').skip(1).step_by(2).collect();
        let cut = cut(value.get_mut(), &span, checker);
        let key = if let Cut::Key(key) = &cut { key.as_str() } else { "" };
        match names[..] {
            [missing] if message.starts_with("missing field") => {
                if !excused.iter().any(|key| key == missing) {
                    checker.error(&span, format!("`{missing}` is missing"));
                }
            }
            [wrong, ref known @ ..] if message.starts_with("unknown ") => {
                excused.extend(nearest(wrong, known).map(ToString::to_string));
                let advice = Some(hint(wrong, known)).filter(|hint| !hint.is_empty());
                let advice = advice.unwrap_or_else(|| format!("; it must be one of {}", known.join(", ")));
                let what = if message.starts_with("unknown field") { "key" } else { key };
                checker.error(&span, format!("unknown {what} `{wrong}`{advice}"));
            }
            _ if key.is_empty() => checker.error(&span, plain(message)),
            _ => checker.error(&span, format!("`{key}`: {}", plain(message))),
        }
        match cut {
            Cut::Key(key) => {
                damage(&value, checker);
                excused.push(key);
            }
            Cut::Entry => {}
            Cut::Nothing | Cut::Part => break,
        }
    }
    checker.lost_ids.extend(id_of(&value));
    None
}

enum Cut {
    Nothing,
    Key(String),
    Entry,
    /// A value inside a list, without which the list would mean something else.
    Part,
}

/// Removes the innermost key, or entry of a list, that is at `span`.
fn cut(value: &mut DeValue<'_>, span: &Span, checker: &mut Checker<'_>) -> Cut {
    match value {
        DeValue::Table(table) => {
            let mut found = None;
            for (key, child) in table.iter_mut() {
                match cut(child.get_mut(), span, checker) {
                    Cut::Nothing if key.span() != *span && child.span() != *span => {}
                    Cut::Nothing | Cut::Part => found = Some(key.get_ref().to_string()),
                    deeper => return deeper,
                }
            }
            found.inspect(|key| drop(table.remove(key.as_str()))).map_or(Cut::Nothing, Cut::Key)
        }
        DeValue::Array(list) => {
            for (index, child) in list.iter_mut().enumerate() {
                match cut(child.get_mut(), span, checker) {
                    Cut::Nothing if child.span() != *span => {}
                    Cut::Nothing if child.get_ref().is_table() => {
                        checker.lost_ids.extend(id_of(child));
                        let rest = mem::replace(list, DeArray::from_iter([]))
                            .into_iter()
                            .enumerate()
                            .filter(|(at, _)| *at != index);
                        *list = rest.map(|(_, entry)| entry).collect();
                        return Cut::Entry;
                    }
                    Cut::Nothing => return Cut::Part,
                    deeper => {
                        damage(child, checker);
                        return deeper;
                    }
                }
            }
            Cut::Nothing
        }
        _ => Cut::Nothing,
    }
}

fn id_of(entry: &Value<'_>) -> Option<String> {
    entry.get_ref().get("id")?.get_ref().as_str().map(String::from)
}

fn damage(entry: &Value<'_>, checker: &mut Checker<'_>) {
    let values = entry.get_ref().as_table().into_iter().flat_map(|table| table.values());
    // A list begins where its first entry does, which may be sound.
    let parts = values.filter(|value| !value.get_ref().is_array()).chain([entry]);
    checker.damaged.starts.extend(parts.map(|part| part.span().start));
    checker.damaged.ids.extend(id_of(entry));
}

/// serde's message, for someone who does not write Rust.
fn plain(message: &str) -> String {
    let Some((found, expected)) = message.rsplit_once(", expected ") else { return message.into() };
    let expected = match expected {
        "u32" | "u64" | "usize" => "a whole number, 0 or more",
        "i32" => "a whole number",
        "f32" | "f64" => "a number",
        "a string" => "text in quotes",
        "a sequence" => "a list in [ ]",
        "an array of length 2" => "a list of two",
        "a sequence of 2 f32 values" => "a list of two numbers",
        "a sequence of 3 f32 values" => "a list of three numbers",
        other if other == "a map" || other.starts_with("struct ") => "a table in { }",
        other => other,
    };
    format!("found {}; it must be {expected}", found.split_once(": ").map_or(found, |(_, found)| found))
}
