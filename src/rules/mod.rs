//! The game's rules as pure formulas, and the types that they read: stats, levels, loot, logins, trades, and placing
//! items in a bag.
//!
//! Nothing here knows of files, zones or the store. `content` reads and checks the data that fills these types.

mod bag;
mod combat;
mod gifts;
mod items;
mod logins;
mod loot;
mod stats;
mod trades;

pub use self::bag::{Bag, has_free_place, space_in};
pub use self::combat::{CombatNames, CombatRules};
pub use self::gifts::{plan_gift, plan_take};
pub use self::items::{Consumable, Item, ItemCatalog, ItemRules};
pub use self::logins::{COMBAT_LOGIN_INTERVAL_MS, choose_start_point};
pub use self::loot::{LootDrop, roll_loot};
pub use self::stats::{DEFAULT_RANGE_M, DEFAULT_SWINGS_PER_MIN, StatRules};
pub use self::trades::plan_trade;
