//! Resources, stats, effects, damage and death.

use mlua::UserDataRef;

use crate::model::{CombatEffect, Entity, EntityId, Hook, PlayerEffect, ScriptEffect, VitalsEffect};
use crate::script::api::checks::whole_number;
use crate::script::api::declaration::{
    Field, HookDeclaration, HookMode, KeyKind, Method, Receiver, Returns, Section,
};
use crate::script::api::handle::{self, Binding};
use crate::script::hook_context::{ApiResult, HookContext};
use crate::spelling::did_you_mean;

pub fn section() -> Section {
    Section {
        title: "Combat",
        introduction: "When `restore`, `spend`, `damage`, `heal` or `revive` reaches another entity, the [combat \
            rules](combat.md#scripts) apply. An attacker or killer that is out of sight is nil.",
        hooks: hooks(),
        fields: fields(),
        methods: methods(),
        ..Section::default()
    }
}

fn hooks() -> Vec<HookDeclaration> {
    vec![
        HookDeclaration {
            name: "player_damage",
            hook: Hook::PlayerDamage,
            key: KeyKind::None,
            signature: "(player: Entity, attacker: Entity?, amount: number) -> ...number",
            mode: HookMode::Immediate,
            returns: Returns::Number,
            description: "Runs when a hit has landed on a player. `amount` is the damage after defence; \
                return a number to replace it. Damage from effects does not run the hook.",
        },
        HookDeclaration {
            name: "damage",
            hook: Hook::Damage,
            key: KeyKind::Npc,
            signature: "(npc: Entity, attacker: Entity?, amount: number) -> ...number",
            mode: HookMode::Immediate,
            returns: Returns::Number,
            description: "Runs when a hit has landed on the NPC. `amount` is the damage after defence; \
                return a number to replace it. Damage from effects does not run the hook.",
        },
        HookDeclaration {
            name: "player_death",
            hook: Hook::PlayerDeath,
            key: KeyKind::None,
            signature: "(player: Entity, killer: Entity?) -> ()",
            mode: HookMode::Transaction,
            returns: Returns::Nothing,
            description: "Runs when the player dies.",
        },
        HookDeclaration {
            name: "death",
            hook: Hook::Death,
            key: KeyKind::Npc,
            signature: "(npc: Entity, killer: Entity?) -> ()",
            mode: HookMode::Immediate,
            returns: Returns::Nothing,
            description: "Runs when the NPC dies.",
        },
        HookDeclaration {
            name: "kill",
            hook: Hook::Kill,
            key: KeyKind::Npc,
            signature: "(player: Entity, template: string) -> ()",
            mode: HookMode::Transaction,
            returns: Returns::Nothing,
            description: "Runs when an NPC dies that the player, or a party member in view, has wounded. \
                `template` is the NPC's. The hook runs once for each kill, even across a crash or logout.",
        },
        HookDeclaration {
            name: "respawn",
            hook: Hook::Respawn,
            key: KeyKind::None,
            signature: "(player: Entity) -> ...any",
            mode: HookMode::Immediate,
            returns: Returns::AllowOrDeny,
            description: "Runs before a dead player comes back at the start. It can [refuse](scripts.md#refusing), \
                or `teleport` the player to somewhere else.",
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
            name: "is_in_combat",
            luau_type: "boolean",
            description: "Whether it is a player that is [in a fight](combat.md#death-levels-and-leaving).",
            implementation: Binding::field(|context, entity| {
                Ok(context
                    .state_of(entity.id)
                    .is_some_and(|state| context.host.now_ms() < state.combat.combat_ends_ms))
            }),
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
            description: "Returns a stat, or 0 for one that the entity lacks.",
            implementation: Binding::method(stat),
        },
        Method {
            name: "restore",
            signature: "(resource: string, amount: number) -> ()",
            receiver: Receiver::Any,
            description: "Refills a resource by an amount, unless the entity is dead.",
            implementation: Binding::method(restore),
        },
        Method {
            name: "spend",
            signature: "(resource: string, amount: number) -> boolean",
            receiver: Receiver::Any,
            description: "Takes an amount of a resource, and returns true. If there is too little, it takes none \
                and returns false. Health cannot be spent to the last point.",
            implementation: Binding::method(spend),
        },
        Method {
            name: "damage",
            signature: "(target: Entity, amount: number) -> ()",
            receiver: Receiver::Any,
            description: "Hits the target for exactly this amount, with no miss, defence or block. The entity gets \
                the threat and the credit for a kill, and the target's damage hook runs.",
            implementation: Binding::method(damage),
        },
        Method {
            name: "heal",
            signature: "(target: Entity, amount: number) -> ()",
            receiver: Receiver::Any,
            description: "Restores the target's health, and shows that as a heal by the entity.",
            implementation: Binding::method(heal),
        },
        Method {
            name: "revive",
            signature: "(percent: number?) -> ()",
            receiver: Receiver::Player,
            description: "Brings a dead player back where it lies, with this share of its resources, by default \
                all.",
            implementation: Binding::method(revive),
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
    Ok(entity.target.and_then(|id| context.handle_in_sight(id)))
}

fn resource(context: &mut HookContext, id: EntityId, name: String) -> ApiResult<u32> {
    Ok(context.entity(id)?.resource(&name))
}

fn stat(context: &mut HookContext, id: EntityId, name: String) -> ApiResult<f32> {
    Ok(context.entity(id)?.info.derived_stats.stat(&name))
}

fn restore(context: &mut HookContext, id: EntityId, (name, amount): (String, f64)) -> ApiResult<()> {
    check_resource(context, id, &name)?;
    context.request_effect(Some(id), VitalsEffect::Restore(name, whole_number(amount.round())?))
}

fn spend(context: &mut HookContext, id: EntityId, (name, amount): (String, f64)) -> ApiResult<bool> {
    check_resource(context, id, &name)?;
    let amount = whole_number(amount.round())?;
    let spent_before = |effect: &ScriptEffect| match effect {
        ScriptEffect::Combat(CombatEffect::Vitals(VitalsEffect::Spend(other, spent))) if *other == name => {
            u64::from(*spent)
        }
        _ => 0,
    };
    let last_point = u64::from(name == context.host.world().combat.names.health);
    let needed =
        context.output.effects_on(id).map(spent_before).sum::<u64>() + u64::from(amount) + last_point;
    let has_enough = u64::from(context.entity(id)?.resource(&name)) >= needed;
    if has_enough {
        context.request_effect(Some(id), VitalsEffect::Spend(name, amount))?;
    }
    Ok(has_enough)
}

fn damage(
    context: &mut HookContext,
    id: EntityId,
    (target, amount): (UserDataRef<handle::Entity>, f64),
) -> ApiResult<()> {
    context.require_player_or_npc(target.0, "damage")?;
    let from = context.entity(id)?.motion.place;
    let effect =
        CombatEffect::Damage { by: context.attacker(id)?, from, amount: whole_number(amount.round())? };
    context.request_effect(Some(target.0), effect)
}

fn heal(
    context: &mut HookContext,
    id: EntityId,
    (target, amount): (UserDataRef<handle::Entity>, f64),
) -> ApiResult<()> {
    context.require_player_or_npc(target.0, "heal")?;
    context.request_effect(
        Some(target.0),
        VitalsEffect::Heal(context.attacker(id)?, whole_number(amount.round())?),
    )
}

fn revive(context: &mut HookContext, id: EntityId, percent: Option<f32>) -> ApiResult<()> {
    context.require_player(id, "revive")?;
    let percent = percent.unwrap_or(100.0);
    if !(0.0..=100.0).contains(&percent) {
        return Err(format!("{percent} is not a percentage from 0 to 100"));
    }
    context.request_effect(Some(id), PlayerEffect::Revive(percent / 100.0))
}

fn check_resource(context: &HookContext, id: EntityId, name: &str) -> ApiResult<()> {
    let resources = &context.entity(id)?.info.derived_stats.resources;
    if !resources.contains_key(name) {
        return Err(format!("it has no resource {name:?}{}", did_you_mean(name, resources.keys())));
    }
    Ok(())
}
