//! What an operator can do to a running world.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};
use thiserror::Error;

use super::Config;
use super::countdown::Countdown;
use super::tokens::Tokens;
use crate::actors::{Router, Shutdown};
use crate::audit::Books;
use crate::content::{Content, Stamps, World};
use crate::model::{AdminCommand, Envelope, Message, Spawn, ToDirectory};
use crate::store::{Store, StoreError};

/// Changes a running world. It can be cloned and sent to other threads.
///
/// Edits to spawns are stored as an overlay on the world's files. They outlast restarts, and whatever the
/// files later say about the same id. Each blocks until it is on disk.
#[derive(Clone)]
pub struct Operator {
    /// Held through an edit or a reload, so that neither is checked against a world that the other replaces.
    editing: Arc<Mutex<()>>,
    files: Arc<Mutex<Files>>,
    /// Candidates for the next content version, while the other nodes read them too. The newest is last.
    pub(super) staged: Arc<Mutex<Vec<Content>>>,
    pub(crate) config: Arc<Config>,
    /// As last read.
    pub(super) tokens: Arc<Mutex<Tokens>>,
    /// Held from reading them to keeping them, so that an older reading never replaces a newer.
    pub(super) reading_tokens: Arc<Mutex<()>>,
    pub(crate) router: Router,
    pub(super) countdown: Countdown,
    pub(super) halt: Shutdown,
}

/// The world's files, as they were last read.
pub(super) struct Files {
    pub spawns: BTreeMap<String, Spawn>,
    pub stamps: Stamps,
}

impl Files {
    pub fn of(Content { catalog, stamps, .. }: &Content) -> Self {
        Self {
            spawns: catalog.spawns.iter().map(|spawn| (spawn.id.clone(), spawn.clone())).collect(),
            stamps: stamps.clone(),
        }
    }
}

/// Why an operator's change was not made.
#[derive(Clone, Debug, PartialEq, Eq, Error, Serialize, Deserialize)]
#[non_exhaustive]
pub enum OperatorError {
    /// It says what was found, and what would be right.
    #[error("{0}")]
    Invalid(String),
    /// The disk, the database, the stored data or another node is at fault.
    #[error("{0}")]
    Storage(String),
    /// The server is no longer running.
    #[error("the server has stopped")]
    Stopped,
}

impl From<StoreError> for OperatorError {
    fn from(error: StoreError) -> Self {
        Self::Storage(error.to_string())
    }
}

impl Operator {
    pub(super) fn new(router: Router, files: Files, config: Config, halt: Shutdown) -> Self {
        let (editing, staged, tokens, reading_tokens, countdown) = Default::default();
        Self {
            editing,
            files: Arc::new(files.into()),
            config: config.into(),
            staged,
            tokens,
            reading_tokens,
            router,
            countdown,
            halt,
        }
    }

    /// Shows `text` on every player's screen.
    pub fn announce(&self, text: &str) -> Result<(), OperatorError> {
        check_length("an announcement", text, Message::MAX_BYTES)?;
        if self.halt.is_asked() {
            return Err(OperatorError::Stopped);
        }
        self.router.send(Envelope::Directory(ToDirectory::Broadcast(Message::OnScreen(text.into()))));
        Ok(())
    }

    /// Adds a spawn, or replaces the one with the same id.
    pub fn set_spawn(&self, spawn: Spawn) -> Result<(), OperatorError> {
        self.edit(&spawn.id.clone(), |_| (Some(spawn), true))
    }

    /// Removes the spawn with this id, if there is one, whether it came from the files or an operator.
    pub fn remove_spawn(&self, id: &str) -> Result<(), OperatorError> {
        self.edit(id, |in_files| (None, in_files.is_some()))
    }

    /// Undoes every edit to this id, so that the world's files decide again.
    pub fn reset_spawn(&self, id: &str) -> Result<(), OperatorError> {
        self.edit(id, |in_files| (in_files.cloned(), false))
    }

    pub(crate) fn world(&self) -> Arc<World> {
        self.router.live().world()
    }

    pub(super) fn files(&self) -> MutexGuard<'_, Files> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn begin_editing(&self) -> MutexGuard<'_, ()> {
        self.editing.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Given what the files have under the id, `decide` says what is to be in force, and whether that overrides them.
    fn edit(
        &self,
        id: &str,
        decide: impl FnOnce(Option<&Spawn>) -> (Option<Spawn>, bool),
    ) -> Result<(), OperatorError> {
        check_length("a spawn's id", id, Spawn::MAX_ID_BYTES)?;
        let _editing = self.begin_editing();
        let (spawn, overrides_files) = decide(self.files().spawns.get(id));
        let zone = spawn
            .as_ref()
            .map(|spawn| self.world().admit_spawn(spawn))
            .transpose()
            .map_err(OperatorError::Invalid)?;
        self.admin_command(
            id,
            "",
            AdminCommand::Spawn { id: id.into(), spawn: zone.zip(spawn), overrides_files },
        )
    }

    /// For looking things up. Its reads do not hold up the store, and so need not agree with each other.
    pub(crate) fn books(&self) -> Result<Books, OperatorError> {
        self.with_store(|store| Ok((store.share(), Vec::new()))).map(Books::on)
    }

    pub(super) fn with_store<T: Send + 'static>(
        &self,
        task: impl FnOnce(&mut dyn Store) -> Result<(T, Vec<Envelope>), StoreError> + Send + 'static,
    ) -> Result<T, OperatorError> {
        Ok(self.router.with_store(task).recv().map_err(|_| OperatorError::Stopped)??)
    }
}

pub(super) fn check_length(what: &str, text: &str, max_bytes: usize) -> Result<(), OperatorError> {
    match text.len() {
        length if (1..=max_bytes).contains(&length) => Ok(()),
        length => {
            Err(OperatorError::Invalid(format!("{what} has {length} bytes; it must have 1 to {max_bytes}")))
        }
    }
}
