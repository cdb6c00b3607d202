//! The job runner, which runs the hooks that have no player: jobs, cron, calls, and those for deleted characters and for instances.
//!
//! Like a zone it is a plain value that does no I/O. It keeps nothing that matters: the store has the jobs and the answers
//! to calls, and each task's transaction requires that its job or call is still to be done.

mod instance_hooks;
mod task;

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;

use fastrand::Rng;

use self::task::{Progress, Task, Work};
use crate::content::World;
use crate::model::{Call, CallError, CallResult, DueJobs, Envelope, Hook, TaskId, ToJobs, ToStore};
use crate::script::{HookRunner, ScriptLog, ScriptLogEntry};

/// The longest time between two polls of the store, in case a message from it was lost.
const POLL_EVERY_MS: u64 = 1000;
/// How often unanswered requests are checked for being overdue.
const RETRY_CHECK_MS: u64 = 100;
/// A job that has been under way for this long is probably waiting for an index to be built.
const STALLED_AFTER_MS: u64 = 1000;
const MAX_STALLED_JOBS: usize = 1024;

pub struct JobRunner {
    tasks: BTreeMap<TaskId, Task>,
    context: TaskContext,
    /// When the store has said that it next has work.
    next_work_ms: u64,
    next_poll_ms: u64,
    next_retry_check_ms: u64,
    call_results: Vec<(TaskId, CallResult)>,
}

/// What every task uses.
struct TaskContext {
    world: Arc<World>,
    hook_runner: HookRunner,
    log: ScriptLog,
    rng: Rng,
    counts: JobCounts,
    outbox: Vec<Envelope>,
}

/// How the runs of jobs have ended.
#[derive(Clone, Copy, Default)]
pub struct JobCounts {
    pub done: u64,
    pub failed: u64,
    pub set_aside: u64,
}

impl JobRunner {
    pub fn new(world: Arc<World>, seed: u64) -> Self {
        let context = TaskContext {
            world,
            hook_runner: HookRunner::default(),
            log: ScriptLog::default(),
            rng: Rng::with_seed(seed),
            counts: JobCounts::default(),
            outbox: Vec::new(),
        };
        Self {
            tasks: BTreeMap::new(),
            context,
            next_work_ms: 0,
            next_poll_ms: 0,
            next_retry_check_ms: 0,
            call_results: Vec::new(),
        }
    }

    pub fn world(&self) -> &World {
        &self.context.world
    }

    /// Switches to a new content version. A task that is waiting for a value begins again, since it may be asking for an
    /// index that is gone.
    pub fn apply_reload(&mut self, world: Arc<World>, now_ms: u64) {
        self.context.world = world;
        self.next_work_ms = 0;
        for id in Vec::from_iter(self.tasks.keys().copied()) {
            self.step(id, |task, context| task.restart_unless_sent(context, now_ms));
        }
    }

    /// Drops every task, because another node now runs the jobs.
    pub fn resign(&mut self) {
        for (id, task) in mem::take(&mut self.tasks) {
            if matches!(task.work, Work::Call(_)) {
                self.call_results.push((id, Err(CallError::Unavailable)));
            }
        }
    }

    /// Begins a call. [`JobRunner::poll_call_results`] gives its result, under the id that this returns.
    pub fn begin_call(&mut self, call: Call, now_ms: u64) -> Result<TaskId, CallError> {
        if !self.world().scripts.has(Hook::Call, &call.id.name) {
            return Err(CallError::Unknown);
        }
        Ok(self.begin(Work::Call(call), now_ms))
    }

    pub fn handle(&mut self, message: ToJobs, now_ms: u64) {
        match message {
            ToJobs::Due(DueJobs { jobs, next_poll_ms }) => {
                self.next_work_ms = self.next_work_ms.min(next_poll_ms);
                for job in jobs {
                    if !self
                        .tasks
                        .values()
                        .any(|task| matches!(&task.work, Work::Job(running) if *running == job))
                    {
                        self.begin(Work::Job(job), now_ms);
                    }
                }
            }
            ToJobs::Scheduled { due_ms } => self.next_work_ms = self.next_work_ms.min(due_ms),
            ToJobs::Read(id, response) => {
                self.step(id, |task, context| task.receive_read(response, context, now_ms))
            }
            ToJobs::Outcome { task, attempt, is_committed } => {
                self.step(task, |task, context| task.receive_outcome(attempt, is_committed, context, now_ms));
            }
        }
    }

    /// When [`JobRunner::tick`] should next be called; `None` in a world that uses no shared state.
    pub fn poll_due_ms(&self) -> Option<u64> {
        let retry_ms = if self.tasks.is_empty() { u64::MAX } else { self.next_retry_check_ms };
        self.world()
            .shared_state
            .is_used_by_scripts
            .then(|| self.next_work_ms.min(self.next_poll_ms).min(retry_ms))
    }

    /// Polls the store if that is due, and repeats the requests that are overdue.
    pub fn tick(&mut self, now_ms: u64) {
        if now_ms >= self.next_work_ms.min(self.next_poll_ms) {
            self.next_work_ms = u64::MAX;
            self.next_poll_ms = now_ms + POLL_EVERY_MS;
            let stalled = self.tasks.values().filter(|task| now_ms >= task.began_ms + STALLED_AFTER_MS);
            let stalled_jobs = stalled.count().min(MAX_STALLED_JOBS);
            self.context.outbox.push(Envelope::Store(ToStore::PollJobs { at_ms: now_ms, stalled_jobs }));
        }
        if now_ms >= self.next_retry_check_ms {
            self.next_retry_check_ms = now_ms + RETRY_CHECK_MS;
            self.context.outbox.extend(self.tasks.values_mut().filter_map(|task| task.poll_request(now_ms)));
        }
    }

    /// The time until which no job is due, so that a test can move the clock there.
    pub fn idle_until_ms(&self, now_ms: u64) -> u64 {
        match self.poll_due_ms() {
            None => u64::MAX,
            Some(_) if self.tasks.is_empty() => self.next_work_ms.max(now_ms),
            Some(_) => now_ms,
        }
    }

    pub fn poll_outgoing(&mut self) -> impl Iterator<Item = Envelope> {
        self.context.outbox.drain(..)
    }

    pub fn poll_call_results(&mut self) -> impl Iterator<Item = (TaskId, CallResult)> {
        self.call_results.drain(..)
    }

    pub fn poll_script_log(&mut self) -> impl Iterator<Item = ScriptLogEntry> {
        self.context.log.poll()
    }

    pub fn counts(&self) -> JobCounts {
        self.context.counts
    }

    fn begin(&mut self, work: Work, now_ms: u64) -> TaskId {
        let id = TaskId(self.context.rng.u64(..));
        self.tasks.insert(id, Task::new(id, work, self.context.rng.u64(..), now_ms));
        self.step(id, |task, context| task.restart_unless_sent(context, now_ms));
        id
    }

    /// Lets a task act, and removes the task if that has finished it.
    fn step(&mut self, id: TaskId, act: impl FnOnce(&mut Task, &mut TaskContext) -> Progress) {
        let Some(task) = self.tasks.get_mut(&id) else { return };
        let Progress::Finished(result) = act(task, &mut self.context) else { return };
        match self.tasks.remove(&id).map(|task| task.work) {
            Some(Work::Call(_)) => self.call_results.push((id, result)),
            // More jobs may be due than one poll hands out.
            _ => self.next_work_ms = 0,
        }
    }
}
