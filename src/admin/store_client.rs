//! Reading the store, and sending admin commands to the node that runs it. Every call blocks.

use std::thread;
use std::time::{Duration, Instant};

use super::OperatorError;
use super::node_request::NodeRequest;
use super::nodes::Nodes;
use crate::actors::Router;
use crate::model::{AdminCommand, Envelope};
use crate::store::audit::AuditReader;
use crate::store::{
    AdminOutcome, InstanceLookup, Lookup, RecordPages, RecordSource, SharedLookup, Store, StoreError,
};

/// How long an admin command is retried while the leader is changing.
const LEADER_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct StoreClient {
    router: Router,
    nodes: Nodes,
}

impl StoreClient {
    pub fn new(router: &Router) -> Self {
        Self { router: router.clone(), nodes: Nodes::new(router) }
    }

    /// A reader for the ledger and for what characters hold.
    pub fn audit_reader(&self) -> Result<AuditReader, OperatorError> {
        self.source().map(AuditReader::from_source)
    }

    /// A reader for lookups. Its reads do not hold up the store, and so need not agree with each other.
    pub fn lookup(&self) -> Result<Lookup, OperatorError> {
        self.source().map(Lookup::new)
    }

    pub fn source(&self) -> Result<Box<dyn RecordSource>, OperatorError> {
        self.with_store(|store| Ok((store.reader(), Vec::new())))
    }

    /// Begins a copy of every record at one moment. Commits go on while it is read.
    pub fn snapshot(&self) -> Result<RecordPages, OperatorError> {
        match self.router.node() {
            Some(node) => Ok(node.database.snapshot()?),
            None => self.with_store(|store| Ok((store.snapshot()?, Vec::new()))),
        }
    }

    pub fn shared_lookup(&self) -> Result<SharedLookup, OperatorError> {
        self.source().map(SharedLookup::new)
    }

    pub fn instance_lookup(&self) -> Result<InstanceLookup, OperatorError> {
        self.source().map(InstanceLookup::new)
    }

    /// Runs a command, and turns any outcome but success into an error about `subject`.
    pub fn command(&self, subject: &str, issuer: &str, command: AdminCommand) -> Result<(), OperatorError> {
        outcome_to_result(subject, self.send(command, issuer)?)
    }

    /// Sends a command to the leader, which runs the store.
    pub fn send(&self, command: AdminCommand, issuer: &str) -> Result<AdminOutcome, OperatorError> {
        let at_ms = self.router.clock().now_ms();
        let request = NodeRequest::AdminCommand { command: command.clone(), issuer: issuer.into(), at_ms };
        let run_locally = || self.run_locally(command.clone(), issuer.into(), at_ms);
        let began = Instant::now();
        loop {
            let (_, answer) = self.nodes.request_from([self.nodes.leader()], &request, run_locally).remove(0);
            match answer {
                Ok(AdminOutcome::NotLeader) if began.elapsed() < LEADER_TIMEOUT => {
                    thread::sleep(LEADER_TIMEOUT / 100)
                }
                Err(OperatorError::Storage(cause)) => {
                    return Err(OperatorError::Storage(format!(
                        "{cause}; check whether the change was made before you repeat it"
                    )));
                }
                outcome => return outcome,
            }
        }
    }

    /// Runs a command on this node's store.
    pub fn run_locally(
        &self,
        command: AdminCommand,
        issuer: String,
        at_ms: u64,
    ) -> Result<AdminOutcome, OperatorError> {
        self.with_store(move |store| store.admin_command(command, &issuer, at_ms))
    }

    /// Runs `task` on the store's thread, between two commits.
    pub fn with_store<T: Send + 'static>(
        &self,
        task: impl FnOnce(&mut dyn Store) -> Result<(T, Vec<Envelope>), StoreError> + Send + 'static,
    ) -> Result<T, OperatorError> {
        Ok(self.router.with_store(task).recv().map_err(|_| OperatorError::Stopped)??)
    }
}

/// Explains a command's outcome to the operator. `subject` is the name that an error is about.
pub fn outcome_to_result(subject: &str, outcome: AdminOutcome) -> Result<(), OperatorError> {
    Err(OperatorError::Invalid(match outcome {
        AdminOutcome::Done => return Ok(()),
        AdminOutcome::NotLeader => {
            return Err(OperatorError::Storage("no node runs the store just now; try again".into()));
        }
        AdminOutcome::NotFound => format!("there is no {subject:?}"),
        AdminOutcome::NotOnline => format!("{subject:?} is not online"),
        AdminOutcome::Conflict => format!("the items of {subject:?} have just changed; try again"),
        AdminOutcome::NameTaken => format!("the name {subject:?} is taken"),
        AdminOutcome::LongerMuteOrBanExists => {
            format!(
                "{subject:?} is already muted or banned for longer, as `player` shows; to shorten that, `unmute` or `unban` first"
            )
        }
        AdminOutcome::NoPassword => {
            format!("{subject:?} logs in by a token, l2unity or Zelands, and so with no password")
        }
    }))
}
