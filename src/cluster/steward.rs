//! The store of a node. Only the steward's is open; any other passes its requests on.

use std::thread;
use std::time::{Duration, Instant};

use tracing::{info, warn};

use super::Node;
use crate::model::{Catalog, Decree, Mail, ToStore};
use crate::store::postgres::{Connection, Postgres};
use crate::store::{KeyValueStore, Locate, Records, Roll, Source, Store, StoreError, Verdict};

/// After a failure, requests are dropped for this long. Their senders ask again.
const REST: Duration = Duration::from_millis(200);
/// A steward that has been fenced off gives its chart this long to catch up.
const FENCED_PAUSE: Duration = Duration::from_millis(10);

pub struct Steward {
    node: Node,
    ledger_lines: u64,
    writer: Connection,
    reader: Connection,
    /// The edition in force, for whenever it opens.
    files: Option<(Catalog, Locate)>,
    open: Option<Open>,
    /// The last failure, while it lasts.
    trouble: Option<(Instant, String)>,
}

struct Open {
    store: KeyValueStore<Postgres>,
    /// What it has been brought in line with.
    since: u64,
    roll: Roll,
    is_synced: bool,
}

impl Steward {
    pub fn new(node: Node, ledger_lines: u64) -> Self {
        let (writer, reader) = (node.database.session(), node.database.session());
        Self { node, ledger_lines, writer, reader, files: None, open: None, trouble: None }
    }

    /// What a store holds in memory is worthless after any failure, so the next use begins a new term.
    fn attempt<T>(
        &mut self,
        act: impl FnOnce(&mut dyn Store) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        if !self.node.is_steward() {
            self.open = None;
            return Err(StoreError::Fenced);
        } else if let Some((_, cause)) = self.trouble.as_ref().filter(|(at, _)| at.elapsed() < REST) {
            return Err(StoreError::Postgres(cause.clone()));
        }
        let outcome = self.reopen().and_then(|mut open| Ok((act(&mut open.store)?, open)));
        match &outcome {
            Err(StoreError::Postgres(cause)) => {
                if self.trouble.replace((Instant::now(), cause.clone())).is_none() {
                    warn!(cause, "the store is down; logins and item changes wait or are refused");
                }
            }
            Err(_) => thread::sleep(FENCED_PAUSE),
            Ok(_) => self.trouble = None,
        }
        outcome.map(|(value, open)| {
            self.open = Some(open);
            value
        })
    }

    fn reopen(&mut self) -> Result<Open, StoreError> {
        let chart = self.node.chart();
        let (since, roll) = (chart.steward_since, chart.roll());
        let mut open = match self.open.take().filter(|open| open.since == since) {
            Some(open) => open,
            None => {
                let backend = Postgres::begin_term(self.writer.clone(), self.node.id)?;
                let term = backend.term;
                let store = KeyValueStore::open(backend, self.ledger_lines, term, Some(&roll))?;
                info!(term, "this node runs the store");
                Open { store, since, roll: roll.clone(), is_synced: false }
            }
        };
        if open.roll != roll {
            open.store.set_roll(&roll)?;
        }
        if let Some((catalog, locate)) = self.files.as_ref().filter(|_| !open.is_synced) {
            open.store.sync(catalog.clone(), locate.clone())?;
        }
        Ok(Open { roll, is_synced: true, ..open })
    }
}

impl Store for Steward {
    /// It is carried out before the next commit.
    fn sync(&mut self, files: Catalog, locate: Locate) -> Result<(), StoreError> {
        self.files = Some((files, locate));
        self.open.iter_mut().for_each(|open| open.is_synced = false);
        Ok(())
    }

    fn execute(&mut self, requests: Vec<ToStore>) -> Result<Vec<Mail>, StoreError> {
        match self.attempt(|store| store.execute(requests.clone())) {
            Err(StoreError::Fenced) => Ok(requests.into_iter().map(Mail::Store).collect()),
            Err(error) if error.is_passing() => Ok(Vec::new()),
            outcome => outcome,
        }
    }

    fn decree(&mut self, decree: Decree, by: &str, at_ms: u64) -> Result<(Verdict, Vec<Mail>), StoreError> {
        match self.attempt(|store| store.decree(decree, by, at_ms)) {
            Err(StoreError::Fenced) => Ok((Verdict::Elsewhere, Vec::new())),
            outcome => outcome,
        }
    }

    fn share(&self) -> Box<dyn Source> {
        Box::new(self.reader.clone())
    }

    fn copy(&self) -> Result<Records, StoreError> {
        self.node.database.copy()
    }
}
