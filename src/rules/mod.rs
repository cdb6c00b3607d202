//! The game's rules as pure formulas, and the types that they read: stats, levels, abilities, factions, loot,
//! logins, trades, properties, translations, and placing items in a bag.
//!
//! Nothing here knows of files, zones or the store. `content` reads and checks the data that fills these types.

mod abilities;
mod bag;
mod combat;
mod factions;
mod gifts;
mod items;
mod logins;
mod loot;
mod properties;
mod stats;
mod trades;
mod translations;

pub use self::abilities::{AbilityCatalog, AbilityTemplate};
pub use self::bag::{Bag, has_free_place, space_in};
pub use self::combat::{CombatNames, CombatRules};
pub use self::factions::Factions;
pub use self::gifts::{plan_gift, plan_take};
pub use self::items::{Consumable, Item, ItemCatalog, ItemRules};
pub use self::logins::{COMBAT_LOGIN_INTERVAL_MS, choose_start_point};
pub use self::loot::{LootDrop, roll_loot};
pub use self::properties::{Audience, Property, PropertyRules};
pub use self::stats::{DEFAULT_RANGE_M, DEFAULT_SWINGS_PER_MIN, StatRules};
pub use self::trades::plan_trade;
pub use self::translations::{LanguageIndex, Locale, Translations, Translator, message_id};
