//! The answers to a client's requests.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

use super::{Action, Refusal, Text};

/// The number that a client has given a request, and that the answer repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClientRequestId(pub NonZeroU32);

/// How a request has ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    /// The request has been carried out, and whatever it stores is on disk.
    Done(Action),
    Refused(Action, Refusal),
    /// A script has refused the request, for this reason.
    Denied(Action, Text),
}

impl Answer {
    pub fn new(action: Action, outcome: Result<(), Refusal>) -> Self {
        match outcome {
            Ok(()) => Self::Done(action),
            Err(refusal) => Self::Refused(action, refusal),
        }
    }
}
