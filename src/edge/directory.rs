//! Who is online, for whispers and login notices. It is only a cache: the store decides who has a character.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::model::{
    Action, Bulletin, HubId, Mail, Message, Name, Notice, Refusal, SessionId, ToDirectory, ToHub, ToSession,
};

pub struct Directory {
    hubs: u16,
    login_notices: bool,
    /// By the key of the name.
    online: BTreeMap<Arc<str>, (Name, SessionId)>,
}

impl Directory {
    pub fn new(hubs: u16, login_notices: bool) -> Self {
        Self { hubs, login_notices, online: BTreeMap::new() }
    }

    pub fn handle(&mut self, message: ToDirectory) -> Vec<Mail> {
        match message {
            ToDirectory::Online { name, session } => {
                let is_new = self.online.insert(name.key().clone(), (name.clone(), session)).is_none();
                self.notify(is_new, Message::LoggedIn(name.text().clone()), session)
            }
            ToDirectory::Offline { name, session } => {
                // The name may already belong to the connection that replaced this one.
                let is_current = self.online.get(name.key()).is_some_and(|(_, online)| *online == session);
                if is_current {
                    self.online.remove(name.key());
                }
                self.notify(is_current, Message::LoggedOff(name.text().clone()), session)
            }
            ToDirectory::Broadcast(message) => self.broadcast(Bulletin { message, except: None }),
            ToDirectory::Whisper { session, from, to, text } => {
                let tell = |session, notice| Mail::Session(session, ToSession::Notice(notice));
                let Some((to, recipient)) = self.online.get(to.key()) else {
                    return vec![tell(session, Notice::Refused(Action::Chat, Refusal::NotOnline))];
                };
                let whisper = Notice::Message(Message::Whisper { from, to: to.text().clone(), text });
                let mut sessions = vec![*recipient, session];
                sessions.dedup();
                sessions.into_iter().map(|session| tell(session, whisper.clone())).collect()
            }
        }
    }

    fn notify(&self, is_news: bool, message: Message, about: SessionId) -> Vec<Mail> {
        if is_news && self.login_notices {
            self.broadcast(Bulletin { message, except: Some(about) })
        } else {
            Vec::new()
        }
    }

    fn broadcast(&self, bulletin: Bulletin) -> Vec<Mail> {
        (0..self.hubs).map(|hub| Mail::Hub(HubId(hub), ToHub::Bulletin(bulletin.clone()))).collect()
    }
}
