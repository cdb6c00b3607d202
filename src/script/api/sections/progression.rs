//! A player's levels, base stats and class.

use crate::model::{EntityId, Hook, Progression, ProgressionChange};
use crate::script::api::checks::{check_id, checked_name};
use crate::script::api::declaration::{
    HookDeclaration, HookMode, KeyKind, Method, Receiver, Returns, Section,
};
use crate::script::api::handle::Binding;
use crate::script::hook_context::{ApiResult, HookContext};

const MAX_STAT: f32 = 1e9;

pub fn section() -> Section {
    Section {
        title: "Levels and stats",
        introduction: "A base stat is a stat, or the maximum of a resource, before levels, gear and effects are \
            added. Changes are stored with the hook, and show in `stat` once it has committed.",
        hooks: hooks(),
        methods: methods(),
        ..Section::default()
    }
}

fn hooks() -> Vec<HookDeclaration> {
    vec![HookDeclaration {
        name: "level",
        hook: Hook::Level,
        key: KeyKind::None,
        signature: "(player: Entity, level: number) -> ()",
        mode: HookMode::Transaction,
        returns: Returns::Nothing,
        description: "Runs once for each level that the player has gained, in order, even across a crash or \
                logout. When the hook is first added, it also runs for the levels that characters have \
                already.",
    }]
}

fn methods() -> Vec<Method> {
    vec![
        Method {
            name: "base_stat",
            signature: "(name: string) -> number",
            receiver: Receiver::Player,
            description: "Returns a base stat.",
            implementation: Binding::method(base_stat),
        },
        Method {
            name: "set_base_stat",
            signature: "(name: string, value: number?) -> ()",
            receiver: Receiver::Player,
            description: "Replaces a base stat, which may be one that the class lacks. Nil goes back to the \
                class's value.",
            implementation: Binding::method(set_base_stat),
        },
        Method {
            name: "set_class",
            signature: "(class: string) -> ()",
            receiver: Receiver::Player,
            description: "Changes the class. The player keeps its experience, items, learned abilities and base \
                stats.",
            implementation: Binding::method(set_class),
        },
    ]
}

fn base_stat(context: &mut HookContext, id: EntityId, name: String) -> ApiResult<f32> {
    let class = &context.entity(id)?.info.archetype;
    let of_class = class.resources.get(&name).map(|max| *max as f32).or(class.stats.get(&name).copied());
    Ok(progression_of(context, id)?.base_stats.get(&name).copied().or(of_class).unwrap_or(0.0))
}

fn set_base_stat(
    context: &mut HookContext,
    id: EntityId,
    (name, value): (String, Option<f32>),
) -> ApiResult<()> {
    context.require_transaction_of(id, "set_base_stat")?;
    if let Some(value) = value.filter(|value| !(-MAX_STAT..=MAX_STAT).contains(value)) {
        return Err(format!("{value} is not within a billion of 0"));
    }
    let change = ProgressionChange::SetBaseStat(checked_name(name)?, value);
    let mut progression = progression_of(context, id)?;
    progression.apply(&change);
    if progression.base_stats.len() > Progression::MAX_BASE_STATS {
        return Err(format!("scripts set at most {} base stats of a player", Progression::MAX_BASE_STATS));
    }
    context.output.update.progression.push(change);
    Ok(())
}

fn set_class(context: &mut HookContext, id: EntityId, class: String) -> ApiResult<()> {
    context.require_transaction_of(id, "set_class")?;
    let class_ids = context.host.world().class_ids;
    check_id("class", &class, class_ids.get(&class), class_ids)?;
    context.output.update.progression.push(ProgressionChange::SetClass(class.into()));
    Ok(())
}

/// A player's progression, with this hook's changes.
fn progression_of(context: &HookContext, id: EntityId) -> ApiResult<Progression> {
    let mut progression = Progression::clone(&context.inventory_of(id)?.progression);
    for change in context.output.update.progression.iter().filter(|_| context.is_subject(id)) {
        progression.apply(change);
    }
    Ok(progression)
}
