//! Remote effects, which a script asks of another entity. Each is published until that entity's zone has received
//! it, and is applied once.

use std::collections::BTreeSet;

use crate::content::World;
use crate::model::{
    EntityId, Envelope, RemoteEffect, RemoteEffectId, ScriptEffect, ScriptState, SnapshotEntity, ToDirectory,
};
use crate::zone::TickContext;
use crate::zone::ghosts::Ghosts;

/// Every remote effect is published for this long, which covers lost snapshots and a zone that restarts.
const SHORTEST_LIFE_MS: u64 = 3000;
/// How long a remote effect waits for a zone that is stalled, or for a player that is frozen in a handover.
const LONGEST_LIFE_MS: u64 = 60_000;

/// Queues a hook's effects for `me` on that entity, and publishes the others.
pub fn route_effects(
    script_effects: Vec<(Option<EntityId>, ScriptEffect)>,
    me: EntityId,
    script_state: &mut ScriptState,
    context: &mut TickContext<'_>,
) {
    let until_ms = context.world.settings.ticks_to_ms(context.tick) + LONGEST_LIFE_MS;
    for (target, script_effect) in script_effects {
        if let ScriptEffect::Publish(publication) = script_effect {
            context.outbox.push(Envelope::Directory(ToDirectory::Publish(*publication)));
        } else if target == Some(me) {
            script_state.pending_effects.push(script_effect);
        } else {
            let id = RemoteEffectId {
                until_ms,
                zone: context.zone,
                number: context.broadcast.remote_effects.len(),
            };
            context.broadcast.remote_effects.push(RemoteEffect { id, target, script_effect });
        }
    }
}

/// Takes the effects for `target` that have not been applied before.
///
/// A zone publishes its remote effects in order, so `applied_effects` needs only the last from each zone.
pub fn receive_effects(
    target: Option<EntityId>,
    applied_effects: &mut BTreeSet<RemoteEffectId>,
    context: &mut TickContext<'_>,
) -> Vec<ScriptEffect> {
    applied_effects.retain(|id| context.now_ms < id.until_ms);
    let mut script_effects = Vec::new();
    for remote_effect in context.incoming.remote_effects.remove(&target).unwrap_or_default() {
        if !covers(applied_effects, remote_effect.id) {
            applied_effects.retain(|id| id.zone != remote_effect.id.zone);
            applied_effects.insert(remote_effect.id);
            script_effects.push(remote_effect.script_effect.clone());
        }
    }
    script_effects
}

/// Whether the zone that made `remote_effect` must go on publishing it.
pub fn is_awaited(remote_effect: &RemoteEffect, ghosts: &Ghosts, world: &World, now_ms: u64) -> bool {
    let usual_end_ms = remote_effect.id.until_ms - LONGEST_LIFE_MS + SHORTEST_LIFE_MS;
    if now_ms < usual_end_ms || now_ms >= remote_effect.id.until_ms {
        return now_ms < usual_end_ms;
    }
    let is_behind = |zone| match ghosts.latest(zone) {
        Some(latest) => world.settings.ticks_to_ms(latest.tick) < usual_end_ms,
        None => ghosts.is_incomplete(),
    };
    if let ScriptEffect::SpawnNpc { place, .. } = remote_effect.script_effect {
        return is_behind(world.zones.at(place));
    }
    let Some(target) = remote_effect.target else { return false };
    match ghosts.find(target) {
        Some(SnapshotEntity { private: Some(player), .. }) => {
            !covers(&player.state.combat.script_state.applied_effects, remote_effect.id)
        }
        Some(npc) => is_behind(npc.entity.owner),
        None => ghosts.may_be_near(target),
    }
}

/// Whether the effect `id`, or a later effect from the same zone, has been applied.
fn covers(applied_effects: &BTreeSet<RemoteEffectId>, id: RemoteEffectId) -> bool {
    applied_effects.range(id..).any(|last| last.zone == id.zone)
}
