//! What a world that loads must also satisfy to be served. A start checks it, and so does a restart beforehand.

use super::{Config, ServeError};
use crate::content::World;
use crate::store::{Source, WorldIdentity, check_owner};

/// Fails if nobody could log in, or if `data` is another world's. It only reads.
pub fn check(world: &World, config: &Config, data: Box<dyn Source>) -> Result<(), ServeError> {
    if world.accounts.tokens_only == Some(true) && !config.jwt.has_keys() {
        return Err(ServeError::Config(
            "the world sets `tokens_only`, so nobody could log in; give --jwt-secret or --jwt-public-key"
                .into(),
        ));
    }
    let knows_map = |id: &str| world.map_named(id).is_some();
    let identity =
        WorldIdentity { identity: world.identity(), is_id: world.id.is_some(), knows_map: &knows_map };
    Ok(check_owner(data, &identity)?)
}
