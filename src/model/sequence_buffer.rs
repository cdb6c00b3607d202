//! A short numbered history that readers catch up on by comparing numbers.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::Seq;

/// The latest items of a numbered stream. When the log is full, the oldest item is dropped.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct SequenceBuffer<T> {
    last: Seq,
    items: VecDeque<T>,
}

impl<T> SequenceBuffer<T> {
    pub const CAPACITY: usize = 64;

    /// An empty log whose first item will follow `last`.
    pub fn after(last: Seq) -> Self {
        Self { last, items: VecDeque::new() }
    }

    /// The number of the newest item ever pushed.
    pub fn last(&self) -> Seq {
        self.last
    }

    pub fn push(&mut self, item: T) {
        if self.items.len() == Self::CAPACITY {
            self.items.pop_front();
        }
        self.items.push_back(item);
        self.last = self.last.next();
    }

    /// How many more items fit before the oldest is dropped.
    pub fn room(&self) -> usize {
        Self::CAPACITY - self.items.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.items.iter()
    }

    /// The kept items that follow `seen`, oldest first.
    pub fn since(&self, seen: Seq) -> impl Iterator<Item = &T> {
        self.items.range(self.count_through(seen)..)
    }

    /// Drops the items up to and including `seen`.
    pub fn acknowledge(&mut self, seen: Seq) {
        self.items.drain(..self.count_through(seen));
    }

    /// Drops the oldest items for as long as `is_stale` holds.
    pub fn expire(&mut self, is_stale: impl Fn(&T) -> bool) {
        while self.items.front().is_some_and(&is_stale) {
            self.items.pop_front();
        }
    }

    fn count_through(&self, seen: Seq) -> usize {
        let unseen = if self.last.is_after(seen) { self.last.0.wrapping_sub(seen.0) } else { 0 };
        self.items.len().saturating_sub(unseen as usize)
    }
}

impl<T: Clone> Clone for SequenceBuffer<T> {
    /// Takes a shortcut for an empty log. Nearly every log is empty, and each is copied several times a tick.
    #[inline]
    fn clone(&self) -> Self {
        if self.items.is_empty() {
            Self::after(self.last)
        } else {
            Self { last: self.last, items: self.items.clone() }
        }
    }
}

impl<T> Default for SequenceBuffer<T> {
    fn default() -> Self {
        Self::after(Seq::default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn readers_catch_up_across_the_wrap() {
        let start = Seq(u32::MAX - 1);
        let mut log = SequenceBuffer::after(start);
        for item in "abcd".chars() {
            log.push(item);
        }

        assert_eq!(log.last(), Seq(2));
        assert_eq!(log.since(start).collect::<String>(), "abcd");
        assert_eq!(log.since(Seq(u32::MAX)).collect::<String>(), "bcd");
        assert_eq!(log.since(Seq(3)).count(), 0);
        log.acknowledge(Seq(0));
        assert_eq!(log.since(start).collect::<String>(), "cd");
    }

    #[test]
    fn a_full_log_drops_its_oldest() {
        let mut log = SequenceBuffer::after(Seq(0));
        for item in 0..100 {
            log.push(item);
        }
        assert_eq!(log.since(Seq(0)).copied().collect::<Vec<_>>(), (36..100).collect::<Vec<_>>());
    }
}
