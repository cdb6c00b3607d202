//! Items that lie on the ground.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{CharacterId, EntityId, Stack};

/// A stack on the ground. A pile never changes: it is taken whole, or expires.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pile {
    pub stack: Stack,
    pub placement: PilePlacement,
}

impl Pile {
    /// A player cannot drop an item while this many piles of its own lie near it.
    pub const MAX_DROPPED: usize = 32;
}

/// Where a pile lies, when it expires, and who may pick it up.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PilePlacement {
    pub map: String,
    pub position: Vec3,
    pub expires_ms: u64,
    /// If there are any claimants, only they may take the pile until `reserved_until_ms`.
    pub claimants: Vec<CharacterId>,
    /// The character that dropped the pile, and may not take it until `reserved_until_ms`.
    pub dropper: Option<CharacterId>,
    pub reserved_until_ms: u64,
}

/// The store's update on the piles in one zone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GroundUpdate {
    pub version: u64,
    /// Whether `added` lists every pile. Otherwise the update is the change from the version before.
    pub is_full_list: bool,
    pub added: Vec<(EntityId, Arc<Pile>)>,
    pub removed: Vec<EntityId>,
}
