//! The other things that operators look up.

use std::collections::BTreeMap;

use serde::Serialize;

use super::StoreError;
use super::audit::Books;
use super::records::{self, Identity, Presence, SpawnEdit, uuid};
use super::tables::{Counter, Table};
use crate::model::{CharacterId, Holdings, Name, Spawn};

const MAX_FOUND: usize = 50;

#[derive(Serialize)]
pub struct Profile {
    #[serde(skip)]
    pub id: CharacterId,
    pub name: String,
    class: String,
    is_online: bool,
    /// As last saved.
    map: String,
    x: f32,
    z: f32,
    muted_until_ms: u64,
    banned_until_ms: u64,
    ban_reason: String,
}

impl Books {
    pub(crate) fn profile(&self, name: &str) -> Result<Option<Profile>, StoreError> {
        self.0.named(&Name::stored(name))?.map(|id| self.profile_of(id)).transpose()
    }

    /// The first few characters whose names contain `text`, as login compares names.
    pub(crate) fn search(&self, text: &str) -> Result<Vec<Profile>, StoreError> {
        let (part, names) = (Name::stored(text), self.0.entries(&[Table::Names as u8])?);
        let found =
            names.iter().filter(|(key, _)| String::from_utf8_lossy(&key[1..]).contains(&**part.key()));
        found.take(MAX_FOUND).map(|(_, id)| self.profile_of(CharacterId(uuid(id)?))).collect()
    }

    pub(crate) fn holdings(&self, character: CharacterId) -> Result<Holdings, StoreError> {
        self.0.holdings(character)
    }

    /// Those of the world's files, with operators' edits laid over them.
    pub(crate) fn spawns(&self) -> Result<Vec<Spawn>, StoreError> {
        let mut spawns = self.0.under::<records::Spawn>(Table::Spawns, &[])?;
        for (id, SpawnEdit { spawn }) in self.0.under(Table::SpawnEdits, &[])? {
            spawns.remove(&id);
            spawns.extend(spawn.map(|spawn| (id, spawn)));
        }
        Ok(spawns.into_values().map(Spawn::from).collect())
    }

    /// Each admin token's hash, by its name.
    pub(crate) fn tokens(&self) -> Result<BTreeMap<String, Vec<u8>>, StoreError> {
        let entries = self.0.entries(&[Table::Tokens as u8])?.into_iter();
        Ok(entries.map(|(key, hash)| (String::from_utf8_lossy(&key[1..]).into(), hash)).collect())
    }

    fn profile_of(&self, id: CharacterId) -> Result<Profile, StoreError> {
        let Identity { name, class, .. } = self.0.require(Table::Identities, id.0.as_bytes())?;
        let presence: Presence = self.0.require(Table::Presences, id.0.as_bytes())?;
        let (is_online, standing) =
            (presence.owner(self.0.counter(Counter::Run)?).session.is_some(), presence.standing());
        let records::Sanctions { muted_until_ms, banned_until_ms, ban_reason } = self.0.sanctions(id)?;
        let (map, x, z) = (standing.map, standing.position.x, standing.position.z);
        Ok(Profile { id, name, class, is_online, map, x, z, muted_until_ms, banned_until_ms, ban_reason })
    }
}
