//! The `World` that a test is given. `tests/marchland.luau` has its types.

use mlua::{Error, Function, Lua, UserData, UserDataFields, UserDataMethods};

use super::game::TIMEOUT_MS;
use super::vm::game;

/// The longest time that one call may let pass: ten years.
const MAX_SECONDS: f64 = 315_360_000.0;

pub struct WorldHandle;

impl UserData for WorldHandle {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_field_method_get("time", |lua, _| Ok(game(lua).sim.now_ms as f64 / 1000.0));
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("join", |lua, _, (name, class): (String, Option<String>)| {
            Ok(game(lua).join(name, class.unwrap_or_default())?)
        });
        methods.add_method("wait", |lua, _, seconds| Ok(game(lua).wait(length_ms(seconds)?)?));
        methods.add_method("skip", |lua, _, seconds| Ok(game(lua).skip(length_ms(seconds)?)?));
        methods.add_method("wait_until", |lua, _, (condition, seconds)| wait_until(lua, condition, seconds));
        methods.add_method("crash", |lua, _, ()| Ok(game(lua).crash()?));
    }
}

/// The condition reads the game too, so the game is not borrowed while the condition runs.
fn wait_until(lua: &Lua, condition: Function, seconds: Option<f64>) -> mlua::Result<()> {
    let timeout_ms = seconds.map_or(Ok(TIMEOUT_MS), length_ms)?;
    let deadline_ms = game(lua).sim.now_ms + timeout_ms;
    while !condition.call::<bool>(())? {
        if game(lua).sim.now_ms >= deadline_ms {
            let seconds = timeout_ms as f64 / 1000.0;
            return Err(Error::runtime(format!("the condition was still false after {seconds} s")));
        }
        game(lua).tick()?;
    }
    Ok(())
}

fn length_ms(seconds: f64) -> mlua::Result<u64> {
    if !(0.0..=MAX_SECONDS).contains(&seconds) {
        return Err(Error::runtime(format!("{seconds} is not from 0 to {MAX_SECONDS} seconds")));
    }
    Ok((seconds * 1000.0).round() as u64)
}
