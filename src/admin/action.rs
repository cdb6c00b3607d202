//! Everything that an operator can do, as one type: the body of the HTTP API's requests, and the subcommands of
//! `marchland admin`.

use clap::ArgAction;
use clap::builder::BoolishValueParser;
use serde::{Deserialize, Serialize};

/// Something for [`Operator::perform`](super::Operator::perform) to do. Variants are added, and none gains a field.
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
        #[arg(value_parser = parse_finite)]
        x: f32,
        #[arg(value_parser = parse_finite)]
        z: f32,
    },
    /// Moves a character into an open instance, by default to where warps lead in
    #[command(allow_negative_numbers = true)]
    SendToInstance {
        player: String,
        map: String,
        key: String,
        #[arg(value_parser = parse_finite, requires = "z")]
        x: Option<f32>,
        #[arg(value_parser = parse_finite)]
        z: Option<f32>,
    },
    /// Closes an instance. Its players go to the exit, and its data, objects and piles are deleted
    CloseInstance { map: String, key: String },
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
    /// Counts down on every screen, and then saves everyone and exits with 0, on every node. The world must still load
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
        #[arg(value_parser = parse_finite)]
        x: f32,
        #[arg(value_parser = parse_finite)]
        z: f32,
        #[arg(long)]
        count: Option<u32>,
        #[arg(long, value_parser = parse_finite)]
        spread_m: Option<f32>,
        #[arg(long, value_parser = parse_finite)]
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
    /// Makes a token that can only make calls, and shows it this once
    CreateCallToken { name: String },
    /// Writes a record of one of the world's tables. The value is JSON
    SetRecord {
        table: String,
        key: String,
        #[arg(value_parser = parse_json, allow_hyphen_values = true)]
        value: serde_json::Value,
    },
    /// Removes a record
    DeleteRecord { table: String, key: String },
    /// Makes a job due now, also one that is set aside. `jobs` shows its name, key and kind
    RunJob {
        name: String,
        key: Option<String>,
        #[arg(long)]
        kind: Option<String>,
    },
    /// Removes a job without running it
    CancelJob {
        name: String,
        key: Option<String>,
        #[arg(long)]
        kind: Option<String>,
    },
    /// Sets where a webhook's messages go, and shows the secret that signs them
    SetWebhook { name: String, url: String },
    /// Forgets a webhook's URL and secret
    RemoveWebhook { name: String },
    /// Revokes an admin token or a call token
    RevokeToken { name: String },
}

/// Parses a finite number, since JSON can carry no other kind.
fn parse_finite(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|number: &f32| number.is_finite()).ok_or("it must be a finite number")
}

fn parse_json(text: &str) -> Result<serde_json::Value, String> {
    serde_json::from_str(text)
        .map_err(|error| format!("it must be JSON, with any text in double quotes: {error}"))
}
