//! One attempt to log in: asking the authenticator if need be, then the store, and waiting out a session that still has
//! the character.

use super::{Entropy, Hub, RETRY_MS};
use crate::content::{CharacterOptions, World};
use crate::model::{
    Account, AuthCheck, CharacterId, Credential, Envelope, Login, LoginRefusal, Name, Pass, PendingTakeover,
    Play, RequestId, Secret, SessionId, ToSession, ToStore,
};
use crate::protocol::{LoginRequest, Proof, Reach};

/// How long the session that has the character gets to pass it on, or to save it and let go.
const YIELD_MS: u64 = 600;

pub struct LoginAttempt {
    login: Login,
    /// What the client is given if the account turns out to be new, or it has shown a password.
    new_secret: Option<Secret>,
    pub reach: Reach,
    /// When to ask the store next; `None` until the authenticator has answered.
    ask_ms: Option<u64>,
    /// Who holds the character, and when that was first found, by the hub's active time.
    held: Option<(SessionId, u64)>,
}

impl LoginAttempt {
    /// Also returns what the authenticator must be asked first.
    pub fn new(
        LoginRequest { name, proof, options, reach, invite, client_version }: LoginRequest,
        session: SessionId,
        entropy: &mut Entropy,
        world: &World,
    ) -> Result<(Self, Option<AuthCheck>), LoginRefusal> {
        let name = match proof {
            Proof::ZelandsId(_) | Proof::None => {
                Name::parse(&format!("Guest-{:010x}", entropy.rng().u64(..) >> 24))
            }
            _ => Name::parse(&name),
        };
        let name = name.ok_or(LoginRefusal::InvalidName);
        let mut attempt = Self::blank(session, reach, entropy);
        (attempt.login.invite, attempt.login.client_version) =
            (invite.as_ref().map(Secret::digest), client_version);
        if reach != Reach::Lobby {
            let takes_any = !matches!(proof, Proof::Token(_));
            attempt.login.play = Some(Play { takes_any, ..play(name.clone()?, options, entropy, world)? });
        }
        let question = attempt.show(proof, name, entropy.secret(), world)?;
        attempt.ask_ms = question.is_none().then_some(0);
        Ok((attempt, question))
    }

    pub fn from_lobby(
        pass: Pass,
        name: &str,
        options: CharacterOptions,
        session: SessionId,
        entropy: &mut Entropy,
        world: &World,
    ) -> Result<Self, LoginRefusal> {
        let mut attempt = Self::blank(session, Reach::World, entropy);
        attempt.login.play =
            Some(play(Name::parse(name).ok_or(LoginRefusal::InvalidName)?, options, entropy, world)?);
        attempt.login.shown = Some(Credential::Pass(pass));
        Ok(attempt)
    }

    fn blank(session: SessionId, reach: Reach, entropy: &mut Entropy) -> Self {
        let (request_id, sign_up) = (RequestId(entropy.uuid()), Err(LoginRefusal::NotLoggedIn));
        let (at_ms, name, shown, invite, remember, client_version, play) = Default::default();
        let login = Login {
            request_id,
            session,
            at_ms,
            name,
            shown,
            sign_up,
            invite,
            remember,
            client_version,
            play,
        };
        Self { login, new_secret: None, reach, ask_ms: Some(0), held: None }
    }

    /// Fills in what finds the account, what proves it, and what would prove a new one.
    fn show(
        &mut self,
        proof: Proof,
        name: Result<Name, LoginRefusal>,
        fresh: Secret,
        world: &World,
    ) -> Result<Option<AuthCheck>, LoginRefusal> {
        let login = &mut self.login;
        let as_guest =
            |credential| if world.accounts.guests { Ok(credential) } else { Err(LoginRefusal::NoGuests) };
        match proof {
            Proof::Secret(given) => {
                let own = given.clone().filter(|given| given.0.len() >= Secret::BYTES).unwrap_or(fresh);
                (login.name, login.shown) =
                    (Some(name?), given.map(|given| Credential::Secret(given.digest())));
                login.sign_up = as_guest(Some(Credential::Secret(own.digest())));
                self.new_secret = Some(own);
            }
            Proof::Password { password, signs_up: true } if !password.is_fit_password() => {
                return Err(LoginRefusal::WeakPassword);
            }
            Proof::Password { password, signs_up } => {
                (login.name, login.remember) = (Some(name.clone()?), Some(fresh.digest()));
                login.sign_up = if signs_up { Ok(None) } else { Err(LoginRefusal::WrongPassword) };
                self.new_secret = Some(fresh);
                return Ok(Some(AuthCheck::Password { name: name?, password, signs_up }));
            }
            Proof::Token(token) => {
                login.sign_up = Ok(None);
                return Ok(Some(AuthCheck::Token(token)));
            }
            Proof::L2unityName => {
                (login.name, login.shown) = (Some(name?), Some(Credential::L2unityName));
                login.sign_up = as_guest(login.shown.clone());
            }
            Proof::ZelandsId(given) => {
                login.shown = Some(Credential::ZelandsId(given.digest()));
                login.sign_up = as_guest(Some(Credential::ZelandsId(fresh.digest())));
                self.new_secret = Some(fresh);
            }
            Proof::None => login.sign_up = as_guest(None),
        }
        Ok(None)
    }

    pub fn request_id(&self) -> RequestId {
        self.login.request_id
    }

    /// Whether the store may have heard of it.
    pub fn is_under_way(&self) -> bool {
        self.ask_ms.is_some()
    }

    /// The authenticator's answer.
    pub fn prove(&mut self, credential: Credential) {
        if let Ok(own) = &mut self.login.sign_up {
            *own = Some(credential.clone());
        }
        (self.login.shown, self.ask_ms) = (Some(credential), Some(0));
    }

    pub fn ask_if_due(&mut self, hub: &mut Hub, now_ms: u64) {
        if self.ask_ms.is_some_and(|ask_ms| now_ms >= ask_ms) {
            (self.ask_ms, self.login.at_ms) = (Some(now_ms + RETRY_MS), now_ms);
            hub.send(Envelope::Store(ToStore::Login(Box::new(self.login.clone()))));
        }
    }

    /// A proven owner replaces the other session: politely first, then by force.
    /// A name proves nothing, so it only waits in case the other session is on its way out.
    pub fn wait_for(&mut self, holder: SessionId, hub: &mut Hub, now_ms: u64) -> Result<(), LoginRefusal> {
        self.held.take_if(|(earlier, _)| *earlier != holder);
        let (_, since_ms) = *self.held.get_or_insert((holder, hub.active_ms));
        let has_waited = hub.active_ms >= since_ms + YIELD_MS;
        let Login { session, request_id, shown, play, .. } = &mut self.login;
        if *shown != Some(Credential::L2unityName) {
            play.iter_mut().for_each(|play| play.force = has_waited.then_some(holder));
            hub.send(Envelope::Session(
                holder,
                ToSession::Yield(PendingTakeover { session: *session, request_id: *request_id }),
            ));
        } else if has_waited {
            return Err(LoginRefusal::AlreadyOnline);
        }
        self.ask_ms = Some(now_ms);
        Ok(())
    }

    pub fn new_secret(&self, account: &Account) -> Option<&str> {
        let is_due = self.login.remember.is_some() || account.pass.account.0 == self.request_id().0;
        self.new_secret.as_ref().filter(|_| is_due).map(|secret| secret.0.as_str())
    }
}

fn play(
    name: Name,
    options: CharacterOptions,
    entropy: &mut Entropy,
    world: &World,
) -> Result<Play, LoginRefusal> {
    let (id, mut rng) = (CharacterId(entropy.uuid()), entropy.rng());
    let (draft, objection) = match world.new_character(id, name.clone(), options, &mut rng) {
        Ok(draft) => (draft, None),
        Err(objection) => {
            (world.new_character(id, name, CharacterOptions::default(), &mut rng)?, Some(objection))
        }
    };
    let (starting_items, most_characters) = (world.starting_items(&draft), world.accounts.characters);
    Ok(Play {
        start_points: world.start_points(world.place_of(&draft.saved_state), &mut rng),
        draft,
        takes_any: false,
        objection,
        most_characters,
        starting_items,
        data_version: world.scripts.data_version(),
        force: None,
    })
}
