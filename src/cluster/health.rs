//! What a node knows of NATS, of its lease, and of whether the store can commit.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::store::postgres::{self, Connection};

/// How long a node may go without its own echo before NATS counts as lost, or without the leader's heartbeat before the
/// leader counts as unheard.
const HEARTBEAT_TIMEOUT: Duration = Duration::from_secs(1);
/// How long one statement may take before the store counts as stalled.
const STALL_TIMEOUT: Duration = Duration::from_secs(2);
/// The least time for which a failure of the store is reported. On a full disk, small commits succeed between the
/// failures.
const MIN_FAILURE_REPORT_TIME: Duration = Duration::from_secs(2);

/// Why a node cannot serve players.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HealthFault {
    NatsUnreachable,
    /// NATS works, and carries nothing from the leader.
    NatsPartitioned,
    Postgres(postgres::Fault),
}

impl HealthFault {
    pub const ALL: [Self; 8] = [
        Self::NatsUnreachable,
        Self::NatsPartitioned,
        Self::Postgres(postgres::Fault::Unreachable),
        Self::Postgres(postgres::Fault::Stalled),
        Self::Postgres(postgres::Fault::WaitingForStandby),
        Self::Postgres(postgres::Fault::ServerError),
        Self::Postgres(postgres::Fault::ReadOnly),
        Self::Postgres(postgres::Fault::DiskFull),
    ];

    /// Returns the fault's label in the metrics.
    pub fn label(self) -> &'static str {
        match self {
            Self::NatsUnreachable => "nats_unreachable",
            Self::NatsPartitioned => "nats_split",
            Self::Postgres(postgres::Fault::Unreachable) => "postgres_unreachable",
            Self::Postgres(postgres::Fault::Stalled) => "postgres_stalled",
            Self::Postgres(postgres::Fault::WaitingForStandby) => "postgres_standby",
            Self::Postgres(postgres::Fault::ServerError) => "postgres_error",
            Self::Postgres(postgres::Fault::ReadOnly) => "postgres_read_only",
            Self::Postgres(postgres::Fault::DiskFull) => "postgres_disk_full",
        }
    }

    /// Returns the fault's text for `/readyz`.
    pub fn message(self) -> &'static str {
        match self {
            Self::NatsUnreachable => "NATS does not answer",
            Self::NatsPartitioned => "NATS carries nothing from the steward",
            Self::Postgres(postgres::Fault::Unreachable) => "PostgreSQL's primary cannot be reached",
            Self::Postgres(postgres::Fault::Stalled) => "PostgreSQL does not answer in time",
            Self::Postgres(postgres::Fault::WaitingForStandby) => {
                "PostgreSQL waits for a synchronous standby"
            }
            Self::Postgres(postgres::Fault::ServerError) => {
                "PostgreSQL reports an error; see the nodes' logs"
            }
            Self::Postgres(postgres::Fault::ReadOnly) => "PostgreSQL is read-only",
            Self::Postgres(postgres::Fault::DiskFull) => "PostgreSQL's disk is full",
        }
    }
}

pub struct Health {
    writer: Connection,
    state: Mutex<HealthState>,
}

struct HealthState {
    last_echo_at: Instant,
    last_leader_heartbeat_at: Instant,
    /// What the leader last said of its store.
    leader_store_fault: Option<postgres::Fault>,
    lease_fault: Option<HealthFault>,
    /// When this node's own store last failed, and whether it has not worked since.
    store_failed_at: Option<Instant>,
    is_store_failing: bool,
    waits_for_standby: bool,
    /// When this node, as the leader, last refused a login.
    last_login_refusal_ms: Option<u64>,
}

impl Health {
    pub fn new(writer: Connection) -> Self {
        let state = HealthState {
            last_echo_at: Instant::now(),
            last_leader_heartbeat_at: Instant::now(),
            leader_store_fault: None,
            lease_fault: None,
            store_failed_at: None,
            is_store_failing: false,
            waits_for_standby: false,
            last_login_refusal_ms: None,
        };
        Self { writer, state: Mutex::new(state) }
    }

    pub fn record_echo(&self) {
        self.lock().last_echo_at = Instant::now();
    }

    pub fn is_nats_reachable(&self) -> bool {
        self.lock().last_echo_at.elapsed() < HEARTBEAT_TIMEOUT
    }

    pub fn record_leader_heartbeat(&self, store_fault: Option<postgres::Fault>) {
        let mut state = self.lock();
        state.last_leader_heartbeat_at = Instant::now();
        state.leader_store_fault = store_fault;
    }

    pub fn is_leader_reachable(&self) -> bool {
        self.lock().last_leader_heartbeat_at.elapsed() < HEARTBEAT_TIMEOUT
    }

    /// Records why the lease cannot be renewed, and returns the previous fault.
    pub fn set_lease_fault(&self, fault: Option<HealthFault>) -> Option<HealthFault> {
        std::mem::replace(&mut self.lock().lease_fault, fault)
    }

    pub fn lease_fault(&self) -> Option<HealthFault> {
        self.lock().lease_fault
    }

    /// Records whether the store is failing, and returns whether it was failing before.
    pub fn set_store_failing(&self, is_store_failing: bool) -> bool {
        let mut state = self.lock();
        if is_store_failing {
            state.store_failed_at = Some(Instant::now());
        }
        std::mem::replace(&mut state.is_store_failing, is_store_failing)
    }

    pub fn set_waits_for_standby(&self, waits: bool) {
        self.lock().waits_for_standby = waits;
    }

    /// Why the cluster's store cannot commit. Only the leader knows at first hand.
    pub fn store_fault(&self, is_leader: bool) -> Option<postgres::Fault> {
        let state = self.lock();
        if !is_leader {
            return state.leader_store_fault;
        }
        let fault = if self.writer.busy_for() >= STALL_TIMEOUT {
            postgres::Fault::Stalled
        } else if state.is_store_failing
            || state.store_failed_at.is_some_and(|at| at.elapsed() < MIN_FAILURE_REPORT_TIME)
        {
            self.writer.last_fault()
        } else {
            return None;
        };
        let is_standby = fault == postgres::Fault::Stalled && state.waits_for_standby;
        Some(if is_standby { postgres::Fault::WaitingForStandby } else { fault })
    }

    /// Whether to refuse a login now. The leader decides, because it can undo a login that is under way. Another node
    /// refuses only when both the leader and PostgreSQL are gone.
    pub fn refuses_login(&self, is_leader: bool, now_ms: u64) -> bool {
        let mut state = self.lock();
        if !is_leader {
            return state.last_leader_heartbeat_at.elapsed() >= STALL_TIMEOUT
                && matches!(state.lease_fault, Some(HealthFault::Postgres(_)));
        }
        let refuses = state.is_store_failing || self.writer.busy_for() >= STALL_TIMEOUT;
        if refuses {
            state.last_login_refusal_ms = Some(now_ms);
        }
        refuses
    }

    pub fn last_login_refusal_ms(&self) -> Option<u64> {
        self.lock().last_login_refusal_ms
    }

    fn lock(&self) -> MutexGuard<'_, HealthState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
