//! Collects the problems in a world's files, each with its line.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use toml::Spanned;

use super::lines::Lines;
use super::memory;
use super::problem::{Problem, WorldError};
use super::source::Source;
use crate::model::{Spawn, Values};
use crate::spelling::hint;

/// The most errors, and the most warnings, that are listed. Later ones are only counted.
const MAX_PROBLEMS: usize = 200;
/// How much of a long line is quoted before the place of its fault.
const LEAD_BYTES: usize = 60;
/// How much of a line is passed to a [`Problem`], which shows less than this.
const QUOTED_BYTES: usize = 1024;

/// A range of bytes. Each file has a range of its own, so a span also says which file it is in.
pub type Span = Range<usize>;

/// Collects the errors and warnings of one load, and keeps the files' texts in order to quote them.
pub struct Checker<'s> {
    pub source: &'s Source,
    texts: Vec<Text>,
    /// The index in `texts` of each name.
    text_indexes: BTreeMap<String, usize>,
    /// The ids of entries that could not be read. A reference to such an id is not reported.
    pub invalid_ids: BTreeSet<String>,
    pub damaged: Damaged,
    /// Whether a whole file could not be read. If so, no unknown reference is reported.
    pub has_unreadable_file: bool,
    /// The present id for each former id.
    pub renamed: BTreeMap<String, String>,
    errors: Problems,
    warnings: Problems,
    /// The number of errors since the memory budget ran out. They follow from that error, and are not shown.
    suppressed_errors: usize,
}

/// The entries from which a faulty key was cut. A key that such an entry lacks may be the one that was cut.
#[derive(Default)]
pub struct Damaged {
    pub ids: BTreeSet<String>,
    /// The starts of the entries' spans, and of their values' spans.
    pub starts: BTreeSet<usize>,
}

struct Text {
    name: String,
    start: usize,
    lines: Lines,
}

#[derive(Default)]
struct Problems {
    listed: Vec<Problem>,
    count: usize,
}

impl Problems {
    fn has_room(&self) -> bool {
        self.count < MAX_PROBLEMS
    }

    /// Counts a problem. `problem` is `None` if there was no room to list it.
    fn add(&mut self, problem: Option<Problem>) {
        self.count += 1;
        self.listed.extend(problem);
    }

    fn sorted(self, source: &Source) -> Vec<Problem> {
        let Self { mut listed, count } = self;
        listed.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        let more = count - listed.len();
        if more > 0 {
            listed.push(Problem::new(source.path(""), format!("and {more} more")));
        }
        listed
    }
}

impl<'s> Checker<'s> {
    pub fn new(source: &'s Source) -> Self {
        Self {
            source,
            texts: Vec::new(),
            text_indexes: BTreeMap::new(),
            invalid_ids: BTreeSet::new(),
            damaged: Damaged::default(),
            has_unreadable_file: false,
            renamed: BTreeMap::new(),
            errors: Problems::default(),
            warnings: Problems::default(),
            suppressed_errors: 0,
        }
    }

    /// Keeps a file's text, and returns what to add to an offset in the file to make a span. A file that many maps
    /// use is kept once.
    pub fn register(&mut self, name: &str, body: Rc<str>) -> usize {
        let known = self.text_indexes.get(name).map(|index| &self.texts[*index]);
        if let Some(known) = known.filter(|known| known.lines.text == body) {
            return known.start;
        }
        let start = self.texts.last().map_or(0, |last| last.start + last.lines.text.len() + 1);
        let bytes = body.len();
        self.text_indexes.insert(name.into(), self.texts.len());
        self.texts.push(Text { name: name.into(), start, lines: Lines::new(body) });
        self.spend(&(start..start), bytes);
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
        self.errors.count + self.suppressed_errors
    }

    pub fn error(&mut self, span: &Span, message: impl Display) {
        self.add_error(|checker| checker.locate(span, message));
    }

    /// Reports that an entry lacks something, unless it is [`Damaged`].
    pub fn error_missing(&mut self, span: &Span, message: impl Display) {
        if !self.damaged.starts.contains(&span.start) {
            self.error(span, message);
        }
    }

    pub fn warn(&mut self, span: &Span, message: impl Display) {
        self.warnings.add(self.warnings.has_room().then(|| self.locate(span, message)));
    }

    /// [`hint`] for a warning. Skips the search if the warning will only be counted.
    pub fn warning_hint<K: AsRef<str>>(&self, wrong: &str, known: impl IntoIterator<Item = K>) -> String {
        if self.warnings.has_room() { hint(wrong, known) } else { String::new() }
    }

    /// [`hint`] for an error. Skips the search if the error will only be counted.
    pub fn error_hint<K: AsRef<str>>(&self, wrong: &str, known: impl IntoIterator<Item = K>) -> String {
        if self.errors.has_room() { hint(wrong, known) } else { String::new() }
    }

    /// Counts memory that the world will keep for the entry at `span`. Returns whether the world is still within its
    /// budget.
    pub fn spend(&mut self, span: &Span, bytes: usize) -> bool {
        let was_exceeded = self.source.memory.is_exceeded();
        self.source.memory.spend(bytes);
        if was_exceeded {
            self.suppressed_errors += 1;
        } else if self.source.memory.is_exceeded() {
            self.errors.add(Some(self.locate(span, memory::exceeded())));
        }
        !self.source.memory.is_exceeded()
    }

    fn add_error(&mut self, problem: impl FnOnce(&Self) -> Problem) {
        if self.source.memory.is_exceeded() {
            self.suppressed_errors += 1;
        } else {
            self.errors.add(self.errors.has_room().then(|| problem(self)));
        }
    }

    /// Reports a fault of a whole file.
    pub fn error_in(&mut self, name: &str, message: impl Display) {
        self.add_error(|checker| Problem::new(checker.source.path(name), message));
    }

    /// Lists a folder. Reports an error and returns nothing if the folder cannot be read.
    pub fn list(&mut self, folder: &str) -> Vec<String> {
        let names = self.source.list(folder);
        names.map_err(|error| self.error_in(folder, format!("cannot be read: {error}"))).unwrap_or_default()
    }

    pub fn warn_in(&mut self, name: &str, message: impl Display) {
        self.warnings.add(self.warnings.has_room().then(|| Problem::new(self.source.path(name), message)));
    }

    /// The span of a line, counted from 1, of a file that has been registered.
    pub fn line(&self, name: &str, line: usize) -> Option<Span> {
        let text = &self.texts[*self.text_indexes.get(name)?];
        let start = text.lines.start_of(line);
        Some(text.start + start..text.start + start)
    }

    /// Returns `value`, having reported it if it is outside `range` or NaN.
    pub fn check_range<T: PartialOrd + Display>(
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
    pub fn check_finite(&mut self, span: &Span, stats: &Values<f32>) {
        for (stat, value) in stats.iter().filter(|(_, value)| !(-1e9..=1e9).contains(*value)) {
            self.error(span, format!("the stat {stat:?} is {value}; it must be within a billion of 0"));
        }
    }

    /// Reports the ids that are empty, too long or repeated.
    pub fn ids<'a>(&mut self, what: &str, ids: impl Iterator<Item = &'a Spanned<String>>) {
        let mut seen = BTreeSet::new();
        for id in ids {
            self.check_range(&id.span(), "id length", id.get_ref().len(), 1..=Spawn::MAX_ID_BYTES);
            if !seen.insert(id.get_ref()) {
                self.error(&id.span(), format!("another {what} already has the id {:?}", id.get_ref()));
            }
        }
    }

    /// Returns `found`, the target of `reference`. Reports an unknown id if it is `None`.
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
                None => self.error_hint(id, known),
            };
            self.error(&reference.span(), format!("no {what} has the id {id:?}{hint}"));
        }
        found
    }

    pub fn is_lost(&self, id: &str) -> bool {
        self.has_unreadable_file || self.invalid_ids.contains(id)
    }

    /// Narrows the span of a TOML entry to the line of one of its keys, if that has a line of its own.
    fn find_key(&self, entry: &Span, key: &str) -> Span {
        let text = self.text_at(entry);
        let mut at = entry.start;
        let is_wanted = text.name.ends_with(".toml") && self.errors.has_room();
        let rest = text.lines.text.get(at - text.start..).filter(|_| is_wanted);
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
        let Text { name, start, lines } = self.text_at(span);
        let body = &*lines.text;
        let at = body.floor_char_boundary(span.start - start);
        let lead = body.ceil_char_boundary(at.saturating_sub(LEAD_BYTES));
        let from = body[lead..at].rfind('\n').map_or(lead, |end| lead + end + 1);
        let quoted = body[from..body.floor_char_boundary(from + QUOTED_BYTES)].split('\n').next();
        Problem::new(self.source.path(name), message).on_line(lines.number_at(at), quoted.unwrap_or_default())
    }
}
