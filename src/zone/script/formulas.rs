//! Runs the hooks that replace the formulas for hits, damage, experience and loot.

use std::sync::Arc;

use serde_json::json;

use crate::model::{Argument, EntityId, Hook, HookCall, HookOutput, StackData, Strike};
use crate::script::ReturnedDrop;
use crate::zone::TickContext;
use crate::zone::combat::Combatant;

/// Whether a strike hits `target`. `hits` is the server's own verdict.
pub fn hit(target: &mut Combatant<'_>, strike: &Strike, hits: bool, context: &TickContext<'_>) -> bool {
    let output =
        run(target, Hook::HitFormula, "", context, |call| with_strike(call, strike).with_value(hits));
    output.and_then(|output| output.result?.parse().ok()).unwrap_or(hits)
}

pub fn damage(target: &mut Combatant<'_>, strike: &Strike, amount: f32, context: &TickContext<'_>) -> f32 {
    let output =
        run(target, Hook::DamageFormula, "", context, |call| with_strike(call, strike).with_value(amount));
    output.and_then(|output| output.number()).map_or(amount, |amount| amount as f32)
}

/// The experience that one player earns by an NPC's death. `player` is `None` if it is out of sight.
pub fn experience(
    npc: &mut Combatant<'_>,
    player: Option<EntityId>,
    amount: u64,
    context: &TickContext<'_>,
) -> u64 {
    let template = npc.entity.info.archetype.clone();
    let player = player.map_or(Argument::Value(None), Argument::Entity);
    let output =
        run(npc, Hook::ExperienceFormula, &template.id, context, |call| call.with(player).with_value(amount));
    output.and_then(|output| output.number()).map_or(amount, |amount| u64::from(amount.round() as u32))
}

/// The items that an NPC drops. `drops` is what its loot table has rolled.
pub fn loot(
    npc: &mut Combatant<'_>,
    killer: EntityId,
    drops: Vec<(Arc<str>, u32)>,
    context: &TickContext<'_>,
) -> Vec<(Arc<str>, u32, StackData)> {
    let template = npc.entity.info.archetype.clone();
    let rolled = || Vec::from_iter(drops.iter().map(|(item, count)| json!({ "item": item, "count": count })));
    let output = run(npc, Hook::LootFormula, &template.id, context, |call| {
        call.with_entity(killer).with_value(rolled())
    });
    let Some(json) = output.and_then(|output| output.result) else {
        return drops.into_iter().map(|(item, count)| (item, count, StackData::default())).collect();
    };
    let returned: Vec<ReturnedDrop> =
        serde_json::from_str(&json).expect("the hook's result has been checked");
    let checked = |data| StackData::parse(data).expect("the hook's result has been checked");
    returned
        .into_iter()
        .map(|ReturnedDrop { item, count, data }| (item.into(), count, checked(data)))
        .collect()
}

fn with_strike(hook_call: HookCall, Strike { attacker, ability, is_critical, .. }: &Strike) -> HookCall {
    hook_call.with_entity(attacker.id).with_value(json!({
        "ability": ability.id,
        "power": ability.power,
        "is_magical": ability.is_magical,
        "is_critical": is_critical,
    }))
}

/// Runs a formula, if the scripts have it. Its random numbers are the subject's own, so they do not depend on the zone.
fn run(
    me: &mut Combatant<'_>,
    hook: Hook,
    key: &str,
    context: &TickContext<'_>,
    add_arguments: impl FnOnce(HookCall) -> HookCall,
) -> Option<HookOutput> {
    if !context.world.scripts.has(hook, key) {
        return None;
    }
    let seed = me.combat.rng.u64(..);
    let subject = me.as_subject();
    context.scripts.run(&add_arguments(HookCall::new(hook, key)), subject, seed, context)
}
