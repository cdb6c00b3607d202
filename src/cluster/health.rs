//! What a node knows of NATS, of its lease, and of whether the store can commit.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::store::postgres::{self, Connection};

/// How long a node may go without its own echo before NATS counts as lost, or without the leader's beat before the
/// leader counts as unheard.
const SILENCE: Duration = Duration::from_secs(1);
/// How long one statement may take before the store counts as stalled.
const STALL: Duration = Duration::from_secs(2);
/// The least time for which a failure of the store is reported. On a full disk, small commits succeed between the
/// failures.
const FAILURE_SHOWN: Duration = Duration::from_secs(2);

/// Why a node cannot serve players.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Nats,
    /// NATS works, and carries nothing from the leader.
    Split,
    Postgres(postgres::Fault),
}

impl Fault {
    pub const ALL: [Self; 8] = [
        Self::Nats,
        Self::Split,
        Self::Postgres(postgres::Fault::Unreachable),
        Self::Postgres(postgres::Fault::Stalled),
        Self::Postgres(postgres::Fault::Standby),
        Self::Postgres(postgres::Fault::Refused),
        Self::Postgres(postgres::Fault::ReadOnly),
        Self::Postgres(postgres::Fault::DiskFull),
    ];

    /// Returns the fault's label in the metrics.
    pub fn label(self) -> &'static str {
        match self {
            Self::Nats => "nats_unreachable",
            Self::Split => "nats_split",
            Self::Postgres(postgres::Fault::Unreachable) => "postgres_unreachable",
            Self::Postgres(postgres::Fault::Stalled) => "postgres_stalled",
            Self::Postgres(postgres::Fault::Standby) => "postgres_standby",
            Self::Postgres(postgres::Fault::Refused) => "postgres_error",
            Self::Postgres(postgres::Fault::ReadOnly) => "postgres_read_only",
            Self::Postgres(postgres::Fault::DiskFull) => "postgres_disk_full",
        }
    }

    /// Returns the fault's text for `/readyz`.
    pub fn message(self) -> &'static str {
        match self {
            Self::Nats => "NATS does not answer",
            Self::Split => "NATS carries nothing from the steward",
            Self::Postgres(postgres::Fault::Unreachable) => "PostgreSQL's primary cannot be reached",
            Self::Postgres(postgres::Fault::Stalled) => "PostgreSQL does not answer in time",
            Self::Postgres(postgres::Fault::Standby) => "PostgreSQL waits for a synchronous standby",
            Self::Postgres(postgres::Fault::Refused) => "PostgreSQL reports an error; see the nodes' logs",
            Self::Postgres(postgres::Fault::ReadOnly) => "PostgreSQL is read-only",
            Self::Postgres(postgres::Fault::DiskFull) => "PostgreSQL's disk is full",
        }
    }
}

pub struct Health {
    writer: Connection,
    state: Mutex<State>,
}

struct State {
    echo: Instant,
    leader_beat: Instant,
    /// What the leader last said of its store.
    leader_fault: Option<postgres::Fault>,
    lease_fault: Option<Fault>,
    /// When this node's own store last failed, and whether it has not worked since.
    failed: Option<Instant>,
    is_failing: bool,
    waits_for_standby: bool,
    /// When this node, as the leader, last refused a login.
    refused_ms: Option<u64>,
}

impl Health {
    pub fn new(writer: Connection) -> Self {
        let state = State {
            echo: Instant::now(),
            leader_beat: Instant::now(),
            leader_fault: None,
            lease_fault: None,
            failed: None,
            is_failing: false,
            waits_for_standby: false,
            refused_ms: None,
        };
        Self { writer, state: Mutex::new(state) }
    }

    pub fn note_echo(&self) {
        self.lock().echo = Instant::now();
    }

    pub fn hears_nats(&self) -> bool {
        self.lock().echo.elapsed() < SILENCE
    }

    pub fn note_leader_beat(&self, store_fault: Option<postgres::Fault>) {
        let mut state = self.lock();
        state.leader_beat = Instant::now();
        state.leader_fault = store_fault;
    }

    pub fn hears_leader(&self) -> bool {
        self.lock().leader_beat.elapsed() < SILENCE
    }

    /// Records why the lease cannot be renewed, and returns the previous fault.
    pub fn set_lease_fault(&self, fault: Option<Fault>) -> Option<Fault> {
        std::mem::replace(&mut self.lock().lease_fault, fault)
    }

    pub fn lease_fault(&self) -> Option<Fault> {
        self.lock().lease_fault
    }

    /// Records whether the store is failing, and returns whether it was failing before.
    pub fn set_store_failing(&self, is_failing: bool) -> bool {
        let mut state = self.lock();
        if is_failing {
            state.failed = Some(Instant::now());
        }
        std::mem::replace(&mut state.is_failing, is_failing)
    }

    pub fn set_waits_for_standby(&self, waits: bool) {
        self.lock().waits_for_standby = waits;
    }

    /// Why the cluster's store cannot commit. Only the leader knows at first hand.
    pub fn store_fault(&self, is_leader: bool) -> Option<postgres::Fault> {
        let state = self.lock();
        if !is_leader {
            return state.leader_fault;
        }
        let fault = if self.writer.busy_for() >= STALL {
            postgres::Fault::Stalled
        } else if state.is_failing || state.failed.is_some_and(|at| at.elapsed() < FAILURE_SHOWN) {
            self.writer.last_fault()
        } else {
            return None;
        };
        let is_standby = fault == postgres::Fault::Stalled && state.waits_for_standby;
        Some(if is_standby { postgres::Fault::Standby } else { fault })
    }

    /// Whether to refuse a login now. The leader decides, because it can undo a login that is under way. Another node
    /// refuses only when both the leader and PostgreSQL are gone.
    pub fn refuses_login(&self, is_leader: bool, now_ms: u64) -> bool {
        let mut state = self.lock();
        if !is_leader {
            return state.leader_beat.elapsed() >= STALL
                && matches!(state.lease_fault, Some(Fault::Postgres(_)));
        }
        let refuses = state.is_failing || self.writer.busy_for() >= STALL;
        if refuses {
            state.refused_ms = Some(now_ms);
        }
        refuses
    }

    pub fn last_refusal_ms(&self) -> Option<u64> {
        self.lock().refused_ms
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
