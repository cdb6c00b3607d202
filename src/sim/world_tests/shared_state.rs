//! The methods of a test's `World` that look at shared state, set it up, and make calls.

use mlua::{FromLuaMulti, UserDataMethods};
use serde_json::{Value, json};

use super::error::StepResult;
use super::player_api::parse;
use super::server::TestServer;
use super::vm::{step, to_json};
use super::world_api::WorldHandle;
use crate::model::{
    AdminCommand, Hook, InstanceChange, JobKind, RecordChange, RecordKey, SharedChanges, SharedWrite, Stack,
    check_shared_key,
};
use crate::script::JsonValue;
use crate::script::json;
use crate::spelling::did_you_mean;
use crate::store::{StoredInstance, StoredJob};

const READABLE: &str = "a disk in memory can be read";

pub fn add_methods(methods: &mut impl UserDataMethods<WorldHandle>) {
    method(methods, "record", |server, (table, key): (String, String)| {
        let record = server.sim.shared_lookup().record(&record_key(server, &table, &key)?).expect(READABLE);
        Ok(record.as_deref().map(parse).into())
    });
    method(methods, "set_record", |server, (table, key, value): (String, String, mlua::Value)| {
        let change = RecordChange::Set(json::import(&to_json(&value)?)?);
        let writes = vec![SharedWrite::Record(record_key(server, &table, &key)?, change)];
        server.sim.admin_command(AdminCommand::Shared(SharedChanges { writes, ..SharedChanges::default() }));
        server.settle().map(|()| Value::Null)
    });
    method(methods, "instances", |server, map: String| {
        server.sim.world.instances.name(&map, "any key")?;
        let data = |instance: &StoredInstance| {
            instance.data.iter().map(|(key, json)| (key.clone(), parse(json))).collect::<Value>()
        };
        Ok(server.sim.instances(&map).iter().map(|instance| (instance.key.clone(), data(instance))).collect())
    });
    method(methods, "close_instance", |server, (map, key): (String, String)| {
        let writes =
            vec![SharedWrite::Instance(server.sim.world.instances.name(&map, &key)?, InstanceChange::Close)];
        server.sim.admin_command(AdminCommand::Shared(SharedChanges { writes, ..SharedChanges::default() }));
        server.settle().map(|()| Value::Null)
    });
    method(methods, "container", |server, key: String| {
        Ok(server
            .sim
            .shared_lookup()
            .container_stacks(&key)
            .expect(READABLE)
            .iter()
            .map(Stack::to_value)
            .collect())
    });
    method(methods, "jobs", |server, name: String| {
        if !server.sim.world.scripts.has(Hook::Job, &name) {
            return Err(format!("there is no `on.job({name:?}, ...)`").into());
        }
        let describe = |StoredJob { id, job, .. }| json!({ "key": id.key, "at_s": job.due_ms as f64 / 1000.0, "value": job.value.as_deref().map(parse) });
        Ok(stored_jobs(server, JobKind::Job, &name).into_iter().map(describe).collect())
    });
    method(methods, "posted", |server, webhook: String| {
        let messages = stored_jobs(server, JobKind::Webhook, &webhook).into_iter();
        Ok(messages.map(|message| message.job.value.as_deref().map(parse)).collect())
    });
    method(methods, "call", |server, (name, value, key): (String, mlua::Value, Option<String>)| {
        server.call_count += 1;
        let key = key.unwrap_or(format!("test call {}", server.call_count));
        check_shared_key(&key)?;
        let result = server.sim.call(&name, &key, json::import(&to_json(&value)?)?);
        server.settle()?;
        Ok(result.map_err(|error| error.to_string())?.as_deref().map(parse).into())
    });
}

fn method<A: FromLuaMulti + 'static>(
    methods: &mut impl UserDataMethods<WorldHandle>,
    name: &'static str,
    act: fn(&mut TestServer, A) -> StepResult<Value>,
) {
    methods.add_method(name, move |lua, _, arguments| {
        step(lua, |server| act(server, arguments)).map(JsonValue::from)
    });
}

fn record_key(server: &TestServer, table: &str, key: &str) -> StepResult<RecordKey> {
    let tables = &server.sim.world.shared_state.tables;
    if !tables.contains_key(table) {
        return Err(format!("the world has no table {table:?}{}", did_you_mean(table, tables.keys())).into());
    }
    check_shared_key(key)?;
    Ok(RecordKey { table: table.into(), key: key.into() })
}

fn stored_jobs(server: &TestServer, kind: JobKind, name: &str) -> Vec<StoredJob> {
    let mut jobs = Vec::new();
    server.sim.shared_lookup().for_each_job(|job| jobs.push(job)).expect(READABLE);
    jobs.retain(|StoredJob { id, .. }| id.kind == kind && *id.name == *name);
    jobs
}
