//! The NPC list and the spawn list.

use std::sync::Arc;

use glam::Vec3;

use super::{Archetype, EntityId};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Catalog {
    pub templates: Vec<NpcTemplate>,
    pub spawns: Vec<Spawn>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct NpcTemplate {
    pub archetype: Arc<Archetype>,
    pub walk_speed_mps: f32,
    /// How far from its home an NPC strolls. 0 keeps it still.
    pub patrol_m: f32,
    /// The average pause between strolls.
    pub rest_s: f32,
}

/// A point where a number of NPCs of one template live.
#[derive(Clone, Debug, PartialEq)]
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
}

impl Spawn {
    pub(crate) const MAX_ID_BYTES: usize = 64;

    /// A spawn of one NPC, facing along +Z.
    pub fn new(id: &str, npc: &str, map: &str, position: Vec3) -> Self {
        Self {
            id: id.into(),
            npc: npc.into(),
            map: map.into(),
            position,
            heading: 0.0,
            count: 1,
            spread_m: 0.0,
        }
    }
}

/// The store's answer to a zone that starts, sent again whenever the zone's spawns are edited.
#[derive(Clone, Debug, PartialEq)]
pub struct Roster {
    /// The zone's new life; `None` after an edit.
    pub incarnation: Option<u64>,
    pub postings: Vec<Posting>,
}

/// A spawn with all that a zone needs to fill it.
#[derive(Clone, Debug, PartialEq)]
pub struct Posting {
    pub spawn: Spawn,
    pub template: NpcTemplate,
    /// The first of `spawn.count` unused ids.
    pub first_id: EntityId,
}
