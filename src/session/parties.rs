//! Parties, and invitations to them. They last as long as their members are online, and are not stored.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::model::{Name, Party, PartyId, Refusal};

/// A player's name in the form that is used for look-up: see [`Name::key`].
type NameKey = Arc<str>;
/// The players whose party has changed.
pub type ChangedPlayers = Vec<Name>;

#[derive(Default)]
pub struct Parties {
    last_id: u64,
    /// The members of each party, the leader first.
    members: BTreeMap<PartyId, Vec<Name>>,
    party_of: BTreeMap<NameKey, PartyId>,
    /// The players whom each player has invited.
    invited: BTreeMap<NameKey, BTreeSet<NameKey>>,
}

impl Parties {
    pub fn with_ids_after(last_id: u64) -> Self {
        Self { last_id, ..Self::default() }
    }

    /// Restores a party that an earlier directory kept, from a member's report of it.
    pub fn restore(&mut self, Party { id, members }: &Party) {
        let members: Vec<_> = members.iter().map(|name| Name::stored(name)).collect();
        if !self.members.contains_key(id)
            && members.iter().all(|name| !self.party_of.contains_key(name.key()))
        {
            self.party_of.extend(members.iter().map(|name| (name.key().clone(), *id)));
            self.members.insert(*id, members);
        }
    }

    pub fn all_members(&self) -> impl Iterator<Item = &Name> {
        self.members.values().flatten()
    }

    pub fn find_party(&self, player: &Name) -> Option<Party> {
        let id = *self.party_of.get(player.key())?;
        Some(Party { id, members: self.members[&id].iter().map(|name| name.text().clone()).collect() })
    }

    /// All members of a player's party, the player included. Empty if the player is in no party.
    pub fn members_of(&self, player: &Name) -> &[Name] {
        self.party_of.get(player.key()).map_or(&[], |id| &self.members[id])
    }

    pub fn invite(&mut self, inviter: &Name, invitee: &Name) -> Result<(), Refusal> {
        self.check_can_join(inviter, invitee)?;
        let invited = self.invited.entry(inviter.key().clone()).or_default();
        if invited.len() >= 4 * Party::MAX_MEMBERS {
            invited.clear();
        }
        invited.insert(invitee.key().clone());
        Ok(())
    }

    pub fn join(&mut self, inviter: &Name, invitee: &Name) -> Result<ChangedPlayers, Refusal> {
        if !self.invited.get_mut(inviter.key()).is_some_and(|invited| invited.remove(invitee.key())) {
            return Err(Refusal::NotInvited);
        }
        self.check_can_join(inviter, invitee)?;
        let id = *self.party_of.entry(inviter.key().clone()).or_insert_with(|| {
            self.last_id += 1;
            PartyId(self.last_id)
        });
        self.party_of.insert(invitee.key().clone(), id);
        let members = self.members.entry(id).or_insert_with(|| vec![inviter.clone()]);
        members.push(invitee.clone());
        Ok(members.clone())
    }

    pub fn kick(&mut self, leader: &Name, member: &Name) -> Result<ChangedPlayers, Refusal> {
        if !self.members_of(leader).iter().any(|other| other.key() == member.key()) {
            return Err(Refusal::NotInParty);
        }
        self.check_leader(leader).and_then(|()| self.leave(member))
    }

    /// Removes a player from its party. A party that is left with one member is disbanded.
    pub fn leave(&mut self, player: &Name) -> Result<ChangedPlayers, Refusal> {
        let id = self.party_of.remove(player.key()).ok_or(Refusal::NotInParty)?;
        let before = self.members.remove(&id).unwrap_or_default();
        let rest: Vec<_> = before.iter().filter(|name| name.key() != player.key()).cloned().collect();
        if rest.len() > 1 {
            self.members.insert(id, rest);
        } else {
            for name in &rest {
                self.party_of.remove(name.key());
            }
        }
        Ok(before)
    }

    pub fn log_off(&mut self, player: &Name) -> ChangedPlayers {
        self.invited.remove(player.key());
        self.leave(player).unwrap_or_default()
    }

    fn check_can_join(&self, inviter: &Name, invitee: &Name) -> Result<(), Refusal> {
        self.check_leader(inviter)?;
        if inviter.key() == invitee.key() || self.party_of.contains_key(invitee.key()) {
            Err(Refusal::AlreadyInParty)
        } else if self.members_of(inviter).len() >= Party::MAX_MEMBERS {
            Err(Refusal::PartyFull)
        } else {
            Ok(())
        }
    }

    fn check_leader(&self, player: &Name) -> Result<(), Refusal> {
        let is_leader = self.members_of(player).first().is_none_or(|leader| leader.key() == player.key());
        if is_leader { Ok(()) } else { Err(Refusal::NotLeader) }
    }
}
