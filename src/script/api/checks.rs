//! Checks and converts the kinds of argument that several sections take.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};
use mlua::{Error, Value};

use super::declaration_of;
use super::text::tree_of;
use crate::model::{Hook, Json, Place, Spawn, StackData, check_shared_key};
use crate::script::hook_context::{ApiResult, HookContext};
use crate::script::json;
use crate::spelling::did_you_mean;

/// The most bytes of JSON in a value that is stored.
pub const MAX_DATA_BYTES: usize = 1024;
const MAX_COUNT: f64 = 1e9;
const MAX_SECONDS: f32 = 86_400.0;
/// A point inside a wall means the nearest ground within this distance.
const GROUND_SEARCH_M: f32 = 4.0;

/// Encodes a value as JSON; `None` for nil.
pub fn encode(value: &Value, max_bytes: usize) -> ApiResult<Option<Json>> {
    json::from_lua(value, max_bytes).map_err(|error| match error {
        Error::RuntimeError(message) => message,
        other => other.to_string(),
    })
}

pub fn whole_number(number: f64) -> ApiResult<u32> {
    if number.fract() != 0.0 || !(0.0..=MAX_COUNT).contains(&number) {
        return Err(format!("{number} is not a whole number from 0 to {MAX_COUNT}"));
    }
    Ok(number as u32)
}

pub fn duration_ms(seconds: f32) -> ApiResult<u64> {
    if !(0.0..=MAX_SECONDS).contains(&seconds) {
        return Err(format!("{seconds} is not from 0 to {MAX_SECONDS} seconds"));
    }
    Ok((f64::from(seconds) * 1000.0).round() as u64)
}

/// The ground at a point of the map that `near` is on, at about the height of `near`.
pub fn snap_to_ground(context: &HookContext, near: Place, point: Vec2) -> ApiResult<Place> {
    let surroundings = context.surroundings()?;
    let wanted = near.with_position(Vec3::new(point.x, near.position.y, point.y));
    match surroundings.ground_near(wanted, GROUND_SEARCH_M) {
        Some(position) if position.xz().is_finite() => Ok(near.with_position(position)),
        _ => Err(format!("{:?} has no ground at {point}", surroundings.map_id(near.space.map))),
    }
}

/// Returns `found`, the thing of the world that has the id `id`, or an error that suggests one of the `known` ids.
pub fn check_id<T>(
    what: &str,
    id: &str,
    found: Option<T>,
    known: impl IntoIterator<Item = impl AsRef<str>>,
) -> ApiResult<T> {
    found.ok_or_else(|| format!("no {what} has the id {id:?}{}", did_you_mean(id, known)))
}

pub fn checked_name(name: String) -> ApiResult<String> {
    if !(1..=Spawn::MAX_ID_BYTES).contains(&name.len()) {
        return Err(format!("a name or an id has 1 to {} bytes", Spawn::MAX_ID_BYTES));
    }
    Ok(name)
}

/// The ground at a point that the hook's own entity can see, or else at `default`.
pub fn ground_in_view(
    context: &HookContext,
    default: Place,
    point: Option<Vec2>,
    what: &str,
) -> ApiResult<Place> {
    let place = snap_to_ground(context, default, point.unwrap_or(default.position.xz()))?;
    let view_m = context.surroundings()?.view_radius_m();
    if !place.is_near(context.subject()?.motion.place, view_m) {
        return Err(format!("{what} within `view_radius_m`, {view_m}, of the hook's own entity"));
    }
    Ok(place)
}

/// Checks a key of script data.
pub fn check_key(key: &str) -> ApiResult<()> {
    if (1..=Spawn::MAX_ID_BYTES).contains(&key.len()) {
        Ok(())
    } else {
        Err(format!("a key has 1 to {} bytes", Spawn::MAX_ID_BYTES))
    }
}

/// Checks the key of a record, a container or a job.
pub fn shared_key(key: String) -> ApiResult<Arc<str>> {
    check_shared_key(&key).map(|()| key.into())
}

/// A flag that must be given, so that a missing argument is not taken for false.
pub fn boolean(value: &Value) -> ApiResult<bool> {
    value.as_boolean().ok_or_else(|| format!("this needs true or false, and not a {}", value.type_name()))
}

pub fn stack_data(value: &Value) -> ApiResult<StackData> {
    StackData::parse(tree_of(value, StackData::MAX_BYTES)?)
}

/// Checks that the scripts have a handler of `hook` for this name.
pub fn handler_name(context: &HookContext, hook: Hook, name: String) -> ApiResult<Arc<str>> {
    let scripts = context.host.world().scripts;
    if scripts.has(hook, &name) {
        return Ok(name.into());
    }
    Err(format!(
        "there is no `on.{}({name:?}, …)`{}",
        declaration_of(hook).name,
        did_you_mean(&name, scripts.keys(hook))
    ))
}
