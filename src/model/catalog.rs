//! The NPC list and the spawn list.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Archetype, EntityId, Life};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Catalog {
    pub templates: Vec<NpcTemplate>,
    pub spawns: Vec<Spawn>,
    /// The present id of each template that has had another.
    pub renamed: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NpcTemplate {
    pub archetype: Arc<Archetype>,
    pub walk_speed_mps: f32,
    /// How far from its home an NPC strolls. 0 keeps it still.
    pub patrol_m: f32,
    /// The average pause between strolls.
    pub rest_s: f32,
    pub temper: Temper,
    /// How close a player comes before an aggressive NPC attacks.
    pub notice_m: f32,
    /// When it is hurt, others of this faction within `call_m` come to help.
    pub faction: Option<Arc<str>>,
    pub call_m: f32,
    /// The id of an item whose stats and abilities it has.
    pub weapon: Option<String>,
    pub experience: u32,
    /// The id of a loot table.
    pub loot: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Temper {
    #[default]
    Unattackable,
    /// It fights back.
    Passive,
    Aggressive,
}

/// A point where a number of NPCs of one template live.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Spawn {
    /// Stays the same from one version of a world to the next.
    pub id: String,
    /// The id of the NPC template.
    pub npc: String,
    /// The id of the map.
    pub map: String,
    /// The NPCs stand on the highest ground here. Y counts only where there is none.
    pub position: Vec3,
    /// The way they face at first, in degrees.
    pub heading: f32,
    /// How many there are.
    pub count: u32,
    /// Each makes its home at random within this distance of the point.
    pub spread_m: f32,
    /// How long after a corpse has gone its NPC is back.
    pub respawn_s: f32,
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
        }
    }
}

/// The store's answer to a zone that starts, sent again whenever the zone's spawns are edited.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SpawnList {
    /// Rises with every change to any zone's spawns.
    pub version: u64,
    /// When the zone that asked was made, and the number that it is given; `None` after an edit.
    pub incarnation: Option<(u64, u64)>,
    pub spawn_entries: Vec<SpawnEntry>,
}

/// A spawn with all that a zone needs to fill it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SpawnEntry {
    pub spawn: Spawn,
    pub template: NpcTemplate,
    /// The first of `spawn.count` unused ids.
    pub first_id: EntityId,
    /// By index.
    pub lives: Vec<Life>,
}
