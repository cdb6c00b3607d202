//! The API's sections. Each file declares one section's hooks, fields and methods, and implements them.

mod abilities;
mod channels;
mod combat;
mod containers;
mod data;
mod deliveries;
mod effects;
mod entities;
mod factions;
mod formulas;
mod instances;
mod items;
mod jobs;
mod messages;
mod movement;
mod npcs;
mod objects;
mod pets;
mod progression;
mod records;
mod surroundings;
mod timers;
mod windows;

use super::declaration::Section;

pub use self::records::recent_value;

/// Every section, in the order of the reference page.
pub fn all() -> Vec<Section> {
    vec![
        entities::section(),
        surroundings::section(),
        data::section(),
        items::section(),
        progression::section(),
        messages::section(),
        windows::section(),
        combat::section(),
        abilities::section(),
        effects::section(),
        formulas::section(),
        factions::section(),
        movement::section(),
        npcs::section(),
        pets::section(),
        objects::section(),
        timers::section(),
        records::section(),
        containers::section(),
        deliveries::section(),
        jobs::section(),
        channels::section(),
        instances::section(),
    ]
}
