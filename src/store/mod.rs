//! Durable state: accounts, characters and who owns them, items and who holds them, and spawns with their NPCs'
//! lives.

mod account_updates;
mod accounts;
mod admin_commands;
pub mod audit;
mod backend;
pub mod backup;
mod backup_format;
mod cache;
mod characters;
mod clean_stop;
mod context;
mod counters;
mod data_directory;
mod encoding;
pub mod erasures;

mod instances;
mod inventory;
mod large_values;
mod ledger;
mod lifecycle;
mod login_policy;
mod logins;
mod lookup;
pub mod memory;
mod migrations;
mod names;
mod objects;
mod permissions;
mod piles;
mod population;
pub mod postgres;
mod preconditions;
mod records;
mod requests;
mod schema;
mod server_run;
mod shared;
mod shared_lookup;
mod sled;
mod sled_snapshot;
mod spawns;
mod tables;
mod trades;
mod transactions;
mod world;
mod write_set;

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use thiserror::Error;
use tracing::{info, warn};

pub use self::admin_commands::AdminOutcome;
pub use self::backend::{Backend, RecordPages, RecordSource, Records, collect_pages};
use self::cache::CachedBackend;
use self::characters::CharacterRegistry;
use self::context::CommitContext;
pub use self::data_directory::TOKEN_FILE;
use self::instances::InstanceIndex;
pub use self::instances::lookup::{InstanceLookup, StoredInstance};
pub use self::lookup::Lookup;
use self::objects::ObjectIndex;
pub use self::permissions::{create_private_dir, prepare_node_directory};
use self::piles::PileIndex;

pub use self::records::NodeList;
use self::server_run::ServerRun;
use self::shared::SharedState;
pub use self::shared_lookup::{SharedLookup, StoredJob};
pub use self::sled::Sled;
use self::spawns::{SpawnIndex, SyncReport};
use self::tables::Tables;
pub use self::world::{WorldIdentity, check_world_identity};
use crate::model::{AdminCommand, Envelope, SpawnCatalog, ToJobs, ToStore, WorldRules};

type StoreResult = Result<(), StoreError>;
/// A result or a refusal, inside the result that says whether the store itself has failed.
type ResultOrRefusal<T, Refusal> = Result<Result<T, Refusal>, StoreError>;

/// What the rest of the server asks of storage. A store must not be used after an error that is not temporary.
pub trait Store: Send {
    /// Makes the stored spawn list match the world's files, leaving operators' edits in force.
    /// Also finds out which zone each spawn and pile is in. Zones hear of changes when they next save.
    /// The store keeps `rules` until the next sync.
    fn sync_world(&mut self, catalog: SpawnCatalog, rules: Arc<dyn WorldRules>) -> StoreResult;

    /// Carries out the requests in order, as one commit. Returns their answers only once the commit is durable.
    fn execute(&mut self, requests: Vec<ToStore>) -> Result<Vec<Envelope>, StoreError>;

    /// Carries out an operator's command as one commit. `operator` goes in the ledger.
    fn admin_command(
        &mut self,
        command: AdminCommand,
        operator: &str,
        at_ms: u64,
    ) -> Result<(AdminOutcome, Vec<Envelope>), StoreError>;

    /// How many instances are open; 0 on a node that does not run the store.
    fn instance_count(&self) -> usize;

    /// Returns a reader for queries on another thread. Its reads do not hold up commits, and may see a commit half
    /// made.
    fn reader(&self) -> Box<dyn RecordSource>;

    /// Begins a copy of every record as of the last commit, for another thread to read.
    fn snapshot(&self) -> Result<RecordPages, StoreError>;
}

/// Why the data directory, or a cluster's database, cannot be used.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum StoreError {
    /// Another server has the data directory open.
    #[error(
        "the data directory {0} is in use by another process; stop that one, choose another directory or, to audit or back up a running server, give --admin"
    )]
    Locked(PathBuf),
    /// The data was written by a later Marchland.
    #[error(
        "the data directory {path} has format {found}, and this version reads up to {supported}; upgrade Marchland"
    )]
    #[non_exhaustive]
    TooNew {
        /// The directory.
        path: PathBuf,
        /// The format that it has.
        found: u32,
        /// The newest format that this version reads.
        supported: u32,
    },
    /// The data was written before the first release.
    #[error(
        "the data directory {path} has format {found}, which no release of Marchland reads; choose a new directory"
    )]
    #[non_exhaustive]
    TooOld {
        /// The directory.
        path: PathBuf,
        /// The format that it has.
        found: u32,
    },
    /// No server has stored anything there.
    #[error("there is no Marchland data in {0}; name the directory that the server was given as --data")]
    Missing(PathBuf),
    /// The directory holds other files.
    #[error(
        "{0} is not empty and is not a Marchland data directory; choose a new or empty one or, if it is a node's, give --node, --nats and --postgres"
    )]
    Foreign(PathBuf),
    /// The data belongs to another world.
    #[error(
        "the stored data belongs to the world {stored:?}, and the `id` of this one, or else its `name`, is {given:?}; give this world its own --data or database or, if it is the same world renamed, set `id = {stored:?}` in world.toml"
    )]
    #[non_exhaustive]
    OtherWorld {
        /// The id, or else the name, of the world that has used it.
        stored: String,
        /// That of the world that was to be served.
        given: String,
    },
    /// The data is from before worlds had ids, and the world has one.
    #[error(
        "the stored data seems to belong to another world: it was written before worlds had an `id`, and this one has one; give this world its own --data or database or, if the data is its own, remove `id` from world.toml"
    )]
    OlderWorld,
    /// All stored characters are on maps that the world does not have, such as the map named here.
    #[error(
        "the stored data seems to belong to another world: its characters are all on maps that this one lacks, such as {0:?}; give this world its own --data or database or, if the map was renamed or removed, add `was = [{0:?}]` to one of its maps"
    )]
    OtherMaps(String),
    /// The data is not what was written.
    #[error("the stored data is damaged: {0}")]
    Damaged(String),
    /// The operating system refused.
    #[error("cannot use the data directory {0}: {1}")]
    Io(PathBuf, io::Error),
    /// PostgreSQL cannot be reached, or has refused.
    #[error("PostgreSQL: {0}")]
    Postgres(String),
    /// Another node has taken over the writing.
    #[error("another node writes to the database now")]
    Fenced,
}

impl StoreError {
    /// Whether the error is temporary, so that a server can carry on and try again.
    pub(crate) fn is_temporary(&self) -> bool {
        matches!(self, Self::Postgres(_) | Self::Fenced)
    }
}

/// A [`Store`] on any ordered key-value backend. It owns the parts, lends them to each request as a
/// [`CommitContext`], and commits.
pub struct KeyValueStore<B> {
    tables: Tables<CachedBackend<B>>,
    characters: CharacterRegistry,
    spawns: SpawnIndex,
    pile_index: PileIndex,
    objects: ObjectIndex,
    instances: InstanceIndex,
    shared: SharedState,
    /// The rules that came with the last sync.
    rules: Option<Arc<dyn WorldRules>>,
    /// How many lines the ledger keeps.
    max_ledger_lines: u64,
}

impl<B: Backend> KeyValueStore<B> {
    /// Opens the store of a single server.
    pub fn new(backend: B, max_ledger_lines: u64) -> Result<Self, StoreError> {
        Self::open(backend, max_ledger_lines, 0, None)
    }

    /// Opens the store of a cluster's leader. It takes over from the store of an earlier term, whose players may still
    /// be online.
    pub fn open(
        backend: B,
        max_ledger_lines: u64,
        term: u64,
        node_list: Option<&NodeList>,
    ) -> Result<Self, StoreError> {
        let mut tables = Tables::new(CachedBackend::new(backend));
        migrations::migrate(&mut tables)?;
        let server_run = ServerRun::continue_or_begin(&mut tables, node_list)?;
        tables.commit()?;
        // Versions that are only kept in memory start above all that the store of an earlier term gave out.
        let first_version = term << 32;
        Ok(Self {
            shared: SharedState::load(&tables, first_version)?,
            tables,
            characters: CharacterRegistry::new(server_run, node_list.is_some()),
            spawns: SpawnIndex::new(first_version),
            pile_index: PileIndex::new(first_version),
            objects: ObjectIndex::default(),
            instances: InstanceIndex::default(),
            rules: None,
            max_ledger_lines,
        })
    }

    /// Ends the sessions of every node that is not on `node_list`.
    pub fn set_node_list(&mut self, node_list: &NodeList) -> StoreResult {
        self.characters.server_run = ServerRun::continue_or_begin(&mut self.tables, Some(node_list))?;
        self.characters.forget_offline_players(&self.tables)?;
        self.instances.begin_recovery();
        self.tables.commit()
    }

    fn context<'a>(&'a mut self, envelopes: &'a mut Vec<Envelope>) -> CommitContext<'a, CachedBackend<B>> {
        let Self { tables, characters, spawns, pile_index, objects, instances, shared, rules, .. } = self;
        CommitContext {
            tables,
            characters,
            spawns,
            pile_index,
            objects,
            instances,
            shared,
            rules: rules.as_deref(),
            envelopes,
        }
    }
}

impl<B: Backend> Store for KeyValueStore<B> {
    fn sync_world(&mut self, catalog: SpawnCatalog, rules: Arc<dyn WorldRules>) -> StoreResult {
        let SyncReport { written, removed, orphaned_spawns } =
            self.spawns.sync(&mut self.tables, catalog, &*rules)?;
        self.instances.load(&self.tables, rules.instances())?;
        self.pile_index.load(&self.tables, &*rules)?;
        self.objects.load(&self.tables, &*rules)?;
        self.shared.sync(&mut self.tables, rules.shared_state())?;
        self.rules = Some(rules);
        self.tables.commit()?;
        info!(written, removed, "synced the world's spawns into the store");
        for spawn in orphaned_spawns {
            warn!(
                spawn,
                "an operator's spawn stays empty, because the world no longer has its NPC or its place"
            );
        }
        Ok(())
    }

    fn execute(&mut self, requests: Vec<ToStore>) -> Result<Vec<Envelope>, StoreError> {
        let mut envelopes = Vec::new();
        for request in requests {
            requests::handle(&mut self.context(&mut envelopes), request)?;
        }
        if self.characters.population.take_has_emptied_instance() {
            // The next round of upkeep starts the instance's timeout.
            envelopes.push(Envelope::Jobs(ToJobs::Scheduled { due_ms: 0 }));
        }
        ledger::compact(&mut self.tables, self.max_ledger_lines)?;
        self.tables.commit()?;
        Ok(envelopes)
    }

    fn admin_command(
        &mut self,
        command: AdminCommand,
        operator: &str,
        at_ms: u64,
    ) -> Result<(AdminOutcome, Vec<Envelope>), StoreError> {
        let mut envelopes = Vec::new();
        let outcome = admin_commands::apply(&mut self.context(&mut envelopes), command, operator, at_ms)?;
        self.tables.commit().map(|()| (outcome, envelopes))
    }

    fn instance_count(&self) -> usize {
        self.instances.count()
    }

    fn reader(&self) -> Box<dyn RecordSource> {
        self.tables.reader()
    }

    fn snapshot(&self) -> Result<RecordPages, StoreError> {
        self.tables.snapshot()
    }
}

#[cfg(test)]
mod tests;
