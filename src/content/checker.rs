//! Collects the problems in a world's files, each with its line.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::io::{self, ErrorKind};
use std::ops::{Range, RangeInclusive};

use serde::de::DeserializeOwned;
use toml::Spanned;

use super::problem::{Problem, WorldError};
use super::source::Source;
use crate::model::{Spawn, Values};

/// A range of bytes in a file.
pub type Span = Range<usize>;

pub struct Checker {
    source: Source,
    /// Each file that was parsed, and where its lines end.
    texts: BTreeMap<&'static str, (String, Vec<usize>)>,
    errors: Vec<Problem>,
    warnings: Vec<Problem>,
}

impl Checker {
    pub fn new(source: Source) -> Self {
        Self { source, texts: BTreeMap::new(), errors: Vec::new(), warnings: Vec::new() }
    }

    pub fn parse<T: DeserializeOwned>(&mut self, name: &'static str) -> Option<T> {
        self.parse_text(name, self.source.text(name))
    }

    pub fn parse_optional<T: DeserializeOwned + Default>(&mut self, name: &'static str) -> Option<T> {
        match self.source.text(name) {
            Err(error) if error.kind() == ErrorKind::NotFound => Some(T::default()),
            text => self.parse_text(name, text),
        }
    }

    pub fn file(&mut self, name: &'static str) -> FileChecker<'_> {
        FileChecker { checker: self, name }
    }

    /// The warnings, if there was no error.
    pub fn finish(mut self) -> Result<Vec<Problem>, WorldError> {
        for name in
            self.source.toml_files().into_iter().filter(|name| !self.texts.contains_key(name.as_str()))
        {
            let message =
                "this file is not read; a world's are world, classes, npcs, spawns, items and loot.toml";
            self.warnings.push(Problem {
                file: self.source.path(&name),
                line: None,
                message: message.into(),
            });
        }
        if self.errors.is_empty() { Ok(self.warnings) } else { Err(self.into_error()) }
    }

    pub fn into_error(self) -> WorldError {
        WorldError(self.errors)
    }

    fn parse_text<T: DeserializeOwned>(&mut self, name: &'static str, text: io::Result<String>) -> Option<T> {
        let text =
            text.map_err(|error| self.file(name).error_in(name, None, format!("cannot be read: {error}")));
        let text = text.ok()?;
        self.texts.insert(name, (text.clone(), text.match_indices('\n').map(|(at, _)| at).collect()));
        let report = |error: toml::de::Error| {
            self.file(name).error(&error.span().unwrap_or_default(), escape_controls(error.message()));
        };
        toml::from_str(&text).map_err(report).ok()
    }
}

/// A [`Checker`] that knows which file its spans point into.
pub struct FileChecker<'a> {
    checker: &'a mut Checker,
    name: &'static str,
}

impl FileChecker<'_> {
    pub fn source(&self) -> &Source {
        &self.checker.source
    }

    pub fn error_count(&self) -> usize {
        self.checker.errors.len()
    }

    pub fn error(&mut self, span: &Span, message: impl Display) {
        self.error_in(self.name, Some(self.line(span)), message);
    }

    /// Reports a fault in a file that this one refers to.
    pub fn error_in(&mut self, name: &str, line: Option<usize>, message: impl Display) {
        self.checker.errors.push(Problem {
            file: self.source().path(name),
            line,
            message: message.to_string(),
        });
    }

    pub fn warn(&mut self, span: &Span, message: String) {
        let (file, line) = (self.source().path(self.name), Some(self.line(span)));
        self.checker.warnings.push(Problem { file, line, message });
    }

    /// Returns `value`, having reported it if it is outside `range` or NaN.
    pub fn within<T: PartialOrd + Display>(
        &mut self,
        span: &Span,
        key: &str,
        value: T,
        range: RangeInclusive<T>,
    ) -> T {
        if !range.contains(&value) {
            self.error(
                &self.find_key(span, key),
                format!("`{key}` is {value}; it must be from {} to {}", range.start(), range.end()),
            );
        }
        value
    }

    /// Reports a name that is too long to be stored with every character, or empty.
    pub fn name(&mut self, span: &Span, what: &str, name: &str) {
        if !(1..=Spawn::MAX_ID_BYTES).contains(&name.len()) {
            self.error(span, format!("the {what} {name:?} must have 1 to {} bytes", Spawn::MAX_ID_BYTES));
        }
    }

    /// Reports stats that are NaN, or so large that their sums might not be finite.
    pub fn finite(&mut self, span: &Span, stats: &Values<f32>) {
        for (stat, value) in stats.iter().filter(|(_, value)| !(-1e9..=1e9).contains(*value)) {
            self.error(span, format!("the stat {stat:?} is {value}; it must be within a billion of 0"));
        }
    }

    /// Reports the ids that are empty, too long or repeated.
    pub fn ids<'a>(&mut self, what: &str, ids: impl Iterator<Item = &'a Spanned<String>>) {
        let mut seen = BTreeSet::new();
        for id in ids {
            self.within(&id.span(), "id length", id.get_ref().len(), 1..=Spawn::MAX_ID_BYTES);
            if !seen.insert(id.get_ref()) {
                self.error(&id.span(), format!("another {what} already has the id {:?}", id.get_ref()));
            }
        }
    }

    /// Passes on what a reference was resolved to, having reported it if that is nothing.
    pub fn resolved<T>(&mut self, what: &str, reference: &Spanned<String>, found: Option<T>) -> Option<T> {
        if found.is_none() {
            self.error(&reference.span(), format!("no {what} has the id {:?}", reference.get_ref()));
        }
        found
    }

    /// Narrows the span of an entry to the line of one of its keys, if that has a line of its own.
    fn find_key(&self, entry: &Span, key: &str) -> Span {
        let mut end = entry.start;
        for (index, line) in self.checker.texts[self.name].0[entry.start..].split_inclusive('\n').enumerate()
        {
            end += line.len();
            match line.split('=').next().unwrap_or_default().trim() {
                found if found == key => return end - line.len()..end,
                found if found.starts_with(['[', '{']) && index > 0 => break,
                _ => {}
            }
        }
        entry.clone()
    }

    fn line(&self, span: &Span) -> usize {
        self.checker.texts[self.name].1.partition_point(|end| *end < span.start) + 1
    }
}

/// The parser's messages quote keys as they are, and a key can hold a terminal escape.
fn escape_controls(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_debug().to_string() } else { c.into() }).collect()
}
