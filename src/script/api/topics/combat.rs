//! Resources, stats, effects, damage and death.

use mlua::UserDataRef;

use crate::model::{Attacker, Entity, EntityId, Hook, ScriptEffect, SnapshotEntity};
use crate::script::api::checks::whole_number;
use crate::script::api::declaration::{Arguments, Field, HookDeclaration, KeyKind, Method, Receiver, Topic};
use crate::script::api::handle::{self, Binding};
use crate::script::hook_context::{ApiResult, HookContext};
use crate::spelling::did_you_mean;

pub fn topic() -> Topic {
    Topic {
        title: "Combat",
        introduction: "When `afflict` or `restore` is called on another entity, the [combat \
            rules](combat.md#scripts) apply. An attacker or killer that is out of sight is nil.",
        hooks: hooks(),
        fields: fields(),
        methods: methods(),
        ..Topic::default()
    }
}

fn hooks() -> Vec<HookDeclaration> {
    vec![
        HookDeclaration {
            name: "player_damage",
            hook: Hook::PlayerDamage,
            key: KeyKind::None,
            signature: "(player: Entity, attacker: Entity?, amount: number) -> ...number",
            arguments: Arguments::AttackerAndAmount,
            is_transaction: false,
            description: "Runs when a hit has landed on a player. `amount` is the damage after defence; \
                return a number to replace it. Damage from effects does not run the hook.",
        },
        HookDeclaration {
            name: "damage",
            hook: Hook::Damage,
            key: KeyKind::Npc,
            signature: "(npc: Entity, attacker: Entity?, amount: number) -> ...number",
            arguments: Arguments::AttackerAndAmount,
            is_transaction: false,
            description: "Runs when a hit has landed on the NPC. `amount` is the damage after defence; \
                return a number to replace it. Damage from effects does not run the hook.",
        },
        HookDeclaration {
            name: "player_death",
            hook: Hook::PlayerDeath,
            key: KeyKind::None,
            signature: "(player: Entity, killer: Entity?) -> ()",
            arguments: Arguments::OtherAndValue,
            is_transaction: true,
            description: "Runs when the player dies.",
        },
        HookDeclaration {
            name: "death",
            hook: Hook::Death,
            key: KeyKind::Npc,
            signature: "(npc: Entity, killer: Entity?) -> ()",
            arguments: Arguments::OtherAndValue,
            is_transaction: false,
            description: "Runs when the NPC dies.",
        },
        HookDeclaration {
            name: "kill",
            hook: Hook::Kill,
            key: KeyKind::Npc,
            signature: "(player: Entity, template: string) -> ()",
            arguments: Arguments::Value,
            is_transaction: true,
            description: "Runs when an NPC dies that the player, or a party member in view, has wounded. \
                `template` is the NPC's. The hook runs once for each kill, even across a crash or logout.",
        },
    ]
}

fn fields() -> Vec<Field> {
    vec![
        Field {
            name: "is_dead",
            luau_type: "boolean",
            description: "Whether it is dead.",
            implementation: Binding::field(|_, entity| Ok(entity.is_dead())),
        },
        Field {
            name: "health",
            luau_type: "number",
            description: "The health that it has left.",
            implementation: Binding::field(health),
        },
        Field {
            name: "max_health",
            luau_type: "number",
            description: "Its health when unhurt.",
            implementation: Binding::field(max_health),
        },
        Field {
            name: "target",
            luau_type: "Entity?",
            description: "Whom it has selected, or is fighting.",
            implementation: Binding::field(target),
        },
    ]
}

fn methods() -> Vec<Method> {
    vec![
        Method {
            name: "resource",
            signature: "(name: string) -> number",
            receiver: Receiver::Any,
            description: "Returns what is left of a resource.",
            implementation: Binding::method(resource),
        },
        Method {
            name: "stat",
            signature: "(name: string) -> number",
            receiver: Receiver::Any,
            description: "Returns a stat.",
            implementation: Binding::method(stat),
        },
        Method {
            name: "has_effect",
            signature: "(effect: string) -> boolean",
            receiver: Receiver::Any,
            description: "Tells whether an effect is active.",
            implementation: Binding::method(has_effect),
        },
        Method {
            name: "afflict",
            signature: "(effect: string) -> ()",
            receiver: Receiver::Any,
            description: "Applies an effect, unless the entity is dead.",
            implementation: Binding::method(afflict),
        },
        Method {
            name: "restore",
            signature: "(resource: string, amount: number) -> ()",
            receiver: Receiver::Any,
            description: "Refills a resource by an amount, unless the entity is dead.",
            implementation: Binding::method(restore),
        },
        Method {
            name: "attack",
            signature: "(player: Entity) -> ()",
            receiver: Receiver::Npc,
            description: "Attacks a player, within the NPC's leash.",
            implementation: Binding::method(attack),
        },
    ]
}

fn health(context: &HookContext, entity: &Entity) -> ApiResult<u32> {
    Ok(entity.resource(&context.host.world().combat.names.health))
}

fn max_health(context: &HookContext, entity: &Entity) -> ApiResult<u32> {
    let health = &context.host.world().combat.names.health;
    Ok(entity.info.derived_stats.resources.get(health).copied().unwrap_or(0))
}

fn target(context: &HookContext, entity: &Entity) -> ApiResult<Option<handle::Entity>> {
    Ok(entity.target.filter(|id| context.entity(*id).is_ok()).map(handle::Entity))
}

fn resource(context: &mut HookContext, id: EntityId, name: String) -> ApiResult<u32> {
    Ok(context.entity(id)?.resource(&name))
}

fn stat(context: &mut HookContext, id: EntityId, name: String) -> ApiResult<f32> {
    Ok(context.entity(id)?.info.derived_stats.stat(&name))
}

fn has_effect(context: &mut HookContext, id: EntityId, effect: String) -> ApiResult<bool> {
    Ok(context.entity(id)?.vitals.effects.iter().any(|active| **active == effect))
}

fn afflict(context: &mut HookContext, id: EntityId, name: String) -> ApiResult<()> {
    let effects = &context.host.world().item_catalog.effects;
    let Some(effect) = effects.get(&*name).cloned() else {
        return Err(format!("no effect has the id {name:?}{}", did_you_mean(&name, effects.keys())));
    };
    let source = attacker(context, context.subject()?.id)?;
    context.request_effect(Some(id), ScriptEffect::ApplyEffect(effect, source))
}

fn restore(context: &mut HookContext, id: EntityId, (name, amount): (String, f64)) -> ApiResult<()> {
    let resources = &context.entity(id)?.info.derived_stats.resources;
    if !resources.contains_key(&name) {
        return Err(format!("it has no resource {name:?}{}", did_you_mean(&name, resources.keys())));
    }
    context.request_effect(Some(id), ScriptEffect::Restore(name, whole_number(amount.round())?))
}

fn attack(context: &mut HookContext, id: EntityId, enemy: UserDataRef<handle::Entity>) -> ApiResult<()> {
    let Some(enemy) = attacker(context, enemy.0).ok().filter(|enemy| enemy.character.is_some()) else {
        return Err("only a player can be attacked".into());
    };
    context.require_npc(id, "attack")?;
    context.request_effect(Some(id), ScriptEffect::Attack(enemy))
}

fn attacker(context: &HookContext, id: EntityId) -> ApiResult<Attacker> {
    let character = context.published(id).and_then(SnapshotEntity::character);
    Ok(Attacker { id, character, party: context.entity(id)?.vitals.party })
}
