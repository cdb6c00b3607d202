//! A zone as plain data, for moving it to another thread or node between two ticks.

use std::sync::Arc;

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::{
    Ghosts, Ground, Handovers, InstanceState, Npcs, Objects, Phase, Saving, TickScheduler, Zone, ZonePlayer,
};
use crate::content::World;
use crate::model::{RemoteEffect, Replica, Strike, ZoneId, rng_seed};

/// All of a zone that cannot be rebuilt. The incarnation is kept, so the store and the players notice no move.
#[derive(Serialize, Deserialize)]
pub struct ZoneState {
    content_version: u32,
    phase: Phase,
    instance: InstanceState,
    scheduler: TickScheduler,
    seed: u64,
    #[serde(with = "rng_seed")]
    rng: Rng,
    players: Vec<ZonePlayer>,
    npcs: Npcs,
    ground: Ground,
    objects: Objects,
    strikes: Vec<Strike>,
    remote_effects: Vec<RemoteEffect>,
    handovers: Handovers,
    saving: Saving,
    replica: Replica,
    ghosts: Ghosts,
}

impl Zone {
    /// Turns the zone into plain data. Its outgoing messages must have been polled first.
    pub fn pack(self) -> ZoneState {
        let Self {
            id: _,
            name: _,
            neighbours: _,
            scripts: _,
            outbox: _,
            world,
            phase,
            instance,
            scheduler,
            seed,
            rng,
            players,
            npcs,
            ground,
            objects,
            strikes,
            remote_effects,
            handovers,
            saving,
            replica,
            ghosts,
        } = self;
        let content_version = world.content_version;
        let players = players.into_values().map(|zone_player| *zone_player).collect();
        ZoneState {
            content_version,
            phase,
            instance,
            scheduler,
            seed,
            rng,
            players,
            npcs,
            ground,
            objects,
            strikes,
            remote_effects,
            handovers,
            saving,
            replica,
            ghosts,
        }
    }

    /// Rebuilds a packed zone, and switches it to `world` if that is another content version.
    pub fn unpack(state: ZoneState, id: ZoneId, world: Arc<World>) -> Self {
        let ZoneState {
            content_version,
            phase,
            instance,
            scheduler,
            seed,
            rng,
            players,
            npcs,
            ground,
            objects,
            strikes,
            remote_effects,
            handovers,
            saving,
            replica,
            ghosts,
        } = state;
        let players = players
            .into_iter()
            .map(|zone_player| (zone_player.player.entity.id, zone_player.into()))
            .collect();
        let blank = Self::new(id, world.clone(), seed, 0);
        let mut zone = Self {
            phase,
            instance,
            scheduler,
            rng,
            players,
            npcs,
            ground,
            objects,
            strikes,
            remote_effects,
            handovers,
            saving,
            replica,
            ghosts,
            outbox: Vec::new(),
            ..blank
        };
        if content_version != world.content_version {
            zone.apply_reload(world);
        }
        zone
    }
}
