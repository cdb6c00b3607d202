//! A world's classes, and the characters that are made from them.

use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;

use crate::model::{Archetype, Character, Holder, LoginRefusal, Move, StackId, Values};

#[derive(Debug)]
pub struct Classes {
    pub(super) all: BTreeMap<String, Class>,
    /// The ids of the classes open to new characters; never empty.
    pub(super) starting_ids: Vec<String>,
    /// The present id of each class that has been renamed, by its former id.
    pub(super) renames: BTreeMap<String, String>,
}

#[derive(Debug)]
pub struct Class {
    pub archetype: Arc<Archetype>,
    /// The values that its race allows for each part of its appearance.
    pub appearance_choices: BTreeMap<String, Vec<i32>>,
    /// What each level adds to the stats, or the maximum resources, of the same names.
    pub growth: Values<f32>,
    pub items: Vec<StartingItem>,
}

#[derive(Debug)]
pub struct StartingItem {
    pub item: Arc<str>,
    pub count: u32,
    pub worn: Option<Arc<str>>,
}

/// A player's choices for a new character. Anything left out is picked at random.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CharacterOptions {
    pub class: Option<String>,
    pub appearance: Values<i32>,
}

impl Classes {
    /// Checks a player's choices, and fills in the rest. Returns the class's id and the appearance.
    pub fn resolve_options(
        &self,
        options: CharacterOptions,
        rng: &mut Rng,
    ) -> Result<(String, Values<i32>), LoginRefusal> {
        let starting_ids = &self.starting_ids;
        let class = options.class.unwrap_or_else(|| starting_ids[rng.usize(..starting_ids.len())].clone());
        if !starting_ids.contains(&class) {
            return Err(LoginRefusal::InvalidChoice(format!(
                "the class {class:?} is not one of {starting_ids:?}"
            )));
        }
        let choices = &self.all[&class].appearance_choices;
        for (part, value) in &options.appearance {
            if !choices.get(part).is_some_and(|values| values.contains(value)) {
                let problem = format!("the appearance {part:?} = {value} is not among {choices:?}");
                return Err(LoginRefusal::InvalidChoice(problem));
            }
        }
        let mut appearance = options.appearance;
        for (part, values) in choices {
            appearance.entry(part.clone()).or_insert_with(|| values[rng.usize(..values.len())]);
        }
        Ok((class, appearance))
    }

    pub fn starting_items(&self, Character { id, class, .. }: &Character) -> Vec<Move> {
        let give = |(index, StartingItem { item, count, worn }): (usize, &StartingItem)| {
            let to =
                Holder::Character { character: *id, stack: StackId::derive(id.0, index), worn: worn.clone() };
            Move::new(item.clone(), *count, Holder::Nowhere, to)
        };
        self.all[class].items.iter().enumerate().map(give).collect()
    }

    /// The class that has this id, or used to. A character whose class is gone plays as the first starting class, and
    /// keeps its own class id in the store.
    pub fn get(&self, id: &str) -> &Class {
        let id = self.renames.get(id).map_or(id, String::as_str);
        self.all.get(id).unwrap_or_else(|| &self.all[&self.starting_ids[0]])
    }

    /// The classes that a new character may have.
    pub fn starting_classes(&self) -> impl Iterator<Item = &Class> {
        self.starting_ids.iter().map(|id| &self.all[id])
    }
}
