//! Operators' edits to spawns, which are stored as an overlay on the world's files.

use std::sync::Arc;

use super::OperatorError;
use super::error::check_length;
use super::reload::Reloader;
use super::store_client::StoreClient;
use crate::actors::Router;
use crate::content::check_operator_spawn;
use crate::model::{AdminCommand, Spawn};

pub struct SpawnEditor {
    router: Router,
    store: StoreClient,
    reloader: Arc<Reloader>,
}

enum Edit {
    Set(Spawn),
    Remove,
    Reset,
}

impl SpawnEditor {
    pub fn new(router: &Router, reloader: Arc<Reloader>) -> Self {
        Self { router: router.clone(), store: StoreClient::new(router), reloader }
    }

    pub fn set(&self, spawn: Spawn) -> Result<(), OperatorError> {
        self.apply(&spawn.id.clone(), Edit::Set(spawn))
    }

    pub fn remove(&self, id: &str) -> Result<(), OperatorError> {
        self.apply(id, Edit::Remove)
    }

    /// Undoes every edit to this id, so that the world's files decide again.
    pub fn reset(&self, id: &str) -> Result<(), OperatorError> {
        self.apply(id, Edit::Reset)
    }

    fn apply(&self, id: &str, edit: Edit) -> Result<(), OperatorError> {
        check_length("a spawn's id", id, Spawn::MAX_ID_BYTES)?;
        let _edit_guard = self.reloader.lock_edits();
        let in_files = self.reloader.spawn_in_files(id);
        let (spawn, overrides_files) = match edit {
            Edit::Set(spawn) => (Some(spawn), true),
            Edit::Remove => (None, in_files.is_some()),
            Edit::Reset => (in_files, false),
        };
        let zone = spawn
            .as_ref()
            .map(|spawn| check_operator_spawn(&self.router.running_world().world(), spawn))
            .transpose()
            .map_err(OperatorError::Invalid)?;
        self.store.command(
            id,
            "",
            AdminCommand::Spawn { id: id.into(), spawn: zone.zip(spawn), overrides_files },
        )
    }
}
