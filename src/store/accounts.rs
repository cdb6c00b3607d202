//! Accounts' records: finding one, what proves it, and making and unmaking its characters.

use super::ledger::Cause;
use super::records::account::Proof;
use super::records::{self, FormerName, Identity, Ignored, Presence, Report, uuid};
use super::tables::{Backend, Source, Table, Tables};
use super::{Done, KeyValueStore, StoreError};
use crate::model::{
    Account, AccountId, AccountKind, Character, CharacterId, CharacterSummary, CloseReason, Credential,
    Destination, Digest, Envelope, Inventory, Move, Name, Origin, Pass, Secret, SessionId, Stack, ToSession,
};

/// One for each of a player's devices.
const MAX_SECRETS: usize = 8;
const MAX_FORMER_NAMES: usize = 4;
const SECRET_LIFE_MS: u64 = 30 * 86_400_000;

/// An account's record, read for a decision.
pub struct File {
    pub id: AccountId,
    pub record: records::Account,
}

impl File {
    pub fn new(id: AccountId, name: Option<&Name>, credential: Option<Credential>) -> Self {
        let name = name.map(|name| name.text().to_string()).unwrap_or_default();
        let mut record = records::Account { name, ..Default::default() };
        match credential {
            Some(Credential::Secret(hash)) => {
                record.secrets.push(records::Secret { sha256: hash.into(), expires_ms: None })
            }
            other => record.proof = other.as_ref().and_then(proof),
        }
        Self { id, record }
    }

    pub fn pass(&self) -> Pass {
        Pass { account: self.id, generation: self.record.generation }
    }

    pub fn kind(&self) -> AccountKind {
        match self.record.proof {
            Some(Proof::Password(_)) => AccountKind::Password,
            Some(Proof::Subject(_)) => AccountKind::Token,
            Some(Proof::L2unityName(_) | Proof::ZelandsIdSha256(_)) | None => AccountKind::Guest,
        }
    }

    pub fn password(&self) -> Option<Secret> {
        if let Some(Proof::Password(hash)) = &self.record.proof { Some(Secret(hash.clone())) } else { None }
    }

    pub fn accepts(&self, pass: Pass, at_ms: u64) -> bool {
        pass == self.pass() && at_ms >= self.record.banned_until_ms
    }

    pub fn is_proved_by(&self, shown: &Credential, at_ms: u64) -> bool {
        match shown {
            Credential::Pass(pass) => *pass == self.pass(),
            Credential::Secret(hash) => self
                .record
                .secrets
                .iter()
                .any(|it| it.sha256 == hash && it.expires_ms.is_none_or(|ms| at_ms < ms)),
            _ => self.record.proof == proof(shown),
        }
    }

    /// Whether it is a guest's that has not logged in since the server's uptime was `since_uptime_ms`.
    pub fn is_abandoned(&self, since_uptime_ms: u64, at_ms: u64) -> bool {
        let records::Account { last_login_uptime_ms, is_staff, banned_until_ms, .. } = self.record;
        let is_kept = is_staff || last_login_uptime_ms >= since_uptime_ms || banned_until_ms > at_ms;
        self.kind() == AccountKind::Guest && !is_kept
    }

    /// After the clock has been set back, cuts a mute or a ban to its full length. Returns whether it did.
    pub fn bound_sanctions(&mut self, at_ms: u64) -> bool {
        let record = &mut self.record;
        let mut has_changed = false;
        for (until_ms, length_ms) in [
            (&mut record.muted_until_ms, record.mute_length_ms),
            (&mut record.banned_until_ms, record.ban_length_ms),
        ] {
            if length_ms > 0 && *until_ms > at_ms + length_ms {
                *until_ms = at_ms + length_ms;
                has_changed = true;
            }
        }
        has_changed
    }

    pub fn remember(&mut self, secret: Digest, at_ms: u64) {
        let secrets = &mut self.record.secrets;
        secrets.retain(|it| it.sha256 != secret);
        secrets.push(records::Secret { sha256: secret.into(), expires_ms: Some(at_ms + SECRET_LIFE_MS) });
        secrets.drain(..secrets.len().saturating_sub(MAX_SECRETS));
    }

    /// Nothing that proved it before does any longer. Returns false if it is of a kind that has no password.
    pub fn set_password(&mut self, Secret(hash): Secret) -> bool {
        let may = matches!(self.record.proof, None | Some(Proof::Password(_)));
        if may {
            (self.record.proof, self.record.secrets) = (Some(Proof::Password(hash)), Vec::new());
            self.record.generation += 1;
        }
        may
    }

    pub fn characters(&self) -> Result<Vec<CharacterId>, StoreError> {
        self.record.characters.iter().map(|id| uuid(id).map(CharacterId)).collect()
    }

    pub fn formerly_named(&self, name: &Name) -> Result<Option<CharacterId>, StoreError> {
        let former = self.record.former_names.iter().rfind(|it| Name::stored(&it.name).key() == name.key());
        former.map(|it| uuid(&it.character).map(CharacterId)).transpose()
    }

    pub fn look_alike_keys(&self) -> impl Iterator<Item = Vec<u8>> {
        self.names().filter_map(|name| name.look_alike_key()).map(|key| [b"u", key.as_bytes()].concat())
    }

    /// Its keys in [`Table::Logins`].
    fn keys(&self) -> Vec<Vec<u8>> {
        let names = self.names().flat_map(|name| name_keys(&name)).chain(self.look_alike_keys());
        names.chain(self.record.proof.as_ref().and_then(proof_key)).collect()
    }

    /// Its own name, and the former names of its characters.
    fn names(&self) -> impl Iterator<Item = Name> {
        let names = self.record.former_names.iter().map(|it| &it.name).chain([&self.record.name]);
        names.filter(|name| !name.is_empty()).map(|name| Name::stored(name))
    }
}

fn proof(credential: &Credential) -> Option<Proof> {
    match credential {
        Credential::Password(Secret(hash)) => Some(Proof::Password(hash.clone())),
        Credential::Subject(subject) => Some(Proof::Subject(subject.clone())),
        Credential::L2unityName => Some(Proof::L2unityName(true)),
        Credential::ZelandsId(hash) => Some(Proof::ZelandsIdSha256(hash.into())),
        Credential::Secret(_) | Credential::Pass(_) => None,
    }
}

fn proof_key(proof: &Proof) -> Option<Vec<u8>> {
    match proof {
        Proof::Subject(subject) => Some([b"t", subject.as_bytes()].concat()),
        Proof::ZelandsIdSha256(hash) => Some([&b"z"[..], hash].concat()),
        Proof::Password(_) | Proof::L2unityName(_) => None,
    }
}

fn name_keys(name: &Name) -> [Vec<u8>; 2] {
    [[b"e", name.text().as_bytes()].concat(), [b"n", name.key().as_bytes()].concat()]
}

impl<B: Source> Tables<B> {
    pub fn account_entry(&self, id: AccountId) -> Result<Option<File>, StoreError> {
        Ok(self.get(Table::Accounts, id.0.as_bytes())?.map(|record| File { id, record }))
    }

    pub fn identity(&self, id: CharacterId) -> Result<Option<Identity>, StoreError> {
        self.get(Table::Identities, id.0.as_bytes())
    }

    pub fn account_of(&self, character: CharacterId) -> Result<File, StoreError> {
        let Identity { account, .. } = self.require(Table::Identities, character.0.as_bytes())?;
        Ok(File { id: AccountId(uuid(&account)?), record: self.require(Table::Accounts, &account)? })
    }

    /// Folding follows Unicode's tables, which change. The exact spelling always finds its character, and a
    /// key of older tables may have outlived it.
    pub fn named(&self, name: &Name) -> Result<Option<CharacterId>, StoreError> {
        let id = match self.bytes(Table::Spellings, name.text().as_bytes())? {
            None => self.bytes(Table::Names, name.key().as_bytes())?,
            exact => exact,
        };
        let Some(id) = id.map(|bytes| uuid(&bytes).map(CharacterId)).transpose()? else { return Ok(None) };
        Ok(self.identity(id)?.map(|_| id))
    }

    /// The account that has this name, or a character of it. The authenticator reads while commits are made, so a
    /// record that goes missing halfway is no damage.
    pub fn account_named(&self, name: &Name) -> Result<Option<File>, StoreError> {
        match self.named(name)?.map_or(Ok(None), |character| self.identity(character))? {
            Some(identity) => self.account_entry(AccountId(uuid(&identity.account)?)),
            None => self.account_under(name_keys(name)),
        }
    }

    /// Whether an account other than `own` has this name or one that looks like it, for itself or a character.
    pub fn is_taken(&self, name: &Name, own: AccountId) -> Result<bool, StoreError> {
        let mut owners = vec![self.account_named(name)?];
        for key in name.look_alike_key().iter().map(String::as_bytes).chain([name.key().as_bytes()]) {
            for table in [Table::Names, Table::LookAlikes] {
                if let Some(character) = self.bytes(table, key)?
                    && let Some(identity) = self.identity(CharacterId(uuid(&character)?))?
                {
                    owners.push(self.account_entry(AccountId(uuid(&identity.account)?))?);
                }
            }
            for kind in [b"n", b"u"] {
                owners.push(self.account_under([[kind, key].concat()])?);
            }
        }
        Ok(owners.iter().flatten().any(|owner| owner.id != own))
    }

    pub fn account_proved_by(&self, credential: &Credential) -> Result<Option<File>, StoreError> {
        match credential {
            Credential::Pass(pass) => self.account_entry(pass.account),
            _ => self.account_under(proof(credential).as_ref().and_then(proof_key)),
        }
    }

    pub fn put_account(&mut self, account_entry: &File) {
        self.put(Table::Accounts, account_entry.id.0.as_bytes(), &account_entry.record);
    }

    pub fn index_account(&mut self, account_entry: &File) {
        account_entry
            .keys()
            .iter()
            .for_each(|key| self.set(Table::Logins, key, Some(account_entry.id.0.into())));
    }

    pub fn retire_name(&mut self, mut account_entry: File, name: String, character: CharacterId) {
        self.set_name(&Name::stored(&name), None);
        account_entry.keys().iter().for_each(|key| self.set(Table::Logins, key, None));
        let former = &mut account_entry.record.former_names;
        former.push(FormerName { name, character: character.0.into() });
        former.drain(..former.len().saturating_sub(MAX_FORMER_NAMES));
        self.index_account(&account_entry);
        self.put_account(&account_entry);
    }

    pub fn set_name(&mut self, name: &Name, character: Option<CharacterId>) {
        self.set(Table::Names, name.key().as_bytes(), character.map(|id| id.0.into()));
        self.set(Table::Spellings, name.text().as_bytes(), character.map(|id| id.0.into()));
        if let Some(key) = name.look_alike_key() {
            self.set(Table::LookAlikes, key.as_bytes(), character.map(|id| id.0.into()));
        }
    }

    pub fn remove_reports_about(&mut self, accounts: &[AccountId]) -> Done {
        for (key, report) in self.under::<Report>(Table::Reports, &[])? {
            if accounts.iter().any(|account| report.account == account.0.as_bytes()) {
                self.set(Table::Reports, &key, None);
            }
        }
        Ok(())
    }

    /// Those that still exist, with their names.
    pub fn ignored(&self, by: AccountId) -> Result<Vec<(CharacterId, String)>, StoreError> {
        let mut ignored = Vec::new();
        for id in self.get::<Ignored>(Table::Ignored, by.0.as_bytes())?.unwrap_or_default().characters {
            let id = CharacterId(uuid(&id)?);
            ignored.extend(self.identity(id)?.map(|identity| (id, identity.name)));
        }
        Ok(ignored)
    }

    pub fn describe(&self, account_entry: &File) -> Result<Account, StoreError> {
        let list = |id: CharacterId| {
            let Identity { name, class, appearance, .. } =
                self.require(Table::Identities, id.0.as_bytes())?;
            Ok(CharacterSummary { name, class, appearance, experience: self.header(id)?.experience })
        };
        Ok(Account {
            pass: account_entry.pass(),
            name: account_entry.record.name.clone(),
            kind: account_entry.kind(),
            characters: account_entry
                .characters()?
                .into_iter()
                .map(list)
                .collect::<Result<_, StoreError>>()?,
            ignored: self.ignored(account_entry.id)?.into_iter().map(|(_, name)| name.into()).collect(),
            muted_until_ms: account_entry.record.muted_until_ms,
        })
    }

    fn account_under(&self, keys: impl IntoIterator<Item = Vec<u8>>) -> Result<Option<File>, StoreError> {
        let id = keys.into_iter().find_map(|key| self.bytes(Table::Logins, &key).transpose()).transpose()?;
        id.map_or(Ok(None), |id| self.account_entry(AccountId(uuid(&id)?)))
    }
}

impl<B: Backend> KeyValueStore<B> {
    /// Those that have one of the account's characters.
    pub(super) fn sessions(&self, account_entry: &File) -> Result<Vec<SessionId>, StoreError> {
        let session = |id| self.entry(id).map(|entry| entry.owner.session).transpose();
        account_entry.characters()?.into_iter().filter_map(session).collect()
    }

    pub(super) fn close_sessions(
        &self,
        account_entry: &File,
        except: Option<SessionId>,
        reason: &CloseReason,
        envelopes: &mut Vec<Envelope>,
    ) -> Done {
        let sessions = self.sessions(account_entry)?.into_iter().filter(|session| Some(*session) != except);
        envelopes
            .extend(sessions.map(|session| Envelope::Session(session, ToSession::Close(reason.clone()))));
        Ok(())
    }

    /// Sessions know whom they ignore by name.
    pub(super) fn tell_ignored(&self, account_entry: &File, envelopes: &mut Vec<Envelope>) -> Done {
        let names = self.tables.describe(account_entry)?.ignored;
        let tell = |session| Envelope::Session(session, ToSession::Ignore(names.clone()));
        envelopes.extend(self.sessions(account_entry)?.into_iter().map(tell));
        Ok(())
    }

    pub(super) fn create_character(&mut self, character: Character, account: AccountId) {
        let (Character { id, name, class, appearance, saved_state }, mut presence) =
            (character, Presence::default());
        presence.set_saved_state(saved_state);
        self.tables.set_name(&name, Some(id));
        let identity =
            Identity { name: name.text().to_string(), class, appearance, account: account.0.into() };
        self.tables.put(Table::Identities, id.0.as_bytes(), &identity);
        self.tables.put(Table::Presences, id.0.as_bytes(), &presence);
    }

    /// Its items are destroyed through the ledger, so that they still add up.
    pub(super) fn delete_character(
        &mut self,
        id: CharacterId,
        by: &str,
        at_ms: u64,
        envelopes: &mut Vec<Envelope>,
    ) -> Done {
        self.transfer(&mut self.entry(id)?, None, None, envelopes);
        let destroy = |Stack { id: stack, item, count, .. }| Move {
            item,
            count,
            from: Origin::Held(id, stack),
            to: Destination::Nowhere,
        };
        let inventory = self.tables.inventory(id)?;
        self.tables.set_notes(id, &inventory, &Inventory::default());
        let moves: Vec<_> = inventory.stacks.into_iter().map(destroy).collect();
        self.transact(Cause { id: by.into(), verb: "delete", at_ms }, &moves, envelopes)?;
        let Identity { name, .. } = self.tables.require(Table::Identities, id.0.as_bytes())?;
        self.tables.set_name(&Name::stored(&name), None);
        for table in [Table::Identities, Table::Presences, Table::Inventory] {
            self.tables.set(table, id.0.as_bytes(), None);
        }
        Ok(())
    }

    /// The caller removes the reports about it, which takes a scan that several accounts can share.
    pub(super) fn delete_account(
        &mut self,
        account_entry: &File,
        by: &str,
        at_ms: u64,
        envelopes: &mut Vec<Envelope>,
    ) -> Done {
        account_entry
            .characters()?
            .into_iter()
            .try_for_each(|id| self.delete_character(id, by, at_ms, envelopes))?;
        let id = account_entry.id.0.as_bytes();
        for about in self.tables.under::<Report>(Table::Reports, id)?.keys() {
            self.tables.set(Table::Reports, &[id, &about[..]].concat(), None);
        }
        account_entry.keys().iter().for_each(|key| self.tables.set(Table::Logins, key, None));
        [Table::Accounts, Table::Ignored].into_iter().for_each(|table| self.tables.set(table, id, None));
        Ok(())
    }
}
