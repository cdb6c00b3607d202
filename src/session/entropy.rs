//! All the randomness that a session needs. It must be unguessable, because secrets and salts come from it.

use fastrand::Rng;
use sha2::{Digest, Sha256};
use uuid::Uuid;

use crate::model::Secret;

/// A random stream made by hashing a secret key with a counter.
pub struct Entropy {
    key: [u8; 32],
    counter: u64,
}

impl Entropy {
    pub fn new(key: [u8; 32]) -> Self {
        Self { key, counter: 0 }
    }

    pub fn rng(&mut self) -> Rng {
        Rng::with_seed(u64::from_le_bytes(self.next_bytes()))
    }

    pub fn uuid(&mut self) -> Uuid {
        uuid::Builder::from_random_bytes(self.next_bytes()).into_uuid()
    }

    pub fn secret(&mut self) -> Secret {
        Secret::random(self.next_bytes())
    }

    fn next_bytes<const N: usize>(&mut self) -> [u8; N] {
        self.counter += 1;
        let digest = Sha256::new().chain_update(self.key).chain_update(self.counter.to_le_bytes()).finalize();
        std::array::from_fn(|index| digest[index])
    }
}
