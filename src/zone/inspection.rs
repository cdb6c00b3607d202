//! Shows an operator the script data that only a zone has.

use super::Zone;
use crate::model::{EntityId, ScriptState};

impl Zone {
    /// The script data and timers of an NPC or a pet. Those of players and objects are in the zone's snapshot.
    pub fn npc_script_state(&self, id: EntityId) -> Option<&ScriptState> {
        let mut pets = self.players.values().filter_map(|zone_player| zone_player.player.pet.as_ref());
        let pet = pets.find(|pet| pet.entity.id == id);
        pet.map(|pet| &pet.combat.script_state).or_else(|| self.npcs.script_state(id))
    }
}
