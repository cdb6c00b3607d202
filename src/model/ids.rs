//! Identifiers and counters.

use std::fmt;
use std::num::NonZeroU32;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

/// Identifies an entity for as long as it is in the world, in whichever zone. The number is always positive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct EntityId(pub i32);

impl EntityId {
    /// The highest id that the store gives out. The ids above it are pets'.
    pub const MAX_ALLOCATED: i32 = i32::MAX / 2;

    /// The id of this player's pet.
    pub fn pet(self) -> Self {
        Self(self.0 | (Self::MAX_ALLOCATED + 1))
    }
}

/// The permanent id of an account.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct AccountId(pub Uuid);

/// The permanent id of a stored character.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct CharacterId(pub Uuid);

/// A map's position in the world's list of maps. Stored data names maps by their text id instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct MapId(pub u16);

/// Identifies one instance from its opening to its closing. The number is not used again for billions of instances.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct InstanceId(pub NonZeroU32);

impl InstanceId {
    /// The highest number. It leaves room for the maps in [`Space::number`].
    pub const MAX: u32 = u32::MAX - (1 << u16::BITS);

    /// Reads the form in which records store an optional id, where 0 is none.
    pub fn from_number(number: u32) -> Option<Self> {
        NonZeroU32::new(number).map(Self)
    }

    pub fn to_number(id: Option<Self>) -> u32 {
        id.map_or(0, |id| id.0.get())
    }
}

/// A set of places that can see and reach each other: a map, or one instance of it. Entities in different spaces never
/// meet, and share no zone or cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Space {
    pub map: MapId,
    pub instance: Option<InstanceId>,
}

impl Space {
    /// The map's own space.
    pub const fn of(map: MapId) -> Self {
        Self { map, instance: None }
    }

    /// A number that no other space has.
    pub fn number(self) -> u32 {
        self.instance.map_or(self.map.0.into(), |id| id.0.get() + u32::from(u16::MAX))
    }
}

/// One square of a space's zone grid, counted from the origin: columns along X, rows along Z.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ZoneId {
    pub space: Space,
    pub column: i32,
    pub row: i32,
}

impl ZoneId {
    /// The same square in an instance of the map or, with `None`, in the map's own space.
    pub fn in_instance(self, instance: Option<InstanceId>) -> Self {
        Self { space: Space { instance, ..self.space }, ..self }
    }

    /// Every id that a zone of `space` can have.
    pub fn all_in(space: Space) -> RangeInclusive<Self> {
        Self { space, column: i32::MIN, row: i32::MIN }..=Self { space, column: i32::MAX, row: i32::MAX }
    }
}

/// An operator's name for one process of a cluster: 1 to 63 letters, digits, dots, dashes or underscores.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct NodeName(Arc<str>);

impl FromStr for NodeName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        if (1..=63).contains(&text.len()) && text.chars().all(is_plain) {
            Ok(Self(text.into()))
        } else {
            Err(format!(
                "the node's name {text:?} must be 1 to 63 letters, digits, dots, dashes or underscores"
            ))
        }
    }
}

impl fmt::Display for NodeName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// Identifies one process of a cluster for as long as it holds its lease. An id is never reused.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct NodeId(pub u32);

impl NodeId {
    /// The id of a server that is in no cluster.
    pub const ALONE: Self = Self(0);

    pub fn hubs(self, count: u16) -> impl Iterator<Item = HubId> {
        (0..count).map(move |index| HubId { node: self, index })
    }
}

/// Identifies the hub of one worker thread.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct HubId {
    pub node: NodeId,
    pub index: u16,
}

/// Identifies one connection. A serial is never reused while the server runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SessionId {
    pub hub: HubId,
    pub serial: u64,
}

/// Counts a character's changes of owner. Of two copies of an entity, the higher epoch is the real one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Epoch(pub u64);

impl Epoch {
    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

/// The number of a command, event or notice. It wraps, so it has no `Ord`: use [`Seq::is_after`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seq(pub u32);

impl Default for Seq {
    /// Starts just short of the wrap, so that a mistake there shows in seconds rather than in years.
    fn default() -> Self {
        Self(u32::MAX - 4)
    }
}

impl Seq {
    pub fn next(self) -> Self {
        Self(self.0.wrapping_add(1))
    }

    /// The number as people count: 1 for the first of a stream.
    pub fn ordinal(self) -> u32 {
        self.0.wrapping_sub(Self::default().0)
    }

    /// Whether `self` is later than `other`. The answer is exact while the two are less than 2³¹ apart.
    pub fn is_after(self, other: Self) -> bool {
        self.0.wrapping_sub(other.0).cast_signed() > 0
    }
}
