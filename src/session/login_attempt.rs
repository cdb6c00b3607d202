//! One login attempt. It asks the authenticator if necessary, then the store, and waits for any other session that
//! still holds the character.

use super::chat_hook::Rejection;
use super::{Entropy, Hub};
use crate::content::{CharacterOptions, World, start_points};
use crate::model::{
    Account, AuthCheck, AuthTicket, CharacterId, CharacterSelection, Credential, Envelope, Login,
    LoginRefusal, Name, PendingTakeover, RequestId, RetryTimer, Secret, SessionId, ToSession, ToStore,
};
use crate::protocol::{ClientCredential, LoginRequest, LoginStage};
use crate::rules::COMBAT_LOGIN_INTERVAL_MS;

/// How long the session that holds the character gets to hand it off, or to save and release it.
const HANDOFF_TIMEOUT_MS: u64 = 600;

/// A login in progress, with the request that is resent to the store until it is answered.
pub struct LoginAttempt {
    login: Login,
    /// The secret that the client is given if the account turns out to be new, or if the client gave a password.
    new_secret: Option<Secret>,
    pub target_stage: LoginStage,
    /// When to ask the store next; `None` until the authenticator has answered.
    retry: Option<RetryTimer>,
    /// The session that holds the character, and when that was first found, by the hub's active time.
    holder_since: Option<(SessionId, u64)>,
    /// The id of the client, if it is resuming by itself.
    resuming_client: Option<u64>,
}

impl LoginAttempt {
    /// Starts a login. Also returns the check that the authenticator must make first, if any.
    pub fn new(
        LoginRequest {
            name,
            credential,
            options,
            target_stage,
            invite,
            client_version,
            client_id,
            is_resuming,
            ..
        }: LoginRequest,
        session: SessionId,
        entropy: &mut Entropy,
        world: &World,
    ) -> Result<(Self, Option<AuthCheck>), LoginRefusal> {
        let name = match credential {
            ClientCredential::ZelandsId(_) | ClientCredential::None => {
                Name::parse(&format!("Guest-{:010x}", entropy.rng().u64(..) >> 24))
            }
            _ => Name::parse(&name),
        };
        let name = name.ok_or(LoginRefusal::InvalidName);
        let mut attempt = Self::without_credentials(session, target_stage, entropy);
        attempt.login.invite = invite.as_ref().map(Secret::digest);
        attempt.login.client_version = client_version;
        attempt.resuming_client = is_resuming.then_some(client_id);
        if target_stage != LoginStage::Lobby {
            let accepts_last_played = !matches!(credential, ClientCredential::Token(_));
            attempt.login.play = Some(CharacterSelection {
                accepts_last_played,
                ..character_selection(name.clone()?, options, entropy, world)?
            });
        }
        let auth_check = attempt.set_credentials(credential, name, entropy.secret(), world)?;
        attempt.retry = auth_check.is_none().then_some(RetryTimer::NORMAL);
        Ok((attempt, auth_check))
    }

    /// Starts the login of a character for a session that has already proved its account.
    pub fn from_lobby(
        ticket: AuthTicket,
        name: &str,
        options: CharacterOptions,
        session: SessionId,
        entropy: &mut Entropy,
        world: &World,
    ) -> Result<Self, LoginRefusal> {
        let mut attempt = Self::without_credentials(session, LoginStage::World, entropy);
        attempt.login.play = Some(character_selection(
            Name::parse(name).ok_or(LoginRefusal::InvalidName)?,
            options,
            entropy,
            world,
        )?);
        attempt.login.credential = Some(Credential::Ticket(ticket));
        Ok(attempt)
    }

    fn without_credentials(session: SessionId, target_stage: LoginStage, entropy: &mut Entropy) -> Self {
        let login = Login {
            request_id: RequestId(entropy.uuid()),
            session,
            at_ms: 0,
            name: None,
            credential: None,
            sign_up: Err(LoginRefusal::NotLoggedIn),
            invite: None,
            remember: None,
            client_version: None,
            play: None,
        };
        Self {
            login,
            new_secret: None,
            target_stage,
            retry: Some(RetryTimer::NORMAL),
            holder_since: None,
            resuming_client: None,
        }
    }

    /// Fills in the name that finds the account, the credential that proves it, and the credential for a new account.
    fn set_credentials(
        &mut self,
        credential: ClientCredential,
        name: Result<Name, LoginRefusal>,
        fresh_secret: Secret,
        world: &World,
    ) -> Result<Option<AuthCheck>, LoginRefusal> {
        let login = &mut self.login;
        let as_guest =
            |credential| if world.accounts.guests { Ok(credential) } else { Err(LoginRefusal::NoGuests) };
        match credential {
            ClientCredential::Secret(given) => {
                let sign_up_secret =
                    given.clone().filter(|given| given.0.len() >= Secret::BYTES).unwrap_or(fresh_secret);
                login.name = Some(name?);
                login.credential = given.map(|given| Credential::Secret(given.digest()));
                login.sign_up = as_guest(Some(Credential::Secret(sign_up_secret.digest())));
                self.new_secret = Some(sign_up_secret);
            }
            ClientCredential::Password { password, signs_up: true } if !password.is_valid_password() => {
                return Err(LoginRefusal::WeakPassword);
            }
            ClientCredential::Password { password, signs_up } => {
                login.name = Some(name.clone()?);
                login.remember = Some(fresh_secret.digest());
                login.sign_up = if signs_up { Ok(None) } else { Err(LoginRefusal::WrongPassword) };
                self.new_secret = Some(fresh_secret);
                return Ok(Some(AuthCheck::Password { name: name?, password, signs_up }));
            }
            ClientCredential::Token(token) => {
                login.sign_up = Ok(None);
                return Ok(Some(AuthCheck::Token(token)));
            }
            ClientCredential::L2unityName => {
                login.name = Some(name?);
                login.credential = Some(Credential::L2unityName);
                login.sign_up = as_guest(login.credential.clone());
            }
            ClientCredential::ZelandsId(given) => {
                login.credential = Some(Credential::ZelandsId(given.digest()));
                login.sign_up = as_guest(Some(Credential::ZelandsId(fresh_secret.digest())));
                self.new_secret = Some(fresh_secret);
            }
            ClientCredential::None => login.sign_up = as_guest(None),
        }
        Ok(None)
    }

    /// Asks the world's scripts whether a new account or character may have the name. Existing ones are not affected.
    pub fn check_name(&mut self, hub: &mut Hub) {
        let Login { name, play, sign_up, .. } = &mut self.login;
        let names_account = name.is_some();
        let Some(name) = name.as_ref().or(play.as_ref().map(|play| &play.draft.name)) else { return };
        let now_ms = hub.tick_due_ms();
        let refusal = match hub.chat_hook.filter(None, "name", name.text().to_string(), &hub.world, now_ms) {
            Ok(text) if *text == **name.text() => return,
            Ok(_) | Err(Rejection::Refused(_)) => LoginRefusal::NameDenied(None),
            Err(Rejection::Denied(reason)) => LoginRefusal::NameDenied(Some(reason)),
        };
        if let Some(play) = play {
            play.draft_refusal.get_or_insert(refusal.clone());
        }
        if names_account && sign_up.is_ok() {
            *sign_up = Err(refusal);
        }
    }

    pub fn request_id(&self) -> RequestId {
        self.login.request_id
    }

    /// Whether the store may already have received the request.
    pub fn may_have_reached_store(&self) -> bool {
        self.retry.is_some()
    }

    /// Takes the credential that the authenticator has verified.
    pub fn receive_auth_result(&mut self, credential: Credential) {
        if let Ok(sign_up_credential) = &mut self.login.sign_up {
            *sign_up_credential = Some(credential.clone());
        }
        self.login.credential = Some(credential);
        self.retry = Some(RetryTimer::NORMAL);
    }

    pub fn send_to_store_if_due(&mut self, hub: &mut Hub, now_ms: u64) {
        if self.retry.as_mut().is_some_and(|retry| retry.poll(now_ms)) {
            self.login.at_ms = now_ms;
            hub.send(Envelope::Store(ToStore::Login(Box::new(self.login.clone()))));
        }
    }

    /// Handles a character that `holder` still has. A proven owner asks that session to yield, and forces it out
    /// after [`HANDOFF_TIMEOUT_MS`]. A bare name proves nothing, so such a login only waits in case the holder is logging out.
    pub fn wait_for_holder(&mut self, holder: SessionId, hub: &mut Hub) -> Result<(), LoginRefusal> {
        self.holder_since.take_if(|(earlier, _)| *earlier != holder);
        let (_, since_ms) = *self.holder_since.get_or_insert((holder, hub.active_ms));
        let has_timed_out = hub.active_ms >= since_ms + HANDOFF_TIMEOUT_MS;
        let Login { session, request_id, credential, play, .. } = &mut self.login;
        if *credential != Some(Credential::L2unityName) {
            if let Some(play) = play {
                play.force = has_timed_out.then_some(holder);
            }
            let takeover = PendingTakeover {
                session: *session,
                request_id: *request_id,
                resuming_client: self.resuming_client,
            };
            hub.send(Envelope::Session(holder, ToSession::Yield(takeover)));
        } else if has_timed_out {
            return Err(LoginRefusal::AlreadyOnline);
        }
        self.retry = Some(RetryTimer::NORMAL);
        Ok(())
    }

    /// The secret to send to the client, if this login created the account or asked to be remembered.
    pub fn new_secret(&self, account: &Account) -> Option<&str> {
        let should_send_secret =
            self.login.remember.is_some() || account.ticket.account.0 == self.request_id().0;
        self.new_secret.as_ref().filter(|_| should_send_secret).map(|secret| secret.0.as_str())
    }
}

/// Builds the part of a login that selects a character, with a draft in case the character has to be created.
fn character_selection(
    name: Name,
    options: CharacterOptions,
    entropy: &mut Entropy,
    world: &World,
) -> Result<CharacterSelection, LoginRefusal> {
    let id = CharacterId(entropy.uuid());
    let mut rng = entropy.rng();
    let (draft, draft_refusal) = match world.new_character(id, name.clone(), options, &mut rng) {
        Ok(draft) => (draft, None),
        Err(draft_refusal) => {
            (world.new_character(id, name, CharacterOptions::default(), &mut rng)?, Some(draft_refusal))
        }
    };
    let starting_items = world.classes.starting_items(&draft);
    let max_characters = world.accounts.characters;
    Ok(CharacterSelection {
        start_points: start_points(world, world.restored_place(&draft.saved_state), &mut rng),
        draft,
        accepts_last_played: false,
        draft_refusal,
        max_characters,
        starting_items,
        script_data_version: world.scripts.script_data_version(),
        combat_login_interval_ms: COMBAT_LOGIN_INTERVAL_MS,
        force: None,
    })
}
