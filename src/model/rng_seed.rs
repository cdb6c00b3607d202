//! Serializes a random number generator as its seed, so that it can move between nodes: `#[serde(with = "rng_seed")]`.

use fastrand::Rng;
use serde::{Deserialize, Deserializer, Serializer};

pub fn serialize<S: Serializer>(rng: &Rng, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u64(rng.get_seed())
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Rng, D::Error> {
    u64::deserialize(deserializer).map(Rng::with_seed)
}
