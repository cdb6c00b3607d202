//! Shared state as a hook sees it: what the hook reads, and what it asks the store to write.
//!
//! Each stored value has a version, which is 0 while there is no value. A hook's transaction requires the version of
//! every value that the hook has read, and that makes hooks serializable.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    CallAnswer, CallId, CharacterId, EntityId, Instance, InstanceChange, InstanceId, InstanceLimit,
    InstanceName, Job, JobId, Json, PartyId, Precondition, Query, RecordChange, RecordKey, Row, Space, Stack,
    Write, ZoneId,
};

/// Names one value that has a version.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum SharedKey {
    Record(RecordKey),
    Container(Arc<str>),
    Job(JobId),
    Call(CallId),
    /// Whether a character exists. The version is 1 until the character is deleted.
    Character(CharacterId),
    Instance(InstanceName),
    /// Whether `count` more instances can open, for the account of `opener`. The version is 1 while they can.
    InstanceCapacity {
        opener: Option<CharacterId>,
        count: u32,
    },
}

/// Something that a hook needs from the store. Only a `Key` has a version, and the rest are recent views.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Read {
    Key(SharedKey),
    Query(Query),
    CharacterNamed(Arc<str>),
    Characters(Vec<CharacterId>),
    InstancePlayers(InstanceName),
    /// The space for a player that is about to enter a map that overflows, at a point of `zone`. The store reserves
    /// the player a place there, and opens an instance if every space is full.
    OverflowSpace {
        zone: ZoneId,
        character: CharacterId,
        party: Option<PartyId>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReadResult {
    pub version: u64,
    pub value: ReadValue,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ReadValue {
    Nothing,
    Record(Json),
    Stacks(Vec<Stack>),
    Rows(Vec<Row>),
    /// Those of the characters that exist.
    Characters(Vec<CharacterPresence>),
    Job(Job),
    CallAnswer(CallAnswer),
    Instance(Arc<Instance>),
    /// No instance of that name is open. One that the hook opens gets this id.
    UnusedInstanceId(InstanceId),
    InstanceLimit(InstanceLimit),
    Space(Space),
}

impl ReadValue {
    /// The size of the JSON in it, which is all that can be large.
    pub fn size_bytes(&self) -> usize {
        match self {
            Self::Record(json) => json.len(),
            Self::Stacks(stacks) => stacks.iter().map(|stack| stack.data.json().map_or(0, str::len)).sum(),
            Self::Rows(rows) => rows.iter().map(|row| row.value.len()).sum(),
            Self::Instance(instance) => instance.data_bytes(),
            Self::Nothing
            | Self::Characters(_)
            | Self::Job(_)
            | Self::CallAnswer(_)
            | Self::UnusedInstanceId(_)
            | Self::InstanceLimit(_)
            | Self::Space(_) => 0,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CharacterPresence {
    pub id: CharacterId,
    pub name: String,
    pub is_online: bool,
}

/// All that has been fetched for one hook. The values with versions are all of one moment.
pub type ReadSet = Arc<BTreeMap<Read, ReadResult>>;

/// Identifies one run of a job or a call in the job runner, through all its attempts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TaskId(pub u64);

/// Whose hook is reading, and so where the answer goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Requester {
    Player { character: CharacterId, zone: ZoneId, entity: EntityId },
    Task(TaskId),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReadRequest {
    pub id: u64,
    pub requester: Requester,
    pub at_ms: u64,
    /// Each read, with the version that the requester has. The answer leaves out those that are current.
    pub reads: Vec<(Read, Option<u64>)>,
    /// Whether to answer only once it is the requester's turn at these keys.
    pub waits_for_turn: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReadResponse {
    /// The id of the request.
    pub id: u64,
    pub results: Vec<(Read, ReadResult)>,
}

/// A change to shared state, other than a move of items.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum SharedWrite {
    Record(RecordKey, RecordChange),
    Deliver {
        to: CharacterId,
        name: Arc<str>,
        value: Option<Json>,
    },
    /// Schedules or replaces a job, or removes it.
    Job(JobId, Option<Job>),
    Post {
        webhook: Arc<str>,
        value: Option<Json>,
    },
    SpawnGroup {
        group: Arc<str>,
        is_on: bool,
    },
    AnswerCall(CallId, CallAnswer),
    Instance(InstanceName, InstanceChange),
}

/// The shared state that a transaction depends on, and its changes to that state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SharedChanges {
    /// The version at which each value was read.
    pub versions: BTreeMap<SharedKey, u64>,
    pub writes: Vec<SharedWrite>,
}

impl SharedChanges {
    pub fn is_empty(&self) -> bool {
        self.versions.is_empty() && self.writes.is_empty()
    }

    /// The keys to read again after a conflict: those that were read, and the records that are written.
    pub fn keys(&self) -> BTreeSet<SharedKey> {
        let written = self.writes.iter().filter_map(SharedWrite::key);
        self.versions
            .keys()
            .filter(|key| !matches!(key, SharedKey::Character(_) | SharedKey::InstanceCapacity { .. }))
            .cloned()
            .chain(written)
            .collect()
    }

    pub fn preconditions(&self) -> impl Iterator<Item = Precondition> {
        self.versions.iter().map(|(key, version)| Precondition::Shared(key.clone(), *version))
    }

    pub fn transaction_writes(&self) -> impl Iterator<Item = Write> {
        self.writes.iter().cloned().map(Write::Shared)
    }
}

impl SharedWrite {
    /// The key of the record or the instance, if this is a change to one.
    pub fn key(&self) -> Option<SharedKey> {
        match self {
            Self::Record(key, _) => Some(SharedKey::Record(key.clone())),
            Self::Instance(name, _) => Some(SharedKey::Instance(name.clone())),
            _ => None,
        }
    }
}
