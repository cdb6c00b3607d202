//! Carries a player's hook on as soon as the store answers. Waiting for the next tick would cost a tick for each value
//! that the hook reads.

use std::sync::Arc;

use super::context::{IncomingBroadcasts, TickContext};
use super::items::pending_transactions;
use super::pathing::SearchBudget;
use super::spatial::SpatialQuery;
use super::{Zone, travel};
use crate::model::{CharacterId, EntityId, Envelope, Inventory, ReadResponse, ToSession, ZoneBroadcast};

impl Zone {
    pub(super) fn receive_inventory(
        &mut self,
        character: CharacterId,
        inventory: Arc<Inventory>,
        now_ms: u64,
    ) {
        let mut held = self.players.values_mut().filter(|zone_player| zone_player.is_held());
        let Some(zone_player) = held.find(|zone_player| zone_player.player.character == character) else {
            return;
        };
        self.outbox.extend(pending_transactions::receive(zone_player, inventory, &self.world, now_ms));
        let id = zone_player.player.entity.id;
        self.resume_hook(id, now_ms);
    }

    pub(super) fn receive_read(&mut self, id: EntityId, response: ReadResponse, now_ms: u64) {
        if self.players.get_mut(&id).is_some_and(|zone_player| zone_player.hook_reads.receive(response)) {
            self.resume_hook(id, now_ms);
        }
    }

    fn resume_hook(&mut self, id: EntityId, now_ms: u64) {
        let Some(zone_player) =
            self.players.get_mut(&id).filter(|it| it.is_held() && it.hook_reads.is_in_use())
        else {
            return;
        };
        let Some(tick) = self.ghosts.latest(self.id).map(|snapshot| snapshot.tick) else { return };
        if self.scripts.is_over_budget(tick) {
            return;
        }
        let mut context = TickContext {
            zone: self.id,
            world: &self.world,
            spatial: SpatialQuery::new(&self.world).with_obstacles(self.id.space, self.ghosts.obstacles()),
            tick,
            now_ms,
            elapsed_s: 0.0,
            seconds: 0..0,
            is_store_down: false,
            is_watched: self.scheduler.is_watched(),
            ghosts: &self.ghosts,
            incoming: IncomingBroadcasts::default(),
            broadcast: ZoneBroadcast::default(),
            search_budget: SearchBudget::default(),
            scripts: &self.scripts,
            replica: &self.replica,
            instance: &self.instance,
            is_between_ticks: true,
            rng: &mut self.rng,
            outbox: &mut self.outbox,
        };
        let space = zone_player.player.entity.motion.place.space;
        pending_transactions::advance(zone_player, &mut context);
        let player = &mut zone_player.player;
        if player
            .state
            .pending_hook_output()
            .is_some_and(|output| travel::may_finish_between_ticks(output, player))
        {
            pending_transactions::finish_hook_if_committed(player, &mut context);
        }
        // Handing the player over at once, and having its hub watch the new zone, saves it a tick.
        let place = player.entity.motion.place;
        if place.space != space {
            self.outbox.push(Envelope::Session(player.session, ToSession::Approaching(place)));
            self.update_handovers(now_ms);
        }
    }
}
