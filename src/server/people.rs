//! Turns an operator's wish about a character into a decree for the store.

use glam::Vec2;
use uuid::Builder;

use super::Operator;
use super::OperatorError::{self, Invalid};
use crate::actors::random_bytes;
use crate::content::levy;
use crate::model::{CharacterDecree, CharacterId, Decree, LoginRefusal, Name, Place, StackId};
use crate::store::Verdict;

/// How often a gift is planned. Each shot, kill or pick-up of its player can overtake a plan.
const GIFT_ATTEMPTS: u32 = 8;

type Done = Result<(), OperatorError>;

impl Operator {
    /// `name` is what the error is about.
    pub(super) fn decree(&self, name: &str, by: &str, decree: Decree) -> Done {
        Self::explain(name, self.enact(decree, by)?)
    }

    fn explain(name: &str, verdict: Verdict) -> Done {
        Err(Invalid(match verdict {
            Verdict::Done => return Ok(()),
            Verdict::Elsewhere => {
                return Err(OperatorError::Storage("no node runs the store just now; try again".into()));
            }
            Verdict::Missing => format!("there is no {name:?}"),
            Verdict::NotOnline => format!("{name:?} is not online"),
            Verdict::Conflict => format!("the items of {name:?} have just changed; try again"),
            Verdict::NameTaken => format!("the name {name:?} is taken"),
            Verdict::AlreadyLonger => {
                format!("{name:?} already has one that lasts longer; to shorten it, lift it first")
            }
            Verdict::NoPassword => {
                format!("{name:?} logs in by a token, l2unity or Zelands, and so with no password")
            }
        }))
    }

    pub(super) fn rule_on(&self, player: &str, by: &str, decree: CharacterDecree) -> Done {
        self.decree(player, by, Decree::Character(self.find(player)?, decree))
    }

    pub(super) fn rename(&self, player: &str, by: &str, name: &str) -> Done {
        let parsed = Name::parse(name).ok_or_else(|| Invalid(LoginRefusal::InvalidName.to_string()))?;
        self.decree(name, by, Decree::Character(self.find(player)?, CharacterDecree::Rename(parsed)))
    }

    pub(super) fn teleport(&self, player: &str, by: &str, map: &str, to: Vec2) -> Done {
        let world = self.world();
        let id = world
            .map_named(map)
            .ok_or_else(|| Invalid(format!("the world has no map with the id {map:?}")))?;
        let summit = world.map(id).terrain.summit(to).filter(|_| to.is_finite());
        let position =
            summit.ok_or_else(|| Invalid(format!("there is no ground at {to}")))?.with_x(to.x).with_z(to.y);
        self.rule_on(
            player,
            by,
            CharacterDecree::Teleport(Place { map: id, position }, world.standing(id, position, 0.0)),
        )
    }

    pub(super) fn give(&self, player: &str, by: &str, item: &str, count: u32) -> Done {
        let (character, new_id) =
            (self.find(player)?, || StackId(Builder::from_random_bytes(random_bytes()).into_uuid()));
        for _ in 0..GIFT_ATTEMPTS {
            let holdings = self.books()?.holdings(character)?;
            let moves = self.world().gift(character, &holdings, item, count, new_id).map_err(Invalid)?;
            let decree =
                CharacterDecree::Items { verb: "give".into(), version: Some(holdings.version), moves };
            let verdict = self.enact(Decree::Character(character, decree), by)?;
            if verdict != Verdict::Conflict {
                return Self::explain(player, verdict);
            }
        }
        Self::explain(player, Verdict::Conflict)
    }

    pub(super) fn take(&self, player: &str, by: &str, item: &str, count: u32) -> Done {
        let character = self.find(player)?;
        let moves = levy(character, self.books()?.holdings(character)?, item, count)
            .map_err(|held| Invalid(format!("cannot take {count} of {item:?}: {player:?} has {held}")))?;
        self.decree(
            player,
            by,
            Decree::Character(
                character,
                CharacterDecree::Items { verb: "take".into(), version: None, moves },
            ),
        )
    }

    fn find(&self, player: &str) -> Result<CharacterId, OperatorError> {
        let profile = self.books()?.profile(player)?;
        profile.map(|profile| profile.id).ok_or_else(|| Invalid(format!("no character is named {player:?}")))
    }
}
