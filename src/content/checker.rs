//! Collects the problems in a world's files, each with its line.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use toml::Spanned;

use super::problem::{Problem, WorldError, hint};
use super::source::Source;
use crate::model::{Spawn, Values};

/// Later errors, and later warnings, are only counted.
const MAX_PROBLEMS: usize = 200;
/// How much of a long line is quoted before the place of its fault.
const LEAD_BYTES: usize = 60;

/// A range of bytes. Each file has a range of its own, so a span also says which file it is in.
pub type Span = Range<usize>;

pub struct Checker<'s> {
    pub source: &'s Source,
    texts: Vec<Text>,
    /// The ids of entries that could not be read. What refers to one is not at fault.
    pub lost_ids: BTreeSet<String>,
    pub damaged: Damaged,
    /// With a whole file unread, no reference can be judged.
    pub has_lost_file: bool,
    /// The present id of whatever has had another.
    pub renamed: BTreeMap<String, String>,
    errors: Problems,
    warnings: Problems,
}

/// The entries from which a faulty key was cut. What they lack may be that key.
#[derive(Default)]
pub struct Damaged {
    pub ids: BTreeSet<String>,
    /// Of their spans, and of their values' spans.
    pub starts: BTreeSet<usize>,
}

struct Text {
    name: String,
    start: usize,
    body: Rc<str>,
    line_ends: Vec<usize>,
}

#[derive(Default)]
struct Problems {
    listed: Vec<Problem>,
    count: usize,
}

impl Problems {
    fn add(&mut self, problem: Problem) {
        self.count += 1;
        self.listed.extend((self.count <= MAX_PROBLEMS).then_some(problem));
    }

    fn sorted(self, source: &Source) -> Vec<Problem> {
        let Self { mut listed, count } = self;
        listed.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        let more = count - listed.len();
        listed.extend((more > 0).then(|| Problem::new(source.path(""), format!("and {more} more"))));
        listed
    }
}

impl<'s> Checker<'s> {
    pub fn new(source: &'s Source) -> Self {
        let (texts, lost_ids, damaged, has_lost_file, renamed, errors, warnings) = Default::default();
        Self { source, texts, lost_ids, damaged, has_lost_file, renamed, errors, warnings }
    }

    /// Returns what to add to an offset in the file to make it a span.
    pub fn register(&mut self, name: &str, body: Rc<str>) -> usize {
        let start = self.texts.last().map_or(0, |last| last.start + last.body.len() + 1);
        let line_ends = body.match_indices('\n').map(|(at, _)| at).collect();
        self.texts.push(Text { name: name.into(), start, body, line_ends });
        start
    }

    /// The warnings, if there was no error.
    pub fn finish(self) -> Result<Vec<Problem>, WorldError> {
        if self.error_count() == 0 { Ok(self.warnings.sorted(self.source)) } else { Err(self.into_error()) }
    }

    pub fn into_error(self) -> WorldError {
        WorldError(self.errors.sorted(self.source))
    }

    pub fn error_count(&self) -> usize {
        self.errors.count
    }

    pub fn error(&mut self, span: &Span, message: impl Display) {
        self.errors.add(self.locate(span, message));
    }

    /// Reports that an entry lacks something, unless it is [`Damaged`].
    pub fn lack(&mut self, span: &Span, message: impl Display) {
        if !self.damaged.starts.contains(&span.start) {
            self.error(span, message);
        }
    }

    pub fn warn(&mut self, span: &Span, message: impl Display) {
        self.warnings.add(self.locate(span, message));
    }

    /// Reports a fault of a whole file.
    pub fn error_in(&mut self, name: &str, message: impl Display) {
        self.errors.add(Problem::new(self.source.path(name), message));
    }

    /// What is in a folder, unless that cannot be read.
    pub fn list(&mut self, folder: &str) -> Vec<String> {
        let names = self.source.list(folder);
        names.map_err(|error| self.error_in(folder, format!("cannot be read: {error}"))).unwrap_or_default()
    }

    pub fn warn_in(&mut self, name: &str, message: impl Display) {
        self.warnings.add(Problem::new(self.source.path(name), message));
    }

    /// The span of a line, counted from 1, of a file that has been registered.
    pub fn line(&self, name: &str, line: usize) -> Option<Span> {
        let text = self.texts.iter().find(|text| text.name == name)?;
        let start = text.line_ends.iter().take(line.saturating_sub(1)).next_back().map_or(0, |end| end + 1);
        Some(text.start + start..text.start + start)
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
    pub fn resolved<T>(
        &mut self,
        what: &str,
        reference: &Spanned<String>,
        found: Option<T>,
        known: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Option<T> {
        let id = reference.get_ref();
        if found.is_none() && !self.is_lost(id) {
            let hint = match self.renamed.get(id) {
                Some(new) => format!("; it has been renamed to `{new}`"),
                None if self.errors.count < MAX_PROBLEMS => hint(id, known),
                None => String::new(),
            };
            self.error(&reference.span(), format!("no {what} has the id {id:?}{hint}"));
        }
        found
    }

    pub fn is_lost(&self, id: &str) -> bool {
        self.has_lost_file || self.lost_ids.contains(id)
    }

    /// Narrows the span of a TOML entry to the line of one of its keys, if that has a line of its own.
    fn find_key(&self, entry: &Span, key: &str) -> Span {
        let (text, mut at) = (self.text_at(entry), entry.start);
        let rest = text.body.get(at - text.start..).filter(|_| text.name.ends_with(".toml"));
        for (index, line) in rest.unwrap_or_default().split_inclusive('\n').enumerate() {
            match line.split('=').next().unwrap_or_default().trim() {
                found if found == key => return at..at,
                found if found.starts_with(['[', '{']) && index > 0 => break,
                _ => at += line.len(),
            }
        }
        entry.clone()
    }

    fn text_at(&self, span: &Span) -> &Text {
        &self.texts[self.texts.partition_point(|text| text.start <= span.start) - 1]
    }

    fn locate(&self, span: &Span, message: impl Display) -> Problem {
        let Text { name, start, body, line_ends } = self.text_at(span);
        let at = (span.start - start).min(body.len());
        let index = line_ends.partition_point(|end| *end < at);
        let first = index.checked_sub(1).map_or(0, |before| line_ends[before] + 1);
        let end = line_ends.get(index).copied().unwrap_or(body.len());
        let from = body.ceil_char_boundary(first.max(at.saturating_sub(LEAD_BYTES)));
        Problem::new(self.source.path(name), message).on_line(index + 1, &body[from..end])
    }
}
