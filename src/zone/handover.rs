//! Handovers: how players enter and leave a zone, by offers, claims and releases.
//!
//! The store's [`Ownership`] notice is the only thing that admits or removes a player. Every request is
//! repeated until that notice arrives, so messages may be lost, duplicated or late.

use std::collections::BTreeMap;
use std::iter;

use glam::Vec3Swizzles;
use serde::{Deserialize, Serialize};
use tracing::{debug, info, warn};

use super::items::pending_transactions;
use super::player_lookup::Departures;
use super::saving::{saved, saved_state_of};
use super::stalls::Stall;
use super::{Phase, Zone, ZonePlayer};
use crate::content::World;
use crate::model::{
    CharacterId, Envelope, HandoverMarker, Owner, Ownership, Player, Rate, RateLimiter, RetryTimer, ToStore,
    ToZone, ZoneId, ZoneIncarnation,
};

/// How many handovers a zone logs at the info level. The rest are logged at the debug level.
const LOG_RATE: Rate = Rate::new(10, 300);
/// How long a marker stands in for a player that has been handed over.
const MARKER_LIFE_MS: u64 = 1000;
/// How long an offer waits for its claim before the zone takes the player back, and before it offers the player again.
const OFFER_TIMEOUT_MS: u64 = 1000;

/// Where a player is in a handover. In every state but `Held` the player is frozen.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum HandoverState {
    /// The zone owns the player, and may offer it to a neighbour from `may_offer_ms` on.
    Held { may_offer_ms: u64 },
    /// The zone has offered the player to `to`, and waits for the store to name the new owner.
    Offered { to: ZoneId, at_ms: u64 },
    /// The offer went unanswered, and the zone is claiming the player back.
    Reclaiming { retry: RetryTimer },
    /// The player has left the world, and its last save is not yet confirmed.
    Releasing { retry: RetryTimer },
}

impl HandoverState {
    /// The zone that should get the player's commands.
    pub fn input_zone(self, here: ZoneId) -> ZoneId {
        match self {
            Self::Held { .. } | Self::Reclaiming { .. } | Self::Releasing { .. } => here,
            Self::Offered { to, .. } => to,
        }
    }
}

/// A zone's record of the players that are arriving, and of those that have left.
#[derive(Default, Serialize, Deserialize)]
pub struct Handovers {
    arrivals: BTreeMap<CharacterId, Arrival>,
    /// The markers of players that have been handed over, each with its expiry time.
    handover_markers: Vec<(u64, HandoverMarker)>,
    pub departures: Departures,
    /// The players taken over from other zones since the count was last polled.
    pub count: u64,
    log_limiter: RateLimiter,
}

/// A player that has been offered to this zone, and that the zone has yet to win from the store.
#[derive(Serialize, Deserialize)]
struct Arrival {
    player: Player,
    from: Option<ZoneId>,
    /// Repeats the claim while the old zone's marker still stands in for the player.
    retry: RetryTimer,
}

impl Handovers {
    pub fn is_busy(&self) -> bool {
        !self.arrivals.is_empty() || !self.handover_markers.is_empty()
    }

    pub fn arrival(&self, character: CharacterId) -> Option<&Player> {
        self.arrivals.get(&character).map(|arrival| &arrival.player)
    }

    pub fn exclude_stall(&mut self, stall: Stall) {
        for (until_ms, _) in &mut self.handover_markers {
            *until_ms += stall.length_ms;
        }
    }

    /// Counts a handover, and returns whether it may be logged at the info level.
    fn count_handover(&mut self, now_ms: u64) -> bool {
        self.count += 1;
        self.log_limiter.take(LOG_RATE, now_ms)
    }

    pub fn handover_markers(&self) -> Vec<HandoverMarker> {
        self.handover_markers.iter().map(|(_, marker)| *marker).collect()
    }
}

impl Zone {
    /// Claims an offered player, unless the zone already has a copy that is as new.
    pub(super) fn receive_offer(&mut self, player: Player, from: Option<ZoneId>, now_ms: u64) {
        let zone_player = self.players.get(&player.entity.id).map(|zone_player| &zone_player.player);
        let arrival = self.handovers.arrival(player.character);
        if zone_player.into_iter().chain(arrival).all(|held| held.entity.epoch < player.entity.epoch) {
            self.handovers
                .arrivals
                .insert(player.character, Arrival { player, from, retry: RetryTimer::FAST });
            self.claim_arrivals(now_ms);
        }
    }

    /// Sends the store each claim that is due.
    pub(super) fn claim_arrivals(&mut self, now_ms: u64) {
        let Some(zone_incarnation) = self.zone_incarnation() else { return };
        for arrival in self.handovers.arrivals.values_mut() {
            if arrival.retry.poll(now_ms) {
                self.outbox.push(claim(&arrival.player, zone_incarnation, &self.world));
            }
        }
    }

    /// Offers the players that have crossed the border to their new zones, and repeats unanswered requests.
    pub(super) fn update_handovers(&mut self, now_ms: u64) {
        self.handovers.handover_markers.retain(|(until_ms, _)| now_ms < *until_ms);
        self.restore_instance_keys();
        self.claim_arrivals(now_ms);
        let Some(zone_incarnation) = self.zone_incarnation() else { return };
        let world = &*self.world;
        let is_store_up = !self.saving.is_overdue(now_ms);
        for zone_player in self.players.values_mut() {
            let ZonePlayer { player, handover, sent_transaction, is_over_border, .. } = &mut **zone_player;
            *is_over_border = has_crossed(player, self.id, world);
            let may_go = *is_over_border && is_store_up && sent_transaction.is_none();
            match *handover {
                HandoverState::Held { may_offer_ms } if may_go && now_ms >= may_offer_ms => {
                    let to = world.zones.at(player.entity.motion.place);
                    *handover = HandoverState::Offered { to, at_ms: now_ms };
                    let offer = ToZone::Offer { player: Box::new(player.clone()), from: Some(self.id) };
                    self.outbox.push(Envelope::Zone(to, offer));
                }
                HandoverState::Offered { at_ms, .. } if now_ms >= at_ms + OFFER_TIMEOUT_MS => {
                    *handover = HandoverState::Reclaiming { retry: RetryTimer::NORMAL.sent_at(now_ms) };
                    self.outbox.push(claim(player, zone_incarnation, world));
                }
                HandoverState::Held { .. } | HandoverState::Offered { .. } => {}
                HandoverState::Reclaiming { ref mut retry } => {
                    if retry.poll(now_ms) {
                        self.outbox.push(claim(player, zone_incarnation, world));
                    }
                }
                HandoverState::Releasing { ref mut retry } => {
                    if retry.poll(now_ms) {
                        self.outbox.push(release(player, self.id, world));
                    }
                }
            }
        }
    }

    /// Admits or removes the zone's copies of a character, according to the owner that the store has named.
    pub(super) fn receive_ownership(&mut self, Ownership { character, owner }: Ownership, now_ms: u64) {
        let is_overtaken =
            |player: &Player| player.character == character && player.entity.epoch < owner.epoch;
        let zone_player = self.players.iter().find(|(_, zone_player)| is_overtaken(&zone_player.player));
        if let Some(zone_player) = zone_player.map(|(id, _)| *id).and_then(|id| self.players.remove(&id)) {
            self.resolve_handover(*zone_player, owner, now_ms);
        }
        if self.handovers.arrivals.get(&character).is_some_and(|arrival| is_overtaken(&arrival.player))
            && let Some(Arrival { player, from, .. }) = self.handovers.arrivals.remove(&character)
        {
            if !self.has_won(&player, owner) {
                return self.handovers.departures.record(player.entity.id, owner);
            }
            let name = &*player.entity.info.name;
            let connection = player.session.serial;
            match from.map(|zone| self.world.zones.name(zone)) {
                Some(from) if self.handovers.count_handover(now_ms) || player.movement.logs_handovers => {
                    info!(player = name, connection, zone = self.name, from, "handover")
                }
                Some(from) => debug!(player = name, connection, zone = self.name, from, "handover"),
                None => info!(player = name, connection, zone = self.name, "join"),
            }

            self.admit(player, owner, now_ms, now_ms);
        }
    }

    /// Takes back a player that the zone has reclaimed, or leaves a marker for a player that another zone has won.
    fn resolve_handover(&mut self, ZonePlayer { player, .. }: ZonePlayer, owner: Owner, now_ms: u64) {
        if self.has_won(&player, owner) {
            let name = &*player.entity.info.name;
            let connection = player.session.serial;
            warn!(
                player = name,
                connection,
                zone = self.name,
                "a handover went unanswered; the player stays here"
            );
            self.admit(player, owner, now_ms + OFFER_TIMEOUT_MS, now_ms);
        } else if let Some(ZoneIncarnation { zone, .. }) = owner
            .zone_incarnation
            .filter(|_| owner.session == Some(player.session) || owner.epoch == player.entity.epoch.next())
        {
            for entity in iter::once(&player.entity).chain(player.pet.as_ref().map(|pet| &pet.entity)) {
                let marker =
                    HandoverMarker { id: entity.id, epoch: owner.epoch, zone, place: entity.motion.place };
                self.handovers.handover_markers.push((now_ms + MARKER_LIFE_MS, marker));
            }
            self.handovers.departures.record(player.entity.id, owner);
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
        if let Some(pet) = &mut player.pet {
            pet.entity.epoch = owner.epoch;
        }
        let instance_key = self.instance.open().map(|instance| instance.key.clone());
        if player.state.player_script.instance_key != instance_key {
            player.state_mut().player_script.instance_key = instance_key;
        }
        pending_transactions::reconcile(&mut player, &self.world, now_ms);
        let handover = HandoverState::Held { may_offer_ms };
        self.players.insert(player.entity.id, ZonePlayer::new(player, handover).into());
    }

    fn zone_incarnation(&self) -> Option<ZoneIncarnation> {
        match self.phase {
            Phase::Running { incarnation, .. } => Some(ZoneIncarnation { zone: self.id, incarnation }),
            Phase::Starting { .. } => None,
        }
    }
}

/// Whether the player is beyond the zone's area by more than the handover margin.
fn has_crossed(player: &Player, zone: ZoneId, world: &World) -> bool {
    let place = player.entity.motion.place;
    let area = world.zones.area(zone).grown(world.settings.handover_margin_m);
    place.space != zone.space || !area.contains(place.position.xz())
}

fn release(player: &Player, zone: ZoneId, world: &World) -> Envelope {
    Envelope::Store(ToStore::Release {
        character: player.character,
        epoch: player.entity.epoch,
        zone,
        saved_state: saved_state_of(player, world).into(),
    })
}

fn claim(player: &Player, zone_incarnation: ZoneIncarnation, world: &World) -> Envelope {
    Envelope::Store(ToStore::Claim(zone_incarnation, saved(player, world).into()))
}
