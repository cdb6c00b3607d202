//! How players come and go: offers, claims and releases.
//!
//! The store's [`Ownership`] notice is the only thing that admits or removes a player. Every request is
//! repeated until one arrives, so messages may be lost, doubled or late.

use std::collections::BTreeMap;

use glam::Vec3Swizzles;
use serde::{Deserialize, Serialize};
use tracing::{debug, info, warn};

use super::items::pending_transactions;
use super::locating::Departures;
use super::saving::saved;
use super::stalls::Stall;
use super::{Phase, RETRY_MS, Zone, ZonePlayer};
use crate::content::World;
use crate::model::{
    CharacterId, Envelope, Marker, Owner, Ownership, Player, Rate, RateLimiter, ToStore, ToZone, ZoneId,
    ZoneIncarnation,
};

/// The handovers that a zone logs at the usual level.
const LOGGED: Rate = Rate::new(10, 300);
const MARKER_LIFE_MS: u64 = 1000;
/// A claim whose answer is lost is made again while the old zone's marker still stands in for the player.
const CLAIM_RETRY_MS: u64 = 300;

/// A zone's hold on a player. In all but `Held` the player is frozen.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum HandoverState {
    Held {
        may_offer_ms: u64,
    },
    Offered {
        to: ZoneId,
        at_ms: u64,
    },
    /// The offer went unanswered, and the zone is claiming the player back.
    Reclaiming {
        asked_ms: u64,
    },
    /// The player has left the world, and its last save is not yet confirmed.
    Releasing {
        asked_ms: Option<u64>,
    },
}

impl HandoverState {
    /// The zone that should get the player's commands; `None` once it has left the world.
    pub fn inbox(self, here: ZoneId) -> Option<ZoneId> {
        match self {
            Self::Held { .. } | Self::Reclaiming { .. } => Some(here),
            Self::Offered { to, .. } => Some(to),
            Self::Releasing { .. } => None,
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Border {
    arrivals: BTreeMap<CharacterId, Arrival>,
    /// Each with the time when it goes.
    markers: Vec<(u64, Marker)>,
    pub departures: Departures,
    pub handovers: u64,
    logged: RateLimiter,
}

/// A player that was offered to this zone and is not yet its own.
#[derive(Serialize, Deserialize)]
struct Arrival {
    player: Player,
    from: Option<ZoneId>,
    asked_ms: Option<u64>,
}

impl Border {
    pub fn is_busy(&self) -> bool {
        !self.arrivals.is_empty() || !self.markers.is_empty()
    }

    pub fn arrival(&self, character: CharacterId) -> Option<&Player> {
        self.arrivals.get(&character).map(|arrival| &arrival.player)
    }

    pub fn discount_stall(&mut self, stall: Stall) {
        for (until_ms, _) in &mut self.markers {
            *until_ms += stall.length_ms;
        }
    }

    /// Returns whether the log has room for it.
    fn count_handover(&mut self, now_ms: u64) -> bool {
        self.handovers += 1;
        self.logged.take(LOGGED, now_ms)
    }

    pub fn markers(&self) -> Vec<Marker> {
        self.markers.iter().map(|(_, marker)| *marker).collect()
    }
}

impl Zone {
    pub(super) fn receive_offer(&mut self, player: Player, from: Option<ZoneId>, now_ms: u64) {
        let zone_player = self.zone_players.get(&player.entity.id).map(|zone_player| &zone_player.player);
        let arrival = self.border.arrival(player.character);
        if zone_player.into_iter().chain(arrival).all(|held| held.entity.epoch < player.entity.epoch) {
            self.border.arrivals.insert(player.character, Arrival { player, from, asked_ms: None });
            self.claim_arrivals(now_ms);
        }
    }

    pub(super) fn claim_arrivals(&mut self, now_ms: u64) {
        let Some(zone_incarnation) = self.zone_incarnation() else { return };
        let arrivals = self.border.arrivals.values_mut();
        for arrival in arrivals.filter(|arrival| is_due(arrival.asked_ms, CLAIM_RETRY_MS, now_ms)) {
            arrival.asked_ms = Some(now_ms);
            self.outbox.push(claim(&arrival.player, zone_incarnation, &self.world));
        }
    }

    pub(super) fn update_border(&mut self, now_ms: u64) {
        self.border.markers.retain(|(until_ms, _)| now_ms < *until_ms);
        self.claim_arrivals(now_ms);
        let Some(zone_incarnation) = self.zone_incarnation() else { return };
        let (world, store_answers) = (&*self.world, !self.saving.is_overdue(now_ms));
        for ZonePlayer { player, handover, sent_transaction, is_over_border, .. } in
            self.zone_players.values_mut()
        {
            *is_over_border = has_crossed(player, self.id, world);
            let may_go = *is_over_border && store_answers && sent_transaction.is_none();
            match *handover {
                HandoverState::Held { may_offer_ms } if may_go && now_ms >= may_offer_ms => {
                    let to = world.zone_at(player.entity.motion.place);
                    *handover = HandoverState::Offered { to, at_ms: now_ms };
                    let offer = ToZone::Offer { player: Box::new(player.clone()), from: Some(self.id) };
                    self.outbox.push(Envelope::Zone(to, offer));
                }
                HandoverState::Offered { at_ms: asked_ms, .. } | HandoverState::Reclaiming { asked_ms }
                    if is_due(Some(asked_ms), RETRY_MS, now_ms) =>
                {
                    *handover = HandoverState::Reclaiming { asked_ms: now_ms };
                    self.outbox.push(claim(player, zone_incarnation, world));
                }
                HandoverState::Releasing { asked_ms } if is_due(asked_ms, RETRY_MS, now_ms) => {
                    *handover = HandoverState::Releasing { asked_ms: Some(now_ms) };
                    let (character, epoch, saved_state) =
                        (player.character, player.entity.epoch, super::saving::saved_state_of(player, world));
                    self.outbox.push(Envelope::Store(ToStore::Release {
                        character,
                        epoch,
                        zone: self.id,
                        saved_state,
                    }));
                }
                _ => {}
            }
        }
    }

    /// Brings whatever the zone holds of a character in line with the store's word.
    pub(super) fn settle(&mut self, Ownership { character, owner }: Ownership, now_ms: u64) {
        let is_overtaken =
            |player: &Player| player.character == character && player.entity.epoch < owner.epoch;
        let zone_player = self.zone_players.iter().find(|(_, zone_player)| is_overtaken(&zone_player.player));
        if let Some(zone_player) = zone_player.map(|(id, _)| *id).and_then(|id| self.zone_players.remove(&id))
        {
            self.settle_resident(zone_player, owner, now_ms);
        }
        if self.border.arrivals.get(&character).is_some_and(|arrival| is_overtaken(&arrival.player))
            && let Some(Arrival { player, from, .. }) = self.border.arrivals.remove(&character)
        {
            if !self.has_won(&player, owner) {
                return self.border.departures.note(player.entity.id, owner);
            }
            let (name, connection) = (&*player.entity.look.name, player.session.serial);
            match from.map(|zone| self.world.zone_name(zone)) {
                Some(from) if self.border.count_handover(now_ms) || player.body.is_followed => {
                    info!(player = name, connection, zone = self.name, from, "handover")
                }
                Some(from) => debug!(player = name, connection, zone = self.name, from, "handover"),
                None => info!(player = name, connection, zone = self.name, "join"),
            }
            self.admit(player, owner, now_ms, now_ms);
        }
    }

    fn settle_resident(&mut self, ZonePlayer { player, .. }: ZonePlayer, owner: Owner, now_ms: u64) {
        if self.has_won(&player, owner) {
            let (name, connection) = (&*player.entity.look.name, player.session.serial);
            warn!(
                player = name,
                connection,
                zone = self.name,
                "a handover went unanswered; the player stays here"
            );
            self.admit(player, owner, now_ms + RETRY_MS, now_ms);
        } else if let Some(ZoneIncarnation { zone, .. }) = owner
            .zone_incarnation
            .filter(|_| owner.session == Some(player.session) || owner.epoch == player.entity.epoch.next())
        {
            let marker =
                Marker { id: player.entity.id, epoch: owner.epoch, zone, place: player.entity.motion.place };
            self.border.markers.push((now_ms + MARKER_LIFE_MS, marker));
            self.border.departures.note(player.entity.id, owner);
        }
    }

    /// Whether `owner` is the outcome of this zone's claim on this very copy of the player.
    fn has_won(&self, player: &Player, owner: Owner) -> bool {
        owner.zone_incarnation.is_some()
            && owner.zone_incarnation == self.zone_incarnation()
            && owner.epoch == player.entity.epoch.next()
    }

    fn admit(&mut self, mut player: Player, owner: Owner, may_offer_ms: u64, now_ms: u64) {
        player.entity.epoch = owner.epoch;
        pending_transactions::reconcile(&mut player, &self.world, now_ms);
        let handover = HandoverState::Held { may_offer_ms };
        self.zone_players.insert(player.entity.id, ZonePlayer::new(player, handover));
    }

    fn zone_incarnation(&self) -> Option<ZoneIncarnation> {
        match self.phase {
            Phase::Running { incarnation, .. } => Some(ZoneIncarnation { zone: self.id, incarnation }),
            Phase::Starting { .. } => None,
        }
    }
}

fn has_crossed(player: &Player, zone: ZoneId, world: &World) -> bool {
    let (place, kept) =
        (player.entity.motion.place, world.zone_area(zone).grown(world.settings.handover_margin_m));
    place.map != zone.map || !kept.contains(place.position.xz())
}

fn is_due(asked_ms: Option<u64>, retry_ms: u64, now_ms: u64) -> bool {
    asked_ms.is_none_or(|asked_ms| now_ms >= asked_ms + retry_ms)
}

fn claim(player: &Player, zone_incarnation: ZoneIncarnation, world: &World) -> Envelope {
    Envelope::Store(ToStore::Claim(zone_incarnation, saved(player, world)))
}
