//! The jobs that run `on.instance_open` and `on.instance_close`. The value of each is a list of the hook's arguments.

use serde_json::Value;

use crate::content::World;
use crate::model::{Hook, HookCall, InstanceChange, Job, JobId, JobKind, SharedWrite};

/// The call of a job's hook; `None` if a reload has removed the hook.
pub fn call(id: &JobId, job: &Job, world: &World) -> Option<HookCall> {
    let hook = if id.kind == JobKind::InstanceOpen { Hook::InstanceOpen } else { Hook::InstanceClose };
    let map = world.instances.map_numbers.get(&*id.name)?;
    let map_id = &world.instances.templates[map].map_id;
    let hook_call =
        arguments(job).into_iter().fold(HookCall::new(hook, map_id.clone()), HookCall::with_value);
    world.scripts.has(hook, map_id).then_some(hook_call)
}

/// The write that lets an instance's NPCs and objects appear, if this is the job of its opening. They appear even if the
/// hook has failed.
pub fn set_ready(id: &JobId, job: &Job, world: &World) -> Option<SharedWrite> {
    if id.kind != JobKind::InstanceOpen {
        return None;
    }
    let name = world.instances.name(&id.name, arguments(job).first()?.as_str()?).ok()?;
    Some(SharedWrite::Instance(name, InstanceChange::SetReady))
}

fn arguments(job: &Job) -> Vec<Value> {
    job.value.as_ref().and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
}
