//! The bytes that a socket has not yet taken, and how many of them are tolerated.

use crate::content::Limits;
use crate::model::Limit;

#[derive(Default)]
pub struct SendBuffer {
    /// Whole frames, preceded by the rest of any frame that was partly written.
    pub unsent: Vec<u8>,
    stall: Option<Stall>,
}

struct Stall {
    /// When the stall began, by the hub's active time; `None` until the first check.
    since_ms: Option<u64>,
    /// The bytes left unsent when the stall began. They may announce a whole crowd, so they do not count against the
    /// limit.
    initial_unsent_bytes: usize,
}

impl SendBuffer {
    pub fn is_stalled(&self) -> bool {
        self.stall.is_some()
    }

    /// Fails if a stall has lasted too long or buffered too much. Only whispers and replies pile up during a stall.
    pub fn check_limits(&mut self, limits: &Limits, active_ms: u64) -> Result<(), Limit> {
        let Some(stall) = &mut self.stall else { return Ok(()) };
        let since_ms = *stall.since_ms.get_or_insert(active_ms);
        if self.unsent.len() > stall.initial_unsent_bytes + limits.unsent_bytes as usize {
            Err(Limit::UnsentBytes(limits.unsent_bytes))
        } else if active_ms >= since_ms + u64::from(limits.stall_s) * 1000 {
            Err(Limit::Stall(limits.stall_s))
        } else {
            Ok(())
        }
    }

    /// Offers what is unsent and then `new_bytes` to `write`, which says how many bytes it took.
    pub fn send(&mut self, new_bytes: &[u8], write: impl FnOnce(&[u8]) -> usize) {
        if self.unsent.is_empty() && new_bytes.is_empty() {
            return;
        }
        if self.unsent.is_empty() {
            self.unsent.extend_from_slice(&new_bytes[write(new_bytes)..]);
        } else {
            self.unsent.extend_from_slice(new_bytes);
            self.unsent.drain(..write(&self.unsent));
        }
        if self.unsent.is_empty() {
            *self = Self::default();
        } else {
            self.stall.get_or_insert(Stall { since_ms: None, initial_unsent_bytes: self.unsent.len() });
        }
    }
}
