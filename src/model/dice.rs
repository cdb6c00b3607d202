//! Lets dice travel: `#[serde(with = "dice")]`.

use fastrand::Rng;
use serde::{Deserialize, Deserializer, Serializer};

pub fn serialize<S: Serializer>(dice: &Rng, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u64(dice.get_seed())
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Rng, D::Error> {
    u64::deserialize(deserializer).map(Rng::with_seed)
}
