//! The API's topics. Each file declares one topic's hooks, fields and methods, and implements them.

mod abilities;
mod combat;
mod data;
mod effects;
mod entities;
mod factions;
mod formulas;
mod items;
mod messages;
mod movement;
mod npcs;
mod objects;
mod pets;
mod progression;
mod surroundings;
mod timers;
mod windows;

use super::declaration::Topic;

/// Every topic, in the order of the reference page.
pub fn all() -> Vec<Topic> {
    vec![
        entities::topic(),
        surroundings::topic(),
        data::topic(),
        items::topic(),
        progression::topic(),
        messages::topic(),
        windows::topic(),
        combat::topic(),
        abilities::topic(),
        effects::topic(),
        formulas::topic(),
        factions::topic(),
        movement::topic(),
        npcs::topic(),
        pets::topic(),
        objects::topic(),
        timers::topic(),
    ]
}
