//! What makes a step of a test fail.

use thiserror::Error;

use crate::script::Fault;
use crate::wire::refused::Reason;

pub type StepResult<T = ()> = Result<T, StepError>;

#[derive(Debug, Error)]
pub enum StepError {
    #[error("the server refused {player}'s request as {:?}: {detail}", reason_name(*reason))]
    Refused { player: String, reason: Reason, detail: String },
    #[error("a script failed at {}:{}: {}", .0.file, .0.line, .0.message)]
    ScriptFailed(Fault),
    #[error("{0}")]
    Other(String),
}

impl StepError {
    /// The reason that a client is given, if the error is a refusal.
    pub fn reason(&self) -> Option<Reason> {
        match self {
            Self::Refused { reason, .. } => Some(*reason),
            Self::ScriptFailed(_) | Self::Other(_) => None,
        }
    }
}

impl From<String> for StepError {
    fn from(message: String) -> Self {
        Self::Other(message)
    }
}

impl From<StepError> for mlua::Error {
    fn from(error: StepError) -> Self {
        Self::external(error)
    }
}

/// The name that tests use for a reason, such as `bag_full` for `REASON_BAG_FULL`.
pub fn reason_name(reason: Reason) -> String {
    reason.as_str_name().trim_start_matches("REASON_").to_lowercase()
}
