//! The requests that one node sends to another for an operator.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::countdown::Restart;
use crate::model::{AdminCommand, Call, InstanceId};

#[derive(Serialize, Deserialize)]
pub enum NodeRequest {
    /// Run a command on the store.
    AdminCommand { command: AdminCommand, issuer: String, at_ms: u64 },
    /// Report the node's zones and load.
    Report,
    /// List the chat lines that contain this text.
    Chat(String),
    /// Read the world's files, and keep them for the next content version.
    StageReload,
    /// Check that the world's files would load at a restart.
    CheckWorld,
    /// Start a countdown, or cancel it with `None`.
    Countdown(Option<Restart>),
    /// Read the admin tokens from the store again.
    RefreshTokens,
    /// Only answer.
    Ping,
    /// List the latest failures of hooks.
    ScriptErrors,
    /// Describe the entities that match this text.
    Entities(String),
    /// Run `on.call`.
    Call(Call),
    /// Report the latest load of its hubs and zones.
    Load,
    /// List the entities of an instance.
    InstanceEntities(InstanceId),
}

impl NodeRequest {
    pub fn timeout(&self) -> Duration {
        Duration::from_secs(match self {
            Self::Report
            | Self::Load
            | Self::InstanceEntities(_)
            | Self::Chat(_)
            | Self::RefreshTokens
            | Self::Ping => 1,
            Self::ScriptErrors | Self::Entities(_) => 2,
            Self::Countdown(_) => 5,
            Self::AdminCommand { .. } | Self::Call(_) => 15,
            Self::StageReload | Self::CheckWorld => 60,
        })
    }
}
