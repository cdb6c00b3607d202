//! Durable state: characters and who owns them, the NPC list and the spawn list.

mod characters;
mod directory;
#[cfg(test)]
pub mod memory;
mod records;
mod sled;
mod spawns;
mod tables;

use std::io;
use std::path::PathBuf;

use thiserror::Error;

pub use self::sled::Sled;
use self::spawns::SpawnIndex;
use self::tables::{Backend, Counter, Tables};
use crate::model::{Catalog, Mail, Spawn, ToStore, ZoneId};

/// What the rest of the server asks of storage. After an error a store must not be used again.
pub trait Store: Send {
    /// Makes the stored NPC and spawn lists match the world's files, leaving operators' edits in force.
    /// `locate` gives the zone that owns a spawn.
    fn sync(
        &mut self,
        files: Catalog,
        locate: &dyn Fn(&Spawn) -> Option<ZoneId>,
    ) -> Result<Synced, StoreError>;

    /// Carries out the requests in order, as one commit. It returns their answers only once that is durable.
    fn execute(&mut self, requests: Vec<ToStore>) -> Result<Vec<Mail>, StoreError>;
}

/// What a sync did.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Synced {
    pub written: usize,
    pub removed: usize,
    /// The operators' spawns whose template or map the world no longer has. They are kept, but not filled.
    pub dormant: Vec<String>,
}

/// Why the data directory cannot be used.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum StoreError {
    /// Another server has it open.
    #[error(
        "the data directory {0} is in use by another process; stop that one, or choose another directory"
    )]
    Locked(PathBuf),
    /// It was written by a later Marchland.
    #[error(
        "the data directory {path} has format {found}, and this version reads up to {supported}; upgrade Marchland"
    )]
    TooNew {
        /// The directory.
        path: PathBuf,
        /// The format that it has.
        found: u32,
        /// The newest format that this version reads.
        supported: u32,
    },
    /// It holds something else.
    #[error("{0} is not empty and is not a Marchland data directory; choose a new or empty one")]
    Foreign(PathBuf),
    /// What it holds is not what was written.
    #[error("the stored data is damaged: {0}")]
    Damaged(String),
    /// The operating system refused.
    #[error("cannot use the data directory {0}: {1}")]
    Io(PathBuf, io::Error),
}

/// A [`Store`] on any ordered key-value backend.
pub struct KeyValueStore<B> {
    tables: Tables<B>,
    /// Counts the server's starts, so that nobody is online after one.
    run: u64,
    spawns: SpawnIndex,
}

impl<B: Backend> KeyValueStore<B> {
    pub fn new(backend: B) -> Result<Self, StoreError> {
        let mut tables = Tables::new(backend);
        let run = tables.count_up(Counter::Run)?;
        tables.commit()?;
        Ok(Self { tables, run, spawns: SpawnIndex::default() })
    }

    fn apply(&mut self, request: ToStore, mail: &mut Vec<Mail>) -> Result<(), StoreError> {
        match request {
            ToStore::Login(login) => self.login(*login, mail),
            ToStore::Resume { character, session, entity } => self.resume(character, session, entity, mail),
            ToStore::Claim { character, epoch, tenure, standing } => {
                self.claim(character, epoch, tenure, standing, mail)
            }
            ToStore::Save { zone, entries } => self.save(zone, entries, mail),
            ToStore::Release { character, epoch, zone, standing } => {
                self.release(character, epoch, zone, standing, mail)
            }
            ToStore::Abandon { character, session } => self.abandon(character, session, mail),
            ToStore::StartZone(zone) => self.start_zone(zone, mail),
            ToStore::EditSpawn { id, spawn, overrides_files } => {
                self.edit_spawn(&id, spawn, overrides_files, mail)
            }
        }
    }
}

impl<B: Backend> Store for KeyValueStore<B> {
    fn sync(
        &mut self,
        files: Catalog,
        locate: &dyn Fn(&Spawn) -> Option<ZoneId>,
    ) -> Result<Synced, StoreError> {
        let synced = self.sync_catalog(files, locate)?;
        self.tables.commit()?;
        Ok(synced)
    }

    fn execute(&mut self, requests: Vec<ToStore>) -> Result<Vec<Mail>, StoreError> {
        let mut mail = Vec::new();
        requests.into_iter().try_for_each(|request| self.apply(request, &mut mail))?;
        self.tables.commit()?;
        Ok(mail)
    }
}

#[cfg(test)]
mod tests;
