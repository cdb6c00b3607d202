//! Turns an operator's wish about a character into an admin command for the store.

use glam::Vec2;
use uuid::Builder;

use super::Operator;
use super::OperatorError::{self, Invalid};
use crate::actors::random_bytes;
use crate::content::plan_take;
use crate::model::{AdminCommand, CharacterAdminCommand, CharacterId, LoginRefusal, Name, Place, StackId};
use crate::store::AdminOutcome;

/// How often a gift is planned. Each shot, kill or pick-up of its player can overtake a plan.
const GIFT_ATTEMPTS: u32 = 8;

type Done = Result<(), OperatorError>;

impl Operator {
    /// `name` is what the error is about.
    pub(super) fn admin_command(&self, name: &str, by: &str, admin_command: AdminCommand) -> Done {
        Self::explain(name, self.send_command(admin_command, by)?)
    }

    fn explain(name: &str, outcome: AdminOutcome) -> Done {
        Err(Invalid(match outcome {
            AdminOutcome::Done => return Ok(()),
            AdminOutcome::Elsewhere => {
                return Err(OperatorError::Storage("no node runs the store just now; try again".into()));
            }
            AdminOutcome::Missing => format!("there is no {name:?}"),
            AdminOutcome::NotOnline => format!("{name:?} is not online"),
            AdminOutcome::Conflict => format!("the items of {name:?} have just changed; try again"),
            AdminOutcome::NameTaken => format!("the name {name:?} is taken"),
            AdminOutcome::AlreadyLonger => {
                format!("{name:?} already has one that lasts longer; to shorten it, lift it first")
            }
            AdminOutcome::NoPassword => {
                format!("{name:?} logs in by a token, l2unity or Zelands, and so with no password")
            }
        }))
    }

    pub(super) fn command_character(
        &self,
        player: &str,
        by: &str,
        admin_command: CharacterAdminCommand,
    ) -> Done {
        self.admin_command(player, by, AdminCommand::Character(self.find(player)?, admin_command))
    }

    pub(super) fn rename(&self, player: &str, by: &str, name: &str) -> Done {
        let parsed = Name::parse(name).ok_or_else(|| Invalid(LoginRefusal::InvalidName.to_string()))?;
        self.admin_command(
            name,
            by,
            AdminCommand::Character(self.find(player)?, CharacterAdminCommand::Rename(parsed)),
        )
    }

    pub(super) fn teleport(&self, player: &str, by: &str, map: &str, to: Vec2) -> Done {
        let world = self.world();
        let id = world
            .map_named(map)
            .ok_or_else(|| Invalid(format!("the world has no map with the id {map:?}")))?;
        let summit = world.map(id).terrain.summit(to).filter(|_| to.is_finite());
        let position =
            summit.ok_or_else(|| Invalid(format!("there is no ground at {to}")))?.with_x(to.x).with_z(to.y);
        self.command_character(
            player,
            by,
            CharacterAdminCommand::Teleport(
                Place { map: id, position },
                world.saved_state(id, position, 0.0),
            ),
        )
    }

    pub(super) fn give(&self, player: &str, by: &str, item: &str, count: u32) -> Done {
        let (character, new_id) =
            (self.find(player)?, || StackId(Builder::from_random_bytes(random_bytes()).into_uuid()));
        for _ in 0..GIFT_ATTEMPTS {
            let inventory = self.books()?.inventory(character)?;
            let moves = self.world().gift(character, &inventory, item, count, new_id).map_err(Invalid)?;
            let admin_command =
                CharacterAdminCommand::Items { verb: "give".into(), version: Some(inventory.version), moves };
            let outcome = self.send_command(AdminCommand::Character(character, admin_command), by)?;
            if outcome != AdminOutcome::Conflict {
                return Self::explain(player, outcome);
            }
        }
        Self::explain(player, AdminOutcome::Conflict)
    }

    pub(super) fn take(&self, player: &str, by: &str, item: &str, count: u32) -> Done {
        let character = self.find(player)?;
        let moves = plan_take(character, self.books()?.inventory(character)?, item, count)
            .map_err(|held| Invalid(format!("cannot take {count} of {item:?}: {player:?} has {held}")))?;
        self.admin_command(
            player,
            by,
            AdminCommand::Character(
                character,
                CharacterAdminCommand::Items { verb: "take".into(), version: None, moves },
            ),
        )
    }

    fn find(&self, player: &str) -> Result<CharacterId, OperatorError> {
        let profile = self.books()?.profile(player)?;
        profile.map(|profile| profile.id).ok_or_else(|| Invalid(format!("no character is named {player:?}")))
    }
}
