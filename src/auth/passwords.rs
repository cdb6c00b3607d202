//! Password hashes, by Argon2id. A hash names its own costs, so the costs of new hashes can rise.

use argon2::password_hash::{self, Output, PasswordHash, SaltString};
use argon2::{Algorithm, Argon2, Block, Params, Version};
use unicode_normalization::UnicodeNormalization;

use crate::model::Secret;

/// Hashes and checks passwords, by default with 19 MiB and two passes.
#[derive(Default)]
pub struct Argon2Hasher {
    params: Params,
    /// Argon2's working memory, which is kept because allocating it for each password fragments the heap.
    memory: Vec<Block>,
}

impl Argon2Hasher {
    /// A hasher with the least work that Argon2 allows. It is only for the simulation.
    pub fn with_minimum_cost() -> Self {
        Self { params: Params::new(8, 1, 1, None).unwrap(), memory: Vec::new() }
    }

    pub fn hash(&mut self, password: &Secret, salt: &[u8; 16]) -> Secret {
        let mut encode_hash = || -> password_hash::Result<_> {
            let hash = self.digest(password, salt, self.params.clone())?;
            let text = SaltString::encode_b64(salt)?;
            let algorithm = Algorithm::Argon2id.ident();
            let version = Some(Version::V0x13.into());
            let params = (&self.params).try_into()?;
            Ok(PasswordHash { algorithm, version, params, salt: Some(text.as_salt()), hash: Some(hash) }
                .to_string())
        };
        Secret(encode_hash().expect("a password is short, and the salt of the usual length"))
    }

    /// Whether a password has the stored hash. `Output` compares in constant time.
    pub fn matches(&mut self, password: &Secret, Secret(stored): &Secret) -> bool {
        let mut compare = || {
            let stored = PasswordHash::new(stored).ok()?;
            let mut salt = [0; 64];
            let salt = stored.salt?.decode_b64(&mut salt).ok()?;
            Some(self.digest(password, salt, (&stored).try_into().ok()?).ok()? == stored.hash?)
        };
        compare() == Some(true)
    }

    fn digest(&mut self, password: &Secret, salt: &[u8], params: Params) -> password_hash::Result<Output> {
        self.memory.resize(params.block_count(), Block::default());
        let argon2 = Argon2::new(Algorithm::Argon2id, Version::V0x13, params);
        Output::init_with(Params::DEFAULT_OUTPUT_LEN, |out| {
            Ok(argon2.hash_password_into_with_memory(&normalized(password), salt, out, &mut self.memory)?)
        })
    }
}

/// Normalizes a password, because keyboards spell an accented letter in different ways.
fn normalized(Secret(password): &Secret) -> Vec<u8> {
    password.nfkc().collect::<String>().into()
}

#[cfg(test)]
mod tests {
    use argon2::PasswordHasher;

    use super::*;

    #[test]
    fn a_hash_is_what_the_library_makes_by_itself_whatever_was_hashed_before() {
        let mut hasher = Argon2Hasher::with_minimum_cost();
        let password = Secret("correct horse".into());
        let salt = [7; 16];
        let text = SaltString::encode_b64(&salt).unwrap();
        let expected =
            Argon2::from(hasher.params.clone()).hash_password(b"correct horse", &text).unwrap().to_string();
        assert!(!hasher.matches(&Secret("wrong".into()), &Secret(expected.clone())));
        assert_eq!(hasher.hash(&password, &salt).0, expected);
        assert!(Argon2Hasher::default().matches(&password, &Secret(expected)));
    }
}
