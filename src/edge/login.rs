//! One attempt to log in: asking the store, and waiting out a session that still has the character.

use std::fmt::Write;

use fastrand::Rng;
use sha2::{Digest, Sha256};

use super::{Hub, RETRY_MS};
use crate::content::Wish;
use crate::model::{CharacterId, Credential, Login, LoginRefusal, Mail, Name, SessionId, ToSession, ToStore};
use crate::protocol::{LoginRequest, Proof};

/// How long the session that has the character gets to save it and let go.
const YIELD_MS: u64 = 600;
/// A client's own secret must be as long as the server's for a new character to take it.
const SECRET_BYTES: usize = 32;

/// All the randomness that a session needs. It must be unguessable, because secrets come from it.
pub struct Entropy {
    key: [u8; 32],
    drawn: u64,
}

impl Entropy {
    pub fn new(key: [u8; 32]) -> Self {
        Self { key, drawn: 0 }
    }

    pub fn rng(&mut self) -> Rng {
        Rng::with_seed(u64::from_le_bytes(self.draw()))
    }

    fn draw<const N: usize>(&mut self) -> [u8; N] {
        self.drawn += 1;
        let digest = Sha256::new().chain_update(self.key).chain_update(self.drawn.to_le_bytes()).finalize();
        std::array::from_fn(|index| digest[index])
    }
}

pub struct Attempt {
    login: Login,
    /// What the client is given if the character turns out to be new.
    new_secret: Option<String>,
    /// Why the character cannot be new. It is no reason to turn away one that exists.
    pub objection: Option<LoginRefusal>,
    pub enters: bool,
    ask_ms: u64,
    /// When the character was first found to be held.
    held_ms: Option<u64>,
}

impl Attempt {
    pub fn new(
        request: LoginRequest,
        session: SessionId,
        entropy: &mut Entropy,
        hub: &Hub,
    ) -> Result<Self, LoginRefusal> {
        let name = Name::parse(&request.name).ok_or(LoginRefusal::InvalidName)?;
        let id = CharacterId(uuid::Builder::from_random_bytes(entropy.draw()).into_uuid());
        let mut rng = entropy.rng();
        let (draft, objection) = match hub.world.new_character(id, name.clone(), request.wish, &mut rng) {
            Ok(draft) => (draft, None),
            Err(objection) => {
                (hub.world.new_character(id, name, Wish::default(), &mut rng)?, Some(objection))
            }
        };
        let (shown, new_secret) = match request.proof {
            Proof::Secret(secret) => {
                let chosen = secret.clone().filter(|secret| secret.len() >= SECRET_BYTES);
                (secret.as_deref().map(hashed), Some(chosen.unwrap_or_else(|| hex(entropy.draw()))))
            }
            Proof::L2unityName => (Some(Credential::L2unityName), None),
        };
        let draft_credential =
            objection.is_none().then(|| new_secret.as_deref().map_or(Credential::L2unityName, hashed));
        let starting_items = hub.world.starting_items(&draft);
        let login = Login { session, shown, draft, draft_credential, force: false, starting_items, at_ms: 0 };
        Ok(Self { login, new_secret, objection, enters: request.enters, ask_ms: 0, held_ms: None })
    }

    /// Tells this attempt's answers from late ones to an earlier attempt.
    pub fn id(&self) -> CharacterId {
        self.login.draft.id
    }

    pub fn ask_if_due(&mut self, hub: &mut Hub, now_ms: u64) {
        if now_ms >= self.ask_ms {
            (self.ask_ms, self.login.at_ms) = (now_ms + RETRY_MS, now_ms);
            hub.send(Mail::Store(ToStore::Login(Box::new(self.login.clone()))));
        }
    }

    /// A secret proves ownership, so its holder replaces the other session: politely first, then by force.
    /// A name proves nothing, so it only waits in case the other session is on its way out.
    pub fn wait_for(&mut self, holder: SessionId, hub: &mut Hub, now_ms: u64) -> Result<(), LoginRefusal> {
        let has_waited = now_ms >= *self.held_ms.get_or_insert(now_ms) + YIELD_MS;
        if matches!(self.login.shown, Some(Credential::Secret(_))) {
            self.login.force = has_waited;
            hub.send(Mail::Session(holder, ToSession::Yield));
        } else if has_waited {
            return Err(LoginRefusal::AlreadyOnline);
        }
        self.ask_ms = now_ms;
        Ok(())
    }

    pub fn secret_if_new(&self, granted: CharacterId) -> Option<&str> {
        self.new_secret.as_deref().filter(|_| granted == self.id())
    }
}

/// A fast hash is enough: the secret is 128 random bits, not a password.
fn hashed(secret: &str) -> Credential {
    Credential::Secret(Sha256::digest(secret).into())
}

fn hex(bytes: [u8; SECRET_BYTES / 2]) -> String {
    bytes.iter().fold(String::new(), |mut text, byte| {
        write!(text, "{byte:02x}").expect("a String grows to fit");
        text
    })
}
