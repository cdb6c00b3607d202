//! How ids become the bytes of keys, and records the bytes of values.

use prost::Message;

use super::StoreError;
use super::records::uuid;
use super::shared::ids::ContainerId;
use crate::model::{AccountId, CharacterId, InstanceId, SpawnSlot, StackId};

/// The id of a record within its table.
pub trait RecordId {
    /// Gives `write` the id's bytes, in one piece or several.
    fn encode(&self, write: &mut impl FnMut(&[u8]));
}

/// An id that a scan can read back from a key.
pub trait DecodeRecordId: RecordId + ToOwned {
    fn decode(bytes: &[u8]) -> Result<Self::Owned, StoreError>;
}

/// A value that a table can hold. Every message of `proto/store.proto` is one.
pub trait Record: Sized {
    fn to_bytes(&self) -> Vec<u8>;

    /// Decodes a stored value. `table` is the name to give in an error.
    fn from_bytes(bytes: &[u8], table: &str) -> Result<Self, StoreError>;
}

impl<M: Message + Default> Record for M {
    fn to_bytes(&self) -> Vec<u8> {
        self.encode_to_vec()
    }

    fn from_bytes(bytes: &[u8], table: &str) -> Result<Self, StoreError> {
        M::decode(bytes).map_err(|error| StoreError::Damaged(format!("a record in {table}: {error}")))
    }
}

/// A record that is stored as plain bytes, and not as a message.
pub struct RawBytes(pub Vec<u8>);

impl Record for RawBytes {
    fn to_bytes(&self) -> Vec<u8> {
        self.0.clone()
    }

    fn from_bytes(bytes: &[u8], _: &str) -> Result<Self, StoreError> {
        Ok(Self(bytes.into()))
    }
}

/// Stores each type as the 16 bytes of its UUID, both as an id and as the record of an index.
macro_rules! stored_as_uuid {
    ($($id:ident),*) => {$(
        impl RecordId for $id {
            fn encode(&self, write: &mut impl FnMut(&[u8])) {
                write(self.0.as_bytes());
            }
        }

        impl DecodeRecordId for $id {
            fn decode(bytes: &[u8]) -> Result<Self, StoreError> {
                uuid(bytes).map(Self)
            }
        }

        impl Record for $id {
            fn to_bytes(&self) -> Vec<u8> {
                self.0.into()
            }

            fn from_bytes(bytes: &[u8], _: &str) -> Result<Self, StoreError> {
                uuid(bytes).map(Self)
            }
        }
    )*};
}

stored_as_uuid!(AccountId, CharacterId, ContainerId, StackId);

/// The id of a table's only record.
impl RecordId for () {
    fn encode(&self, _: &mut impl FnMut(&[u8])) {}
}

impl RecordId for [u8] {
    fn encode(&self, write: &mut impl FnMut(&[u8])) {
        write(self);
    }
}

impl DecodeRecordId for [u8] {
    fn decode(bytes: &[u8]) -> Result<Vec<u8>, StoreError> {
        Ok(bytes.into())
    }
}

impl RecordId for Vec<u8> {
    fn encode(&self, write: &mut impl FnMut(&[u8])) {
        write(self);
    }
}

impl RecordId for str {
    fn encode(&self, write: &mut impl FnMut(&[u8])) {
        write(self.as_bytes());
    }
}

impl DecodeRecordId for str {
    fn decode(bytes: &[u8]) -> Result<String, StoreError> {
        Ok(String::from_utf8_lossy(bytes).into())
    }
}

impl RecordId for String {
    fn encode(&self, write: &mut impl FnMut(&[u8])) {
        write(self.as_bytes());
    }
}

impl DecodeRecordId for String {
    fn decode(bytes: &[u8]) -> Result<Self, StoreError> {
        <str as DecodeRecordId>::decode(bytes)
    }
}

/// Numbers are big-endian, so that their keys sort as they do.
impl RecordId for u64 {
    fn encode(&self, write: &mut impl FnMut(&[u8])) {
        write(&self.to_be_bytes());
    }
}

impl DecodeRecordId for u64 {
    fn decode(bytes: &[u8]) -> Result<Self, StoreError> {
        let damaged = |_| StoreError::Damaged(format!("{} is not a number", bytes.escape_ascii()));
        bytes.try_into().map(Self::from_be_bytes).map_err(damaged)
    }
}

impl RecordId for SpawnSlot {
    fn encode(&self, write: &mut impl FnMut(&[u8])) {
        write(&self.index.to_be_bytes());
        write(self.spawn.as_bytes());
    }
}

impl DecodeRecordId for SpawnSlot {
    fn decode(bytes: &[u8]) -> Result<Self, StoreError> {
        let damaged = || StoreError::Damaged(format!("{} is not a spawn slot", bytes.escape_ascii()));
        let (index, spawn) = bytes.split_first_chunk().ok_or_else(damaged)?;
        Ok(Self { instance: None, spawn: str::decode(spawn)?, index: u32::from_be_bytes(*index) })
    }
}

impl RecordId for InstanceId {
    fn encode(&self, write: &mut impl FnMut(&[u8])) {
        write(&self.0.get().to_be_bytes());
    }
}

impl DecodeRecordId for InstanceId {
    fn decode(bytes: &[u8]) -> Result<Self, StoreError> {
        let id = bytes.try_into().ok().map(u32::from_be_bytes).and_then(Self::from_number);
        id.ok_or_else(|| StoreError::Damaged(format!("{} is not an instance's id", bytes.escape_ascii())))
    }
}

/// A spawn slot in an instance. Its key begins with the instance's id, so that an instance's records lie together.
#[derive(Clone)]
pub struct InstanceSlot(pub SpawnSlot);

impl RecordId for InstanceSlot {
    fn encode(&self, write: &mut impl FnMut(&[u8])) {
        self.0.instance.expect("the slot is in an instance").encode(write);
        self.0.encode(write);
    }
}

impl DecodeRecordId for InstanceSlot {
    fn decode(bytes: &[u8]) -> Result<Self, StoreError> {
        let (id, slot) = bytes.split_at(size_of::<u32>().min(bytes.len()));
        Ok(Self(SpawnSlot { instance: Some(InstanceId::decode(id)?), ..SpawnSlot::decode(slot)? }))
    }
}

/// An owner, then an id among that owner's records.
impl<Owner: RecordId, Rest: RecordId> RecordId for (Owner, Rest) {
    fn encode(&self, write: &mut impl FnMut(&[u8])) {
        self.0.encode(write);
        self.1.encode(write);
    }
}

/// The owner must be stored as a UUID.
impl<Owner, Rest> DecodeRecordId for (Owner, Rest)
where
    Owner: DecodeRecordId<Owned = Owner> + Clone,
    Rest: DecodeRecordId<Owned = Rest> + Clone,
{
    fn decode(bytes: &[u8]) -> Result<Self, StoreError> {
        let (owner, rest) = bytes.split_at(UUID_BYTES.min(bytes.len()));
        Ok((Owner::decode(owner)?, Rest::decode(rest)?))
    }
}

pub const UUID_BYTES: usize = 16;
