//! Creates characters from the world's classes, races and start areas, and places saved characters.

use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;
use glam::{Vec2, Vec3};

use super::world::World;
use crate::model::{
    Archetype, Character, CharacterId, Holder, LoginRefusal, MapId, Move, Name, Place, Rect, SavedState,
    StackId, Values,
};
use crate::nav::Terrain;

/// How far a saved character is moved to get it out of a wall that has since been built.
const RESCUE_RADIUS_M: f32 = 16.0;

#[derive(Debug)]
pub struct Class {
    pub archetype: Arc<Archetype>,
    /// The values that its race allows for each part of its appearance.
    pub choices: BTreeMap<String, Vec<i32>>,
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

/// Where new characters appear, and which classes they may have.
#[derive(Debug)]
pub struct Start {
    /// The start areas; never empty.
    pub spots: Vec<StartArea>,
    /// The ids of the classes open to new characters; never empty.
    pub classes: Vec<String>,
}

#[derive(Clone, Copy, Debug)]
pub struct StartArea {
    pub map: MapId,
    pub area: Rect,
    /// A point of the area that is known to be walkable.
    pub anchor: Vec3,
}

/// A player's choices for a new character. Anything left out is picked at random.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CharacterOptions {
    pub class: Option<String>,
    pub appearance: Values<i32>,
}

impl World {
    pub fn new_character(
        &self,
        id: CharacterId,
        name: Name,
        options: CharacterOptions,
        rng: &mut Rng,
    ) -> Result<Character, LoginRefusal> {
        let open = &self.start.classes;
        let class = options.class.unwrap_or_else(|| open[rng.usize(..open.len())].clone());
        if !open.contains(&class) {
            return Err(LoginRefusal::InvalidChoice(format!("the class {class:?} is not one of {open:?}")));
        }
        let choices = &self.classes[&class].choices;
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
        let Place { map, position } = self.start_place(rng);
        Ok(Character { id, name, class, appearance, saved_state: self.saved_state(map, position, 0.0) })
    }

    /// Where a new character appears, or a dead one respawns.
    pub fn start_place(&self, rng: &mut Rng) -> Place {
        let StartArea { map, area, anchor } = self.start.spots[rng.usize(..self.start.spots.len())];
        Place { map, position: random_ground(&self.map(map).terrain, area, rng).unwrap_or(anchor) }
    }

    pub fn starting_items(&self, Character { id, class, .. }: &Character) -> Vec<Move> {
        let give = |(index, StartingItem { item, count, worn }): (usize, &StartingItem)| {
            let to =
                Holder::Character { character: *id, stack: StackId::derive(id.0, index), worn: worn.clone() };
            Move { item: item.clone(), count: *count, from: Holder::Nowhere, to }
        };
        self.classes[class].items.iter().enumerate().map(give).collect()
    }

    /// The class that has this id, or used to. A character whose class is gone plays as the first starting class, and
    /// keeps its own class id in the store.
    pub fn class_of(&self, id: &str) -> &Class {
        let id = self.renames.classes.get(id).map_or(id, String::as_str);
        self.classes.get(id).unwrap_or_else(|| &self.classes[&self.start.classes[0]])
    }

    /// Where a saved character comes back: where it was, on ground close by, or else at the start.
    pub fn place_of(&self, saved_state: &SavedState) -> Place {
        let saved = self.map_named(&saved_state.map).and_then(|map| {
            let position = self.map(map).terrain.ground_near(saved_state.position, RESCUE_RADIUS_M)?;
            Some(Place { map, position })
        });
        saved.unwrap_or(Place { map: self.start_map(), position: self.start.spots[0].anchor })
    }

    /// Returns `place` if it has ground, or else ground close by, or else the start.
    pub fn rescue(&self, place: Place) -> Place {
        self.place_of(&self.saved_state(place.map, place.position, 0.0))
    }

    pub fn start_classes(&self) -> impl Iterator<Item = &Archetype> {
        self.start.classes.iter().map(|id| &*self.classes[id].archetype)
    }

    /// The values that a class's race allows for each part of its appearance.
    pub fn choices(&self, class: &str) -> &BTreeMap<String, Vec<i32>> {
        &self.class_of(class).choices
    }

    pub fn start_map(&self) -> MapId {
        self.start.spots[0].map
    }
}

/// A random point on the highest ground of `area`, if a few tries find one.
pub fn random_ground(terrain: &Terrain, area: Rect, rng: &mut Rng) -> Option<Vec3> {
    (0..64).find_map(|_| {
        let point = area.min + (area.max - area.min) * Vec2::new(rng.f32(), rng.f32());
        terrain.summit(point).map(|summit| Vec3::new(point.x, summit.y, point.y))
    })
}
