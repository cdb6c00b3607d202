//! Stored jobs, and the index that says which are due.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::ids::{NamePrefix, QueuedJob, SCRIPT_QUEUE};
use crate::model::{DueJobs, Envelope, Job, JobId, JobKind, Json, ToJobs, next_cron_ms};
use crate::store::backend::RecordSource;
use crate::store::counters::Counter;
use crate::store::encoding::DecodeRecordId;
use crate::store::tables::{Page, Tables};
use crate::store::{StoreError, StoreResult, records, schema};

/// The most jobs that one poll hands out, besides those that have stalled.
pub const JOBS_PER_POLL: usize = 64;

/// Stores or removes a job, and tells the job runner when it is due.
pub fn write(
    tables: &mut Tables<impl RecordSource>,
    id: &JobId,
    job: Option<Job>,
    envelopes: &mut Vec<Envelope>,
) -> StoreResult {
    if let Some(old) = tables.get(schema::JOBS, id)? {
        tables.remove(schema::JOBS_BY_DUE_TIME, &QueuedJob { due_ms: old.due_ms, id: id.clone() });
        tables.remove(schema::JOBS, id);
    }
    let Some(job) = job else { return Ok(()) };
    if !job.is_set_aside {
        tables.put(schema::JOBS_BY_DUE_TIME, &QueuedJob { due_ms: job.due_ms, id: id.clone() }, &());
        if id.kind != JobKind::Webhook {
            envelopes.push(Envelope::Jobs(ToJobs::Scheduled { due_ms: job.due_ms }));
        }
    }
    let version = Counter::LastVersion.add(tables, 1)?;
    tables.put(schema::JOBS, id, &records::Job::new(version, job));
    Ok(())
}

/// Puts a message in a webhook's outbox.
pub fn post(
    tables: &mut Tables<impl RecordSource>,
    webhook: Arc<str>,
    value: Option<Json>,
    at_ms: u64,
    envelopes: &mut Vec<Envelope>,
) -> StoreResult {
    // The counter goes back when a backup is restored, and the time keeps an id from being used again then.
    let message_id = format!("msg_{at_ms:012x}{:012x}", Counter::LastVersion.add(tables, 1)?);
    write(tables, &JobId::new(JobKind::Webhook, webhook, message_id), Some(Job::new(at_ms, value)), envelopes)
}

/// The first jobs of a queue, by due time.
pub fn queued(
    tables: &Tables<impl RecordSource>,
    queue: &str,
    limit: usize,
) -> Result<Vec<QueuedJob>, StoreError> {
    let entries = tables.page(schema::JOBS_BY_DUE_TIME, &NamePrefix(queue), Page::first(limit))?;
    entries.iter().map(|(id, ())| QueuedJob::decode(id)).collect()
}

pub fn due(
    tables: &Tables<impl RecordSource>,
    at_ms: u64,
    stalled_jobs: usize,
) -> Result<DueJobs, StoreError> {
    let (due, later): (Vec<_>, Vec<_>) = queued(tables, SCRIPT_QUEUE, JOBS_PER_POLL + stalled_jobs)?
        .into_iter()
        .partition(|job| job.due_ms <= at_ms);
    Ok(DueJobs {
        jobs: due.into_iter().map(|job| job.id).collect(),
        next_poll_ms: later.first().map_or(u64::MAX, |job| job.due_ms),
    })
}

/// Gives each of the world's cron expressions a job, and removes the jobs of those that the world has lost.
pub fn sync_schedules(
    tables: &mut Tables<impl RecordSource>,
    expressions: &BTreeSet<String>,
    at_ms: u64,
    envelopes: &mut Vec<Envelope>,
) -> StoreResult {
    for (id, _) in tables.page(schema::JOBS, &JobKind::Cron, Page::first(usize::MAX))? {
        let id = JobId::decode(&id)?;
        if id.is_schedule() && !expressions.contains(&*id.name) {
            write(tables, &id, None, envelopes)?;
        }
    }
    for expression in expressions {
        let id = JobId::new(JobKind::Cron, expression.as_str(), "");
        let Ok(next_ms) = next_cron_ms(expression, at_ms) else { continue };
        // A stored time is kept, so that neither a skipped run nor a clock that is set back brings a run back.
        if !tables.contains(schema::JOBS, &id)? {
            write(tables, &id, Some(Job::new(next_ms, None)), envelopes)?;
        }
    }
    Ok(())
}
