//! The `World` that a test is given. `tests/marchland.luau` has its types.

use mlua::{Error, Function, Lua, UserData, UserDataFields, UserDataMethods, Value};

use super::error::StepResult;
use super::server::{TIMEOUT_MS, TestServer};
use super::shared_state;
use super::vm::{refuse_unknown_fields, server, step};

/// The longest time that one call may let pass: ten years.
const MAX_SECONDS: f64 = 315_360_000.0;

pub struct WorldHandle;

impl UserData for WorldHandle {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_field_method_get("time", |lua, _| Ok(server(lua).sim.now_ms as f64 / 1000.0));
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method(
            "join",
            |lua, _, (name, class, language): (String, Option<String>, Option<String>)| {
                step(lua, |server| server.join(name, class.unwrap_or_default(), language.unwrap_or_default()))
            },
        );
        methods.add_method("wait", |lua, _, seconds| step(lua, |server| server.wait(length_ms(seconds)?)));
        methods.add_method("skip", |lua, _, seconds| step(lua, |server| server.skip(length_ms(seconds)?)));
        methods.add_method("wait_until", |lua, _, (condition, seconds)| wait_until(lua, condition, seconds));
        methods.add_method("crash", |lua, _, ()| step(lua, TestServer::crash));
        shared_state::add_methods(methods);
        refuse_unknown_fields(methods, "World");
    }
}

/// The condition reads the server too, so the server is not borrowed while the condition runs.
fn wait_until(lua: &Lua, condition: Function, seconds: Option<f64>) -> mlua::Result<()> {
    let timeout_ms = seconds.map_or(Ok(TIMEOUT_MS), length_ms)?;
    let deadline_ms = server(lua).sim.now_ms + timeout_ms;
    while !is_true(&condition.call(())?)? {
        if server(lua).sim.now_ms >= deadline_ms {
            let seconds = timeout_ms as f64 / 1000.0;
            return Err(Error::runtime(format!("the condition was still false after {seconds} s")));
        }
        step(lua, TestServer::tick)?;
    }
    Ok(())
}

/// Luau takes 0 and an empty list for true, which a condition never means.
fn is_true(value: &Value) -> StepResult<bool> {
    match value {
        Value::Nil => Ok(false),
        Value::Boolean(flag) => Ok(*flag),
        other => Err(format!("the condition must return true or false, not a {}", other.type_name()).into()),
    }
}

fn length_ms(seconds: f64) -> StepResult<u64> {
    if !(0.0..=MAX_SECONDS).contains(&seconds) {
        return Err(format!("{seconds} is not from 0 to {MAX_SECONDS} seconds").into());
    }
    Ok((seconds * 1000.0).round() as u64)
}
