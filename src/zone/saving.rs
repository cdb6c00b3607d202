//! The regular save of every player who has moved.

use fastrand::Rng;

use super::{Custody, RETRY_MS, Zone, standing_of};
use crate::content::Settings;
use crate::model::{Mail, ToStore};

pub struct Saving {
    due_ms: u64,
    /// When the oldest save still unconfirmed was sent.
    unconfirmed_ms: Option<u64>,
}

impl Saving {
    /// The first save comes at a random time, so that zones take turns.
    pub fn new(settings: &Settings, now_ms: u64, rng: &mut Rng) -> Self {
        Self { due_ms: now_ms + rng.u64(..interval_ms(settings)), unconfirmed_ms: None }
    }

    pub fn confirm(&mut self) {
        self.unconfirmed_ms = None;
    }

    /// Whether the store seems to be down.
    pub fn is_overdue(&self, now_ms: u64) -> bool {
        self.unconfirmed_ms.is_some_and(|sent_ms| now_ms >= sent_ms + RETRY_MS)
    }
}

impl Zone {
    pub(super) fn save(&mut self, now_ms: u64) {
        if now_ms < self.saving.due_ms {
            return;
        }
        self.saving.due_ms = now_ms + interval_ms(&self.world.settings);
        if self.saving.is_overdue(now_ms) {
            // Saves do not pile up on a store that is down: an empty one asks whether it is back.
            self.residents.values_mut().for_each(|resident| resident.saved = None);
            self.saving.due_ms = now_ms + RETRY_MS;
            self.outbox.push(Mail::Store(ToStore::Save { zone: self.id, entries: Vec::new() }));
            return;
        }
        let mut entries = Vec::new();
        for resident in self.residents.values_mut() {
            let (player, standing) = (&resident.player, standing_of(&resident.player, &self.world));
            if matches!(resident.custody, Custody::Held { .. }) && resident.saved.as_ref() != Some(&standing)
            {
                entries.push((player.character, player.entity.epoch, standing.clone()));
                resident.saved = Some(standing);
            }
        }
        if !entries.is_empty() {
            self.saving.unconfirmed_ms.get_or_insert(now_ms);
            self.outbox.push(Mail::Store(ToStore::Save { zone: self.id, entries }));
        }
    }
}

fn interval_ms(settings: &Settings) -> u64 {
    u64::from(settings.save_every_s) * 1000
}
