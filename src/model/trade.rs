//! One side of a trade. Each side's zone reads the other's from the snapshots.

use serde::{Deserialize, Serialize};

use super::{EntityId, Seq, Stack};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trade {
    pub with: EntityId,
    pub mine: Offer,
    /// The other side's offer as last seen; `None` until there is one.
    pub theirs: Option<Offer>,
    /// The simulated time since the other side was last in a snapshot.
    pub missing_ms: Option<u64>,
}

impl Trade {
    /// The most stacks on one side.
    pub const MAX_STACKS: usize = 8;

    pub fn is_accepted_by_them(&self) -> bool {
        self.theirs.as_ref().is_some_and(|theirs| theirs.accepts(&self.mine))
    }

    /// The other side's offer, once each side has accepted the other's.
    pub fn agreed(&self) -> Option<&Offer> {
        self.theirs.as_ref().filter(|theirs| self.mine.accepts(theirs) && theirs.accepts(&self.mine))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Offer {
    /// The number of the command that made the offer. An offer is never changed, only replaced.
    pub number: Seq,
    pub stacks: Vec<OfferedStack>,
    pub acceptance: Option<Acceptance>,
}

impl Offer {
    pub fn accepts(&self, other: &Self) -> bool {
        self.acceptance.is_some_and(|acceptance| acceptance.offer == other.number)
    }
}

/// All or part of one stack, in an offer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OfferedStack {
    /// The stack, with the count that is offered.
    pub stack: Stack,
    pub is_whole_stack: bool,
}

/// A side's acceptance of one particular offer, so that the other side cannot swap the offer afterwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Acceptance {
    pub command: Seq,
    pub offer: Seq,
}
