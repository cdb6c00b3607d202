//! The game's rules as pure formulas, and the types that they read: stats, levels, loot, and placing items in a bag.
//!
//! Nothing here knows of files, zones or the store. `content` reads and checks the data that fills these types.

mod bag;
mod builds;
mod combat;
mod gifts;
mod items;
mod loot;

pub use self::bag::Bag;
pub use self::builds::{BuildRules, DEFAULT_RANGE_M, DEFAULT_SWINGS_PER_MIN};
pub use self::combat::{CombatRules, Names};
pub use self::gifts::{plan_gift, plan_take};
pub use self::items::{Consumable, Item, ItemCatalog, ItemRules};
pub use self::loot::{LootDrop, roll_loot};
