//! One job or call, from its first read to its commit.

use tracing::warn;

use super::{TaskContext, instance_hooks};
use crate::content::GlobalHost;
use crate::model::{
    Call, CallAnswer, CallError, CallResult, Envelope, Fetcher, Hook, HookCall, HookOutput, Job, JobId,
    JobKind, Read, ReadResponse, ReadResult, ReadValue, Requester, RetryTimer, ScriptEffect, SharedKey,
    SharedWrite, TaskId, ToDirectory, ToStore, Transaction, TransactionKey, next_cron_ms,
};

/// The waits between the runs of a job that fails. After the last, the job is set aside.
const RETRY_DELAYS_S: [u64; 4] = [1, 5, 30, 120];
/// A hook whose changes the store has refused this often has failed. With turns, a lost race costs only a few attempts.
const MAX_ATTEMPTS: u32 = 256;

pub enum Work {
    Job(JobId),
    Call(Call),
}

pub enum Progress {
    Waiting,
    /// A job's result says nothing.
    Finished(CallResult),
}

pub struct Task {
    id: TaskId,
    pub work: Work,
    pub began_ms: u64,
    /// Every run of the hook has the same random numbers.
    seed: u64,
    fetcher: Fetcher,
    attempts: u32,
    sent: Option<SentAttempt>,
}

/// A transaction that awaits its outcome.
struct SentAttempt {
    transaction: Transaction,
    retry: RetryTimer,
    output: HookOutput,
    /// Set if the transaction only records that the job's hook has failed.
    failed_job: Option<Job>,
}

impl Work {
    /// The key whose version says whether the work is still to be done.
    fn key(&self) -> SharedKey {
        match self {
            Self::Job(id) => SharedKey::Job(id.clone()),
            Self::Call(call) => SharedKey::Call(call.id.clone()),
        }
    }

    /// The work's name in the log and in the ledger.
    fn describe(&self) -> String {
        match self {
            Self::Job(JobId { kind: JobKind::CharacterDeleted, key, .. }) => format!("deletion of {key}"),
            Self::Job(JobId { kind: JobKind::Cron, name, .. }) => format!("cron {name:?}"),
            Self::Job(JobId { kind: JobKind::InstanceOpen, name, key }) => format!("opening of {name}#{key}"),
            Self::Job(JobId { kind: JobKind::InstanceClose, name, key }) => {
                format!("closing of {name}#{key}")
            }
            Self::Job(JobId { name, key, .. }) => format!("job {name:?} key {key:?}"),
            Self::Call(Call { id, .. }) => format!("call {:?} key {:?}", id.name, id.idempotency_key),
        }
    }
}

impl Task {
    pub fn new(id: TaskId, work: Work, seed: u64, began_ms: u64) -> Self {
        Self { id, work, began_ms, seed, fetcher: Fetcher::new(Requester::Task(id)), attempts: 0, sent: None }
    }

    /// Begins with nothing fetched, unless a transaction is already with the store.
    pub fn restart_unless_sent(&mut self, context: &mut TaskContext, now_ms: u64) -> Progress {
        if self.sent.is_some() {
            return Progress::Waiting;
        }
        context.outbox.extend(self.fetcher.end_turn());
        self.fetcher = Fetcher::new(Requester::Task(self.id));
        self.advance(context, now_ms)
    }

    pub fn receive_read(
        &mut self,
        response: ReadResponse,
        context: &mut TaskContext,
        now_ms: u64,
    ) -> Progress {
        if self.fetcher.receive(response) { self.advance(context, now_ms) } else { Progress::Waiting }
    }

    pub fn receive_outcome(
        &mut self,
        attempt: u32,
        is_committed: bool,
        context: &mut TaskContext,
        now_ms: u64,
    ) -> Progress {
        let Some(SentAttempt { output, failed_job, .. }) = self.sent.take_if(|_| attempt == self.attempts)
        else {
            return Progress::Waiting;
        };
        if !is_committed {
            // An earlier copy may have committed. If so, the work's own key will show it.
            self.fetcher.fetch_in_turn(output.shared.keys(), &mut context.rng);
            context.outbox.extend(self.poll_request(now_ms));
            return Progress::Waiting;
        }
        match failed_job {
            Some(Job { is_set_aside: true, error, .. }) => {
                warn!(job = self.work.describe(), error, "a job keeps failing, and is set aside");
                context.counts.set_aside += 1;
            }
            Some(_) => context.counts.failed += 1,
            None => context.counts.done += u64::from(matches!(self.work, Work::Job(_))),
        }
        for (_, effect) in output.script_effects {
            if let ScriptEffect::Publish(publication) = effect {
                context.outbox.push(Envelope::Directory(ToDirectory::Publish(*publication)));
            }
        }
        Progress::Finished(Ok(output.result))
    }

    /// The read or the transaction to send now, if either is due.
    pub fn poll_request(&mut self, now_ms: u64) -> Option<Envelope> {
        let Some(SentAttempt { transaction, retry, .. }) = &mut self.sent else {
            return self.fetcher.poll_request(now_ms);
        };
        retry.poll(now_ms).then(|| Envelope::Store(ToStore::Transaction(transaction.clone().into())))
    }

    fn advance(&mut self, context: &mut TaskContext, now_ms: u64) -> Progress {
        let progress = self.attempt(context, now_ms);
        context.outbox.extend(match progress {
            Progress::Waiting => self.poll_request(now_ms),
            Progress::Finished(_) => self.fetcher.end_turn(),
        });
        progress
    }

    /// Runs the hook if the work is still to be done, and prepares the read or the transaction that comes next.
    fn attempt(&mut self, context: &mut TaskContext, now_ms: u64) -> Progress {
        let own_read = Read::Key(self.work.key());
        let Some(ReadResult { version, value }) = self.fetcher.values().get(&own_read).cloned() else {
            self.fetcher.fetch(own_read, &mut context.rng);
            return Progress::Waiting;
        };
        let (mut output, failed_job) = match (&self.work, value) {
            (Work::Call(call), ReadValue::CallAnswer(answer)) => {
                let is_repeat = answer.value_digest == call.value_digest();
                return Progress::Finished(if is_repeat {
                    Ok(answer.result)
                } else {
                    Err(CallError::KeyReused)
                });
            }
            (Work::Call(call), _) => match self.run_call(call, context, now_ms) {
                Ok(output) => (output, None),
                Err(error) => return Progress::Finished(Err(CallError::Failed(error))),
            },
            (Work::Job(id), ReadValue::Job(job)) if job.due_ms <= now_ms && !job.is_set_aside => {
                let set_ready = instance_hooks::set_ready(id, &job, &context.world);
                let (mut output, failed_job) = self.run_job(id, job, context, now_ms);
                output.shared.writes.extend(set_ready);
                (output, failed_job)
            }
            (Work::Job(_), _) => return Progress::Finished(Ok(None)),
        };
        if let Some(missing) = output.missing {
            self.fetcher.fetch(missing, &mut context.rng);
            return Progress::Waiting;
        }

        self.attempts += 1;
        output.shared.versions.insert(self.work.key(), version);
        let key = TransactionKey::Task { task: self.id, attempt: self.attempts, cause: self.work.describe() };
        let transaction = Transaction {
            preconditions: output.shared.preconditions().collect(),
            writes: output.shared.transaction_writes().collect(),
            ..Transaction::new(key, "script", now_ms, output.moves.clone())
        };
        self.fetcher.record_transaction();
        self.sent = Some(SentAttempt { transaction, retry: RetryTimer::NORMAL, output, failed_job });
        Progress::Waiting
    }

    /// Runs a call's hook, and adds its answer to what is stored.
    fn run_call(&self, call: &Call, context: &mut TaskContext, now_ms: u64) -> Result<HookOutput, String> {
        let hook_call = HookCall::new(Hook::Call, call.id.name.clone()).with_json(call.value.clone());
        let mut output = self.run_hook(&hook_call, context, now_ms)?;
        let answer = CallAnswer { value_digest: call.value_digest(), result: output.result.clone() };
        output.shared.writes.push(SharedWrite::AnswerCall(call.id.clone(), answer));
        Ok(output)
    }

    /// Runs a job's hook, and adds what becomes of the job to what is stored. Also returns the job if the hook has failed.
    fn run_job(
        &self,
        id: &JobId,
        job: Job,
        context: &mut TaskContext,
        now_ms: u64,
    ) -> (HookOutput, Option<Job>) {
        let next_run = id.is_schedule().then(|| next_cron_ms(&id.name, now_ms).ok()).flatten();
        let next_run = SharedWrite::Job(id.clone(), next_run.map(|due_ms| Job::new(due_ms, None)));
        match self.run_hook_of_job(id, &job, context, now_ms) {
            Ok(mut output) => {
                // This goes first, so that the hook can schedule its own job again.
                output.shared.writes.insert(0, next_run);
                (output, None)
            }
            Err(error) => {
                let failed = job.after_failure(&error, &RETRY_DELAYS_S, now_ms);
                let mut output = HookOutput::default();
                let mut failed_id = id.clone();
                if id.is_schedule() && failed.is_set_aside {
                    // Only this run is set aside, and the schedule goes on.
                    failed_id.key = (now_ms / 1000).to_string().into();
                    output.shared.writes.push(next_run);
                }
                output.shared.writes.push(SharedWrite::Job(failed_id, Some(failed.clone())));
                (output, Some(failed))
            }
        }
    }

    fn run_hook_of_job(
        &self,
        id: &JobId,
        job: &Job,
        context: &mut TaskContext,
        now_ms: u64,
    ) -> Result<HookOutput, String> {
        let mut output = HookOutput::default();
        let hook_call = match id.kind {
            JobKind::Job => {
                HookCall::new(Hook::Job, id.name.clone()).with_json(job.value.clone()).with_value(&*id.key)
            }
            JobKind::Cron => HookCall::new(Hook::Cron, id.name.clone()),
            JobKind::CharacterDeleted if context.world.shared_state.has_deletion_hook => {
                HookCall::new(Hook::CharacterDeleted, "").with_value(&*id.key)
            }
            JobKind::InstanceOpen | JobKind::InstanceClose => {
                match instance_hooks::call(id, job, &context.world) {
                    Some(hook_call) => hook_call,
                    None => return Ok(output),
                }
            }
            JobKind::CharacterDeleted | JobKind::Webhook => return Ok(output),
            // An operator has asked for a failed delivery to be made again.
            JobKind::Delivery => {
                let deliver =
                    |to| SharedWrite::Deliver { to, name: id.name.clone(), value: job.value.clone() };
                output.shared.writes.extend(id.character().map(deliver));
                return Ok(output);
            }
        };
        self.run_hook(&hook_call, context, now_ms)
    }

    fn run_hook(
        &self,
        hook_call: &HookCall,
        context: &mut TaskContext,
        now_ms: u64,
    ) -> Result<HookOutput, String> {
        if !context.world.scripts.has(hook_call.hook, &hook_call.key) {
            return Err("the scripts no longer have its hook".into());
        } else if self.attempts >= MAX_ATTEMPTS {
            return Err(format!("the store has refused its changes {MAX_ATTEMPTS} times"));
        }
        let host = GlobalHost {
            world: context.world.clone(),
            now_ms,
            fetched: Some(self.fetcher.values().clone()),
            replicas: None,
        };
        let report = context.hook_runner.run(hook_call, None, self.seed, host);
        context.log.record(&report, || None, &self.work.describe().into(), now_ms);
        report.result.map_err(|fault| format!("{}:{}: {}", fault.file, fault.line, fault.message))
    }
}
