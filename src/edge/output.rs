//! The bytes that a socket has not yet taken, and how many of them are tolerated.

use crate::content::Limits;
use crate::model::Limit;

#[derive(Default)]
pub struct Output {
    /// Whole frames, after the rest of one that was partly written.
    pub unsent: Vec<u8>,
    stall: Option<Stall>,
}

struct Stall {
    since_ms: u64,
    /// What was left over at first. It may be a whole crowd's announcements, and is not held against a client.
    first_bytes: usize,
}

impl Output {
    pub fn is_stalled(&self) -> bool {
        self.stall.is_some()
    }

    /// Only whispers and replies pile up behind a write that did not go through.
    pub fn check(&self, limits: &Limits, now_ms: u64) -> Result<(), Limit> {
        match &self.stall {
            Some(stall) if self.unsent.len() > stall.first_bytes + limits.unsent_bytes as usize => {
                Err(Limit::UnsentBytes(limits.unsent_bytes))
            }
            Some(stall) if now_ms > stall.since_ms + u64::from(limits.stall_s) * 1000 => {
                Err(Limit::Stall(limits.stall_s))
            }
            _ => Ok(()),
        }
    }

    /// Offers what is unsent and then `fresh` to `write`, which says how many bytes it took.
    pub fn send(&mut self, fresh: &[u8], now_ms: u64, write: impl FnOnce(&[u8]) -> usize) {
        if self.unsent.is_empty() && fresh.is_empty() {
            return;
        }
        if self.unsent.is_empty() {
            self.unsent.extend_from_slice(&fresh[write(fresh)..]);
        } else {
            self.unsent.extend_from_slice(fresh);
            self.unsent.drain(..write(&self.unsent));
        }
        if self.unsent.is_empty() {
            *self = Self::default();
        } else {
            self.stall.get_or_insert(Stall { since_ms: now_ms, first_bytes: self.unsent.len() });
        }
    }
}
