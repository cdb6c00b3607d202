//! Instances: copies of a map, each with its own players, NPCs, objects and piles.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use thiserror::Error;

use super::{CharacterId, InstanceId, Json, MapId, PartyId, Place, ScriptData, Text};

/// How scripts and operators name an instance. Once the instance has closed, the name can open another.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct InstanceName {
    pub map: MapId,
    pub key: Arc<str>,
}

impl InstanceName {
    /// The key of a character's own instances.
    pub fn player_key(character: CharacterId) -> String {
        format!("player:{}", character.0)
    }

    /// The key of a party's instances. A player that is in no party gets its own.
    pub fn party_key(character: CharacterId, party: Option<PartyId>) -> String {
        party.map_or_else(|| Self::player_key(character), |party| format!("party:{}", party.0))
    }
}

/// An open instance, as its zones and scripts see it. The store has the original.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Instance {
    pub id: InstanceId,
    pub key: Arc<str>,
    /// Rises with each change.
    pub version: u64,
    /// False until `on.instance_open` has run. NPCs and objects wait for that, because their hooks may read `data`.
    pub is_ready: bool,
    pub data: ScriptData,
    /// The spawn groups that are on in this instance, besides those that are on everywhere.
    pub spawn_groups: BTreeSet<String>,
}

impl Instance {
    /// The most bytes in the keys and values of an instance's data.
    pub const MAX_DATA_BYTES: usize = 8192;

    pub fn data_bytes(&self) -> usize {
        self.data.iter().map(|(key, json)| key.len() + json.len()).sum()
    }
}

/// A transaction's change to the instance of one name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum InstanceChange {
    /// The instance counts towards the limit of the account of `opener`.
    Open {
        id: InstanceId,
        opener: Option<CharacterId>,
    },
    SetData(String, Option<Json>),
    SetSpawnGroup {
        group: String,
        is_on: bool,
    },
    SetReady,
    Close,
}

impl InstanceChange {
    /// The instance after the change; `None` if it is not open then.
    pub fn apply(&self, name: &InstanceName, before: Option<Instance>) -> Option<Instance> {
        let mut instance = before;
        match (self, &mut instance) {
            (Self::Open { id, .. }, None) => {
                instance = Some(Instance {
                    id: *id,
                    key: name.key.clone(),
                    version: 0,
                    is_ready: false,
                    data: ScriptData::new(),
                    spawn_groups: BTreeSet::new(),
                });
            }
            (Self::Open { .. }, Some(_)) | (_, None) => {}
            (Self::SetData(key, Some(json)), Some(open)) => _ = open.data.insert(key.clone(), json.clone()),
            (Self::SetData(key, None), Some(open)) => _ = open.data.remove(key),
            (Self::SetSpawnGroup { group, is_on: true }, Some(open)) => {
                _ = open.spawn_groups.insert(group.clone())
            }
            (Self::SetSpawnGroup { group, is_on: false }, Some(open)) => _ = open.spawn_groups.remove(group),
            (Self::SetReady, Some(open)) => open.is_ready = true,
            (Self::Close, Some(_)) => instance = None,
        }
        instance
    }
}

/// A player's teleport to a map that has instances. Only the store can say which space that leads to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InstanceTeleport {
    /// The destination, in the map's own space.
    pub to: Place,
    /// `None` on a map that overflows, where the store picks a space that has room.
    pub key: Option<Arc<str>>,
    /// Shown to the player as it enters.
    pub message: Option<Text>,
    /// Whether the player is dead, and comes back to life as it enters.
    pub is_respawn: bool,
}

/// The limit that keeps another instance from opening.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error, Serialize, Deserialize)]
pub enum InstanceLimit {
    #[error("the world has its limit of {0} open instances (`instances`)")]
    Total(u32),
    #[error("this account has opened its limit of {0} instances (`instances_per_account`)")]
    PerAccount(u32),
}

/// What a world's files say about instances.
#[derive(Debug, Default)]
pub struct InstanceRules {
    /// The maps that can have instances.
    pub templates: BTreeMap<MapId, InstanceTemplate>,
    /// The number of each of those maps, by its id and by each id that it used to have.
    pub map_numbers: BTreeMap<String, MapId>,
    pub max_total: u32,
    pub max_per_account: u32,
    /// How long it takes the zones to tell a store that has just started where every player is.
    pub save_interval_ms: u64,
}

#[derive(Debug)]
pub struct InstanceTemplate {
    pub map_id: Arc<str>,
    pub kind: TemplateKind,
    /// How long an instance stays open with nobody in it; `None` for good.
    pub empty_ms: Option<u64>,
    /// This map and its other floors. An instance is not empty while a floor with the same key has a player.
    pub floors: BTreeSet<MapId>,
    pub has_open_hook: bool,
    pub has_close_hook: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TemplateKind {
    /// The map exists only as instances. The players of one that has closed go to `exit`.
    Instanced { exit: Place },
    /// The map is part of the open world, and gets another instance when each has `capacity` players.
    Overflow { capacity: u32 },
}

impl InstanceRules {
    pub fn kind_of(&self, map: MapId) -> Option<TemplateKind> {
        self.templates.get(&map).map(|template| template.kind)
    }

    /// Whether a key stands for the own space of a map that overflows.
    pub fn is_own_space(&self, map: MapId, key: &str) -> bool {
        key == "1" && matches!(self.kind_of(map), Some(TemplateKind::Overflow { .. }))
    }

    /// The name of an instance, from the id of its map. The error says why the map has no instances.
    pub fn name(&self, map: &str, key: &str) -> Result<InstanceName, String> {
        let Some(&map) = self.map_numbers.get(map) else {
            return Err(format!("no map with `instanced` or `overflow_at` has the id {map:?}"));
        };
        super::check_shared_key(key)?;
        if self.is_own_space(map, key) {
            return Err(format!("the key {key:?} stands for the map itself, which is no instance"));
        }
        Ok(InstanceName { map, key: key.into() })
    }
}
