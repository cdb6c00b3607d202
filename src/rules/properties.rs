//! Properties: the script data that clients see.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::model::{Archetype, Json, PrivateState, Properties, ScriptData};

/// The `[[properties]]` of `world.toml`, by id.
#[derive(Debug, Default)]
pub struct PropertyRules(pub BTreeMap<String, Property>);

#[derive(Clone, Copy, Debug)]
pub struct Property {
    pub audience: Audience,
    /// Whether a player's value is in its inventory. Otherwise it lasts until the player logs out.
    pub is_stored: bool,
}

/// Whose clients are sent a property.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Audience {
    Everyone,
    Owner,
}

impl PropertyRules {
    /// Whether `key` is a property that a player keeps outside its inventory.
    pub fn is_unstored(&self, key: &str) -> bool {
        self.0.get(key).is_some_and(|property| !property.is_stored)
    }

    /// The properties that everyone sees of an NPC or an object.
    pub fn public(&self, archetype: &Archetype, data: &ScriptData) -> Properties {
        self.collect(Audience::Everyone, archetype, |id| data.get(id))
    }

    /// A player's properties for one audience.
    pub fn of_player(&self, audience: Audience, class: &Archetype, state: &PrivateState) -> Properties {
        self.collect(audience, class, |id| self.player_data(id, state).get(id))
    }

    /// The part of a player's state that holds the script data `key`.
    pub fn player_data<'a>(&self, key: &str, state: &'a PrivateState) -> &'a ScriptData {
        if self.is_unstored(key) {
            &state.combat.script_state.script_data
        } else {
            &state.inventory.script_data
        }
    }

    fn collect<'a>(
        &self,
        audience: Audience,
        archetype: &'a Archetype,
        value_of: impl Fn(&str) -> Option<&'a Json>,
    ) -> Properties {
        let ids = self.0.iter().filter(|(_, property)| property.audience == audience).map(|(id, _)| id);
        ids.filter_map(|id| Some((id.clone(), value_of(id).or(archetype.properties.get(id))?.clone())))
            .collect()
    }
}
