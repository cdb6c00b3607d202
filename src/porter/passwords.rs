//! Argon2id. A hash names its own costs, so those of new ones can rise.

use argon2::password_hash::{PasswordHash, SaltString};
use argon2::{Argon2, PasswordHasher, PasswordVerifier};
use unicode_normalization::UnicodeNormalization;

use crate::model::Secret;

/// By default 19 MiB and two passes.
#[derive(Default)]
pub struct Hasher(Argon2<'static>);

impl Hasher {
    #[cfg(test)]
    pub fn cheap() -> Self {
        Self(argon2::Params::new(8, 1, 1, None).unwrap().into())
    }

    pub fn hash(&self, password: &Secret, salt: &[u8; 16]) -> Secret {
        let salt = SaltString::encode_b64(salt).expect("16 bytes is the usual length");
        Secret(self.0.hash_password(&typed(password), &salt).expect("a password is short").to_string())
    }

    pub fn matches(&self, password: &Secret, Secret(hash): &Secret) -> bool {
        PasswordHash::new(hash).and_then(|hash| self.0.verify_password(&typed(password), &hash)).is_ok()
    }
}

/// Keyboards spell an accented letter in different ways.
fn typed(Secret(password): &Secret) -> Vec<u8> {
    password.nfkc().collect::<String>().into()
}
