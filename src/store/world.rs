//! Which world the data belongs to. Another world would move its characters, and expire its piles.

use super::backend::{Direction, RecordSource};
use super::tables::{Scan, Tables};
use super::{StoreError, StoreResult, records, schema};

/// What the store needs to know of the world that is about to use it.
pub struct WorldIdentity<'a> {
    /// The world's `id`, or else its name.
    pub identity: &'a str,
    /// Whether `identity` is an `id`. Two worlds can easily have the same name.
    pub has_explicit_id: bool,
    pub name: &'a str,
    /// Whether the world has or once had a map of this id.
    pub knows_map: &'a dyn Fn(&str) -> bool,
}

/// Refuses data that another world has used. It only reads.
pub fn check_world_identity(source: Box<dyn RecordSource>, world: &WorldIdentity<'_>) -> StoreResult {
    let tables = Tables::new(source);
    let stored = tables.get(schema::WORLD, &())?;
    let has_no_stored_identity = stored.is_none();
    match stored {
        Some(stored) if stored.identity != world.identity => {
            return Err(StoreError::OtherWorld { stored: stored.identity, given: world.identity.into() });
        }
        Some(_) if world.has_explicit_id => return Ok(()),
        // Data of format 2 names no world, so its characters' maps are all there is to go by.
        _ => {}
    }
    let mut has_known_map = false;
    let mut unknown_map = None;
    // The first few characters nearly always settle it, and then a start need not read the rest.
    for limit in [100, usize::MAX] {
        let scan = Scan { limit, ..Scan::all(Direction::Ascending) };
        tables.scan_records(schema::CHARACTER_STATES, scan, |state| {
            if (world.knows_map)(&state.map) {
                has_known_map = true;
            } else {
                unknown_map = Some(state.map);
            }
            Ok(())
        })?;
        if has_known_map {
            break;
        }
    }
    match unknown_map {
        Some(map) if !has_known_map => Err(StoreError::OtherMaps(map)),
        // No world that wrote format 2 had an id.
        _ if has_known_map && has_no_stored_identity && world.identity != world.name => {
            Err(StoreError::OlderWorld)
        }
        _ => Ok(()),
    }
}

pub fn set_identity(tables: &mut Tables<impl RecordSource>, identity: String) {
    tables.put(schema::WORLD, &(), &records::World { identity });
}
