//! Everything that an operator can do, as one type: the body of the HTTP API's requests, and the subcommands of
//! `marchland admin`.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};
use tracing::info;

use super::operator::check_length;
use super::{Operator, OperatorError};
use crate::model::{Decree, Spawn};

const MAX_REASON_BYTES: usize = 200;

/// Something for [`Operator::perform`] to do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, clap::Subcommand)]
#[serde(tag = "action", rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's line says what its fields are")]
pub enum Action {
    /// Shows text on every player's screen
    Announce { text: String },
    /// Disconnects a player
    Kick { player: String, reason: Option<String> },
    /// Keeps a character out of chat, for some minutes or for good
    Mute {
        player: String,
        #[arg(long)]
        minutes: Option<u32>,
    },
    /// Lets a character chat again
    Unmute { player: String },
    /// Keeps a character from logging in, for some minutes or for good
    Ban {
        player: String,
        reason: Option<String>,
        #[arg(long)]
        minutes: Option<u32>,
    },
    /// Lets a character log in again
    Unban { player: String },
    /// Moves a character to the highest ground at a point
    #[command(allow_negative_numbers = true)]
    Teleport {
        player: String,
        map: String,
        #[arg(value_parser = finite)]
        x: f32,
        #[arg(value_parser = finite)]
        z: f32,
    },
    /// Creates items in a character's bag; by default one
    Give { player: String, item: String, count: Option<u32> },
    /// Destroys a character's items, worn ones last; by default one
    Take { player: String, item: String, count: Option<u32> },
    /// Logs every handover of a player, until it logs out
    Follow { player: String },
    /// Adds a spawn, or replaces the one with the same id
    #[command(allow_negative_numbers = true)]
    SetSpawn {
        id: String,
        npc: String,
        map: String,
        #[arg(value_parser = finite)]
        x: f32,
        #[arg(value_parser = finite)]
        z: f32,
        #[arg(long)]
        count: Option<u32>,
        #[arg(long, value_parser = finite)]
        spread_m: Option<f32>,
        #[arg(long, value_parser = finite)]
        respawn_s: Option<f32>,
    },
    /// Removes a spawn
    RemoveSpawn { id: String },
    /// Undoes the edits to a spawn, so that the world's files decide again
    ResetSpawn { id: String },
    /// Makes a backup now, among the scheduled ones
    Backup {},
    /// Makes an admin token, and shows it this once
    CreateToken { name: String },
    /// Revokes an admin token
    RevokeToken { name: String },
}

impl Operator {
    /// Does it, and logs that `by` did. Returns the new token or backup's path, and otherwise an empty string.
    /// It blocks until any change is on disk.
    pub fn perform(&self, by: &str, action: Action) -> Result<String, OperatorError> {
        let request = serde_json::to_string(&action).unwrap_or_default();
        let outcome = self.carry_out(by, action);
        info!(token = by, request, error = outcome.as_ref().err().map(ToString::to_string), "admin");
        outcome
    }

    fn carry_out(&self, by: &str, action: Action) -> Result<String, OperatorError> {
        let now_ms = self.router.clock().now_ms();
        // "For good" is the last moment that JavaScript can show as a date.
        let until_ms = |minutes: Option<u32>| {
            minutes.map_or(8_640_000_000_000_000, |it| now_ms + u64::from(it) * 60_000)
        };
        match action {
            Action::Announce { text } => self.announce(&text),
            Action::Kick { player, reason } => {
                self.decree(&player, by, Decree::Kick { reason: explain(reason)? })
            }
            Action::Mute { player, minutes } => {
                self.decree(&player, by, Decree::Mute { until_ms: until_ms(minutes) })
            }
            Action::Unmute { player } => self.decree(&player, by, Decree::Mute { until_ms: 0 }),
            Action::Ban { player, reason, minutes } => self.decree(
                &player,
                by,
                Decree::Ban { until_ms: until_ms(minutes), reason: explain(reason)? },
            ),
            Action::Unban { player } => {
                self.decree(&player, by, Decree::Ban { until_ms: 0, reason: String::new() })
            }
            Action::Teleport { player, map, x, z } => self.teleport(&player, by, &map, Vec2::new(x, z)),
            Action::Give { player, item, count } => self.give(&player, by, &item, count.unwrap_or(1)),
            Action::Take { player, item, count } => self.take(&player, by, &item, count.unwrap_or(1)),
            Action::Follow { player } => self.decree(&player, by, Decree::Follow),
            Action::SetSpawn { id, npc, map, x, z, count, spread_m, respawn_s } => {
                let (count, spread_m) = (count.unwrap_or(1), spread_m.unwrap_or(0.0));
                let respawn_s = respawn_s.unwrap_or(Spawn::DEFAULT_RESPAWN_S);
                self.set_spawn(Spawn {
                    count,
                    spread_m,
                    respawn_s,
                    ..Spawn::new(&id, &npc, &map, Vec3::new(x, 0.0, z))
                })
            }
            Action::RemoveSpawn { id } if !self.books()?.spawns()?.iter().any(|spawn| spawn.id == id) => {
                Err(OperatorError::Invalid(format!("no spawn has the id {id:?}")))
            }
            Action::RemoveSpawn { id } => self.remove_spawn(&id),
            Action::ResetSpawn { id } => self.reset_spawn(&id),
            Action::Backup {} => return Ok(self.back_up()?.display().to_string()),
            Action::CreateToken { name } => return self.create_token(&name),
            Action::RevokeToken { name } => self.revoke_token(&name),
        }
        .map(|()| String::new())
    }
}

fn explain(reason: Option<String>) -> Result<String, OperatorError> {
    let reason = reason.unwrap_or_else(|| "no reason was given".into());
    check_length("a reason", &reason, MAX_REASON_BYTES).map(|()| reason)
}

/// JSON has no other kind.
fn finite(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|number: &f32| number.is_finite()).ok_or("it must be a finite number")
}
