//! Reads TOML into the schema's types. serde stops at the first error, so this module removes the faulty value and
//! tries again. One run then reports every error.

use std::io::ErrorKind;
use std::mem;
use std::rc::Rc;

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeArray, DeTable, DeValue, ValueDeserializer};

use super::checker::{Checker, Span};
use super::memory::{ENTRY_BYTES, VALUE_BYTES};
use super::source::FileKind;
use crate::spelling::{closest_name, did_you_mean};

/// The most errors reported for one entry. Each error costs another pass over the entry.
const MAX_ERRORS_PER_ENTRY: usize = 32;
const TARGET_PART_BYTES: usize = 1 << 18;
const MAX_PART_MIB: usize = 4;
const MAX_PART_TABLE_OPENERS: usize = 250_000;

pub type Value<'t> = Spanned<DeValue<'t>>;

/// Reads a file that is one entry.
pub fn read_single_entry<T: DeserializeOwned>(name: &str, checker: &mut Checker<'_>) -> Option<T> {
    let (text, start) = read_file(name, true, checker)?;
    let table = parse_part(&text, start, checker)?;
    deserialize_entry(Spanned::new(start..start, DeValue::Table(table)), checker)
}

/// Reads a file that is lists of entries, and may be missing. `visit_part` is called for each part of it, in order.
pub fn read_lists(
    name: &str,
    checker: &mut Checker<'_>,
    mut visit_part: impl FnMut(&mut EntryLists<'_, '_, '_>),
) {
    let Some((text, mut start)) = read_file(name, false, checker) else { return };
    let mut rest = &*text;
    while !rest.is_empty() && !checker.source.memory.is_exceeded() {
        let (part, after) = rest.split_at(part_length(rest));
        if let Some(table) = parse_part(part, start, checker) {
            let mut lists = EntryLists { table, known_keys: Vec::new(), checker };
            visit_part(&mut lists);
            lists.report_unknown_keys();
        }
        start += part.len();
        rest = after;
    }
}

/// The lists in one part of a file.
pub struct EntryLists<'t, 'c, 's> {
    table: DeTable<'t>,
    known_keys: Vec<&'static str>,
    checker: &'c mut Checker<'s>,
}

impl EntryLists<'_, '_, '_> {
    /// Adds the valid entries of the list `key` to `entries`.
    pub fn take<T: DeserializeOwned>(&mut self, key: &'static str, entries: &mut Vec<T>) {
        self.known_keys.push(key);
        let Some(value) = self.table.remove(key) else { return };
        let span = value.span();
        if let DeValue::Array(list) = value.into_inner() {
            entries.extend(list.into_iter().filter_map(|it| deserialize_entry(it, self.checker)));
        } else {
            self.checker.error(&span, format!("`{key}` is a list: begin each entry with `[[{key}]]`"));
            self.checker.has_unreadable_file = true;
        }
    }

    fn report_unknown_keys(self) {
        let expected = self.known_keys.join("]]` and `[[");
        for key in self.table.keys() {
            let name = key.get_ref();
            let hint = did_you_mean(name, &self.known_keys);
            self.checker
                .error(&key.span(), format!("unknown key `{name}` in a file of `[[{expected}]]`{hint}"));
            self.checker.has_unreadable_file = true;
        }
    }
}

/// A file's text, and its start offset among all the files that the checker has read.
fn read_file(name: &str, is_required: bool, checker: &mut Checker<'_>) -> Option<(Rc<str>, usize)> {
    match checker.source.text(name, FileKind::Table) {
        Ok(text) => {
            let text = Rc::<str>::from(text);
            let start = checker.register_file(name, text.clone());
            Some((text, start))
        }
        Err(error) if error.kind() == ErrorKind::NotFound && !is_required => None,
        Err(error) => {
            checker.error_in_file(name, format!("cannot be read: {error}"));
            checker.has_unreadable_file = true;
            None
        }
    }
}

/// The length of the first part of `text`. Parsed TOML takes many times the memory of its text, so a long file is
/// parsed in parts. A part ends before a line such as `[[npcs]]`, so that the next part is a document too.
fn part_length(text: &str) -> usize {
    let mut length = 0;
    for line in text.split_inclusive('\n') {
        if length >= TARGET_PART_BYTES && is_entry_header(line) {
            break;
        }
        length += line.len();
    }
    length
}

fn is_entry_header(line: &str) -> bool {
    let header = line.trim_start().strip_prefix("[[").and_then(|rest| rest.split_once("]]"));
    header.is_some_and(|(key, _)| key.trim().bytes().all(|byte| byte.is_ascii_lowercase()))
}

/// Parses one part of a file. `start` is its offset among all the files that the checker has read.
fn parse_part<'t>(text: &'t str, start: usize, checker: &mut Checker<'_>) -> Option<DeTable<'t>> {
    // Each of these characters may open a table, which takes over a kilobyte.
    let table_openers = || text.bytes().filter(|byte| matches!(byte, b'{' | b'[' | b'.')).count();
    if text.len() > MAX_PART_MIB << 20 || table_openers() > MAX_PART_TABLE_OPENERS {
        let problem = format!(
            "the TOML from here on is over the limit of {MAX_PART_MIB} MiB, or of {MAX_PART_TABLE_OPENERS} tables, lists \
             and dots; in a long table, begin each entry with a line such as `[[npcs]]`, or use CSV"
        );
        checker.error(&(start..start), problem);
        checker.has_unreadable_file = true;
        return None;
    }
    let (table, mut errors) = DeTable::parse_recoverable(text);
    if errors.is_empty() {
        return Some(shift_table_spans(table.into_inner(), start));
    }
    // Report one error a line: later errors on a broken line only follow from the first.
    let at = |error: &toml::de::Error| error.span().unwrap_or_default().start;
    errors.sort_by_key(at);
    let mut line_end = None;
    for error in &errors {
        let at = at(error);
        if line_end.is_none_or(|end| at > end) {
            checker.error(&(start + at..start + at), error.message());
            line_end = Some(text.get(at..).and_then(|rest| rest.find('\n')).map_or(text.len(), |it| at + it));
        }
    }
    checker.has_unreadable_file = true;
    None
}

/// Moves every span in `value` forward by `by`. The parser allows 80 levels, which bounds this recursion.
fn shift_spans(value: Value<'_>, by: usize) -> Value<'_> {
    let span = value.span();
    let value = match value.into_inner() {
        DeValue::Array(list) => DeValue::Array(list.into_iter().map(|it| shift_spans(it, by)).collect()),
        DeValue::Table(table) => DeValue::Table(shift_table_spans(table, by)),
        scalar => scalar,
    };
    Spanned::new(span.start + by..span.end + by, value)
}

fn shift_table_spans(table: DeTable<'_>, by: usize) -> DeTable<'_> {
    let mut moved = DeTable::new();
    for (key, value) in table {
        let span = key.span();
        moved.insert(Spanned::new(span.start + by..span.end + by, key.into_inner()), shift_spans(value, by));
    }
    moved
}

/// The estimated size of a value, for the world's memory budget.
fn memory_bytes(value: &DeValue<'_>) -> usize {
    let inside = match value {
        DeValue::String(text) => text.len(),
        DeValue::Array(list) => list.iter().map(|it| memory_bytes(it.get_ref())).sum(),
        DeValue::Table(table) => {
            table.iter().map(|(key, it)| key.get_ref().len() + memory_bytes(it.get_ref())).sum()
        }
        _ => 0,
    };
    VALUE_BYTES + inside
}

/// Deserializes one entry and reports its errors. Returns `None` if too little of the entry is valid.
pub fn deserialize_entry<T: DeserializeOwned>(mut value: Value<'_>, checker: &mut Checker<'_>) -> Option<T> {
    if !checker.charge_memory(&value.span(), ENTRY_BYTES + memory_bytes(value.get_ref())) {
        return None;
    }
    // Keys that are missing only because they were misspelt, or have been removed.
    let mut already_reported_keys: Vec<String> = Vec::new();
    for _ in 0..MAX_ERRORS_PER_ENTRY {
        let error = match T::deserialize(ValueDeserializer::from(value.clone())) {
            Ok(entry) => return Some(entry),
            Err(error) => error,
        };
        let span = error.span().unwrap_or(value.span());
        let message = error.message();
        let names: Vec<_> = message.split('`').skip(1).step_by(2).collect();
        let removed = remove_at_span(value.get_mut(), &span, checker);
        let key = if let Removed::Key(key) = &removed { key.as_str() } else { "" };
        match names[..] {
            [missing] if message.starts_with("missing field") => {
                if !already_reported_keys.iter().any(|key| key == missing) {
                    checker.error(&span, format!("`{missing}` is missing"));
                }
            }
            [wrong, ref known @ ..] if message.starts_with("unknown ") => {
                already_reported_keys.extend(closest_name(wrong, known).map(ToString::to_string));
                let advice = Some(did_you_mean(wrong, known)).filter(|hint| !hint.is_empty());
                let advice = advice.unwrap_or_else(|| format!("; it must be one of {}", known.join(", ")));
                let what = if message.starts_with("unknown field") { "key" } else { key };
                checker.error(&span, format!("unknown {what} `{wrong}`{advice}"));
            }
            _ if key.is_empty() => checker.error(&span, plain_message(message)),
            _ => checker.error(&span, format!("`{key}`: {}", plain_message(message))),
        }
        match removed {
            Removed::Key(key) => {
                record_dropped_key(&value, checker);
                already_reported_keys.push(key);
            }
            Removed::ListEntry => {}
            Removed::Nothing | Removed::ListElement => break,
        }
    }
    checker.invalid_ids.extend(id_of(&value));
    None
}

/// What [`remove_at_span`] removed from an entry.
enum Removed {
    Nothing,
    Key(String),
    ListEntry,
    /// The fault is in an element that cannot be removed from its list alone, so the caller removes the list's key.
    ListElement,
}

/// Removes the innermost key, or entry of a list, that is at `span`.
fn remove_at_span(value: &mut DeValue<'_>, span: &Span, checker: &mut Checker<'_>) -> Removed {
    match value {
        DeValue::Table(table) => {
            let mut found = None;
            for (key, child) in table.iter_mut() {
                match remove_at_span(child.get_mut(), span, checker) {
                    Removed::Nothing if key.span() != *span && child.span() != *span => {}
                    Removed::Nothing | Removed::ListElement => found = Some(key.get_ref().to_string()),
                    deeper => return deeper,
                }
            }
            found.inspect(|key| drop(table.remove(key.as_str()))).map_or(Removed::Nothing, Removed::Key)
        }
        DeValue::Array(list) => {
            for (index, child) in list.iter_mut().enumerate() {
                match remove_at_span(child.get_mut(), span, checker) {
                    Removed::Nothing if child.span() != *span => {}
                    Removed::Nothing if child.get_ref().is_table() => {
                        checker.invalid_ids.extend(id_of(child));
                        let rest = mem::replace(list, DeArray::from_iter([]))
                            .into_iter()
                            .enumerate()
                            .filter(|(at, _)| *at != index);
                        *list = rest.map(|(_, entry)| entry).collect();
                        return Removed::ListEntry;
                    }
                    Removed::Nothing => return Removed::ListElement,
                    deeper => {
                        record_dropped_key(child, checker);
                        return deeper;
                    }
                }
            }
            Removed::Nothing
        }
        _ => Removed::Nothing,
    }
}

fn id_of(entry: &Value<'_>) -> Option<String> {
    entry.get_ref().get("id")?.get_ref().as_str().map(String::from)
}

/// Records that a key was dropped from `entry`, so that the key is not also reported as missing.
fn record_dropped_key(entry: &Value<'_>, checker: &mut Checker<'_>) {
    let values = entry.get_ref().as_table().into_iter().flat_map(|table| table.values());
    // Lists are skipped, because a list starts at the same offset as its first entry, which may be valid.
    let parts = values.filter(|value| !value.get_ref().is_array()).chain([entry]);
    checker.entries_with_dropped_keys.span_starts.extend(parts.map(|part| part.span().start));
    checker.entries_with_dropped_keys.ids.extend(id_of(entry));
}

/// Rewords serde's message for someone who does not write Rust.
fn plain_message(message: &str) -> String {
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
