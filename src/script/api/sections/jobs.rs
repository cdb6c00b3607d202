//! The hooks that have no player, and what else changes the world as a whole: webhooks and spawn groups.

use mlua::Value;

use crate::model::{Hook, Job, JobId, JobKind, MAX_VALUE_BYTES, SharedWrite, check_plain_name};
use crate::script::api::checks::{boolean, check_id, encode, handler_name, shared_key};
use crate::script::api::declaration::{Function, HookDeclaration, HookMode, KeyKind, Returns, Section};
use crate::script::api::handle::{Binding, World};
use crate::script::hook_context::{ApiResult, HookContext};

/// About the year 5000. A larger time is in milliseconds by mistake.
const LATEST_S: f64 = 1e11;

pub fn section() -> Section {
    Section {
        title: "Jobs, calls and webhooks",
        introduction: "These hooks are transactions with no entity and no place in the world. The functions work in any \
            transaction. [Shared state](shared-state.md#jobs) is the guide.",
        hooks: hooks(),
        world_functions: world_functions(),
        ..Section::default()
    }
}

fn hooks() -> Vec<HookDeclaration> {
    vec![
        HookDeclaration {
            name: "job",
            hook: Hook::Job,
            key: KeyKind::Name,
            signature: "(value: any, key: string) -> ()",
            mode: HookMode::Transaction,
            returns: Returns::Nothing,
            description: "Runs once when a job is due. A job that fails five times is set aside for an operator.",
        },
        HookDeclaration {
            name: "cron",
            hook: Hook::Cron,
            key: KeyKind::Cron,
            signature: "() -> ()",
            mode: HookMode::Transaction,
            returns: Returns::Nothing,
            description: "Runs at each time that the expression names, such as `\"0 4 * * *\"`, in UTC unless it ends \
                in a time zone. Times that pass while the server is down make one run.",
        },
        HookDeclaration {
            name: "call",
            hook: Hook::Call,
            key: KeyKind::Name,
            signature: "(value: any) -> ...any",
            mode: HookMode::Transaction,
            returns: Returns::Value,
            description: "Runs once for each `Idempotency-Key` of `POST /api/calls/NAME`, and returns the answer. \
                Validate the value, which can be any JSON.",
        },
    ]
}

fn world_functions() -> Vec<Function<World>> {
    vec![
        Function {
            name: "schedule",
            signature: "(name: string, key: string, at_s: number, value: any) -> ()",
            description: "Schedules `on.job` for a time on the clock of `os.time()`. It replaces any job of that name \
                and key.",
            implementation: Binding::function(schedule),
        },
        Function {
            name: "cancel",
            signature: "(name: string, key: string) -> ()",
            description: "Removes a job, if there is one.",
            implementation: Binding::function(cancel),
        },
        Function {
            name: "post",
            signature: "(webhook: string, value: any) -> ()",
            description: "Sends a value as JSON, at least once, to the URL that the operator has set for the webhook.",
            implementation: Binding::function(post),
        },
        Function {
            name: "set_spawn_group",
            signature: "(group: string, on: boolean) -> ()",
            description: "Fills or empties the spawns that have this `group`. A group is off until it is first set.",
            implementation: Binding::function(set_spawn_group),
        },
    ]
}

fn schedule(
    context: &mut HookContext,
    (name, key, at_s, value): (String, String, f64, Value),
) -> ApiResult<()> {
    let id = job_id(context, "world.schedule", name, key)?;
    if !(0.0..=LATEST_S).contains(&at_s) {
        return Err(format!("{at_s} is not a time; give seconds since 1970, like `os.time() + 60`"));
    }
    // A job that schedules itself for the present must let the clock move.
    let due_ms = ((at_s * 1000.0).round() as u64).max(context.host.now_ms() + 1);
    context.write(SharedWrite::Job(id, Some(Job::new(due_ms, encode(&value, MAX_VALUE_BYTES)?))))
}

fn cancel(context: &mut HookContext, (name, key): (String, String)) -> ApiResult<()> {
    context.write(SharedWrite::Job(job_id(context, "world.cancel", name, key)?, None))
}

fn post(context: &mut HookContext, (webhook, value): (String, Value)) -> ApiResult<()> {
    context.require_transaction("world.post")?;
    check_plain_name("webhook", &webhook)?;
    context.write(SharedWrite::Post { webhook: webhook.into(), value: encode(&value, MAX_VALUE_BYTES)? })
}

fn set_spawn_group(context: &mut HookContext, (group, is_on): (String, Value)) -> ApiResult<()> {
    let is_on = boolean(&is_on)?;
    context.require_transaction("world.set_spawn_group")?;
    let groups = context.host.world().spawn_groups;
    check_id("spawn group", &group, groups.get(&group), groups)?;
    context.write(SharedWrite::SpawnGroup { group: group.into(), is_on })
}

fn job_id(context: &HookContext, function: &str, name: String, key: String) -> ApiResult<JobId> {
    context.require_transaction(function)?;
    Ok(JobId::new(JobKind::Job, handler_name(context, Hook::Job, name)?, shared_key(key)?))
}
