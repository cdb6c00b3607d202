//! Reads shared state for operators and for the sender of webhooks, on any thread.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::audit::HeldStack;
use super::backend::{Direction, RecordSource};
use super::encoding::{DecodeRecordId, RecordId};
use super::shared::ids::{SCRIPT_QUEUE, split_name};
use super::shared::{containers, jobs, reads};
use super::tables::{Page, Scan, Table, Tables};
use super::{StoreError, encoding, records, schema};
use crate::model::{CharacterId, Job, JobId, Json, Query, RecordKey, Row, Secret, Stack, WebhookEndpoint};

const DELIVERIES_PER_READ: usize = 256;

pub struct SharedLookup(Tables<Box<dyn RecordSource>>);

/// A job with the version that a change to it must name.
pub struct StoredJob {
    pub id: JobId,
    pub version: u64,
    pub job: Job,
}

impl StoredJob {
    fn new(id: JobId, record: records::Job) -> Self {
        Self { id, version: record.version, job: record.into() }
    }
}

impl SharedLookup {
    pub fn new(source: impl RecordSource + 'static) -> Self {
        Self(Tables::new(Box::new(source)))
    }

    /// The ids of the tables that have records, whether or not the world declares them.
    pub fn table_ids(&self) -> Result<Vec<Arc<str>>, StoreError> {
        self.leading_names(schema::TABLE_RECORDS)
    }

    /// Whether the index on `fields` has every row; `None` if it has not been begun.
    pub fn is_index_built(&self, table: &str, fields: &[String]) -> Result<Option<bool>, StoreError> {
        let mut indexes = self.0.read_all(schema::INDEXES)?.into_values();
        let found = indexes.find(|index| index.table == table && index.fields == fields && !index.is_dropped);
        Ok(found.map(|index| index.built_through.is_none()))
    }

    /// Answers a query that names no index.
    pub fn rows(&self, query: &Query) -> Result<Vec<Row>, StoreError> {
        reads::rows_by_key(&self.0, query)
    }

    pub fn record(&self, key: &RecordKey) -> Result<Option<Json>, StoreError> {
        Ok(self.0.get(schema::TABLE_RECORDS, key)?.map(|record| record.json.into()))
    }

    /// The keys that begin with `prefix` of the containers that hold something.
    pub fn container_keys(
        &self,
        prefix: &str,
        after: Option<&str>,
        limit: usize,
    ) -> Result<Vec<String>, StoreError> {
        let after = after.and_then(|after| after.strip_prefix(prefix)).map(str::as_bytes);
        let page = self.0.page(schema::CONTAINERS, prefix, Page::after(after, limit))?;
        page.iter().map(|(key, _)| str::decode(key)).collect()
    }

    pub fn container_stacks(&self, key: &str) -> Result<Vec<Stack>, StoreError> {
        containers::stacks(&self.0, key)
    }

    /// A container's stacks as an operator sees them.
    pub fn container(&self, key: &str) -> Result<Vec<HeldStack>, StoreError> {
        Ok(self.container_stacks(key)?.iter().map(HeldStack::new).collect())
    }

    /// How many deliveries of each name are waiting, for one character or for all.
    pub fn delivery_counts(
        &self,
        character: Option<CharacterId>,
    ) -> Result<BTreeMap<String, u64>, StoreError> {
        let mut counts = BTreeMap::new();
        let prefix = character.map_or(Vec::new(), |id| id.0.into());
        let mut last_id = None;
        loop {
            let page = self.0.page(
                schema::DELIVERIES,
                &prefix,
                Page::after(last_id.as_deref(), DELIVERIES_PER_READ),
            )?;
            if page.is_empty() {
                break;
            }
            for (id, delivery) in page {
                *counts.entry(delivery.name).or_default() += 1;
                last_id = Some(id[prefix.len()..].to_vec());
            }
        }
        Ok(counts)
    }

    pub fn job(&self, id: &JobId) -> Result<Option<StoredJob>, StoreError> {
        Ok(self.0.get(schema::JOBS, id)?.map(|record| StoredJob::new(id.clone(), record)))
    }

    /// Visits every job, in the order of their ids.
    pub fn for_each_job(&self, mut visit: impl FnMut(StoredJob)) -> Result<(), StoreError> {
        self.0.scan(schema::JOBS, Scan::all(Direction::Ascending), |id, record| {
            visit(StoredJob::new(id, record));
            Ok(())
        })
    }

    /// The webhooks that have messages in their outboxes.
    pub fn webhooks_with_messages(&self) -> Result<Vec<Arc<str>>, StoreError> {
        let queues = self.leading_names(schema::JOBS_BY_DUE_TIME)?;
        Ok(queues.into_iter().filter(|queue| **queue != *SCRIPT_QUEUE).collect())
    }

    /// The first of a webhook's messages that were due by `at_ms`.
    pub fn due_messages(&self, webhook: &str, at_ms: u64) -> Result<Vec<StoredJob>, StoreError> {
        let due = jobs::queued(&self.0, webhook, jobs::JOBS_PER_POLL)?
            .into_iter()
            .filter(|queued| queued.due_ms <= at_ms);
        due.filter_map(|queued| self.job(&queued.id).transpose()).collect()
    }

    pub fn webhooks(&self) -> Result<BTreeMap<String, WebhookEndpoint>, StoreError> {
        let mut endpoints = BTreeMap::new();
        for (name, webhook) in self.0.read_all(schema::WEBHOOKS)? {
            let damaged = |_| StoreError::Damaged(format!("the webhook {name:?} has no key"));
            let signing_key = webhook.signing_key.try_into().map_err(damaged)?;
            endpoints.insert(name, WebhookEndpoint { url: Secret(webhook.url), signing_key });
        }
        Ok(endpoints)
    }

    /// Lists the names that a table's ids begin with, by jumping from each name to the next.
    fn leading_names(
        &self,
        table: Table<impl RecordId, impl encoding::Record>,
    ) -> Result<Vec<Arc<str>>, StoreError> {
        let mut names: Vec<Arc<str>> = Vec::new();
        loop {
            let after = names.last().map(|name| [name.as_bytes(), &[1]].concat());
            match self.0.page(table, &(), Page::after(after.as_deref(), 1))?.first() {
                Some((id, _)) => names.push(split_name(id)?.0),
                None => return Ok(names),
            }
        }
    }
}
