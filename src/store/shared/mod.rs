//! Shared state: records and their indexes, containers, deliveries, jobs and the answers to calls.

pub mod calls;
pub mod containers;
pub mod deliveries;
pub mod ids;
mod indexes;
pub mod jobs;
pub mod reads;
mod replicas;
mod turns;

use std::collections::BTreeMap;
use std::sync::Arc;

use self::indexes::Indexes;
use self::replicas::Replicas;
use self::turns::Turns;
use super::backend::RecordSource;
use super::context::CommitContext;
use super::counters::Counter;
use super::instances::lifecycle;
use super::records::TableRecord;
use super::tables::Tables;
use super::{StoreError, StoreResult, schema, transactions};
use crate::model::{
    Envelope, Json, ReadRequest, RecordKey, ReplicaOwner, Requester, SharedStateRules, ToHub, ToJobs, ToZone,
    Transaction,
};

/// What the store keeps in memory about shared state.
pub struct SharedState {
    indexes: Indexes,
    replicas: Replicas,
    turns: Turns,
    /// Whether the stored cron schedules are those of the world's content version.
    has_synced_schedules: bool,
}

impl SharedState {
    pub fn load(tables: &Tables<impl RecordSource>, first_version: u64) -> Result<Self, StoreError> {
        Ok(Self {
            indexes: Indexes::load(tables)?,
            replicas: Replicas::new(first_version),
            turns: Turns::default(),
            has_synced_schedules: false,
        })
    }

    /// Begins to build the indexes that the world has gained, and to remove those that it has lost.
    pub fn sync(&mut self, tables: &mut Tables<impl RecordSource>, rules: &SharedStateRules) -> StoreResult {
        self.has_synced_schedules = false;
        self.indexes.sync(tables, &rules.tables)
    }

    /// Writes or removes a record, and keeps its table's indexes and replica up to date.
    pub fn write_record(
        &mut self,
        tables: &mut Tables<impl RecordSource>,
        key: &RecordKey,
        value: Option<Json>,
    ) -> StoreResult {
        let old = tables.get(schema::TABLE_RECORDS, key)?.map(|record| record.json);
        if old.as_deref() == value.as_deref() {
            return Ok(());
        }
        self.indexes.update(tables, key, old.as_deref(), value.as_deref());
        let version = Counter::LastVersion.add(tables, 1)?;
        let record = value.as_ref().map(|json| TableRecord { version, json: json.to_string() });
        tables.set(schema::TABLE_RECORDS, key, record.as_ref());
        self.replicas.update(key, value);
        Ok(())
    }
}

/// Carries out a transaction. One that would spoil another hook's turn is held until that turn ends.
pub fn execute_in_turn(
    context: &mut CommitContext<'_, impl RecordSource>,
    transaction: Transaction,
) -> StoreResult {
    context.shared.turns.end_turn_of(&transaction);
    let at_ms = transaction.at_ms;
    execute_or_hold(context, transaction)?;
    advance_turns(context, at_ms)
}

pub fn read(context: &mut CommitContext<'_, impl RecordSource>, request: ReadRequest) -> StoreResult {
    let at_ms = request.at_ms;
    if !request.waits_for_turn || context.shared.turns.join_queue(&request) {
        reads::answer(context, &request)?;
    }
    advance_turns(context, at_ms)
}

pub fn end_turn(context: &mut CommitContext<'_, impl RecordSource>, requester: Requester) -> StoreResult {
    context.shared.turns.leave_queue(requester);
    advance_turns(context, 0)
}

/// Sends a zone or a hub the replicated tables that it does not have at their current versions.
pub fn replicate(
    context: &mut CommitContext<'_, impl RecordSource>,
    owner: ReplicaOwner,
    versions: &BTreeMap<Arc<str>, u64>,
) -> StoreResult {
    let Some(rules) = context.rules else { return Ok(()) };
    let changed =
        context.shared.replicas.changed_since(context.tables, &rules.shared_state().tables, versions)?;
    context.envelopes.push(match owner {
        ReplicaOwner::Zone(zone) => Envelope::Zone(zone, ToZone::Replica(changed)),
        ReplicaOwner::Hub(hub) => Envelope::Hub(hub, ToHub::Replica(changed)),
    });
    Ok(())
}

/// Does one bounded step of each kind of upkeep, and tells the job runner what is due.
pub fn run_upkeep(
    context: &mut CommitContext<'_, impl RecordSource>,
    at_ms: u64,
    stalled_jobs: usize,
) -> StoreResult {
    context.characters.population.advance_clock(context.instance_rules().save_interval_ms, at_ms);
    let next_closing_ms = lifecycle::close_empty(context, at_ms)?;
    let CommitContext { tables, shared, rules, envelopes, .. } = context;
    if let Some(rules) = rules.filter(|_| !shared.has_synced_schedules) {
        jobs::sync_schedules(tables, &rules.shared_state().cron_schedules, at_ms, envelopes)?;
        shared.has_synced_schedules = true;
    }
    let has_more_answers = calls::remove_expired(tables, at_ms)?;
    let has_more_index_work = shared.indexes.work(tables)?;
    let mut due = jobs::due(tables, at_ms, stalled_jobs)?;
    due.next_poll_ms = due.next_poll_ms.min(next_closing_ms);
    if has_more_answers || has_more_index_work {
        due.next_poll_ms = at_ms;
    }
    envelopes.push(Envelope::Jobs(ToJobs::Due(due)));
    advance_turns(context, at_ms)
}

fn execute_or_hold(
    context: &mut CommitContext<'_, impl RecordSource>,
    transaction: Transaction,
) -> StoreResult {
    if transactions::reject_if_stale(context, &transaction)? {
        return Ok(());
    }
    match context.shared.turns.hold_if_out_of_turn(transaction) {
        Some(transaction) => transactions::commit_or_pair(context, transaction).map(drop),
        None => Ok(()),
    }
}

/// After a turn has ended, carries out the transactions that it held up, and then begins the next turns.
fn advance_turns(context: &mut CommitContext<'_, impl RecordSource>, at_ms: u64) -> StoreResult {
    if !context.shared.turns.advance_clock(at_ms) {
        return Ok(());
    }
    for transaction in context.shared.turns.take_held() {
        execute_or_hold(context, transaction)?;
    }
    for request in context.shared.turns.begin_turns() {
        reads::answer(context, &request)?;
    }
    Ok(())
}
