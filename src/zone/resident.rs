//! A player that a zone owns, and its turn in a tick.

use std::mem;

use serde::{Deserialize, Serialize};

use super::border::Custody;
use super::items::errands::{self, Pending};
use super::items::trading;
use super::{EVENT_LIFE_MS, Scene, commands, fighting, movement, script};
use crate::model::{Player, Private, Published, ZoneId};
use crate::zone::fitting::refit;

#[derive(Serialize, Deserialize)]
pub struct Resident {
    pub player: Player,
    pub custody: Custody,
    pub pending: Option<Pending>,
    /// Whether it was already over the border at the end of the last tick.
    pub is_astray: bool,
    /// Of the holdings that were last searched for items that have been renamed.
    pub renamed_version: Option<u64>,
    /// Commands and waiting hooks take turns, so that a client cannot hold its hooks off.
    pub is_owed_a_hook: bool,
    /// So do hooks and the storing of timers, so that other entities cannot hold them off either.
    pub has_just_stored_timers: bool,
    /// How many of its commands have been for scripts in this tick.
    pub script_commands: u8,
}

impl Resident {
    pub fn new(player: Player, custody: Custody) -> Self {
        Self {
            player,
            custody,
            pending: None,
            is_astray: false,
            renamed_version: None,
            is_owed_a_hook: false,
            has_just_stored_timers: false,
            script_commands: 0,
        }
    }

    pub fn is_held(&self) -> bool {
        matches!(self.custody, Custody::Held { .. })
    }

    /// Whether it has a turn in this tick.
    pub fn is_due(&self, tick: u64) -> bool {
        self.is_held() && self.player.body.tick < tick
    }

    pub fn tick(&mut self, scene: &mut Scene<'_>) {
        self.player.entity.events.expire(|(at_ms, _)| at_ms + EVENT_LIFE_MS <= scene.now_ms);
        if !self.is_due(scene.tick) {
            return;
        }
        self.script_commands = 0;
        let player = &mut self.player;
        player.body.tick = scene.tick;
        if mem::replace(&mut player.body.edition, scene.world.edition) != scene.world.edition {
            refit(&mut player.entity, &player.kit, scene.world);
            movement::find_footing(player, scene);
            (self.renamed_version, player.kit_mut().story.stuck_until_ms) = (None, 0);
        }
        fighting::tick(player, scene);
        movement::drive(player, scene);
        commands::drop_lost_target(player, scene);
        script::player::tick(player, scene);
        errands::tick(self, scene);
        trading::tick(&mut self.player, scene);

        let kit = &self.player.kit;
        if kit.may_leave(scene.now_ms)
            && kit.errand.is_none()
            && kit.story.timer_changes.is_empty()
            && !script::player::is_waiting(&self.player, scene)
        {
            self.custody = Custody::Releasing { asked_ms: None };
        }
    }

    /// `None` once it has left the world.
    pub fn publish(&self, owner: ZoneId) -> Option<Published> {
        let (Player { character, entity, kit, applied, notices, .. }, inbox) =
            (&self.player, self.custody.inbox(owner)?);
        let (kit, notices) = (kit.clone(), notices.clone());
        let private = Private { character: *character, kit, applied: *applied, notices, inbox };
        Some(Published { entity: entity.clone(), private: Some(private) })
    }
}
