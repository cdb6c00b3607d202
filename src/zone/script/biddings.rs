//! What a script asks of another entity: published until that entity's zone has heard it, and obeyed once.

use std::collections::BTreeSet;

use crate::content::World;
use crate::model::{Bid, Bidding, BiddingId, EntityId, Mind, Published};
use crate::zone::Scene;
use crate::zone::sight::Sight;

/// Every bidding is published for this long, which covers lost snapshots and a zone that restarts.
const SHORTEST_LIFE_MS: u64 = 3000;
/// How long a bidding waits for a zone that is stalled, or for a player that is frozen in a handover.
const LONGEST_LIFE_MS: u64 = 60_000;

/// Puts a hook's bids for `me` on its agenda, and publishes the others.
pub fn deal_out(bids: Vec<(Option<EntityId>, Bid)>, me: EntityId, mind: &mut Mind, scene: &mut Scene<'_>) {
    let until_ms = scene.world.settings.start_of(scene.tick) + LONGEST_LIFE_MS;
    for (target, bid) in bids {
        if target == Some(me) {
            mind.agenda.push(bid);
        } else {
            let id = BiddingId { until_ms, zone: scene.zone, number: scene.signals.biddings.len() };
            scene.signals.biddings.push(Bidding { id, target, bid });
        }
    }
}

/// The bids for `target` that have not been heard before.
///
/// A zone publishes its biddings in order, so `obeyed` needs only the last from each zone.
pub fn hear(target: Option<EntityId>, obeyed: &mut BTreeSet<BiddingId>, scene: &mut Scene<'_>) -> Vec<Bid> {
    obeyed.retain(|id| scene.now_ms < id.until_ms);
    let mut bids = Vec::new();
    for bidding in scene.heard.biddings.remove(&target).unwrap_or_default() {
        if !covers(obeyed, bidding.id) {
            obeyed.retain(|id| id.zone != bidding.id.zone);
            obeyed.insert(bidding.id);
            bids.push(bidding.bid.clone());
        }
    }
    bids
}

/// Whether the zone that made `bidding` must go on publishing it.
pub fn is_awaited(bidding: &Bidding, sight: &Sight, world: &World, now_ms: u64) -> bool {
    let usual_end_ms = bidding.id.until_ms - LONGEST_LIFE_MS + SHORTEST_LIFE_MS;
    if now_ms < usual_end_ms || now_ms >= bidding.id.until_ms {
        return now_ms < usual_end_ms;
    }
    let is_behind = |zone| match sight.latest(zone) {
        Some(latest) => world.settings.start_of(latest.tick) < usual_end_ms,
        None => sight.is_incomplete(),
    };
    if let Bid::Summon { place, .. } = bidding.bid {
        return is_behind(world.zone_at(place));
    }
    match bidding.target.and_then(|id| sight.find(id)) {
        Some(Published { private: Some(player), .. }) => !covers(&player.kit.fighter.mind.obeyed, bidding.id),
        Some(npc) => is_behind(npc.entity.owner),
        None => sight.is_incomplete(),
    }
}

fn covers(obeyed: &BTreeSet<BiddingId>, id: BiddingId) -> bool {
    obeyed.range(id..).any(|last| last.zone == id.zone)
}
