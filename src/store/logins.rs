//! Logging in. A login that is refused creates nothing, and one that is repeated creates nothing twice.

use super::accounts::File;
use super::ledger::Cause;
use super::tables::{Backend, Counter};
use super::{Decided, Done, KeyValueStore, StoreError};
use crate::model::{
    AccountAdminCommand, AccountId, Character, CharacterId, Credential, Envelope, Inventory, Login,
    LoginOutcome, LoginRefusal, Play, SessionId, ToSession,
};

/// A login that finds its player gone gives a new entity id, and so dodges whatever was aimed at the old one. In
/// a fight, a second one this soon goes unanswered until its session asks again.
const FIGHT_LOGIN_GAP_MS: u64 = 8000;

/// A login that nothing stands in the way of.
struct Admission {
    account_entry: File,
    is_new: bool,
    /// `None` if the draft is to be created, or no character is wanted.
    character: Option<CharacterId>,
}

impl<B: Backend> KeyValueStore<B> {
    pub(super) fn login(&mut self, login: Login, envelopes: &mut Vec<Envelope>) -> Done {
        let outcome = match self.admit(&login)? {
            Ok(admission) => self.let_in(admission, &login, envelopes)?,
            Err(refusal) => Some(LoginOutcome::Refused(refusal)),
        };
        envelopes
            .extend(outcome.map(|outcome| {
                Envelope::Session(login.session, ToSession::Login(login.request_id, outcome))
            }));
        Ok(())
    }

    fn admit(&mut self, login: &Login) -> Decided<Admission, LoginRefusal> {
        let gate = self.tables.gate()?;
        if let Some(refusal) = gate.refuses_version(login.client_version) {
            return Ok(Err(refusal));
        }
        let new_id = AccountId(login.request_id.0);
        let found = match (self.tables.account_entry(new_id)?, &login.name, &login.shown) {
            (made @ Some(_), ..) => made,
            (None, Some(name), _) => self.tables.account_named(name)?,
            (None, None, Some(shown)) => self.tables.account_proved_by(shown)?,
            (None, None, None) => None,
        };
        let is_proved = |account_entry: &File| {
            account_entry.id == new_id
                || login.shown.as_ref().is_some_and(|shown| account_entry.is_proved_by(shown, login.at_ms))
        };
        let (mut account_entry, is_new) = match (found, &login.sign_up) {
            (Some(account_entry), _) if is_proved(&account_entry) => (account_entry, false),
            _ if matches!(login.shown, Some(Credential::Pass(_))) => {
                return Ok(Err(LoginRefusal::NotLoggedIn));
            }
            (Some(_), _) => return Ok(Err(LoginRefusal::NameTaken)),
            (None, Ok(credential)) => (File::new(new_id, login.name.as_ref(), credential.clone()), true),
            (None, Err(refusal)) => return Ok(Err(refusal.clone())),
        };
        if is_new
            && login.name.as_ref().map_or(Ok(false), |name| self.tables.is_taken(name, account_entry.id))?
        {
            return Ok(Err(LoginRefusal::NameTaken));
        }
        if account_entry.bound_sanctions(login.at_ms) {
            self.tables.put_account(&account_entry);
        }
        if login.at_ms < account_entry.record.banned_until_ms {
            let until_ms = Some(account_entry.record.banned_until_ms)
                .filter(|ms| *ms < AccountAdminCommand::FOR_GOOD_MS);
            let minutes = until_ms.map(|ms| (ms - login.at_ms).div_ceil(60_000));
            return Ok(Err(LoginRefusal::Banned { reason: account_entry.record.ban_reason, minutes }));
        } else if let Some(message) = gate.staff_only.filter(|_| !account_entry.record.is_staff) {
            return Ok(Err(LoginRefusal::StaffOnly(message)));
        } else if is_new && gate.requires_invites && self.tables.invite(login.invite)?.is_none() {
            return Ok(Err(LoginRefusal::NoInvite));
        }
        let character = login.play.as_ref().map_or(Ok(Ok(None)), |play| self.choose(&account_entry, play))?;
        Ok(character.map(|character| Admission { account_entry, is_new, character }))
    }

    fn choose(&self, account_entry: &File, play: &Play) -> Decided<Option<CharacterId>, LoginRefusal> {
        let (own, name) = (account_entry.characters()?, &play.draft.name);
        let former = account_entry.formerly_named(name)?;
        let named = self.tables.named(name)?.or(former).filter(|id| own.contains(id));
        Ok(if let found @ Some(_) = named.or(own.first().copied().filter(|_| play.takes_any)) {
            Ok(found)
        } else if former.is_some() || self.tables.is_taken(name, account_entry.id)? {
            Err(LoginRefusal::NameTaken)
        } else if own.len() >= play.most_characters as usize {
            Err(LoginRefusal::TooManyCharacters(play.most_characters))
        } else {
            play.objection.clone().map_or(Ok(None), Err)
        })
    }

    fn let_in(
        &mut self,
        Admission { mut account_entry, is_new, character }: Admission,
        login: &Login,
        envelopes: &mut Vec<Envelope>,
    ) -> Result<Option<LoginOutcome>, StoreError> {
        let Login { session, at_ms, .. } = *login;
        if is_new {
            self.tables.index_account(&account_entry);
            self.tables.use_invite(login.invite)?;
        }
        login.remember.into_iter().for_each(|secret| account_entry.remember(secret, at_ms));
        account_entry.record.last_login_ms = at_ms;
        account_entry.record.last_login_uptime_ms = self.tables.counter(Counter::Uptime)?;
        let Some(Play { draft, start_points, starting_items, data_version, force, .. }) = &login.play else {
            self.tables.put_account(&account_entry);
            return Ok(Some(LoginOutcome::Listed(self.tables.describe(&account_entry)?.into())));
        };
        let id = character.unwrap_or(draft.id);
        account_entry.record.characters.retain(|other| other != id.0.as_bytes());
        account_entry.record.characters.insert(0, id.0.into());
        self.tables.put_account(&account_entry);
        let start_point = self.population.choose(start_points).filter(|_| character.is_none());
        if character.is_none() {
            let saved_state =
                start_point.map_or(&draft.saved_state, |start_point| &start_point.saved_state).clone();
            self.create_character(Character { saved_state, ..draft.clone() }, account_entry.id);
            self.tables.set_inventory(
                id,
                &Inventory::default(),
                &Inventory { data_version: *data_version, ..Inventory::default() },
            )?;
            self.transact(
                Cause { id: format!("character {}", id.0), verb: "start", at_ms },
                starting_items,
                envelopes,
            )?;
        }
        let outcome = self.take(id, session, *force, at_ms, envelopes)?;
        // It counts from now, or a rush of sign-ups would all be sent to the same zone.
        start_point.into_iter().for_each(|start_point| self.population.note(id, Some(start_point.zone)));
        Ok(outcome)
    }

    fn take(
        &mut self,
        id: CharacterId,
        session: SessionId,
        force: Option<SessionId>,
        at_ms: u64,
        envelopes: &mut Vec<Envelope>,
    ) -> Result<Option<LoginOutcome>, StoreError> {
        let mut entry = self.entry(id)?;
        let (is_in_fight, is_own) = (at_ms < entry.presence.calm_ms, entry.owner.session == Some(session));
        Ok(match entry.owner.session {
            _ if is_in_fight
                && !is_own
                && at_ms.abs_diff(entry.presence.fight_login_ms) < FIGHT_LOGIN_GAP_MS =>
            {
                None
            }
            // If it is this session's and in a zone, the request is most likely a repeat, and must not uproot it.
            Some(holder) if force != Some(holder) && (!is_own || entry.owner.zone_incarnation.is_some()) => {
                Some(LoginOutcome::Held(holder))
            }
            _ => {
                entry.presence.fight_login_ms = if is_in_fight { at_ms } else { 0 };
                let entity = self.tables.take_entity_ids(1)?;
                self.tables.begin_login(id, self.run.number, session)?;
                Some(LoginOutcome::Granted(self.grant(&mut entry, session, entity, envelopes)?))
            }
        })
    }
}
