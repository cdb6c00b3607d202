//! What two processes must agree on to run one world.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::World;

/// The start of each file's SHA-256, by its name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprints(pub(super) BTreeMap<String, u64>);

/// A world's files, and what its reloads have carried over that the files do not say.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WorldManifest {
    pub files: Fingerprints,
    pub content_version: u32,
    /// By number, with those that are gone.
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

impl World {
    pub fn manifest(&self) -> WorldManifest {
        WorldManifest {
            files: self.files.clone(),
            content_version: self.content_version,
            maps: self.maps.iter().map(|map| map.id.clone()).collect(),
            pixels_per_m: self.zelands.pixels_per_m,
        }
    }
}
