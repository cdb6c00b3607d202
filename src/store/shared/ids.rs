//! The ids of shared state, as the bytes of keys. A zero byte ends a name, and no name has one.

use std::sync::Arc;

use sha2::{Digest, Sha256};
use uuid::Uuid;

use crate::model::{CallId, JobId, JobKind, RecordKey};
use crate::store::StoreError;
use crate::store::encoding::{DecodeRecordId, RecordId};

const KIND_LETTERS: [(JobKind, u8); 7] = [
    (JobKind::Job, b'j'),
    (JobKind::Cron, b'c'),
    (JobKind::CharacterDeleted, b'x'),
    (JobKind::Delivery, b'd'),
    (JobKind::Webhook, b'w'),
    (JobKind::InstanceOpen, b'o'),
    (JobKind::InstanceClose, b'e'),
];

/// A hash of a container's key. Its fixed length lets the cache read a container's stacks as one group.
#[derive(Clone, Copy)]
pub struct ContainerId(pub Uuid);

impl ContainerId {
    pub fn of(key: &str) -> Self {
        let digest = Sha256::digest(key);
        Self(Uuid::from_bytes(std::array::from_fn(|at| digest[at])))
    }
}

/// A job's entry in its queue. Each webhook has a queue, so that one that is down delays nothing else.
#[derive(Clone)]
pub struct QueuedJob {
    pub due_ms: u64,
    pub id: JobId,
}

/// The queue of all the jobs that are not a webhook's.
pub const SCRIPT_QUEUE: &str = "";

/// A name as the start of an id: a table's id before a key, or a queue's name before a due time.
pub struct NamePrefix<'a>(pub &'a str);

#[derive(Clone)]
pub struct CallExpiry {
    pub at_ms: u64,
    pub id: CallId,
}

impl RecordId for NamePrefix<'_> {
    fn encode(&self, write: &mut impl FnMut(&[u8])) {
        write(self.0.as_bytes());
        write(&[0]);
    }
}

impl RecordId for RecordKey {
    fn encode(&self, write: &mut impl FnMut(&[u8])) {
        NamePrefix(&self.table).encode(write);
        write(self.key.as_bytes());
    }
}

impl DecodeRecordId for RecordKey {
    fn decode(bytes: &[u8]) -> Result<Self, StoreError> {
        let (table, key) = split_name(bytes)?;
        Ok(Self { table, key: str::decode(key)?.into() })
    }
}

impl RecordId for JobKind {
    fn encode(&self, write: &mut impl FnMut(&[u8])) {
        let (_, letter) =
            KIND_LETTERS.iter().find(|(kind, _)| kind == self).expect("every kind has a letter");
        write(&[*letter]);
    }
}

impl RecordId for JobId {
    fn encode(&self, write: &mut impl FnMut(&[u8])) {
        self.kind.encode(write);
        NamePrefix(&self.name).encode(write);
        write(self.key.as_bytes());
    }
}

impl DecodeRecordId for JobId {
    fn decode(bytes: &[u8]) -> Result<Self, StoreError> {
        let kind = KIND_LETTERS.iter().find(|(_, letter)| bytes.first() == Some(letter));
        let (kind, _) = kind.ok_or_else(|| damaged(bytes))?;
        let (name, key) = split_name(&bytes[1..])?;
        Ok(Self::new(*kind, name, str::decode(key)?))
    }
}

impl RecordId for QueuedJob {
    fn encode(&self, write: &mut impl FnMut(&[u8])) {
        NamePrefix(if self.id.kind == JobKind::Webhook { &self.id.name } else { SCRIPT_QUEUE }).encode(write);
        self.due_ms.encode(write);
        self.id.encode(write);
    }
}

impl DecodeRecordId for QueuedJob {
    fn decode(bytes: &[u8]) -> Result<Self, StoreError> {
        let (due_ms, id) = split_time(split_name(bytes)?.1)?;
        Ok(Self { due_ms, id: JobId::decode(id)? })
    }
}

impl RecordId for CallId {
    fn encode(&self, write: &mut impl FnMut(&[u8])) {
        NamePrefix(&self.name).encode(write);
        write(self.idempotency_key.as_bytes());
    }
}

impl RecordId for CallExpiry {
    fn encode(&self, write: &mut impl FnMut(&[u8])) {
        self.at_ms.encode(write);
        self.id.encode(write);
    }
}

impl DecodeRecordId for CallExpiry {
    fn decode(bytes: &[u8]) -> Result<Self, StoreError> {
        let (at_ms, id) = split_time(bytes)?;
        let (name, key) = split_name(id)?;
        Ok(Self { at_ms, id: CallId { name, idempotency_key: str::decode(key)?.into() } })
    }
}

/// Splits the bytes of an id into the name that they begin with, and the rest.
pub fn split_name(bytes: &[u8]) -> Result<(Arc<str>, &[u8]), StoreError> {
    let end = bytes.iter().position(|byte| *byte == 0).ok_or_else(|| damaged(bytes))?;
    Ok((str::decode(&bytes[..end])?.into(), &bytes[end + 1..]))
}

fn split_time(bytes: &[u8]) -> Result<(u64, &[u8]), StoreError> {
    let (time, rest) = bytes.split_first_chunk().ok_or_else(|| damaged(bytes))?;
    Ok((u64::from_be_bytes(*time), rest))
}

fn damaged(bytes: &[u8]) -> StoreError {
    StoreError::Damaged(format!("{} is not an id", bytes.escape_ascii()))
}
