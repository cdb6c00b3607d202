//! The notices for channels that a hub shows its players in one tick.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;

use crate::model::{Notice, Publication};

/// The most notices for one channel in one tick, and the most channels with any. Later ones are dropped.
const MAX_PER_CHANNEL: usize = 64;
const MAX_CHANNELS: usize = 4096;

type NoticesByChannel = BTreeMap<Option<Arc<str>>, Vec<Notice>>;

#[derive(Default)]
pub struct Publications {
    pending: NoticesByChannel,
    current: NoticesByChannel,
}

impl Publications {
    pub fn push(&mut self, Publication { channel, notice }: Publication) {
        if self.pending.len() < MAX_CHANNELS || self.pending.contains_key(&channel) {
            let notices = self.pending.entry(channel).or_default();
            if notices.len() < MAX_PER_CHANNEL {
                notices.push(notice);
            }
        }
    }

    /// Makes the notices that have come since the last tick the current ones.
    pub fn advance(&mut self) {
        self.current = mem::take(&mut self.pending);
    }

    /// Drops the notices that have yet to be shown.
    pub fn clear(&mut self) {
        self.pending.clear();
    }

    /// This tick's notices for everyone, and for the channels given.
    pub fn for_channels<'a>(&self, channels: impl Iterator<Item = &'a Arc<str>>) -> Vec<Notice> {
        if self.current.is_empty() {
            return Vec::new();
        }
        let keys = [None].into_iter().chain(channels.cloned().map(Some));
        keys.filter_map(|channel| self.current.get(&channel)).flatten().cloned().collect()
    }
}
