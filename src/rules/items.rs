//! Item templates, and the settings for bags, trades and items on the ground.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;

use super::loot::LootDrop;
use crate::model::{Ability, Cooldowns, Effect, Values};

/// A world's item templates, effects and loot tables, each by id.
#[derive(Debug, Default)]
pub struct ItemCatalog {
    pub items: BTreeMap<Arc<str>, Item>,
    pub effects: BTreeMap<Arc<str>, Arc<Effect>>,
    pub loot: BTreeMap<String, Vec<LootDrop>>,
}

/// An item template.
#[derive(Debug)]
pub struct Item {
    pub id: Arc<str>,
    pub name: Arc<str>,
    /// The largest count of one stack.
    pub max_stack: u32,
    pub slot: Option<Arc<str>>,
    /// The model that clients show when the item is worn or on the ground.
    pub model: i32,
    /// Bonuses to the wearer's stats, or maximum resources, of the same names.
    pub stats: Values<f32>,
    /// The ability that the item gives for each button.
    pub buttons: [Option<Arc<Ability>>; 3],
    /// The ids of the other abilities that the item gives its wearer.
    pub abilities: Vec<Arc<str>>,
    pub consumable: Option<Consumable>,
}

/// What using an item does.
#[derive(Debug)]
pub struct Consumable {
    pub restores: Values<u32>,
    pub effect: Option<Arc<Effect>>,
    pub cooldown_ms: u64,
}

impl ItemCatalog {
    /// The longest cooldown that any item starts in a group.
    pub fn longest_cooldown_ms(&self, group: &str) -> u64 {
        let abilities = self.items.values().flat_map(|item| item.buttons.iter().flatten());
        let of_abilities = abilities.filter(|it| *it.cooldown_group == *group).map(|it| it.cooldown_ms);
        let consumables = self.items.values().filter_map(|item| item.consumable.as_ref());
        let of_consumables = consumables.filter(|_| group == Cooldowns::CONSUMABLES).map(|it| it.cooldown_ms);
        of_abilities.chain(of_consumables).max().unwrap_or(0)
    }
}

/// The `[items]` table of `world.toml`.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ItemRules {
    /// The gear slots. If two worn items have an ability for the same button, the earlier slot wins.
    pub slots: Vec<String>,
    pub bag_size: usize,
    pub reach_m: f32,
    pub trade_m: f32,
    pub ground_s: f32,
    pub claim_s: f32,
    pub cool_off_s: f32,
    pub ledger_lines: u64,
}

impl Default for ItemRules {
    fn default() -> Self {
        Self {
            slots: ["right_hand", "left_hand", "head", "chest", "legs", "gloves", "feet"]
                .map(Into::into)
                .into(),
            bag_size: 24,
            reach_m: 3.0,
            trade_m: 10.0,
            ground_s: 120.0,
            claim_s: 30.0,
            cool_off_s: 3.0,
            ledger_lines: 100_000,
        }
    }
}
