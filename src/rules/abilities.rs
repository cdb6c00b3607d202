//! The abilities that a world defines, and which of them an entity has.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::model::{Ability, AbilityChoice, DerivedStats};

/// The entries of `abilities.toml`, by id.
#[derive(Debug, Default)]
pub struct AbilityCatalog(pub BTreeMap<Arc<str>, AbilityTemplate>);

#[derive(Debug)]
pub struct AbilityTemplate {
    pub ability: Arc<Ability>,
    pub name: Arc<str>,
    pub description: Arc<str>,
    /// The level from which a class that lists the ability has it.
    pub level: u32,
}

impl AbilityCatalog {
    pub fn get(&self, id: &str) -> Option<&Arc<Ability>> {
        self.0.get(id).map(|template| &template.ability)
    }

    /// The abilities that an entity has apart from its buttons, in the order in which it got them.
    pub fn known<'a>(&'a self, stats: &'a DerivedStats) -> impl Iterator<Item = &'a Arc<Ability>> {
        stats.abilities.iter().filter_map(|id| self.get(id))
    }

    /// The ability that a request names; `None` if the entity with `stats` does not have it.
    pub fn resolve(&self, choice: &AbilityChoice, stats: &DerivedStats) -> Option<Arc<Ability>> {
        match choice {
            AbilityChoice::Button(button) => stats.buttons[*button as usize].clone(),
            AbilityChoice::Id(id) => {
                stats.buttons.iter().flatten().chain(self.known(stats)).find(|it| it.id == *id).cloned()
            }
            AbilityChoice::ServerChosen(ability) => Some(ability.clone()),
        }
    }
}
