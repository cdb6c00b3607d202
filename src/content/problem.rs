//! What can be wrong with a world's files.

use std::fmt;
use std::path::PathBuf;

use thiserror::Error;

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
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        write!(f, ": {}", self.message)
    }
}

/// Why a world cannot be loaded or imported. It displays one problem per line.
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
