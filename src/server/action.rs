//! Everything that an operator can do, as one type: the body of the HTTP API's requests, and the subcommands of
//! `marchland admin`.

use clap::ArgAction;
use clap::builder::BoolishValueParser;
use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};
use tracing::info;

use super::node::node_name;
use super::operator::check_length;
use super::{Operator, OperatorError};
use crate::cluster::Change;
use crate::model::{AccountDecree, CharacterDecree, Decree, GateDecree, Spawn};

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
    /// Keeps a player's account out of chat, for some minutes or for good
    Mute {
        player: String,
        #[arg(long)]
        minutes: Option<u32>,
    },
    /// Lets it chat again
    Unmute { player: String },
    /// Keeps a player's account from logging in, for some minutes or for good
    Ban {
        player: String,
        reason: Option<String>,
        #[arg(long)]
        minutes: Option<u32>,
    },
    /// Lets it log in again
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
    /// Gives a character another name
    Rename { player: String, name: String },
    /// Gives a player's account a new password, and shows it this once
    ResetPassword { player: String },
    /// Deletes a player's account, with all its characters and their items
    DeleteAccount { player: String },
    /// Closes the reports about a player's account
    DismissReports { player: String },
    /// Makes a player's account one of the staff's, or not
    Staff {
        player: String,
        #[arg(value_name = "on|off", action = ArgAction::Set, value_parser = BoolishValueParser::new(), hide_possible_values = true)]
        on: bool,
    },
    /// Lets only staff log in, or everyone again. Whoever is online stays
    StaffOnly {
        #[arg(value_name = "on|off", action = ArgAction::Set, value_parser = BoolishValueParser::new(), hide_possible_values = true)]
        on: bool,
        message: Option<String>,
    },
    /// Asks every new account for an invite code, or not
    RequireInvites {
        #[arg(value_name = "on|off", action = ArgAction::Set, value_parser = BoolishValueParser::new(), hide_possible_values = true)]
        on: bool,
    },
    /// Makes an invite code, by default for one account, and shows it this once
    CreateInvite {
        name: String,
        #[arg(long)]
        uses: Option<u32>,
    },
    /// Revokes an invite code, by its name
    RevokeInvite { name: String },
    /// Refuses native clients whose version is lower; 0 refuses none
    RequireVersion { version: u32, message: Option<String> },
    /// Counts down on every screen, and then saves everyone and exits with 0, on every node
    Restart { seconds: u32, message: Option<String> },
    /// Calls the countdown off
    CancelRestart {},
    /// Moves a live zone, like vale:1,0, to a node; with none, back to where it would be
    MoveZone { zone: String, node: Option<String> },
    /// Moves all of a node's zones to the others. Its players stay connected
    Drain { node: String },
    /// Gives a drained node its share of the zones again
    Undrain { node: String },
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
    /// Reads the world's files again, and puts all of them in force or none
    Reload {},
    /// Makes a backup now, among the scheduled ones
    Backup {},
    /// Makes an admin token, and shows it this once
    CreateToken { name: String },
    /// Revokes an admin token
    RevokeToken { name: String },
}

impl Operator {
    /// Does it, and logs that `by` did. Returns any new secret, backup's path or reload's report, and otherwise an empty string.
    /// It blocks until any change is on disk.
    pub fn perform(&self, by: &str, action: Action) -> Result<String, OperatorError> {
        let request = serde_json::to_string(&action).unwrap_or_default();
        let outcome = self.carry_out(by, action);
        info!(token = by, request, error = outcome.as_ref().err().map(ToString::to_string), "admin");
        outcome
    }

    fn carry_out(&self, by: &str, action: Action) -> Result<String, OperatorError> {
        let now_ms = self.router.clock().now_ms();
        let until_ms = |minutes: Option<u32>| match minutes {
            None => Ok(AccountDecree::FOR_GOOD_MS),
            Some(0) => Err(OperatorError::Invalid("`minutes` must be at least 1, or left out".into())),
            Some(minutes) => Ok(now_ms + u64::from(minutes) * 60_000),
        };
        let gate = |decree| self.decree("", by, Decree::Gate(decree));
        let explain = |reason| text_or(reason, "no reason was given");
        match action {
            Action::Announce { text } => self.announce(&text),
            Action::Kick { player, reason } => {
                self.rule_on(&player, by, CharacterDecree::Kick { reason: explain(reason)? })
            }
            Action::Mute { player, minutes } => {
                self.rule_on_account(&player, by, AccountDecree::Mute { until_ms: until_ms(minutes)? })
            }
            Action::Unmute { player } => {
                self.rule_on_account(&player, by, AccountDecree::Mute { until_ms: 0 })
            }
            Action::Ban { player, reason, minutes } => {
                let ban = AccountDecree::Ban { until_ms: until_ms(minutes)?, reason: explain(reason)? };
                self.rule_on_account(&player, by, ban)
            }
            Action::Unban { player } => {
                self.rule_on_account(&player, by, AccountDecree::Ban { until_ms: 0, reason: String::new() })
            }
            Action::Rename { player, name } => self.rename(&player, by, &name),
            Action::ResetPassword { player } => return self.reset_password(&player, by),
            Action::DeleteAccount { player } => self.rule_on_account(&player, by, AccountDecree::Delete),
            Action::DismissReports { player } => {
                self.rule_on_account(&player, by, AccountDecree::DismissReports)
            }
            Action::Staff { player, on } => self.rule_on_account(&player, by, AccountDecree::Staff(on)),
            Action::StaffOnly { on, message } => {
                gate(GateDecree::StaffOnly(on.then_some(text_or(message, "try again later")?)))
            }
            Action::RequireInvites { on } => gate(GateDecree::RequireInvites(on)),
            Action::CreateInvite { name, uses } => return self.create_invite(&name, by, uses.unwrap_or(1)),
            Action::RevokeInvite { name } => {
                self.decree(&name.clone(), by, Decree::Gate(GateDecree::RevokeInvite { name }))
            }
            Action::RequireVersion { version, message } => gate(GateDecree::RequireVersion {
                least: version,
                message: text_or(message, "please update it")?,
            }),
            Action::Restart { seconds, message } => {
                self.set_countdown(Some((seconds, text_or(message, "")?))).map(drop)
            }
            Action::CancelRestart {} if self.set_countdown(None)? => {
                self.announce("The restart is called off.")
            }
            Action::CancelRestart {} => {
                Err(OperatorError::Invalid("no restart is being counted down to".into()))
            }
            Action::MoveZone { zone, node } => self.move_zone(&zone, node.as_deref()),
            Action::Drain { node } => self.revise(&Change::Drain(node_name(&node)?)),
            Action::Undrain { node } => self.revise(&Change::Undrain(node_name(&node)?)),
            Action::Teleport { player, map, x, z } => self.teleport(&player, by, &map, Vec2::new(x, z)),
            Action::Give { player, item, count } => self.give(&player, by, &item, count.unwrap_or(1)),
            Action::Take { player, item, count } => self.take(&player, by, &item, count.unwrap_or(1)),
            Action::Follow { player } => self.rule_on(&player, by, CharacterDecree::Follow),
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
            Action::Reload {} => {
                let warnings = self.reload()?.into_iter().map(|problem| format!("warning: {problem}\n"));
                return Ok(warnings.chain(["Reloaded.".into()]).collect());
            }
            Action::Backup {} => return Ok(self.back_up()?.display().to_string()),
            Action::CreateToken { name } => return self.create_token(&name),
            Action::RevokeToken { name } => self.revoke_token(&name),
        }
        .map(|()| String::new())
    }
}

fn text_or(text: Option<String>, usual: &str) -> Result<String, OperatorError> {
    text.map_or(Ok(usual.into()), |text| {
        check_length("a reason or message", &text, MAX_REASON_BYTES).map(|()| text)
    })
}

/// JSON has no other kind.
fn finite(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|number: &f32| number.is_finite()).ok_or("it must be a finite number")
}
