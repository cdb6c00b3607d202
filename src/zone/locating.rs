//! Answers a session that cannot see its player.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::Zone;
use crate::model::{EntityId, Envelope, Epoch, Owner, Player, PlayerQuery, ToSession, Whereabouts, ZoneId};

/// How many departures a zone remembers. A session that asks about an older one rejoins.
const MAX_DEPARTURES: usize = 1024;

/// Where the players that a zone has lost to other zones went, oldest first.
#[derive(Default, Serialize, Deserialize)]
pub struct Departures(VecDeque<(EntityId, ZoneId, Epoch)>);

impl Departures {
    /// Does nothing if no zone has the player now.
    pub fn note(&mut self, entity: EntityId, owner: Owner) {
        let Some(zone_incarnation) = owner.zone_incarnation else { return };
        if self.0.len() == MAX_DEPARTURES {
            self.0.pop_front();
        }
        self.0.push_back((entity, zone_incarnation.zone, owner.epoch));
    }

    /// Each answer names a higher epoch than its question, so a session cannot be sent round in a circle.
    fn find(&self, question: PlayerQuery) -> Whereabouts {
        match self.0.iter().rfind(|(entity, ..)| *entity == question.entity) {
            Some(&(_, to, epoch)) if epoch > question.epoch => Whereabouts::Moved { to, epoch },
            _ => Whereabouts::Unknown,
        }
    }
}

impl Zone {
    /// Says nothing about a player that is here, arriving or leaving: a snapshot or the store will.
    pub(super) fn locate(&mut self, question: PlayerQuery) {
        let is_sought = |player: &Player| {
            player.entity.id == question.entity && player.entity.epoch.next() >= question.epoch
        };
        let zone_player = self.zone_players.get(&question.entity).map(|zone_player| &zone_player.player);
        let is_here = zone_player.is_some_and(|player| player.entity.epoch >= question.epoch)
            || self.border.arrival(question.character).is_some_and(is_sought);
        if !is_here {
            let whereabouts = self.border.departures.find(question);
            self.outbox.push(Envelope::Session(question.session, ToSession::Located(question, whereabouts)));
        }
    }
}
