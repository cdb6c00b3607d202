//! Answers a session that cannot see its player.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::Zone;
use crate::model::{
    EntityId, Envelope, Epoch, Owner, Player, PlayerLocation, PlayerQuery, ToSession, ZoneId,
};

/// How many departures a zone remembers. A session that asks about an older departure rejoins.
const MAX_DEPARTURES: usize = 1024;

/// Where the players that a zone has lost to other zones went, oldest first.
#[derive(Default, Serialize, Deserialize)]
pub struct Departures(VecDeque<(EntityId, ZoneId, Epoch)>);

impl Departures {
    /// Records where a player went. Does nothing if no zone has the player now.
    pub fn record(&mut self, entity: EntityId, owner: Owner) {
        let Some(zone_incarnation) = owner.zone_incarnation else { return };
        if self.0.len() == MAX_DEPARTURES {
            self.0.pop_front();
        }
        self.0.push_back((entity, zone_incarnation.zone, owner.epoch));
    }

    /// The zone that a player last left for.
    pub fn destination(&self, id: EntityId) -> Option<ZoneId> {
        self.0.iter().rfind(|(entity, ..)| *entity == id).map(|(_, zone, _)| *zone)
    }

    /// Looks up where a player went. Each answer names a higher epoch than its query, so a session cannot be sent
    /// round in a circle.
    fn find(&self, query: PlayerQuery) -> PlayerLocation {
        match self.0.iter().rfind(|(entity, ..)| *entity == query.entity) {
            Some(&(_, to, epoch)) if epoch > query.epoch => PlayerLocation::Moved { to, epoch },
            _ => PlayerLocation::Unknown,
        }
    }
}

impl Zone {
    /// Tells a session where its player went. For a player that is here, arriving or leaving, a snapshot or the
    /// store answers instead.
    pub(super) fn locate(&mut self, query: PlayerQuery) {
        let is_sought =
            |player: &Player| player.entity.id == query.entity && player.entity.epoch.next() >= query.epoch;
        let zone_player = self.players.get(&query.entity).map(|zone_player| &zone_player.player);
        let is_here = zone_player.is_some_and(|player| player.entity.epoch >= query.epoch)
            || self.handovers.arrival(query.character).is_some_and(is_sought);
        if !is_here {
            let location = self.handovers.departures.find(query);
            self.outbox.push(Envelope::Session(query.session, ToSession::Located(query, location)));
        }
    }
}
