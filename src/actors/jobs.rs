//! The job runner's thread. A slow job therefore delays no tick. In a cluster only the leader's runner works.

use std::collections::BTreeMap;
use std::io;
use std::sync::mpsc::{Receiver, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::{Router, Shutdown, random_bytes};
use crate::cluster::Node;
use crate::jobs::JobRunner;
use crate::model::{Call, CallError, CallResult, TaskId, ToJobs};

/// How often a node that is not the leader checks whether it has become it.
const LEADER_CHECK_EVERY: Duration = Duration::from_millis(250);
/// The most messages that are handled before the runner's own are sent.
const MAX_BATCH: usize = 64;

/// The store answers each request once, and calls wait for their results, which bounds the queue of these.
pub enum JobRequest {
    Message(ToJobs),
    Call(Call, Sender<CallResult>),
    /// There is a new content version.
    Reload,
    Stop,
}

pub fn start(
    requests: Receiver<JobRequest>,
    router: Router,
    shutdown: Shutdown,
) -> io::Result<JoinHandle<()>> {
    thread::Builder::new().name("jobs".into()).spawn(move || {
        let _panic_guard = shutdown.panic_guard("the job runner");
        let runner = JobRunner::new(router.running_world().world(), u64::from_le_bytes(random_bytes()));
        JobThread { runner, callers: BTreeMap::new(), router }.serve(&requests);
    })
}

struct JobThread {
    runner: JobRunner,
    callers: BTreeMap<TaskId, Sender<CallResult>>,
    router: Router,
}

impl JobThread {
    fn serve(mut self, requests: &Receiver<JobRequest>) {
        let clock = self.router.clock();
        loop {
            let wait = match self.runner.poll_due_ms() {
                None => Duration::MAX,
                Some(due_ms) if self.is_leader() => clock.until(due_ms),
                Some(_) => LEADER_CHECK_EVERY,
            };
            let first = requests.recv_timeout(wait).ok();
            for request in first.into_iter().chain(requests.try_iter()).take(MAX_BATCH) {
                let now_ms = clock.now_ms();
                if let Some(world) = self.router.running_world().newer_than(self.runner.world()) {
                    self.runner.apply_reload(world, now_ms);
                }
                match request {
                    JobRequest::Message(message) => self.runner.handle(message, now_ms),
                    JobRequest::Call(call, caller) => self.begin_call(call, caller, now_ms),
                    JobRequest::Reload => {}
                    JobRequest::Stop => return,
                }
                self.router.send_all(self.runner.poll_outgoing());
            }
            if !self.is_leader() {
                self.runner.resign();
            } else if self.runner.poll_due_ms().is_some() {
                self.runner.tick(clock.now_ms());
            }
            self.report(clock.now_ms());
        }
    }

    fn begin_call(&mut self, call: Call, caller: Sender<CallResult>, now_ms: u64) {
        let begun =
            if self.is_leader() { self.runner.begin_call(call, now_ms) } else { Err(CallError::Unavailable) };
        match begun {
            Ok(task) => drop(self.callers.insert(task, caller)),
            Err(error) => drop(caller.send(Err(error))),
        }
    }

    /// Sends out all that the runner has produced.
    fn report(&mut self, now_ms: u64) {
        self.router.send_all(self.runner.poll_outgoing());
        for (task, result) in self.runner.poll_call_results() {
            if let Some(caller) = self.callers.remove(&task) {
                caller.send(result).ok();
            }
        }
        let gauges = self.router.gauges();
        gauges.record_script_log(self.runner.poll_script_log(), String::new, now_ms);
        *gauges.jobs() = self.runner.counts();
    }

    fn is_leader(&self) -> bool {
        self.router.node().is_none_or(Node::is_leader)
    }
}
