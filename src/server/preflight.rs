//! The checks that a loaded world must pass to be served. They run at a start, and before a restart.

use super::{Config, ServeError};
use crate::content::World;
use crate::store::{RecordSource, WorldIdentity, check_world_identity};

/// Fails if nobody could log in, or if `data` belongs to another world. Writes nothing.
pub fn check(world: &World, config: &Config, data: Box<dyn RecordSource>) -> Result<(), ServeError> {
    if world.accounts.tokens_only == Some(true) && !config.jwt.has_keys() {
        return Err(ServeError::Config(
            "the world sets `tokens_only`, so nobody could log in; give --jwt-secret or --jwt-public-key"
                .into(),
        ));
    }
    let knows_map = |id: &str| world.maps.find_following_renames(id).is_some();
    let identity = WorldIdentity {
        identity: world.identity(),
        has_explicit_id: world.id.is_some(),
        name: &world.name,
        knows_map: &knows_map,
    };
    Ok(check_world_identity(data, &identity)?)
}

/// Like [`check`], but for a restart that has not begun. The error is the text for the operator.
pub fn check_restart(world: &World, config: &Config, data: Box<dyn RecordSource>) -> Result<(), String> {
    match check(world, config, data) {
        // A database that is down says nothing about the world.
        Err(ServeError::Store(error)) if error.is_temporary() => Ok(()),
        outcome => outcome.map_err(|error| error.to_string()),
    }
}
