//! Parties, and invitations to them. They last as long as their members are online, and are not stored.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::model::{Name, Party, PartyId, Refusal};

/// The key of a name.
type Key = Arc<str>;
/// Those whose party has changed.
pub type Changed = Vec<Name>;

#[derive(Default)]
pub struct Parties {
    last_id: u64,
    /// The first of each leads.
    members: BTreeMap<PartyId, Vec<Name>>,
    party_of: BTreeMap<Key, PartyId>,
    /// Whom each player has invited.
    invited: BTreeMap<Key, BTreeSet<Key>>,
}

impl Parties {
    pub fn numbered_after(last_id: u64) -> Self {
        Self { last_id, ..Self::default() }
    }

    /// Takes a member's word for a party that an earlier directory kept.
    pub fn restore(&mut self, Party { id, members }: &Party) {
        let members: Vec<_> = members.iter().map(|name| Name::stored(name)).collect();
        if !self.members.contains_key(id)
            && members.iter().all(|name| !self.party_of.contains_key(name.key()))
        {
            self.party_of.extend(members.iter().map(|name| (name.key().clone(), *id)));
            self.members.insert(*id, members);
        }
    }

    pub fn everyone(&self) -> impl Iterator<Item = &Name> {
        self.members.values().flatten()
    }

    pub fn of(&self, player: &Name) -> Option<Party> {
        let id = *self.party_of.get(player.key())?;
        Some(Party { id, members: self.members[&id].iter().map(|name| name.text().clone()).collect() })
    }

    /// Everyone in a player's party, itself included; nobody if it is in none.
    pub fn fellows(&self, player: &Name) -> &[Name] {
        self.party_of.get(player.key()).map_or(&[], |id| &self.members[id])
    }

    pub fn invite(&mut self, host: &Name, guest: &Name) -> Result<(), Refusal> {
        self.check_welcome(host, guest)?;
        let invited = self.invited.entry(host.key().clone()).or_default();
        if invited.len() >= 4 * Party::MAX_MEMBERS {
            invited.clear();
        }
        invited.insert(guest.key().clone());
        Ok(())
    }

    pub fn join(&mut self, host: &Name, guest: &Name) -> Result<Changed, Refusal> {
        if !self.invited.get_mut(host.key()).is_some_and(|invited| invited.remove(guest.key())) {
            return Err(Refusal::NotInvited);
        }
        self.check_welcome(host, guest)?;
        let id = *self.party_of.entry(host.key().clone()).or_insert_with(|| {
            self.last_id += 1;
            PartyId(self.last_id)
        });
        self.party_of.insert(guest.key().clone(), id);
        let members = self.members.entry(id).or_insert_with(|| vec![host.clone()]);
        members.push(guest.clone());
        Ok(members.clone())
    }

    pub fn kick(&mut self, leader: &Name, account_session: &Name) -> Result<Changed, Refusal> {
        if !self.fellows(leader).iter().any(|fellow| fellow.key() == account_session.key()) {
            return Err(Refusal::NotInParty);
        }
        self.check_leader(leader).and_then(|()| self.leave(account_session))
    }

    /// A party of one is no party.
    pub fn leave(&mut self, player: &Name) -> Result<Changed, Refusal> {
        let id = self.party_of.remove(player.key()).ok_or(Refusal::NotInParty)?;
        let before = self.members.remove(&id).unwrap_or_default();
        match before.iter().filter(|name| name.key() != player.key()).cloned().collect::<Vec<_>>() {
            rest if rest.len() > 1 => drop(self.members.insert(id, rest)),
            rest => rest.iter().for_each(|name| _ = self.party_of.remove(name.key())),
        }
        Ok(before)
    }

    pub fn log_off(&mut self, player: &Name) -> Changed {
        self.invited.remove(player.key());
        self.leave(player).unwrap_or_default()
    }

    fn check_welcome(&self, host: &Name, guest: &Name) -> Result<(), Refusal> {
        self.check_leader(host)?;
        if host.key() == guest.key() || self.party_of.contains_key(guest.key()) {
            Err(Refusal::AlreadyInParty)
        } else if self.fellows(host).len() >= Party::MAX_MEMBERS {
            Err(Refusal::PartyFull)
        } else {
            Ok(())
        }
    }

    fn check_leader(&self, player: &Name) -> Result<(), Refusal> {
        let leads = self.fellows(player).first().is_none_or(|leader| leader.key() == player.key());
        if leads { Ok(()) } else { Err(Refusal::NotLeader) }
    }
}
