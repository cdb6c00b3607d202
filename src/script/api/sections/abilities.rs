//! Abilities: using them, learning them, and the hook that gives them an outcome.

use glam::Vec2;
use mlua::Value;

use crate::model::{AbilityChoice, AbilityRequest, CombatEffect, EntityId, Hook, ProgressionChange};
use crate::script::api::checks::{check_id, snap_to_ground};
use crate::script::api::declaration::{
    HookDeclaration, HookMode, KeyKind, Method, Receiver, Returns, Section,
};
use crate::script::api::handle::{self, Binding};
use crate::script::hook_context::{ApiResult, HookContext};

pub fn section() -> Section {
    Section {
        title: "Abilities",
        introduction: "[Making a spell](spells.md) is the guide.",
        types: vec![("Point", "{ x: number, z: number }")],
        hooks: hooks(),
        methods: methods(),
        ..Section::default()
    }
}

fn hooks() -> Vec<HookDeclaration> {
    vec![HookDeclaration {
        name: "ability",
        hook: Hook::Ability,
        key: KeyKind::Ability,
        signature: "(caster: Entity, targets: { Entity }, point: Point) -> ()",
        mode: HookMode::Transaction,
        returns: Returns::Nothing,
        description: "Runs when the ability lands, with those that it reached, the nearest to `point` first. \
                `point` is the middle of its circle, or else where its target or its caster stands. An \
                NPC's hook is not a transaction.",
    }]
}

fn methods() -> Vec<Method> {
    vec![
        Method {
            name: "cast",
            signature: "(ability: string, target_or_x: (Entity | number)?, z: number?) -> ()",
            receiver: Receiver::Any,
            description: "Uses an ability on an entity, at a point, or by default on the entity's target. The \
                entity need not have the ability, but its range, cost and cooldown apply. It begins when \
                the swing under way is over.",
            implementation: Binding::method(cast),
        },
        Method {
            name: "knows",
            signature: "(ability: string) -> boolean",
            receiver: Receiver::Any,
            description: "Tells whether the entity has an ability.",
            implementation: Binding::method(knows),
        },
        Method {
            name: "cooldown",
            signature: "(ability: string) -> number",
            receiver: Receiver::Player,
            description: "Returns the seconds until the ability is ready.",
            implementation: Binding::method(cooldown),
        },
        Method {
            name: "learn",
            signature: "(ability: string) -> ()",
            receiver: Receiver::Player,
            description: "Teaches an ability for good, whatever the player's class and level.",
            implementation: Binding::method(learn),
        },
        Method {
            name: "forget",
            signature: "(ability: string) -> ()",
            receiver: Receiver::Player,
            description: "Takes away an ability that `learn` has taught.",
            implementation: Binding::method(forget),
        },
    ]
}

fn cast(
    context: &mut HookContext,
    id: EntityId,
    (ability, target, z): (String, Value, Option<f32>),
) -> ApiResult<()> {
    context.require_player_or_npc(id, "cast")?;
    let abilities = context.host.world().abilities;
    let ability = check_id("ability", &ability, abilities.get(&ability), abilities.0.keys())?.clone();
    let mut request = AbilityRequest::new(AbilityChoice::ServerChosen(ability), None);
    let x = target.as_f32().or(target.as_integer().map(|x| x as f32));
    match (&target, x.zip(z)) {
        (_, Some(point)) => {
            request.point =
                Some(snap_to_ground(context, context.entity(id)?.motion.place, Vec2::from(point))?.position)
        }
        (Value::UserData(handle), _) if let Ok(entity) = handle.borrow::<handle::Entity>() => {
            request.target = Some(entity.0)
        }
        (Value::Nil, _) => {}
        _ => return Err("`cast` takes an ability, and then an entity, or `x` and `z`, or nothing".into()),
    }
    context.request_effect(Some(id), CombatEffect::Cast(request))
}

fn knows(context: &mut HookContext, id: EntityId, ability: String) -> ApiResult<bool> {
    let abilities = context.host.world().abilities;
    check_id("ability", &ability, abilities.get(&ability), abilities.0.keys())?;
    let changes = context.output.update.progression.iter().filter(|_| context.is_subject(id));
    let latest = changes.rev().find_map(|change| match change {
        ProgressionChange::Learn(other) if **other == ability => Some(true),
        ProgressionChange::Forget(other) if **other == ability => Some(false),
        _ => None,
    });
    let stats = &context.entity(id)?.info.derived_stats;
    Ok(latest.unwrap_or_else(|| abilities.resolve(&AbilityChoice::Id(ability.into()), stats).is_some()))
}

fn cooldown(context: &mut HookContext, id: EntityId, ability: String) -> ApiResult<f64> {
    let abilities = context.host.world().abilities;
    let group = &check_id("ability", &ability, abilities.get(&ability), abilities.0.keys())?.cooldown_group;
    let state = context.state_of(id).ok_or("`cooldown` is only for players")?;
    Ok(state.combat.cooldowns.ready_ms(group).saturating_sub(context.host.now_ms()) as f64 / 1000.0)
}

fn learn(context: &mut HookContext, id: EntityId, ability: String) -> ApiResult<()> {
    context.require_transaction_of(id, "learn")?;
    let abilities = context.host.world().abilities;
    let ability = check_id("ability", &ability, abilities.get(&ability), abilities.0.keys())?.id.clone();
    context.output.update.progression.push(ProgressionChange::Learn(ability));
    Ok(())
}

fn forget(context: &mut HookContext, id: EntityId, ability: String) -> ApiResult<()> {
    context.require_transaction_of(id, "forget")?;
    // A character can have learned an ability that the world has since lost.
    let learned = context.inventory_of(id)?.progression.abilities.get(ability.as_str());
    let abilities = context.host.world().abilities;
    let found = learned.or(abilities.get(&ability).map(|ability| &ability.id));
    let ability = check_id("ability", &ability, found, abilities.0.keys())?.clone();
    context.output.update.progression.push(ProgressionChange::Forget(ability));
    Ok(())
}
