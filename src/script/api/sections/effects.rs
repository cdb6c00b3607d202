//! Timed effects, such as buffs and poisons.

use std::sync::Arc;

use crate::model::{Effect, EntityId, Hook, VitalsEffect};
use crate::script::api::checks::check_id;
use crate::script::api::declaration::{
    Function, HookDeclaration, HookMode, KeyKind, Method, Receiver, Returns, Section,
};
use crate::script::api::handle::Binding;
use crate::script::hook_context::{ApiResult, HookContext};
use crate::script::references::{self, ReferenceKind};

pub fn section() -> Section {
    Section {
        title: "Effects",
        introduction: "When `afflict` is called on another entity, the [combat rules](combat.md#scripts) apply. \
            The effect's source is the hook's own entity.",
        hooks: hooks(),
        methods: methods(),
        world_functions: vec![Function {
            name: "check_effect",
            signature: "(id: string) -> ()",
            description: "Called as a file loads, stops the world from loading unless it has this effect.",
            implementation: Binding::constructor(|lua, id: String| {
                references::record(lua, ReferenceKind::Effect, id.into())
            }),
        }],
        ..Section::default()
    }
}

fn hooks() -> Vec<HookDeclaration> {
    vec![HookDeclaration {
        name: "effect_tick",
        hook: Hook::EffectTick,
        key: KeyKind::Effect,
        signature: "(entity: Entity, source: Entity?, stacks: number) -> ()",
        mode: HookMode::Immediate,
        returns: Returns::Nothing,
        description: "Runs every `tick_s` while the effect is on the entity. `source` is whoever applied it \
                last, and is nil if that is out of sight.",
    }]
}

fn methods() -> Vec<Method> {
    vec![
        Method {
            name: "has_effect",
            signature: "(effect: string) -> boolean",
            receiver: Receiver::Any,
            description: "Tells whether an effect is active.",
            implementation: Binding::method(has_effect),
        },
        Method {
            name: "effect_stacks",
            signature: "(effect: string) -> number",
            receiver: Receiver::Any,
            description: "Returns how many stacks of an effect the entity has.",
            implementation: Binding::method(effect_stacks),
        },
        Method {
            name: "afflict",
            signature: "(effect: string) -> ()",
            receiver: Receiver::Any,
            description: "Applies an effect, unless the entity is dead. An effect that is active starts its time \
                again, and gains a stack if it has room for one.",
            implementation: Binding::method(afflict),
        },
        Method {
            name: "remove_effect",
            signature: "(effect: string) -> ()",
            receiver: Receiver::Any,
            description: "Ends an effect, with all its stacks.",
            implementation: Binding::method(remove_effect),
        },
    ]
}

fn has_effect(context: &mut HookContext, id: EntityId, effect: String) -> ApiResult<bool> {
    Ok(effect_stacks(context, id, effect)? > 0)
}

fn effect_stacks(context: &mut HookContext, id: EntityId, effect: String) -> ApiResult<u32> {
    let effects = &context.entity(id)?.vitals.effects;
    Ok(effects.iter().find(|active| *active.id == effect).map_or(0, |active| active.stacks))
}

fn afflict(context: &mut HookContext, id: EntityId, effect: String) -> ApiResult<()> {
    context.require_player_or_npc(id, "afflict")?;
    let source = context.attacker(context.subject()?.id)?;
    context.request_effect(Some(id), VitalsEffect::ApplyEffect(find_effect(context, &effect)?, source))
}

fn remove_effect(context: &mut HookContext, id: EntityId, effect: String) -> ApiResult<()> {
    context.require_player_or_npc(id, "remove_effect")?;
    context.request_effect(Some(id), VitalsEffect::RemoveEffect(find_effect(context, &effect)?.id.clone()))
}

fn find_effect(context: &HookContext, id: &str) -> ApiResult<Arc<Effect>> {
    let effects = &context.host.world().item_catalog.effects;
    check_id("effect", id, effects.get(id).cloned(), effects.keys())
}
