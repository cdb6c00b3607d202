//! Operators' changes to characters: each is checked against the world, and sent to the store as an admin command.

use glam::Vec2;
use uuid::Builder;

use super::OperatorError::{self, Invalid};
use super::store_client::{StoreClient, outcome_to_result};
use crate::actors::{Router, random_bytes};
use crate::model::{
    AdminCommand, CharacterAdminCommand, CharacterId, LoginRefusal, Name, StackData, StackId,
};
use crate::rules::plan_take;
use crate::store::AdminOutcome;

/// How many times a gift is planned. Any shot, kill or pick-up by the player can make a plan stale.
const MAX_GIVE_ATTEMPTS: u32 = 8;

pub struct Characters {
    router: Router,
    store: StoreClient,
}

impl Characters {
    pub fn new(router: &Router) -> Self {
        Self { router: router.clone(), store: StoreClient::new(router) }
    }

    /// Runs a command on the character named `player`.
    pub fn command(
        &self,
        player: &str,
        issuer: &str,
        command: CharacterAdminCommand,
    ) -> Result<(), OperatorError> {
        self.store.command(player, issuer, AdminCommand::Character(self.find(player)?, command))
    }

    pub fn rename(&self, player: &str, issuer: &str, name: &str) -> Result<(), OperatorError> {
        let parsed = Name::parse(name).ok_or_else(|| Invalid(LoginRefusal::InvalidName.to_string()))?;
        let command = AdminCommand::Character(self.find(player)?, CharacterAdminCommand::Rename(parsed));
        self.store.command(name, issuer, command)
    }

    pub fn teleport(&self, player: &str, issuer: &str, map: &str, to: Vec2) -> Result<(), OperatorError> {
        let world = self.router.running_world().world();
        let place = world.maps.highest_ground(map, to).map_err(Invalid)?;
        if world.maps[place.space].is_instanced {
            return Err(Invalid(format!("the map {map:?} is instanced; use `send-to-instance`")));
        }
        let saved_state = world.maps.saved_state(place, 0.0);
        self.command(player, issuer, CharacterAdminCommand::Teleport(place, saved_state.into()))
    }

    pub fn give(&self, player: &str, issuer: &str, item: &str, count: u32) -> Result<(), OperatorError> {
        let character = self.find(player)?;
        let new_id = || StackId(Builder::from_random_bytes(random_bytes()).into_uuid());
        for _ in 0..MAX_GIVE_ATTEMPTS {
            let inventory = self.store.lookup()?.inventory(character)?;
            let world = self.router.running_world().world();
            let moves = world
                .plan_gift(character, &inventory, item, &StackData::default(), count, new_id)
                .map_err(Invalid)?;
            let command =
                CharacterAdminCommand::Items { verb: "give".into(), version: Some(inventory.version), moves };
            let outcome = self.store.send(AdminCommand::Character(character, command), issuer)?;
            if outcome != AdminOutcome::Conflict {
                return outcome_to_result(player, outcome);
            }
        }
        outcome_to_result(player, AdminOutcome::Conflict)
    }

    pub fn take(&self, player: &str, issuer: &str, item: &str, count: u32) -> Result<(), OperatorError> {
        let character = self.find(player)?;
        let moves = plan_take(character, self.store.lookup()?.inventory(character)?, item, count)
            .map_err(|held| Invalid(format!("cannot take {count} of {item:?}: {player:?} has {held}")))?;
        let command = CharacterAdminCommand::Items { verb: "take".into(), version: None, moves };
        self.store.command(player, issuer, AdminCommand::Character(character, command))
    }

    fn find(&self, player: &str) -> Result<CharacterId, OperatorError> {
        let profile = self.store.lookup()?.profile(player)?;
        profile.map(|profile| profile.id).ok_or_else(|| Invalid(format!("no character is named {player:?}")))
    }
}
