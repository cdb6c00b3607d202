//! What an operator can do to a running world.

use std::collections::BTreeSet;
use std::sync::Arc;

use thiserror::Error;

use crate::actors::Router;
use crate::content::World;
use crate::model::{Mail, Message, Spawn, ToDirectory, ToStore, ZoneId};

/// Changes a running world. It can be cloned and sent to other threads.
///
/// Edits to spawns are stored as an overlay on the world's files. They outlast restarts, and whatever the
/// files later say about the same id.
#[derive(Clone)]
pub struct Operator {
    pub(super) world: Arc<World>,
    pub(super) npc_ids: Arc<BTreeSet<String>>,
    pub(super) router: Router,
}

/// Why an operator's change was not made.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum OperatorError {
    /// It says what was found, and what would be right.
    #[error("{0}")]
    Invalid(String),
    /// The server is no longer running.
    #[error("the server has stopped")]
    Stopped,
}

impl Operator {
    /// Shows `text` on every player's screen.
    pub fn announce(&self, text: &str) -> Result<(), OperatorError> {
        check_length("an announcement", text, Message::MAX_BYTES)?;
        self.router.send(Mail::Directory(ToDirectory::Broadcast(Message::OnScreen(text.into()))));
        Ok(())
    }

    /// Adds a spawn, or replaces the one with the same id. It blocks until the change is on disk.
    pub fn set_spawn(&self, spawn: Spawn) -> Result<(), OperatorError> {
        let Spawn { npc, map, position, .. } = &spawn;
        self.world.check_spawn(&spawn).map_err(OperatorError::Invalid)?;
        if !self.npc_ids.contains(npc) {
            return Err(OperatorError::Invalid(format!("the world has no NPC with the id {npc:?}")));
        }
        let zone = match self.world.spawn_zone(&spawn) {
            Some(zone) if self.world.zones.contains(&zone) => Ok(zone),
            Some(_) => Err(format!("the position {position} is outside the map {map:?}")),
            None => Err(format!("the world has no map with the id {map:?}")),
        };
        self.edit(spawn.id.clone(), Some((zone.map_err(OperatorError::Invalid)?, spawn)))
    }

    /// Removes a spawn, whether it came from the files or an operator. It blocks until that is on disk.
    pub fn remove_spawn(&self, id: &str) -> Result<(), OperatorError> {
        self.edit(id.into(), None)
    }

    fn edit(&self, id: String, spawn: Option<(ZoneId, Spawn)>) -> Result<(), OperatorError> {
        check_length("a spawn's id", &id, Spawn::MAX_ID_BYTES)?;
        self.router.commit(ToStore::EditSpawn { id, spawn }).then_some(()).ok_or(OperatorError::Stopped)
    }
}

fn check_length(what: &str, text: &str, max_bytes: usize) -> Result<(), OperatorError> {
    match text.len() {
        length if (1..=max_bytes).contains(&length) => Ok(()),
        length => {
            Err(OperatorError::Invalid(format!("{what} has {length} bytes; it must have 1 to {max_bytes}")))
        }
    }
}
