//! Makes the [`Look`] of each kind of entity: its name, appearance and build.

use std::sync::Arc;

use super::world::World;
use crate::model::{
    ActiveEffect, Archetype, Build, Character, Hook, Inventory, Kind, Look, NpcTemplate, Pile, Temper,
};

impl World {
    pub fn look_of(&self, character: &Character, inventory: &Inventory, effects: &[ActiveEffect]) -> Look {
        let class = self.class_of(&character.class);
        let mut appearance = character.appearance.clone();
        appearance.extend(class.archetype.appearance.clone());
        Look {
            kind: Kind::Player,
            name: character.name.text().clone(),
            archetype: class.archetype.clone(),
            appearance,
            build: self.player_build(&class.archetype, inventory, effects),
        }
    }

    pub fn npc_look(&self, template: &NpcTemplate) -> Look {
        let archetype = template.archetype.clone();
        Look {
            kind: Kind::Npc {
                is_attackable: template.temper != Temper::Unattackable,
                talks: self.scripts.has(Hook::Talk, &archetype.id),
            },
            name: archetype.name.as_str().into(),
            appearance: archetype.appearance.clone(),
            build: self.npc_build(template, &[]),
            archetype,
        }
    }

    pub fn pile_look(&self, pile: Arc<Pile>) -> Look {
        let id = &pile.stack.item;
        let template = self.item_catalog.items.get(id);
        Look {
            name: template.map_or(id, |item| &item.name).clone(),
            archetype: Arc::new(Archetype { id: id.to_string(), ..Archetype::default() }),
            appearance: template.map(|item| ("model".into(), item.model)).into_iter().collect(),
            build: Build::default(),
            kind: Kind::Item(pile),
        }
    }
}
