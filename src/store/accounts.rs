//! Accounts' records: finding them, and checking the credentials that prove them.

use super::backend::RecordSource;
use super::encoding::RecordId;
use super::records::account::StoredCredential;
use super::records::{self, CharacterIdentity, uuid};
use super::tables::Tables;
use super::{StoreError, StoreResult, inventory, schema};
use crate::model::{
    Account, AccountId, AccountKind, AuthTicket, CharacterId, CharacterSummary, Credential, Digest, Name,
    Secret,
};

/// How many login secrets an account keeps, one for each of a player's devices.
const MAX_SECRETS: usize = 8;
const SECRET_LIFETIME_MS: u64 = 30 * 86_400_000;

/// An account's id and record.
pub struct AccountEntry {
    pub id: AccountId,
    pub record: records::Account,
}

impl AccountEntry {
    pub fn new(id: AccountId, name: Option<&Name>, credential: Option<Credential>) -> Self {
        let name = name.map(|name| name.text().to_string()).unwrap_or_default();
        let mut record = records::Account { name, ..Default::default() };
        match credential {
            Some(Credential::Secret(hash)) => {
                record.secrets.push(records::LoginSecret { sha256: hash.into(), expires_ms: None })
            }
            other => record.stored_credential = other.as_ref().and_then(stored_credential),
        }
        Self { id, record }
    }

    pub fn ticket(&self) -> AuthTicket {
        AuthTicket { account: self.id, generation: self.record.credential_generation }
    }

    pub fn kind(&self) -> AccountKind {
        match self.record.stored_credential {
            Some(StoredCredential::Password(_)) => AccountKind::Password,
            Some(StoredCredential::Subject(_)) => AccountKind::Token,
            Some(StoredCredential::L2unityName(_) | StoredCredential::ZelandsIdSha256(_)) | None => {
                AccountKind::Guest
            }
        }
    }

    pub fn password(&self) -> Option<Secret> {
        if let Some(StoredCredential::Password(hash)) = &self.record.stored_credential {
            Some(Secret(hash.clone()))
        } else {
            None
        }
    }

    /// Whether the ticket is current and the account is not banned.
    pub fn accepts_ticket(&self, ticket: AuthTicket, at_ms: u64) -> bool {
        ticket == self.ticket() && at_ms >= self.record.banned_until_ms
    }

    pub fn matches_credential(&self, credential: &Credential, at_ms: u64) -> bool {
        match credential {
            Credential::Ticket(ticket) => *ticket == self.ticket(),
            Credential::Secret(hash) => self
                .record
                .secrets
                .iter()
                .any(|it| it.sha256 == hash && it.expires_ms.is_none_or(|ms| at_ms < ms)),
            _ => self.record.stored_credential == stored_credential(credential),
        }
    }

    /// Whether this is a guest account that has not logged in since the server's uptime was `since_uptime_ms`.
    pub fn is_abandoned_guest(&self, since_uptime_ms: u64, at_ms: u64) -> bool {
        let records::Account { last_login_uptime_ms, is_staff, banned_until_ms, .. } = self.record;
        let is_kept = is_staff || last_login_uptime_ms >= since_uptime_ms || banned_until_ms > at_ms;
        self.kind() == AccountKind::Guest && !is_kept
    }

    /// Cuts a mute or a ban to its full length, in case the clock has been set back. Returns whether anything changed.
    pub fn clamp_mute_and_ban(&mut self, at_ms: u64) -> bool {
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

    /// Adds a login secret, and drops the oldest if there are too many.
    pub fn add_login_secret(&mut self, secret: Digest, at_ms: u64) {
        let secrets = &mut self.record.secrets;
        secrets.retain(|it| it.sha256 != secret);
        secrets.push(records::LoginSecret {
            sha256: secret.into(),
            expires_ms: Some(at_ms + SECRET_LIFETIME_MS),
        });
        secrets.drain(..secrets.len().saturating_sub(MAX_SECRETS));
    }

    /// Sets the password, and voids every earlier credential. Returns false if this kind of account has no password.
    pub fn set_password(&mut self, Secret(hash): Secret) -> bool {
        let takes_password =
            matches!(self.record.stored_credential, None | Some(StoredCredential::Password(_)));
        if takes_password {
            self.record.stored_credential = Some(StoredCredential::Password(hash));
            self.record.secrets = Vec::new();
            self.record.credential_generation += 1;
        }
        takes_password
    }

    pub fn characters(&self) -> Result<Vec<CharacterId>, StoreError> {
        self.record.characters.iter().map(|id| uuid(id).map(CharacterId)).collect()
    }

    pub fn character_formerly_named(&self, name: &Name) -> Result<Option<CharacterId>, StoreError> {
        let former = self.record.former_names.iter().rfind(|it| Name::stored(&it.name).key() == name.key());
        former.map(|it| uuid(&it.character).map(CharacterId)).transpose()
    }

    pub fn look_alike_keys(&self) -> impl Iterator<Item = LoginKey> {
        self.names().filter_map(|name| name.look_alike_key()).map(|key| LoginKey::look_alike(&key))
    }

    /// Returns the account's keys in [`schema::ACCOUNTS_BY_LOGIN_KEY`].
    fn login_keys(&self) -> Vec<LoginKey> {
        let names = self.names().flat_map(|name| LoginKey::of_name(&name)).chain(self.look_alike_keys());
        names.chain(self.record.stored_credential.as_ref().and_then(LoginKey::of_credential)).collect()
    }

    /// Lists the former names of the account's characters, and the account's own name.
    fn names(&self) -> impl Iterator<Item = Name> {
        let names = self.record.former_names.iter().map(|it| &it.name).chain([&self.record.name]);
        names.filter(|name| !name.is_empty()).map(|name| Name::stored(name))
    }
}

fn stored_credential(credential: &Credential) -> Option<StoredCredential> {
    match credential {
        Credential::Password(Secret(hash)) => Some(StoredCredential::Password(hash.clone())),
        Credential::Subject(subject) => Some(StoredCredential::Subject(subject.clone())),
        Credential::L2unityName => Some(StoredCredential::L2unityName(true)),
        Credential::ZelandsId(hash) => Some(StoredCredential::ZelandsIdSha256(hash.into())),
        Credential::Secret(_) | Credential::Ticket(_) => None,
    }
}

/// A key of the index of accounts: a letter for its kind, then a name, a token's subject or a hash.
pub struct LoginKey(Vec<u8>);

impl LoginKey {
    pub fn case_folded(key: &str) -> Self {
        Self([b"n", key.as_bytes()].concat())
    }

    pub fn look_alike(key: &str) -> Self {
        Self([b"u", key.as_bytes()].concat())
    }

    /// Returns the keys of a name's exact spelling and of its folded form.
    pub fn of_name(name: &Name) -> [Self; 2] {
        [Self([b"e", name.text().as_bytes()].concat()), Self::case_folded(name.key())]
    }

    fn of_credential(stored_credential: &StoredCredential) -> Option<Self> {
        match stored_credential {
            StoredCredential::Subject(subject) => Some(Self([b"t", subject.as_bytes()].concat())),
            StoredCredential::ZelandsIdSha256(hash) => Some(Self([&b"z"[..], hash].concat())),
            StoredCredential::Password(_) | StoredCredential::L2unityName(_) => None,
        }
    }
}

impl RecordId for LoginKey {
    fn encode(&self, write: &mut impl FnMut(&[u8])) {
        write(&self.0);
    }
}

pub fn get(tables: &Tables<impl RecordSource>, id: AccountId) -> Result<Option<AccountEntry>, StoreError> {
    Ok(tables.get(schema::ACCOUNTS, &id)?.map(|record| AccountEntry { id, record }))
}

/// Reads the account of a character that exists.
pub fn of_character(
    tables: &Tables<impl RecordSource>,
    character: CharacterId,
) -> Result<AccountEntry, StoreError> {
    let id = AccountId(uuid(&tables.require(schema::CHARACTER_IDENTITIES, &character)?.account)?);
    Ok(AccountEntry { id, record: tables.require(schema::ACCOUNTS, &id)? })
}

/// Finds the account under the first of `keys` that is in the index.
pub fn find(
    tables: &Tables<impl RecordSource>,
    keys: impl IntoIterator<Item = LoginKey>,
) -> Result<Option<AccountEntry>, StoreError> {
    let id = keys
        .into_iter()
        .find_map(|key| tables.get(schema::ACCOUNTS_BY_LOGIN_KEY, &key).transpose())
        .transpose()?;
    id.map_or(Ok(None), |id| get(tables, id))
}

/// Finds the account that a credential identifies without a name.
pub fn find_by_credential(
    tables: &Tables<impl RecordSource>,
    credential: &Credential,
) -> Result<Option<AccountEntry>, StoreError> {
    match credential {
        Credential::Ticket(ticket) => get(tables, ticket.account),
        _ => find(tables, stored_credential(credential).as_ref().and_then(LoginKey::of_credential)),
    }
}

pub fn put(tables: &mut Tables<impl RecordSource>, account: &AccountEntry) {
    tables.put(schema::ACCOUNTS, &account.id, &account.record);
}

/// Adds an account's login keys to the index.
pub fn add_to_index(tables: &mut Tables<impl RecordSource>, account: &AccountEntry) {
    for key in account.login_keys() {
        tables.put(schema::ACCOUNTS_BY_LOGIN_KEY, &key, &account.id);
    }
}

/// Removes an account's login keys from the index.
pub fn remove_from_index(tables: &mut Tables<impl RecordSource>, account: &AccountEntry) {
    for key in account.login_keys() {
        tables.remove(schema::ACCOUNTS_BY_LOGIN_KEY, &key);
    }
}

pub fn remove_reports_about(tables: &mut Tables<impl RecordSource>, accounts: &[AccountId]) -> StoreResult {
    for (id, report) in tables.read_all(schema::REPORTS)? {
        if accounts.iter().any(|account| report.accused_account == account.0.as_bytes()) {
            tables.remove(schema::REPORTS, &id);
        }
    }
    Ok(())
}

/// Lists the characters that an account ignores and that still exist, with their names.
pub fn ignored_characters(
    tables: &Tables<impl RecordSource>,
    account: AccountId,
) -> Result<Vec<(CharacterId, String)>, StoreError> {
    let mut ignored = Vec::new();
    for id in tables.get(schema::IGNORE_LISTS, &account)?.unwrap_or_default().characters {
        let id = CharacterId(uuid(&id)?);
        if let Some(identity) = tables.get(schema::CHARACTER_IDENTITIES, &id)? {
            ignored.push((id, identity.name));
        }
    }
    Ok(ignored)
}

/// Builds the view of an account that its sessions get.
pub fn view(tables: &Tables<impl RecordSource>, account: &AccountEntry) -> Result<Account, StoreError> {
    let summarize = |id: CharacterId| {
        let CharacterIdentity { name, class, appearance, .. } =
            tables.require(schema::CHARACTER_IDENTITIES, &id)?;
        Ok(CharacterSummary {
            name,
            class,
            appearance,
            experience: inventory::read_header(tables, id)?.experience,
        })
    };
    Ok(Account {
        ticket: account.ticket(),
        name: account.record.name.clone(),
        kind: account.kind(),
        characters: account.characters()?.into_iter().map(summarize).collect::<Result<_, StoreError>>()?,
        ignored: ignored_characters(tables, account.id)?.into_iter().map(|(_, name)| name.into()).collect(),
        muted_until_ms: account.record.muted_until_ms,
    })
}
