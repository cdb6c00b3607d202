//! Who is online, for whispers, parties and login notices. It is only a cache: the store decides who has a character.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::parties::{Changed, Parties};
use crate::model::{
    Action, Broadcast, Envelope, HubId, Message, Name, Notice, OnlinePlayer, PartyRequest, Refusal,
    SessionId, ToDirectory, ToHub, ToSession,
};

pub struct Directory {
    hubs: Vec<HubId>,
    term: u64,
    /// The hubs that have not answered a roll call in this term.
    unheard: BTreeSet<HubId>,
    login_notices: bool,
    /// By the key of the name.
    online: BTreeMap<Arc<str>, (Name, SessionId)>,
    parties: Parties,
    /// Counts the changes to them.
    version: u64,
}

impl Directory {
    pub fn new(hubs: Vec<HubId>, login_notices: bool) -> Self {
        let (term, unheard, online, parties, version) = Default::default();
        Self { hubs, term, unheard, login_notices, online, parties, version }
    }

    pub fn handle(&mut self, message: ToDirectory) -> Vec<Envelope> {
        match message {
            ToDirectory::Online { name, session } => {
                let is_new = self.online.insert(name.key().clone(), (name.clone(), session)).is_none();
                let mut envelopes = self.notify(is_new, Message::LoggedIn(name.text().clone()), session);
                // A connection that replaces another takes its place in a party.
                if self.parties.of(&name).is_some() {
                    envelopes.extend(self.announce(vec![name]));
                }
                envelopes
            }
            ToDirectory::Offline { name, session } => self.log_off(&name, session),
            ToDirectory::Roll(hub, attendees) => self.take_presence_report(hub, attendees),
            ToDirectory::HubsChanged { term, hubs } => self.change_hubs(term, hubs),
            ToDirectory::Said(_) => Vec::new(),
            ToDirectory::Broadcast(message) => self.broadcast(Broadcast { message, except: None }),
            ToDirectory::Whisper { session, from, to, text } => {
                let Some((to, recipient)) = self.online.get(to.key()) else {
                    return vec![tell(session, Notice::Refused(Action::Chat, Refusal::NotOnline))];
                };
                let whisper = Notice::Message(Message::Whisper { from, to: to.text().clone(), text });
                let mut sessions = vec![*recipient, session];
                sessions.dedup();
                sessions.into_iter().map(|session| tell(session, whisper.clone())).collect()
            }
            ToDirectory::Party { session, from, request } => {
                let action =
                    if matches!(request, PartyRequest::Say(_)) { Action::Chat } else { Action::Party };
                let refuse = |refusal| vec![tell(session, Notice::Refused(action, refusal))];
                self.arrange(&from, request).unwrap_or_else(refuse)
            }
        }
    }

    fn log_off(&mut self, name: &Name, session: SessionId) -> Vec<Envelope> {
        // The name may already belong to the connection that replaced this one.
        let is_current = self.online.get(name.key()).is_some_and(|(_, online)| *online == session);
        let mut envelopes = self.notify(is_current, Message::LoggedOff(name.text().clone()), session);
        if is_current {
            self.online.remove(name.key());
            let changed = self.parties.log_off(name);
            envelopes.extend(self.announce(changed));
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
            // Its numbers go on above those of every earlier term.
            let (version, parties) = (term << 32, Parties::numbered_after(term << 32));
            *self = Self {
                term,
                version,
                parties,
                unheard: present.clone(),
                ..Self::new(Vec::new(), self.login_notices)
            };
        }
        self.hubs = hubs;
        self.unheard.retain(|hub| present.contains(hub));
        self.log_off_all(|session| !present.contains(&session.hub))
    }

    /// Puts right whatever lost mail, or a move to another node, has left wrong about one hub.
    fn take_presence_report(&mut self, hub: HubId, attendees: Vec<OnlinePlayer>) -> Vec<Envelope> {
        let present: BTreeSet<_> = attendees.iter().map(|attendee| attendee.session).collect();
        let mut envelopes = self.log_off_all(|session| session.hub == hub && !present.contains(&session));
        let (is_first_of_term, mut changed) = (self.unheard.remove(&hub), Changed::new());
        for OnlinePlayer { name, session, party } in attendees {
            party.iter().filter(|_| is_first_of_term).for_each(|party| self.parties.restore(party));
            changed.extend((self.parties.of(&name) != party).then(|| name.clone()));
            self.online.entry(name.key().clone()).or_insert((name, session));
        }
        if self.unheard.is_empty() {
            let absent = self.parties.everyone().filter(|name| !self.online.contains_key(name.key()));
            let absent: Vec<_> = absent.cloned().collect();
            changed.extend(absent.iter().flat_map(|name| self.parties.log_off(name)));
        }
        envelopes.extend(self.announce(changed));
        envelopes
    }

    fn arrange(&mut self, from: &Name, request: PartyRequest) -> Result<Vec<Envelope>, Refusal> {
        let find = |name: &str| self.online.get(Name::stored(name).key()).ok_or(Refusal::NotOnline);
        find(from.text())?;
        let changed = match request {
            PartyRequest::Invite(guest) => {
                let (guest, session) = find(&guest)?;
                self.parties.invite(from, guest)?;
                return Ok(vec![tell(*session, Notice::Message(Message::Invited(from.text().clone())))]);
            }
            PartyRequest::Say(text) => {
                self.parties.of(from).ok_or(Refusal::NotInParty)?;
                let line = Notice::Message(Message::Party { from: from.text().clone(), text });
                let fellows =
                    self.parties.fellows(from).iter().filter_map(|name| self.online.get(name.key()));
                return Ok(fellows.map(|(_, session)| tell(*session, line.clone())).collect());
            }
            PartyRequest::Join(host) => self.parties.join(&find(&host)?.0, from)?,
            PartyRequest::Kick(account_session) => self.parties.kick(from, &find(&account_session)?.0)?,
            PartyRequest::Leave => self.parties.leave(from)?,
        };
        Ok(self.announce(changed))
    }

    fn announce(&mut self, changed: Changed) -> Vec<Envelope> {
        self.version += 1;
        let news = |(name, session): &(Name, _)| {
            Envelope::Session(*session, ToSession::Party(self.version, self.parties.of(name)))
        };
        changed.iter().filter_map(|name| self.online.get(name.key())).map(news).collect()
    }

    fn notify(&self, is_news: bool, message: Message, about: SessionId) -> Vec<Envelope> {
        if is_news && self.login_notices {
            self.broadcast(Broadcast { message, except: Some(about) })
        } else {
            Vec::new()
        }
    }

    fn broadcast(&self, broadcast: Broadcast) -> Vec<Envelope> {
        self.hubs.iter().map(|hub| Envelope::Hub(*hub, ToHub::Broadcast(broadcast.clone()))).collect()
    }
}

fn tell(session: SessionId, notice: Notice) -> Envelope {
    Envelope::Session(session, ToSession::Notice(notice))
}
