//! Which zone and party each player is in. That is only kept in memory, and every save corrects it.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use crate::model::{CharacterId, InstanceId, PartyId, Space, ZoneId};

#[derive(Default)]
pub struct ZonePopulation {
    zones: Groups<ZoneId>,
    parties: Groups<PartyId>,
    /// The instances that a player has entered or left since they were last taken.
    visited_instances: BTreeSet<InstanceId>,
    /// Whether an instance has become empty since this was last taken.
    has_emptied_instance: bool,
}

impl ZonePopulation {
    /// Records which zone a character is in, if any. A character that is in no zone is in no party either.
    pub fn set_zone(&mut self, character: CharacterId, zone: Option<ZoneId>) {
        let left = self.zones.set(character, zone).map(|zone| zone.space);
        let entered = zone.map(|zone| zone.space);
        if left != entered {
            self.visited_instances.extend([left, entered].into_iter().filter_map(|space| space?.instance));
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
        members.filter_map(|member| self.zones.group_of.get(member)).map(|zone| zone.space)
    }

    pub fn take_visited_instances(&mut self) -> BTreeSet<InstanceId> {
        mem::take(&mut self.visited_instances)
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
