//! Accounts' records: finding them, and checking the credentials that prove them.

use super::backend::Source;
use super::encoding::Id;
use super::records::account::Proof;
use super::records::{self, Identity, uuid};
use super::tables::Tables;
use super::{StoreError, StoreResult, inventory, schema};
use crate::model::{
    Account, AccountId, AccountKind, AuthTicket, CharacterId, CharacterSummary, Credential, Digest, Name,
    Secret,
};

/// How many login secrets an account keeps, one for each of a player's devices.
const MAX_SECRETS: usize = 8;
const SECRET_LIFE_MS: u64 = 30 * 86_400_000;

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
                record.secrets.push(records::Secret { sha256: hash.into(), expires_ms: None })
            }
            other => record.proof = other.as_ref().and_then(proof),
        }
        Self { id, record }
    }

    pub fn ticket(&self) -> AuthTicket {
        AuthTicket { account: self.id, generation: self.record.generation }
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

    /// Whether the pass is current and the account is not banned.
    pub fn accepts(&self, ticket: AuthTicket, at_ms: u64) -> bool {
        ticket == self.ticket() && at_ms >= self.record.banned_until_ms
    }

    pub fn is_proved_by(&self, credential: &Credential, at_ms: u64) -> bool {
        match credential {
            Credential::Pass(ticket) => *ticket == self.ticket(),
            Credential::Secret(hash) => self
                .record
                .secrets
                .iter()
                .any(|it| it.sha256 == hash && it.expires_ms.is_none_or(|ms| at_ms < ms)),
            _ => self.record.proof == proof(credential),
        }
    }

    /// Whether this is a guest account that has not logged in since the server's uptime was `since_uptime_ms`.
    pub fn is_abandoned(&self, since_uptime_ms: u64, at_ms: u64) -> bool {
        let records::Account { last_login_uptime_ms, is_staff, banned_until_ms, .. } = self.record;
        let is_kept = is_staff || last_login_uptime_ms >= since_uptime_ms || banned_until_ms > at_ms;
        self.kind() == AccountKind::Guest && !is_kept
    }

    /// Cuts a mute or a ban to its full length, in case the clock has been set back. Returns whether anything changed.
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

    /// Adds a login secret, and drops the oldest if there are too many.
    pub fn remember(&mut self, secret: Digest, at_ms: u64) {
        let secrets = &mut self.record.secrets;
        secrets.retain(|it| it.sha256 != secret);
        secrets.push(records::Secret { sha256: secret.into(), expires_ms: Some(at_ms + SECRET_LIFE_MS) });
        secrets.drain(..secrets.len().saturating_sub(MAX_SECRETS));
    }

    /// Sets the password, and voids every earlier credential. Returns false if this kind of account has no password.
    pub fn set_password(&mut self, Secret(hash): Secret) -> bool {
        let takes_password = matches!(self.record.proof, None | Some(Proof::Password(_)));
        if takes_password {
            self.record.proof = Some(Proof::Password(hash));
            self.record.secrets = Vec::new();
            self.record.generation += 1;
        }
        takes_password
    }

    pub fn characters(&self) -> Result<Vec<CharacterId>, StoreError> {
        self.record.characters.iter().map(|id| uuid(id).map(CharacterId)).collect()
    }

    pub fn formerly_named(&self, name: &Name) -> Result<Option<CharacterId>, StoreError> {
        let former = self.record.former_names.iter().rfind(|it| Name::stored(&it.name).key() == name.key());
        former.map(|it| uuid(&it.character).map(CharacterId)).transpose()
    }

    pub fn look_alike_keys(&self) -> impl Iterator<Item = LoginKey> {
        self.names().filter_map(|name| name.look_alike_key()).map(|key| LoginKey::look_alike(&key))
    }

    /// Returns the account's keys in [`schema::LOGINS`].
    fn keys(&self) -> Vec<LoginKey> {
        let names = self.names().flat_map(|name| LoginKey::of_name(&name)).chain(self.look_alike_keys());
        names.chain(self.record.proof.as_ref().and_then(LoginKey::of_proof)).collect()
    }

    /// Lists the former names of the account's characters, and the account's own name.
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

/// A key of the index of accounts: a letter for its kind, then a name, a token's subject or a hash.
pub struct LoginKey(Vec<u8>);

impl LoginKey {
    pub fn folded(key: &str) -> Self {
        Self([b"n", key.as_bytes()].concat())
    }

    pub fn look_alike(key: &str) -> Self {
        Self([b"u", key.as_bytes()].concat())
    }

    /// Returns the keys of a name's exact spelling and of its folded form.
    pub fn of_name(name: &Name) -> [Self; 2] {
        [Self([b"e", name.text().as_bytes()].concat()), Self::folded(name.key())]
    }

    fn of_proof(proof: &Proof) -> Option<Self> {
        match proof {
            Proof::Subject(subject) => Some(Self([b"t", subject.as_bytes()].concat())),
            Proof::ZelandsIdSha256(hash) => Some(Self([&b"z"[..], hash].concat())),
            Proof::Password(_) | Proof::L2unityName(_) => None,
        }
    }
}

impl Id for LoginKey {
    fn encode(&self, write: &mut impl FnMut(&[u8])) {
        write(&self.0);
    }
}

pub fn get(tables: &Tables<impl Source>, id: AccountId) -> Result<Option<AccountEntry>, StoreError> {
    Ok(tables.get(schema::ACCOUNTS, &id)?.map(|record| AccountEntry { id, record }))
}

/// Reads the account of a character that exists.
pub fn of_character(
    tables: &Tables<impl Source>,
    character: CharacterId,
) -> Result<AccountEntry, StoreError> {
    let id = AccountId(uuid(&tables.require(schema::IDENTITIES, &character)?.account)?);
    Ok(AccountEntry { id, record: tables.require(schema::ACCOUNTS, &id)? })
}

/// Finds the account under the first of `keys` that is in the index.
pub fn find(
    tables: &Tables<impl Source>,
    keys: impl IntoIterator<Item = LoginKey>,
) -> Result<Option<AccountEntry>, StoreError> {
    let id = keys.into_iter().find_map(|key| tables.get(schema::LOGINS, &key).transpose()).transpose()?;
    id.map_or(Ok(None), |id| get(tables, id))
}

/// Finds the account that a credential identifies without a name.
pub fn find_by_credential(
    tables: &Tables<impl Source>,
    credential: &Credential,
) -> Result<Option<AccountEntry>, StoreError> {
    match credential {
        Credential::Pass(ticket) => get(tables, ticket.account),
        _ => find(tables, proof(credential).as_ref().and_then(LoginKey::of_proof)),
    }
}

pub fn put(tables: &mut Tables<impl Source>, account: &AccountEntry) {
    tables.put(schema::ACCOUNTS, &account.id, &account.record);
}

/// Adds an account's login keys to the index.
pub fn index(tables: &mut Tables<impl Source>, account: &AccountEntry) {
    for key in account.keys() {
        tables.put(schema::LOGINS, &key, &account.id);
    }
}

/// Removes an account's login keys from the index.
pub fn unindex(tables: &mut Tables<impl Source>, account: &AccountEntry) {
    for key in account.keys() {
        tables.remove(schema::LOGINS, &key);
    }
}

pub fn remove_reports_about(tables: &mut Tables<impl Source>, accounts: &[AccountId]) -> StoreResult {
    for (id, report) in tables.all(schema::REPORTS)? {
        if accounts.iter().any(|account| report.account == account.0.as_bytes()) {
            tables.remove(schema::REPORTS, &id);
        }
    }
    Ok(())
}

/// Lists the characters that an account ignores and that still exist, with their names.
pub fn ignored(
    tables: &Tables<impl Source>,
    by: AccountId,
) -> Result<Vec<(CharacterId, String)>, StoreError> {
    let mut ignored = Vec::new();
    for id in tables.get(schema::IGNORED, &by)?.unwrap_or_default().characters {
        let id = CharacterId(uuid(&id)?);
        if let Some(identity) = tables.get(schema::IDENTITIES, &id)? {
            ignored.push((id, identity.name));
        }
    }
    Ok(ignored)
}

/// Builds the view of an account that its sessions get.
pub fn describe(tables: &Tables<impl Source>, account: &AccountEntry) -> Result<Account, StoreError> {
    let summarize = |id: CharacterId| {
        let Identity { name, class, appearance, .. } = tables.require(schema::IDENTITIES, &id)?;
        Ok(CharacterSummary {
            name,
            class,
            appearance,
            experience: inventory::header(tables, id)?.experience,
        })
    };
    Ok(Account {
        ticket: account.ticket(),
        name: account.record.name.clone(),
        kind: account.kind(),
        characters: account.characters()?.into_iter().map(summarize).collect::<Result<_, StoreError>>()?,
        ignored: ignored(tables, account.id)?.into_iter().map(|(_, name)| name.into()).collect(),
        muted_until_ms: account.record.muted_until_ms,
    })
}
