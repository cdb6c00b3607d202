//! The players who have an NPC's dialogue open. The NPC stands still for them.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::model::{Dialogue, EntityId};
use crate::zone::TickContext;

/// The longest that an NPC waits for a player to answer one text.
const MAX_WAIT_MS: u64 = 60_000;

/// For each player, the dialogue that it is reading, and how long the NPC has waited for an answer.
#[derive(Default, Serialize, Deserialize)]
pub struct OpenDialogues(BTreeMap<EntityId, (Arc<Dialogue>, u64)>);

impl OpenDialogues {
    pub fn tick(&mut self, me: EntityId, context: &TickContext<'_>) {
        let mut readers = BTreeMap::new();
        for (player, dialogue) in context.ghosts.dialogues(me) {
            let before = self.0.get(&player).filter(|(known, _)| known == dialogue);
            let waited_ms = before.map_or(0, |(_, waited_ms)| waited_ms + context.elapsed_ms());
            readers.insert(player, (dialogue.clone(), waited_ms));
        }
        self.0 = readers;
    }

    pub fn is_waiting(&self) -> bool {
        self.0.values().any(|(_, waited_ms)| *waited_ms < MAX_WAIT_MS)
    }
}
