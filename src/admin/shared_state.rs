//! Operators' view of tables, containers and jobs, and their edits to records and jobs.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::{Value, json};

use super::OperatorError::{self, Invalid};
use super::store_client::{StoreClient, outcome_to_result};
use crate::actors::Router;
use crate::model::{
    AdminCommand, Job, JobId, JobKind, Query, RecordChange, RecordKey, SharedChanges, SharedKey, SharedWrite,
    check_plain_name, check_shared_key, next_cron_ms,
};
use crate::script::json;
use crate::spelling::did_you_mean;
use crate::store::{AdminOutcome, StoredJob};

const PAGE_LENGTH: usize = 100;
const MAX_LISTED_JOBS: usize = 200;

pub struct SharedStateAdmin {
    router: Router,
    store: StoreClient,
}

impl SharedStateAdmin {
    pub fn new(router: &Router) -> Self {
        Self { router: router.clone(), store: StoreClient::new(router) }
    }

    /// Lists the tables that the world declares, and any others that still have records.
    pub fn tables(&self) -> Result<Value, OperatorError> {
        let world = self.router.running_world().world();
        let declared = &world.shared_state.tables;
        let lookup = self.store.shared_lookup()?;
        let ids: BTreeSet<_> = declared.keys().cloned().chain(lookup.table_ids()?).collect();
        let mut tables = Vec::new();
        for id in ids {
            let mut indexes = Vec::new();
            for (name, fields) in declared.get(&id).into_iter().flat_map(|definition| &definition.indexes) {
                let is_built = lookup.is_index_built(&id, fields)? == Some(true);
                indexes.push(json!({ "name": name, "fields": fields, "is_built": is_built }));
            }
            tables.push(json!({ "id": id, "is_declared": declared.contains_key(&id), "indexes": indexes }));
        }
        Ok(tables.into())
    }

    pub fn records(
        &self,
        table: &str,
        prefix: String,
        after: Option<String>,
    ) -> Result<Value, OperatorError> {
        let lookup = self.store.shared_lookup()?;
        let table = match lookup.table_ids()?.into_iter().find(|id| **id == *table) {
            Some(stored) => stored,
            None => self.declared_table(table)?,
        };
        let query =
            Query { prefix: prefix.into(), after: after.map(Vec::from), ..Query::by_key(table, PAGE_LENGTH) };
        let rows = lookup.rows(&query)?.into_iter();
        Ok(rows.map(|row| json!({ "key": row.key, "value": parse(Some(&row.value)) })).collect())
    }

    pub fn containers(&self, prefix: &str, after: Option<&str>) -> Result<Value, OperatorError> {
        Ok(self.store.shared_lookup()?.container_keys(prefix, after, PAGE_LENGTH)?.into())
    }

    pub fn jobs(&self, text: &str) -> Result<Value, OperatorError> {
        let mut first = BTreeMap::new();
        self.store.shared_lookup()?.for_each_job(|StoredJob { id, job, .. }| {
            if id.name.contains(text) || id.key.contains(text) {
                first.insert((!job.is_set_aside, job.due_ms, id), job);
            }
            if first.len() > MAX_LISTED_JOBS {
                first.pop_last();
            }
        })?;
        let describe = |((.., id), job): ((bool, u64, JobId), Job)| {
            json!({
                "kind": id.kind, "name": id.name, "key": id.key, "due_ms": job.due_ms, "value": parse(job.value.as_deref()),
                "failures": job.failures, "error": job.error, "is_set_aside": job.is_set_aside,
            })
        };
        Ok(first.into_iter().map(describe).collect())
    }

    pub fn set_record(
        &self,
        table: &str,
        key: &str,
        value: &Value,
        issuer: &str,
    ) -> Result<(), OperatorError> {
        check_shared_key(key).map_err(Invalid)?;
        let key = RecordKey { table: self.declared_table(table)?, key: key.into() };
        let value = json::import(value).map_err(Invalid)?;
        let value =
            value.ok_or_else(|| Invalid("a record cannot be null; remove it with `delete-record`".into()))?;
        self.write_record(key, RecordChange::Set(Some(value)), issuer)
    }

    pub fn delete_record(&self, table: &str, key: &str, issuer: &str) -> Result<(), OperatorError> {
        check_plain_name("table", table).map_err(Invalid)?;
        let record = RecordKey { table: table.into(), key: key.into() };
        if self.store.shared_lookup()?.record(&record)?.is_none() {
            return Err(Invalid(format!("the table {table:?} has no record {key:?}")));
        }
        self.write_record(record, RecordChange::Set(None), issuer)
    }

    pub fn run_job(&self, id: JobId, issuer: &str) -> Result<(), OperatorError> {
        let now_ms = self.router.clock().now_ms();
        self.replace_job(id, issuer, |job| Some(Job::new(now_ms, job.value)))
    }

    /// Removes a job. A cron schedule only skips its next run.
    pub fn cancel_job(&self, id: JobId, issuer: &str) -> Result<(), OperatorError> {
        let now_ms = self.router.clock().now_ms();
        let schedule = id.is_schedule().then(|| id.name.clone());
        let run_after = |job: Job| next_cron_ms(&schedule?, job.due_ms.max(now_ms)).ok();
        self.replace_job(id, issuer, |job| run_after(job).map(|due_ms| Job::new(due_ms, None)))
    }

    fn replace_job(
        &self,
        id: JobId,
        issuer: &str,
        change: impl FnOnce(Job) -> Option<Job>,
    ) -> Result<(), OperatorError> {
        let missing = || {
            Invalid(format!(
                "no job of the kind {} has the name {:?} and the key {:?}; `jobs` shows each one's kind",
                json!(id.kind),
                id.name,
                id.key
            ))
        };
        let stored = self.store.shared_lookup()?.job(&id)?.ok_or_else(missing)?;
        let write = SharedWrite::Job(id, change(stored.job));
        let changes = SharedChanges {
            versions: [(SharedKey::Job(stored.id), stored.version)].into(),
            writes: vec![write],
        };
        match self.store.send(AdminCommand::Shared(changes), issuer)? {
            AdminOutcome::Conflict => {
                Err(Invalid("the job has just run or changed; look at it again".into()))
            }
            outcome => outcome_to_result("", outcome),
        }
    }

    fn write_record(&self, key: RecordKey, change: RecordChange, issuer: &str) -> Result<(), OperatorError> {
        let changes =
            SharedChanges { writes: vec![SharedWrite::Record(key, change)], ..SharedChanges::default() };
        self.store.command("", issuer, AdminCommand::Shared(changes))
    }

    fn declared_table(&self, id: &str) -> Result<Arc<str>, OperatorError> {
        let world = self.router.running_world().world();
        let tables = &world.shared_state.tables;
        let unknown = || Invalid(format!("the world has no table {id:?}{}", did_you_mean(id, tables.keys())));
        tables.get_key_value(id).map(|(id, _)| id.clone()).ok_or_else(unknown)
    }
}

/// The job that an operator's words name. The kind is `job` unless it is given.
pub fn job_id(kind: Option<String>, name: String, key: Option<String>) -> Result<JobId, OperatorError> {
    let kind = kind.map_or(Ok(JobKind::Job), |kind| serde_json::from_value(kind.into()));
    let kind = kind.map_err(|error| Invalid(format!("`kind` is wrong: {error}")))?;
    Ok(JobId::new(kind, name, key.unwrap_or_default()))
}

fn parse(json: Option<&str>) -> Value {
    json.map_or(Value::Null, |json| serde_json::from_str(json).expect("a stored value is JSON"))
}
