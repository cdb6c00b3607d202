//! Turns an operator's wish about a character into a decree for the store.

use glam::Vec2;
use uuid::Builder;

use super::Operator;
use super::OperatorError::{self, Invalid};
use crate::actors::random_bytes;
use crate::model::{
    CharacterDecree, CharacterId, Decree, Destination, LoginRefusal, Move, Name, Origin, Place, StackId,
};
use crate::store::Verdict;

type Done = Result<(), OperatorError>;

impl Operator {
    /// `name` is what the error is about.
    pub(super) fn decree(&self, name: &str, by: &str, decree: Decree) -> Done {
        Err(Invalid(match self.enact(decree, by)? {
            Verdict::Done => return Ok(()),
            Verdict::Elsewhere => {
                return Err(OperatorError::Storage("no node runs the store just now; try again".into()));
            }
            Verdict::Missing => format!("there is no {name:?}"),
            Verdict::NotOnline => format!("{name:?} is not online"),
            Verdict::Conflict => format!("the items of {name:?} have just changed; try again"),
            Verdict::NameTaken => format!("the name {name:?} is taken"),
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

    /// It starts new stacks, and fills none.
    pub(super) fn give(&self, player: &str, by: &str, item: &str, count: u32) -> Done {
        let (character, world) = (self.find(player)?, self.world());
        let template = world.goods.items.get(item);
        let template =
            template.ok_or_else(|| Invalid(format!("the world has no item with the id {item:?}")))?;
        let room = world.item_rules.bag_size.saturating_sub(self.books()?.holdings(character)?.bag().count());
        let most = u64::from(template.stack) * room as u64;
        if count == 0 {
            return Err(Invalid("the count must be at least 1".into()));
        } else if u64::from(count) > most {
            return Err(Invalid(format!("cannot give {count} of {item:?}: the bag has room for {most}")));
        }
        let stack = |given: u32| {
            let to = Destination::Held {
                character,
                stack: StackId(Builder::from_random_bytes(random_bytes()).into_uuid()),
                worn: None,
            };
            Move {
                item: template.id.clone(),
                count: template.stack.min(count - given),
                from: Origin::Nowhere,
                to,
            }
        };
        let moves = (0..count).step_by(template.stack as usize).map(stack).collect();
        self.decree(
            player,
            by,
            Decree::Character(character, CharacterDecree::Items { verb: "give".into(), moves }),
        )
    }

    pub(super) fn take(&self, player: &str, by: &str, item: &str, count: u32) -> Done {
        let (character, mut left, mut moves) = (self.find(player)?, count, Vec::new());
        let mut stacks = self.books()?.holdings(character)?.stacks;
        stacks.retain(|stack| *stack.item == *item);
        stacks.sort_by_key(|stack| stack.worn.is_some());
        for stack in &stacks {
            let (count, from) = (left.min(stack.count), Origin::Held(character, stack.id));
            left -= count;
            moves.extend((count > 0).then(|| Move {
                item: stack.item.clone(),
                count,
                from,
                to: Destination::Nowhere,
            }));
        }
        if left > 0 || count == 0 {
            let held: u64 = stacks.iter().map(|stack| u64::from(stack.count)).sum();
            return Err(Invalid(format!("cannot take {count} of {item:?}: {player:?} has {held}")));
        }
        self.decree(
            player,
            by,
            Decree::Character(character, CharacterDecree::Items { verb: "take".into(), moves }),
        )
    }

    fn find(&self, player: &str) -> Result<CharacterId, OperatorError> {
        let profile = self.books()?.profile(player)?;
        profile.map(|profile| profile.id).ok_or_else(|| Invalid(format!("no character is named {player:?}")))
    }
}
