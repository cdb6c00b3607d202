//! The directory of online players, for whispers, parties and login notices. It is only a cache: the store decides
//! which session has a character.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::parties::{ChangedPlayers, Parties};
use crate::model::{
    Action, Answer, Broadcast, ClientRequestId, Envelope, HubId, Message, Name, Notice, OnlinePlayer,
    PartyRequest, Refusal, SessionId, ToDirectory, ToHub, ToSession,
};

const PARTY_IDS_PER_MS: u64 = 1000;

pub struct Directory {
    hubs: Vec<HubId>,
    term: u64,
    /// The hubs that have not sent a presence report in this term.
    unreported_hubs: BTreeSet<HubId>,
    login_notices: bool,
    /// The players online, by the key of the name.
    online: BTreeMap<Arc<str>, (Name, SessionId)>,
    parties: Parties,
    party_id_base: u64,
    /// Counts the changes to parties, so that a session can ignore an update that arrives late.
    party_version: u64,
}

impl Directory {
    /// Party ids begin above a number that grows with `now_ms`. A party's id is in the keys of its instances, which outlast a
    /// restart, so a later party must not get it.
    pub fn new(hubs: Vec<HubId>, login_notices: bool, now_ms: u64) -> Self {
        let party_id_base = now_ms * PARTY_IDS_PER_MS;
        Self {
            hubs,
            term: 0,
            unreported_hubs: BTreeSet::new(),
            login_notices,
            online: BTreeMap::new(),
            parties: Parties::with_ids_after(party_id_base),
            party_id_base,
            party_version: 0,
        }
    }

    pub fn handle(&mut self, message: ToDirectory) -> Vec<Envelope> {
        match message {
            ToDirectory::Online { name, session } => {
                let is_new = self.online.insert(name.key().clone(), (name.clone(), session)).is_none();
                let mut envelopes =
                    self.login_notice(is_new, Message::LoggedIn(name.text().clone()), session);
                // A connection that replaces another takes its place in a party.
                if self.parties.find_party(&name).is_some() {
                    envelopes.extend(self.send_party_updates(vec![name]));
                }
                envelopes
            }
            ToDirectory::Offline { name, session } => self.log_off(&name, session),
            ToDirectory::PresenceReport(hub, players) => self.apply_presence_report(hub, players),
            ToDirectory::HubsChanged { term, hubs } => self.change_hubs(term, hubs),
            ToDirectory::Said(_) => Vec::new(),
            ToDirectory::Broadcast(message) => self.broadcast(Broadcast { message, except: None }),
            ToDirectory::Publish(publication) => self
                .hubs
                .iter()
                .map(|hub| Envelope::Hub(*hub, ToHub::Publication(publication.clone())))
                .collect(),
            ToDirectory::Whisper { session, request_id, from, to, text } => {
                answer(session, request_id, Action::Chat, self.whisper(session, from, &to, text))
            }
            ToDirectory::Party { session, request_id, from, request } => {
                let action =
                    if matches!(request, PartyRequest::Say(_)) { Action::Chat } else { Action::Party };
                answer(session, request_id, action, self.handle_party_request(&from, request))
            }
        }
    }

    fn whisper(
        &self,
        session: SessionId,
        from: Arc<str>,
        to: &Name,
        text: Arc<str>,
    ) -> Result<Vec<Envelope>, Refusal> {
        let (to, recipient) = self.online.get(to.key()).ok_or(Refusal::NotOnline)?;
        let whisper = Notice::Message(Message::Whisper { from, to: to.text().clone(), text });
        let mut sessions = vec![*recipient, session];
        sessions.dedup();
        Ok(sessions.into_iter().map(|session| notice_to(session, whisper.clone())).collect())
    }

    fn log_off(&mut self, name: &Name, session: SessionId) -> Vec<Envelope> {
        // The name may already belong to the connection that replaced this one.
        let is_current = self.online.get(name.key()).is_some_and(|(_, online)| *online == session);
        let mut envelopes = self.login_notice(is_current, Message::LoggedOff(name.text().clone()), session);
        if is_current {
            self.online.remove(name.key());
            let changed = self.parties.log_off(name);
            envelopes.extend(self.send_party_updates(changed));
        }
        envelopes
    }

    fn log_off_all(&mut self, has_gone: impl Fn(SessionId) -> bool) -> Vec<Envelope> {
        let gone: Vec<_> = self.online.values().filter(|(_, session)| has_gone(*session)).cloned().collect();
        gone.iter().flat_map(|(name, session)| self.log_off(name, *session)).collect()
    }

    fn change_hubs(&mut self, term: u64, hubs: Vec<HubId>) -> Vec<Envelope> {
        let present: BTreeSet<_> = hubs.iter().copied().collect();
        if term != self.term {
            // A new term's versions start above those of every earlier term, and its party ids far from theirs.
            let party_version = term << 32;
            let parties = Parties::with_ids_after(self.party_id_base + (term << 32));
            *self = Self {
                term,
                party_version,
                parties,
                party_id_base: self.party_id_base,
                unreported_hubs: present.clone(),
                ..Self::new(Vec::new(), self.login_notices, 0)
            };
        }
        self.hubs = hubs;
        self.unreported_hubs.retain(|hub| present.contains(hub));
        self.log_off_all(|session| !present.contains(&session.hub))
    }

    /// Corrects whatever lost messages, or a move to another node, have left wrong about one hub's players.
    fn apply_presence_report(&mut self, hub: HubId, players: Vec<OnlinePlayer>) -> Vec<Envelope> {
        let present: BTreeSet<_> = players.iter().map(|player| player.session).collect();
        let mut envelopes = self.log_off_all(|session| session.hub == hub && !present.contains(&session));
        let is_first_of_term = self.unreported_hubs.remove(&hub);
        let mut changed = ChangedPlayers::new();
        for OnlinePlayer { name, session, party } in players {
            if is_first_of_term && let Some(party) = &party {
                self.parties.restore(party);
            }
            if self.parties.find_party(&name) != party {
                changed.push(name.clone());
            }
            self.online.entry(name.key().clone()).or_insert((name, session));
        }
        if self.unreported_hubs.is_empty() {
            let absent = self.parties.all_members().filter(|name| !self.online.contains_key(name.key()));
            let absent: Vec<_> = absent.cloned().collect();
            changed.extend(absent.iter().flat_map(|name| self.parties.log_off(name)));
        }
        envelopes.extend(self.send_party_updates(changed));
        envelopes
    }

    fn handle_party_request(&mut self, from: &Name, request: PartyRequest) -> Result<Vec<Envelope>, Refusal> {
        let find = |name: &str| self.online.get(Name::stored(name).key()).ok_or(Refusal::NotOnline);
        find(from.text())?;
        let changed = match request {
            PartyRequest::Invite(invitee) => {
                let (invitee, session) = find(&invitee)?;
                self.parties.invite(from, invitee)?;
                return Ok(vec![notice_to(*session, Notice::Message(Message::Invited(from.text().clone())))]);
            }
            PartyRequest::Say(text) => {
                self.parties.find_party(from).ok_or(Refusal::NotInParty)?;
                let line = Notice::Message(Message::Party { from: from.text().clone(), text });
                let members =
                    self.parties.members_of(from).iter().filter_map(|name| self.online.get(name.key()));
                return Ok(members.map(|(_, session)| notice_to(*session, line.clone())).collect());
            }
            PartyRequest::Join(inviter) => self.parties.join(&find(&inviter)?.0, from)?,
            PartyRequest::Kick(member) => self.parties.kick(from, &find(&member)?.0)?,
            PartyRequest::Leave => self.parties.leave(from)?,
        };
        Ok(self.send_party_updates(changed))
    }

    /// Sends each of the `changed` players its current party.
    fn send_party_updates(&mut self, changed: ChangedPlayers) -> Vec<Envelope> {
        self.party_version += 1;
        let update = |(name, session): &(Name, _)| {
            Envelope::Session(*session, ToSession::Party(self.party_version, self.parties.find_party(name)))
        };
        changed.iter().filter_map(|name| self.online.get(name.key())).map(update).collect()
    }

    fn login_notice(&self, has_changed: bool, message: Message, subject_session: SessionId) -> Vec<Envelope> {
        if has_changed && self.login_notices {
            self.broadcast(Broadcast { message, except: Some(subject_session) })
        } else {
            Vec::new()
        }
    }

    fn broadcast(&self, broadcast: Broadcast) -> Vec<Envelope> {
        self.hubs.iter().map(|hub| Envelope::Hub(*hub, ToHub::Broadcast(broadcast.clone()))).collect()
    }
}

/// The messages that a request has caused, and then its answer. A request with no id is answered only if it is refused.
fn answer(
    session: SessionId,
    request_id: Option<ClientRequestId>,
    action: Action,
    outcome: Result<Vec<Envelope>, Refusal>,
) -> Vec<Envelope> {
    let (mut envelopes, answer) = match outcome {
        Ok(envelopes) => (envelopes, Answer::Done(action)),
        Err(refusal) => (Vec::new(), Answer::Refused(action, refusal)),
    };
    match (request_id, answer) {
        (Some(id), answer) => envelopes.push(Envelope::Session(session, ToSession::Answer(id, answer))),
        (None, Answer::Done(_)) => {}
        (None, refusal) => envelopes.push(notice_to(session, Notice::Answer(None, refusal))),
    }
    envelopes
}

fn notice_to(session: SessionId, notice: Notice) -> Envelope {
    Envelope::Session(session, ToSession::Notice(notice))
}
