//! What can be wrong with a world's files.

use std::fmt;
use std::path::PathBuf;

use thiserror::Error;

const MAX_MESSAGE_CHARS: usize = 600;
const MAX_TEXT_CHARS: usize = 110;

/// One fault, or one warning, in one file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// The file at fault.
    pub file: PathBuf,
    /// The line, counted from 1, if the fault has one.
    pub line: Option<usize>,
    /// What was found, and what would be right.
    pub message: String,
    /// The text of that line, or the part of it that is at fault.
    pub text: Option<String>,
}

impl Problem {
    pub(super) fn new(file: PathBuf, message: impl fmt::Display) -> Self {
        Self {
            file,
            line: None,
            message: escape_and_truncate(&message.to_string(), MAX_MESSAGE_CHARS),
            text: None,
        }
    }

    pub(super) fn on_line(self, line: usize, text: &str) -> Self {
        let text = Some(escape_and_truncate(text.trim(), MAX_TEXT_CHARS)).filter(|text| !text.is_empty());
        Self { line: Some(line), text, ..self }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", escape_and_truncate(&self.file.to_string_lossy(), usize::MAX))?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        write!(f, ": {}", self.message)?;
        if let Some(text) = &self.text {
            write!(f, "\n    | {text}")?;
        }
        Ok(())
    }
}

/// Why a world cannot be loaded or imported. It displays every problem.
#[derive(Debug, Error)]
#[error("{}", .0.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))]
pub struct WorldError(pub(super) Vec<Problem>);

impl WorldError {
    /// Every problem found; never empty.
    pub fn problems(&self) -> &[Problem] {
        &self.0
    }
}

impl From<Problem> for WorldError {
    fn from(problem: Problem) -> Self {
        Self(vec![problem])
    }
}

/// Escapes control characters and shortens the text, since a file can hold terminal escapes and lines of any length.
fn escape_and_truncate(text: &str, max_chars: usize) -> String {
    let show = |c: char| match c {
        '\t' => " ".into(),
        c if c.is_control() => c.escape_debug().to_string(),
        c => c.into(),
    };
    let mut chars = text.chars();
    let start: String = chars.by_ref().take(max_chars).map(show).collect();
    if chars.next().is_some() { start + "…" } else { start }
}
