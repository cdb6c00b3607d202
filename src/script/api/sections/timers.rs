//! Timers, and the limits on how many an entity has.

use mlua::Value;

use crate::model::{Argument, EntityId, Hook, Json, ScriptEffect, Timer, TimerChange, Timers};
use crate::script::api::checks::{MAX_DATA_BYTES, duration_ms, encode, handler_name};
use crate::script::api::declaration::{
    HookDeclaration, HookMode, KeyKind, Method, Receiver, Returns, Section,
};
use crate::script::api::handle::Binding;
use crate::script::hook_context::{ApiResult, HookContext};

pub fn section() -> Section {
    Section {
        title: "Timers",
        introduction: "A timer's name needs an `on.timer`. The guide says \
            [when timers are stored and replaced](scripts.md#timers).",
        hooks: hooks(),
        methods: methods(),
        ..Section::default()
    }
}

fn hooks() -> Vec<HookDeclaration> {
    vec![HookDeclaration {
        name: "timer",
        hook: Hook::Timer,
        key: KeyKind::Name,
        signature: "(entity: Entity, value: any) -> ()",
        mode: HookMode::Transaction,
        returns: Returns::Nothing,
        description: "Runs when a timer is due. NPCs and objects can have timers too, and their hooks are not \
            transactions.",
    }]
}

fn methods() -> Vec<Method> {
    vec![
        Method {
            name: "after",
            signature: "(seconds: number, timer: string, value: any) -> ()",
            receiver: Receiver::Any,
            description: "Starts a timer. The value is optional, and is passed to `on.timer`.",
            implementation: Binding::method(after),
        },
        Method {
            name: "has_timer",
            signature: "(timer: string) -> boolean",
            receiver: Receiver::Any,
            description: "Tells whether a timer of that name is waiting.",
            implementation: Binding::method(has_timer),
        },
        Method {
            name: "cancel",
            signature: "(timer: string) -> ()",
            receiver: Receiver::Any,
            description: "Cancels every timer of that name.",
            implementation: Binding::method(cancel),
        },
    ]
}

fn after(
    context: &mut HookContext,
    id: EntityId,
    (seconds, name, value): (f32, String, Value),
) -> ApiResult<()> {
    let name = handler_name(context, Hook::Timer, name)?;
    let delay_ms = duration_ms(seconds)?;
    let value = encode(&value, MAX_DATA_BYTES)?;
    let delay_ms = if continues_loop(context, id, &name, &value) { delay_ms.max(1) } else { delay_ms };
    let timer = Timer { number: 0, name, value, started_ms: context.host.now_ms(), delay_ms };
    let change = if context.hook_call.hook == Hook::Login {
        TimerChange::Restart(timer)
    } else {
        TimerChange::Start(timer)
    };

    let mut timers = timers_of(context, id);
    timers.apply(&change);
    check_limit(context, &timers, delay_ms)?;
    context.request_effect(Some(id), ScriptEffect::ChangeTimer(change))
}

fn has_timer(context: &mut HookContext, id: EntityId, name: String) -> ApiResult<bool> {
    let name = handler_name(context, Hook::Timer, name)?;
    if let Some(state) = context.object_state(id)? {
        return Ok(state.timers.iter().any(|timer| timer.name == name));
    }
    if !context.is_subject(id) && context.entity(id)?.is_npc() {
        return Err("an NPC's timers are only for its own hooks".into());
    }
    Ok(timers_of(context, id).iter().any(|timer| timer.name == name))
}

fn cancel(context: &mut HookContext, id: EntityId, name: String) -> ApiResult<()> {
    let name = handler_name(context, Hook::Timer, name)?;
    context.request_effect(Some(id), ScriptEffect::ChangeTimer(TimerChange::Cancel(name)))
}

/// Checks the limit that applies to a new timer with `delay_ms`. A timer whose hook is gone does not count.
fn check_limit(context: &HookContext, timers: &Timers, delay_ms: u64) -> ApiResult<()> {
    let scripts = context.host.world().scripts;
    let runnable = timers.iter().filter(|timer| scripts.has(Hook::Timer, &timer.name));
    let count = runnable.filter(|timer| (timer.delay_ms == 0) == (delay_ms == 0)).count();
    match delay_ms {
        0 if count > Timers::MAX_QUEUED => {
            Err(format!("an entity has at most {} timers of 0 seconds waiting", Timers::MAX_QUEUED))
        }
        1.. if count > Timers::MAX_DELAYED => {
            Err(format!("an entity has at most {} timers", Timers::MAX_DELAYED))
        }
        _ => Ok(()),
    }
}

/// Whether a timer is starting itself again, unchanged. That is a loop and not a queued call, so another timer of its
/// name may replace it.
fn continues_loop(context: &HookContext, id: EntityId, name: &str, value: &Option<Json>) -> bool {
    let running = &context.hook_call;
    context.is_subject(id)
        && running.hook == Hook::Timer
        && *running.key == *name
        && running.arguments == [Argument::Value(value.clone())]
}

/// An entity's timers as they will be after this hook. Another NPC's timers are not known, and count as none.
fn timers_of(context: &HookContext, id: EntityId) -> Timers {
    let subject = context.as_subject(id);
    let state = context.state_of(id);
    let mut timers = match (state, subject) {
        (Some(state), _) => state.inventory.timers.clone(),
        (None, Some(subject)) => subject.timers.clone(),
        (None, None) => Timers::default(),
    };
    if let Some(running) = subject.and_then(|subject| subject.running_timer.as_ref()) {
        timers.remove(running);
    }
    let unstored = state.into_iter().flat_map(|state| &state.player_script.timer_changes);
    let requested = context.output.effects_on(id);
    for change in unstored.chain(requested.filter_map(ScriptEffect::timer_change)) {
        timers.apply(change);
    }
    timers
}
