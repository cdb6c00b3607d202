//! Stored characters, and who owns them.

use std::sync::Arc;

use glam::Vec3;

use super::{CharacterId, EntityId, Epoch, Holdings, Move, Name, SessionId, Values, ZoneId};

#[derive(Clone, Debug, PartialEq)]
pub struct Character {
    pub id: CharacterId,
    pub name: Name,
    pub class: String,
    /// The choices that its race leaves open.
    pub appearance: Values<i32>,
    pub standing: Standing,
}

/// The part of a character that changes in play and is saved every few seconds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Standing {
    pub map: String,
    pub position: Vec3,
    pub heading: f32,
    pub condition: Condition,
}

/// What a fight leaves behind, so that logging in again is no cure. It is empty for a rested character.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Condition {
    /// Those that are below their maximum.
    pub resources: Values<u32>,
    /// When each effect ends, by its id.
    pub effects: Values<u64>,
    pub ready_ms: [u64; 4],
    pub calm_ms: u64,
    pub fired: u32,
}

/// One character's part of a zone's regular save.
#[derive(Clone, Debug, PartialEq)]
pub struct Saved {
    pub character: CharacterId,
    pub epoch: Epoch,
    pub standing: Standing,
    /// The version of the holdings that the zone has. If it is behind, the store sends them.
    pub holdings: u64,
}

/// What a login must show to reach a character. A character has exactly one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Credential {
    /// The SHA-256 of a random secret.
    Secret([u8; 32]),
    /// The name alone, which is all that the l2unity protocol has.
    L2unityName,
}

/// A request to play the character of a name, or to create it if the name is free.
#[derive(Clone, Debug, PartialEq)]
pub struct Login {
    pub session: SessionId,
    pub shown: Option<Credential>,
    /// The character to create if the name is free. Its id is new for each attempt.
    pub draft: Character,
    /// Without one, nothing is created.
    pub draft_credential: Option<Credential>,
    /// Take the character even if another session holds it.
    pub force: bool,
    /// What a new character is given, and when.
    pub starting_items: Vec<Move>,
    pub at_ms: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum LoginOutcome {
    Granted(Box<Grant>),
    WrongCredential,
    /// With the reason.
    Banned(String),
    /// The name is free, and nothing was to be created.
    Unknown,
    /// The credential is right, but this session has the character.
    Held(SessionId),
}

/// The right to offer a character to a zone.
#[derive(Clone, Debug, PartialEq)]
pub struct Grant {
    pub character: Character,
    pub holdings: Arc<Holdings>,
    pub entity: EntityId,
    pub epoch: Epoch,
    /// Whether it was taken from a zone. If not, the last offer was only slow, and can have harmed none.
    pub was_placed: bool,
    pub muted_until_ms: u64,
}

/// One life of a zone. What a zone claimed before it restarted is not its own afterwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tenure {
    pub zone: ZoneId,
    pub incarnation: u64,
}

/// Who has a character. Every change is a compare-and-set on the epoch, and raises it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Owner {
    pub epoch: Epoch,
    pub session: Option<SessionId>,
    pub tenure: Option<Tenure>,
}

/// The store's word on a character. It answers every claim, won or lost, and goes to whoever was displaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ownership {
    pub character: CharacterId,
    pub owner: Owner,
}
