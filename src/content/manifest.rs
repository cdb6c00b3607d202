//! What two processes must agree on to run one world.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::World;

/// The first 8 bytes of each file's SHA-256, by the file's name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprints(pub(super) BTreeMap<String, u64>);

/// A world's file fingerprints, and the state that reloads have carried over and the files do not hold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WorldManifest {
    pub files: Fingerprints,
    pub content_version: u32,
    /// The ids of the maps by number, including maps that a reload has removed.
    pub(super) maps: Vec<String>,
    pub(super) pixels_per_m: f32,
}

impl Fingerprints {
    /// The names of the first few files that are not the same in both; `None` if all are.
    pub fn differences(&self, other: &Self) -> Option<String> {
        let names: BTreeSet<_> = self.0.keys().chain(other.0.keys()).collect();
        let differing = names.into_iter().filter(|name| self.0.get(*name) != other.0.get(*name));
        Some(differing.take(5).map(|name| format!("{name:?}")).collect::<Vec<_>>().join(", "))
            .filter(|names| !names.is_empty())
    }
}

impl WorldManifest {
    pub fn of(world: &World) -> Self {
        Self {
            files: world.file_fingerprints.clone(),
            content_version: world.content_version,
            maps: world.maps.all().iter().map(|map| map.id.clone()).collect(),
            pixels_per_m: world.zelands.pixels_per_m,
        }
    }
}
