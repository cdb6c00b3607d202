//! Collects the problems in a world's files, each with its line.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use toml::Spanned;

use super::line_index::LineIndex;
use super::memory;
use super::problem::{Problem, WorldError};
use super::source::FileSource;
use crate::model::{Spawn, Values};
use crate::spelling::did_you_mean;

/// The most errors, and the most warnings, that are listed. Later ones are only counted.
const MAX_PROBLEMS: usize = 200;
/// How much of a long line is quoted before the place of its fault.
const QUOTE_CONTEXT_BYTES: usize = 60;
/// How much of a line is passed to a [`Problem`], which shows less than this.
const MAX_QUOTED_BYTES: usize = 1024;

/// A range of bytes. Each file has a range of its own, so a span also says which file it is in.
pub type Span = Range<usize>;

/// Collects the errors and warnings of one load, and keeps the files' texts in order to quote them.
pub struct Checker<'s> {
    pub source: &'s FileSource,
    files: Vec<RegisteredFile>,
    /// The index in `files` of each name.
    file_indexes: BTreeMap<String, usize>,
    /// The ids of entries that could not be read. A reference to such an id is not reported.
    pub invalid_ids: BTreeSet<String>,
    pub entries_with_dropped_keys: EntriesWithDroppedKeys,
    /// Whether a whole file could not be read. If so, no unknown reference is reported.
    pub has_unreadable_file: bool,
    /// The present id for each former id.
    pub renamed_ids: BTreeMap<String, String>,
    errors: ProblemList,
    warnings: ProblemList,
    /// The number of errors since the memory budget ran out. They follow from that error, and are not shown.
    suppressed_errors: usize,
}

/// The entries from which a faulty key was dropped. A key that such an entry lacks may be the dropped one.
#[derive(Default)]
pub struct EntriesWithDroppedKeys {
    pub ids: BTreeSet<String>,
    /// The starts of the entries' spans, and of their values' spans.
    pub span_starts: BTreeSet<usize>,
}

struct RegisteredFile {
    name: String,
    start: usize,
    lines: LineIndex,
}

#[derive(Default)]
struct ProblemList {
    listed: Vec<Problem>,
    count: usize,
}

impl ProblemList {
    fn has_room(&self) -> bool {
        self.count < MAX_PROBLEMS
    }

    /// Counts a problem. `problem` is `None` if there was no room to list it.
    fn add(&mut self, problem: Option<Problem>) {
        self.count += 1;
        self.listed.extend(problem);
    }

    fn sorted(self, source: &FileSource) -> Vec<Problem> {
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
    pub fn new(source: &'s FileSource) -> Self {
        Self {
            source,
            files: Vec::new(),
            file_indexes: BTreeMap::new(),
            invalid_ids: BTreeSet::new(),
            entries_with_dropped_keys: EntriesWithDroppedKeys::default(),
            has_unreadable_file: false,
            renamed_ids: BTreeMap::new(),
            errors: ProblemList::default(),
            warnings: ProblemList::default(),
            suppressed_errors: 0,
        }
    }

    /// Keeps a file's text, and returns what to add to an offset in the file to make a span. A file that many maps
    /// use is kept once.
    pub fn register_file(&mut self, name: &str, contents: Rc<str>) -> usize {
        let known = self.file_indexes.get(name).map(|index| &self.files[*index]);
        if let Some(known) = known.filter(|known| known.lines.text == contents) {
            return known.start;
        }
        let start = self.files.last().map_or(0, |last| last.start + last.lines.text.len() + 1);
        let bytes = contents.len();
        self.file_indexes.insert(name.into(), self.files.len());
        self.files.push(RegisteredFile { name: name.into(), start, lines: LineIndex::new(contents) });
        self.charge_memory(&(start..start), bytes);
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
        self.add_error(|checker| checker.problem_at(span, message));
    }

    /// Reports that an entry lacks something, unless it is among the [`EntriesWithDroppedKeys`].
    pub fn error_missing(&mut self, span: &Span, message: impl Display) {
        if !self.entries_with_dropped_keys.span_starts.contains(&span.start) {
            self.error(span, message);
        }
    }

    pub fn warn(&mut self, span: &Span, message: impl Display) {
        self.warnings.add(self.warnings.has_room().then(|| self.problem_at(span, message)));
    }

    /// [`did_you_mean`] for a warning. Skips the search if the warning will only be counted.
    pub fn warning_hint<K: AsRef<str>>(&self, wrong: &str, known: impl IntoIterator<Item = K>) -> String {
        if self.warnings.has_room() { did_you_mean(wrong, known) } else { String::new() }
    }

    /// [`did_you_mean`] for an error. Skips the search if the error will only be counted.
    pub fn error_hint<K: AsRef<str>>(&self, wrong: &str, known: impl IntoIterator<Item = K>) -> String {
        if self.errors.has_room() { did_you_mean(wrong, known) } else { String::new() }
    }

    /// Counts memory that the world will keep for the entry at `span`. Returns whether the world is still within its
    /// budget.
    pub fn charge_memory(&mut self, span: &Span, bytes: usize) -> bool {
        let was_exceeded = self.source.memory.is_exceeded();
        self.source.memory.spend(bytes);
        if was_exceeded {
            self.suppressed_errors += 1;
        } else if self.source.memory.is_exceeded() {
            self.errors.add(Some(self.problem_at(span, memory::over_budget_message())));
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
    pub fn error_in_file(&mut self, name: &str, message: impl Display) {
        self.add_error(|checker| Problem::new(checker.source.path(name), message));
    }

    /// Lists a folder. Reports an error and returns nothing if the folder cannot be read.
    pub fn list_folder(&mut self, folder: &str) -> Vec<String> {
        let names = self.source.list(folder);
        names
            .map_err(|error| self.error_in_file(folder, format!("cannot be read: {error}")))
            .unwrap_or_default()
    }

    pub fn warn_in_file(&mut self, name: &str, message: impl Display) {
        self.warnings.add(self.warnings.has_room().then(|| Problem::new(self.source.path(name), message)));
    }

    /// The span of a line, counted from 1, of a file that has been registered.
    pub fn line_span(&self, name: &str, line: usize) -> Option<Span> {
        let text = &self.files[*self.file_indexes.get(name)?];
        let start = text.lines.line_start(line);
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
                &self.key_span(span, key),
                format!("`{key}` is {value}; it must be from {} to {}", range.start(), range.end()),
            );
        }
        value
    }

    /// Reports a name that is too long to be stored with every character, or empty.
    pub fn check_name(&mut self, span: &Span, what: &str, name: &str) {
        if !(1..=Spawn::MAX_ID_BYTES).contains(&name.len()) {
            self.error(span, format!("the {what} {name:?} must have 1 to {} bytes", Spawn::MAX_ID_BYTES));
        }
    }

    /// Reports stats that are NaN, or so large that their sums might not be finite.
    pub fn check_stat_values(&mut self, span: &Span, stats: &Values<f32>) {
        for (stat, value) in stats.iter().filter(|(_, value)| !(-1e9..=1e9).contains(*value)) {
            self.error(span, format!("the stat {stat:?} is {value}; it must be within a billion of 0"));
        }
    }

    /// Reports the ids that are empty, too long or repeated.
    pub fn check_ids<'a>(&mut self, what: &str, ids: impl Iterator<Item = &'a Spanned<String>>) {
        let mut seen = BTreeSet::new();
        for id in ids {
            self.check_range(&id.span(), "id length", id.get_ref().len(), 1..=Spawn::MAX_ID_BYTES);
            if !seen.insert(id.get_ref()) {
                self.error(&id.span(), format!("another {what} already has the id {:?}", id.get_ref()));
            }
        }
    }

    /// Returns `found`, the target of `reference`. Reports an unknown id if it is `None`.
    pub fn check_reference<T>(
        &mut self,
        what: &str,
        reference: &Spanned<String>,
        found: Option<T>,
        known: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Option<T> {
        let id = reference.get_ref();
        if found.is_none() && !self.may_have_failed_to_load(id) {
            let hint = match self.renamed_ids.get(id) {
                Some(new) => format!("; it has been renamed to `{new}`"),
                None => self.error_hint(id, known),
            };
            self.error(&reference.span(), format!("no {what} has the id {id:?}{hint}"));
        }
        found
    }

    pub fn may_have_failed_to_load(&self, id: &str) -> bool {
        self.has_unreadable_file || self.invalid_ids.contains(id)
    }

    /// Narrows the span of a TOML entry to the line of one of its keys, if that has a line of its own.
    fn key_span(&self, entry: &Span, key: &str) -> Span {
        let text = self.file_at(entry);
        let mut at = entry.start;
        let should_narrow = text.name.ends_with(".toml") && self.errors.has_room();
        let rest = text.lines.text.get(at - text.start..).filter(|_| should_narrow);
        for (index, line) in rest.unwrap_or_default().split_inclusive('\n').enumerate() {
            match line.split('=').next().unwrap_or_default().trim() {
                found if found == key => return at..at,
                found if found.starts_with(['[', '{']) && index > 0 => break,
                _ => at += line.len(),
            }
        }
        entry.clone()
    }

    fn file_at(&self, span: &Span) -> &RegisteredFile {
        &self.files[self.files.partition_point(|text| text.start <= span.start) - 1]
    }

    pub fn problem_at(&self, span: &Span, message: impl Display) -> Problem {
        let RegisteredFile { name, start, lines } = self.file_at(span);
        let contents = &*lines.text;
        let at = contents.floor_char_boundary(span.start - start);
        let context_start = contents.ceil_char_boundary(at.saturating_sub(QUOTE_CONTEXT_BYTES));
        let from =
            contents[context_start..at].rfind('\n').map_or(context_start, |end| context_start + end + 1);
        let quoted = contents[from..contents.floor_char_boundary(from + MAX_QUOTED_BYTES)].split('\n').next();
        Problem::new(self.source.path(name), message)
            .on_line(lines.line_number_at(at), quoted.unwrap_or_default())
    }
}
