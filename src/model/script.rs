//! The script state that an entity carries. All of it is plain data, so it crosses borders with its player.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{EntityId, HookCall, RemoteEffectId, ScriptEffect, Seq, Text, TimerChange, Timers, Window};

/// A script's value, as JSON.
pub type Json = Arc<str>;
/// The values that scripts have stored for an entity, by key.
pub type ScriptData = BTreeMap<String, Json>;

/// A player's command that scripts handle.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ScriptCommand {
    Talk {
        npc: EntityId,
        choice: Option<String>,
    },
    EndTalk,
    /// A line of chat like `/name text`.
    Slash {
        name: Arc<str>,
        text: String,
    },
    Custom {
        name: Arc<str>,
        json: Json,
    },
    /// A press of a button in an open window, with the text of the window's inputs by their ids.
    WindowAction {
        window: Arc<str>,
        action: String,
        values: BTreeMap<String, String>,
    },
    CloseWindow(Arc<str>),
}

/// The script state of a player or an NPC.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ScriptState {
    /// An NPC's script data, or a player's properties that are not stored. The rest of a player's is in its inventory.
    pub script_data: ScriptData,
    /// An NPC's timers. A player's are in its inventory.
    pub timers: Timers,
    /// The effects to apply on the entity's next turn.
    pub pending_effects: Vec<ScriptEffect>,
    /// The last remote effect applied from each zone.
    pub applied_effects: BTreeSet<RemoteEffectId>,
}

/// The script state that only players have.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PlayerScriptState {
    /// The hooks that wait for the pending transaction to finish.
    pub hook_calls: VecDeque<HookCall>,
    /// The number of the last transaction that no command began.
    pub last_transaction_seq: Seq,
    /// The ids of the areas that the player is in.
    pub areas: BTreeSet<Arc<str>>,
    /// The timer changes from hooks that are not this player's transactions, until a transaction stores them.
    pub timer_changes: Vec<TimerChange>,
    /// When the player entered the world.
    pub entered_ms: u64,
    pub muted_until_ms: u64,
    pub dialogue: Option<Arc<Dialogue>>,
    /// The open windows, by name.
    pub windows: BTreeMap<Arc<str>, Arc<Window>>,
    /// The joined channels, each with whether the player may chat on it.
    pub channels: BTreeMap<Arc<str>, bool>,
    /// The key of the player's instance, for its client; `None` until a zone of that instance has the player.
    pub instance_key: Option<Arc<str>>,
    /// Whether `on.logout` has been queued.
    pub has_logged_out: bool,
    /// Set for a player that has logged in dead, until `on.respawn` has run.
    pub asks_to_respawn: bool,
    /// The earliest time at which a failed migration is tried again.
    pub migration_retry_ms: u64,
}

impl PlayerScriptState {
    /// With this many hooks queued, the player's moves in and out of areas are not tracked until there is room.
    pub const MAX_HOOK_CALLS: usize = 32;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dialogue {
    pub npc: EntityId,
    pub text: Text,
    /// The id and the text of each choice.
    pub choices: Vec<(String, Text)>,
}
