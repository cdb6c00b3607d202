//! A zone's knowledge of the instance that it is in.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Ground, Npcs, Objects, Zone};
use crate::model::Instance;

#[derive(Default, Serialize, Deserialize)]
pub enum InstanceState {
    /// The zone is in the open world, or has yet to hear from the store.
    #[default]
    None,
    Open(Arc<Instance>),
    /// The zone only sends its players to the exit.
    Closed,
}

impl InstanceState {
    pub fn open(&self) -> Option<&Arc<Instance>> {
        if let Self::Open(instance) = self { Some(instance) } else { None }
    }

    pub fn is_closed(&self) -> bool {
        matches!(self, Self::Closed)
    }

    /// Whether NPCs and objects must wait for `on.instance_open`.
    pub fn is_opening(&self) -> bool {
        self.open().is_some_and(|instance| !instance.is_ready)
    }

    pub fn version(&self) -> u64 {
        self.open().map_or(0, |instance| instance.version)
    }
}

impl Zone {
    /// Takes the store's state of the zone's instance, unless the zone has a later one.
    pub(super) fn receive_instance(&mut self, instance: Option<Arc<Instance>>) {
        if self.id.space.instance.is_none() || self.instance.is_closed() {
            return;
        }
        match instance {
            Some(instance) if instance.version > self.instance.version() => {
                self.instance = InstanceState::Open(instance)
            }
            Some(_) => {}
            None => {
                self.instance = InstanceState::Closed;
                self.npcs = Npcs::default();
                self.objects = Objects::default();
                self.ground = Ground::default();
            }
        }
    }

    /// Gives the instance's key back to players that were teleported out, and back in before they were handed over.
    pub(super) fn restore_instance_keys(&mut self) {
        let Some(instance) = self.instance.open() else { return };
        for player in self.players.values_mut().map(|zone_player| &mut zone_player.player) {
            let is_inside = player.entity.motion.place.space == self.id.space;
            if is_inside && player.state.player_script.instance_key.is_none() {
                player.state_mut().player_script.instance_key = Some(instance.key.clone());
            }
        }
    }

    /// Whether the zone is of an instance, sleeps, and would lose nothing that matters by starting again from the
    /// store. Such a zone is dropped.
    pub fn is_disposable(&self) -> bool {
        self.id.space.instance.is_some() && !self.is_awake() && !self.npcs.has_npc_away()
    }
}
