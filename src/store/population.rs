//! Which zone and party each player is in. That is only kept in memory, and every save corrects it.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use crate::model::{CharacterId, InstanceId, PartyId, Space, ZoneId};

/// How long a reservation lasts if its player never arrives.
const RESERVATION_MS: u64 = 5000;
/// How much longer than the interval between saves it may take to hear from every zone.
const SAVE_SLACK_MS: u64 = 1000;

#[derive(Default)]
pub struct ZonePopulation {
    /// Whether players were online before the store opened, so that it learns of them only as their zones save.
    pub is_incomplete: bool,
    opened_ms: Option<u64>,
    reservations: BTreeMap<CharacterId, Reservation>,
    zones: Groups<ZoneId>,
    parties: Groups<PartyId>,
    /// The instances that a player has entered or left since they were last taken.
    changed_instances: BTreeSet<InstanceId>,
    /// Whether an instance has become empty since this was last taken.
    has_emptied_instance: bool,
}

/// A place in a space, kept for a player that is on its way there.
#[derive(Clone, Copy)]
pub struct Reservation {
    pub space: Space,
    pub party: Option<PartyId>,
    pub at_ms: u64,
}

impl ZonePopulation {
    pub fn new(is_incomplete: bool) -> Self {
        Self { is_incomplete, ..Self::default() }
    }

    /// Marks the population as complete once every zone has had the time to save. The time counts from the first call.
    pub fn advance_clock(&mut self, save_interval_ms: u64, now_ms: u64) {
        self.is_incomplete &=
            now_ms < *self.opened_ms.get_or_insert(now_ms) + save_interval_ms + SAVE_SLACK_MS;
    }

    pub fn reserve(&mut self, character: CharacterId, reservation: Reservation) {
        self.reservations.retain(|_, other| reservation.at_ms < other.at_ms + RESERVATION_MS);
        self.reservations.insert(character, reservation);
    }

    /// The reservations that are in force, other than that of `except`.
    pub fn reservations(&self, except: CharacterId, now_ms: u64) -> impl Iterator<Item = &Reservation> {
        let others = self.reservations.iter().filter(move |(character, _)| **character != except);
        others.map(|(_, reservation)| reservation).filter(move |it| now_ms < it.at_ms + RESERVATION_MS)
    }

    pub fn characters(&self) -> impl Iterator<Item = CharacterId> {
        self.zones.group_of.keys().copied()
    }

    pub fn space_of(&self, character: CharacterId) -> Option<Space> {
        self.zones.group_of.get(&character).map(|zone| zone.space)
    }

    /// Records which zone a character is in, if any. A character that is in no zone is in no party either.
    pub fn set_zone(&mut self, character: CharacterId, zone: Option<ZoneId>) {
        let left = self.zones.set(character, zone).map(|zone| zone.space);
        let entered = zone.map(|zone| zone.space);
        if self.reservations.get(&character).is_some_and(|reservation| Some(reservation.space) == entered) {
            self.reservations.remove(&character);
        }
        if left != entered {
            self.changed_instances.extend([left, entered].into_iter().filter_map(|space| space?.instance));
            self.has_emptied_instance |=
                left.is_some_and(|it| it.instance.is_some() && self.count_in(it) == 0);
        }
        if zone.is_none() {
            self.set_party(character, None);
        }
    }

    pub fn set_party(&mut self, character: CharacterId, party: Option<PartyId>) {
        self.parties.set(character, party);
    }

    pub fn count(&self, zone: ZoneId) -> u32 {
        self.zones.members.get(&zone).map_or(0, |members| members.len() as u32)
    }

    pub fn count_in(&self, space: Space) -> u32 {
        self.zones.members.range(ZoneId::all_in(space)).map(|(_, members)| members.len() as u32).sum()
    }

    pub fn characters_in(&self, space: Space) -> impl Iterator<Item = CharacterId> {
        self.zones.members.range(ZoneId::all_in(space)).flat_map(|(_, members)| members).copied()
    }

    /// The space of each member of a party.
    pub fn spaces_of(&self, party: PartyId) -> impl Iterator<Item = Space> {
        let members = self.parties.members.get(&party).into_iter().flatten();
        members.filter_map(|member| self.space_of(*member))
    }

    pub fn take_changed_instances(&mut self) -> BTreeSet<InstanceId> {
        mem::take(&mut self.changed_instances)
    }

    pub fn take_has_emptied_instance(&mut self) -> bool {
        mem::take(&mut self.has_emptied_instance)
    }
}

/// Characters sorted into groups, each into at most one. A group with no members takes no room.
struct Groups<G> {
    group_of: BTreeMap<CharacterId, G>,
    members: BTreeMap<G, BTreeSet<CharacterId>>,
}

impl<G> Default for Groups<G> {
    fn default() -> Self {
        Self { group_of: BTreeMap::new(), members: BTreeMap::new() }
    }
}

impl<G: Copy + Ord> Groups<G> {
    /// Puts a character in a group or in none, and returns the group that it was in.
    fn set(&mut self, character: CharacterId, group: Option<G>) -> Option<G> {
        let before = match group {
            Some(group) => self.group_of.insert(character, group),
            None => self.group_of.remove(&character),
        };
        if before != group {
            if let Some(before) = before
                && let Some(members) = self.members.get_mut(&before)
                && members.remove(&character)
                && members.is_empty()
            {
                self.members.remove(&before);
            }
            if let Some(group) = group {
                self.members.entry(group).or_default().insert(character);
            }
        }
        before
    }
}
