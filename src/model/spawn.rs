//! NPC templates, and the spawns that place NPCs in the world.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Archetype, EntityId, Instance, InstanceId, Life};

/// A world's spawns, and the ids of NPCs and objects by which the store tells whether an operator's spawn can be filled.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SpawnCatalog {
    pub npc_ids: BTreeSet<String>,
    pub spawns: Vec<Spawn>,
    /// The current id of each renamed template, by its old id.
    pub renamed: BTreeMap<String, String>,
}

/// One kind of NPC, as the world's files describe it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NpcTemplate {
    pub archetype: Arc<Archetype>,
    pub walk_speed_mps: f32,
    /// How far from its home an NPC patrols. 0 keeps the NPC still.
    pub patrol_m: f32,
    /// The average pause between two walks of a patrol.
    pub rest_s: f32,
    pub aggression: Aggression,
    /// How close a player comes before an aggressive NPC attacks.
    pub notice_m: f32,
    /// When the NPC is hurt, others of its faction within this distance come to help.
    pub call_m: f32,
    /// The id of the item that gives the NPC stats and abilities.
    pub weapon: Option<String>,
    pub experience: u32,
    /// The id of a loot table.
    pub loot: Option<String>,
}

/// Whether an NPC can be attacked, and whether it attacks first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Aggression {
    #[default]
    Unattackable,
    /// The NPC only fights back.
    Passive,
    Aggressive,
}

/// A point where a number of NPCs of one template live.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Spawn {
    /// The spawn's id, which stays the same from one version of a world to the next.
    pub id: String,
    /// The id of the NPC template, or of the object.
    pub npc: String,
    /// The id of the map.
    pub map: String,
    /// The centre of the spawn. The NPCs stand on the highest ground here, and Y counts only where there is no
    /// ground.
    pub position: Vec3,
    /// The direction that the NPCs face at first, in degrees.
    pub heading: f32,
    /// The number of NPCs.
    pub count: u32,
    /// Each NPC picks a random home within this distance of `position`.
    pub spread_m: f32,
    /// The time from when a corpse disappears until its NPC respawns.
    pub respawn_s: f32,
    /// The spawn group. A spawn that is in one is empty until a script turns the group on.
    pub group: Option<String>,
}

impl Spawn {
    pub(crate) const MAX_ID_BYTES: usize = 64;
    pub(crate) const DEFAULT_RESPAWN_S: f32 = 30.0;

    /// A spawn of one NPC, which faces along +Z and respawns after 30 s.
    pub fn new(id: &str, npc: &str, map: &str, position: Vec3) -> Self {
        Self {
            id: id.into(),
            npc: npc.into(),
            map: map.into(),
            position,
            heading: 0.0,
            count: 1,
            spread_m: 0.0,
            respawn_s: Self::DEFAULT_RESPAWN_S,
            group: None,
        }
    }
}

/// A zone's spawns. The store sends the list when the zone starts, and again whenever its spawns are edited.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SpawnList {
    /// A counter that rises with every change to any zone's spawns.
    pub version: u64,
    /// The creation time of the zone that asked, and its new incarnation number; `None` after an edit.
    pub incarnation: Option<(u64, u64)>,
    pub spawn_entries: Vec<SpawnEntry>,
    /// The zone's instance; `None` if the zone is in no instance, or in one that has closed.
    pub instance: Option<Arc<Instance>>,
}

/// A spawn with what the store keeps for it. The zone finds the NPC's template in its world.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SpawnEntry {
    pub spawn: Spawn,
    pub instance: Option<InstanceId>,
    /// The first of `spawn.count` unused ids.
    pub first_id: EntityId,
    /// The current life of each of the spawn's NPCs, by index.
    pub lives: Vec<Life>,
}
