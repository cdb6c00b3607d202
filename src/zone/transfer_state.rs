//! A zone as plain data, for moving it to another node between two ticks.

use std::sync::Arc;

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::{Border, Ghosts, Ground, Npcs, Phase, Saving, TickScheduler, Zone, ZonePlayer};
use crate::content::World;
use crate::model::{RemoteEffect, Strike, ZoneId, dice};

/// All of a zone but what it can make again. It keeps its incarnation, so the store and its players notice nothing.
#[derive(Serialize, Deserialize)]
pub struct ZoneState {
    content_version: u32,
    phase: Phase,
    scheduler: TickScheduler,
    seed: u64,
    #[serde(with = "dice")]
    rng: Rng,
    zone_players: Vec<ZonePlayer>,
    npcs: Npcs,
    ground: Ground,
    strikes: Vec<Strike>,
    remote_effects: Vec<RemoteEffect>,
    border: Border,
    saving: Saving,
    ghosts: Ghosts,
}

impl Zone {
    /// Its mail must have been taken.
    pub fn pack(self) -> ZoneState {
        let Self {
            id: _,
            name: _,
            neighbours: _,
            scripts: _,
            outbox: _,
            world,
            phase,
            scheduler,
            seed,
            rng,
            zone_players,
            npcs,
            ground,
            strikes,
            remote_effects,
            border,
            saving,
            ghosts,
        } = self;
        let (content_version, zone_players) = (world.content_version, zone_players.into_values().collect());
        ZoneState {
            content_version,
            phase,
            scheduler,
            seed,
            rng,
            zone_players,
            npcs,
            ground,
            strikes,
            remote_effects,
            border,
            saving,
            ghosts,
        }
    }

    pub fn unpack(transfer_state: ZoneState, id: ZoneId, world: Arc<World>) -> Self {
        let ZoneState {
            content_version,
            phase,
            scheduler,
            seed,
            rng,
            zone_players,
            npcs,
            ground,
            strikes,
            remote_effects,
            border,
            saving,
            ghosts,
        } = transfer_state;
        let zone_players =
            zone_players.into_iter().map(|zone_player| (zone_player.player.entity.id, zone_player)).collect();
        let (blank, outbox) = (Self::new(id, world.clone(), seed, 0), Vec::new());
        let mut zone = Self {
            phase,
            scheduler,
            rng,
            zone_players,
            npcs,
            ground,
            strikes,
            remote_effects,
            border,
            saving,
            ghosts,
            outbox,
            ..blank
        };
        if content_version != world.content_version {
            zone.adopt(world);
        }
        zone
    }
}
