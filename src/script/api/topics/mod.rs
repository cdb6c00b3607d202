//! The API's topics. Each file declares one topic's hooks, fields and methods, and implements them.

mod combat;
mod data;
mod entities;
mod items;
mod messages;
mod movement;
mod npcs;
mod timers;

use super::declaration::Topic;

/// Every topic, in the order of the reference page.
pub fn all() -> Vec<Topic> {
    vec![
        entities::topic(),
        data::topic(),
        items::topic(),
        messages::topic(),
        combat::topic(),
        movement::topic(),
        npcs::topic(),
        timers::topic(),
    ]
}
