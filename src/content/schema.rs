//! World files as they are written. `docs/reference.md` describes each key.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};
use serde::Deserialize;
use serde_json::Value;
use toml::Spanned;

use super::access::{AccountRules, Limits};
use super::placement::PlacementRules;
use super::settings::Settings;
use crate::model::{AbilityKind, Aggression, Button, TargetFilter, Values};
use crate::rules::{Audience, CombatRules, ItemRules};

pub type Id = Spanned<String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WorldFile {
    pub id: Option<Id>,
    pub name: Spanned<String>,
    pub welcome: Option<Spanned<String>>,
    pub language: Option<Spanned<String>>,
    pub settings: Option<Spanned<Settings>>,
    pub limits: Option<Spanned<Limits>>,
    pub placement: Option<Spanned<PlacementRules>>,
    pub accounts: Option<Spanned<AccountRules>>,
    pub zelands: Option<Spanned<ZelandsSettings>>,
    pub combat: Option<Spanned<CombatRules>>,
    pub items: Option<Spanned<ItemRules>>,
    #[serde(default)]
    pub origins: Vec<Spanned<String>>,
    pub start: Option<Spanned<Start>>,
    pub maps: Vec<Spanned<Map>>,
    #[serde(default)]
    pub warps: Vec<Spanned<Warp>>,
    #[serde(default)]
    pub zones: Vec<Spanned<ZoneRange>>,
    #[serde(default)]
    pub safe_areas: Vec<Spanned<SafeArea>>,
    #[serde(default)]
    pub areas: Vec<Spanned<Area>>,
    #[serde(default)]
    pub properties: Vec<Property>,
    #[serde(default)]
    pub tables: Vec<Table>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Table {
    pub id: Id,
    #[serde(default)]
    pub indexes: Values<Vec<String>>,
    pub replicated: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Property {
    pub id: Id,
    pub audience: Audience,
    pub stored: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Faction {
    pub id: Id,
    #[serde(default)]
    pub hostile_to: Vec<Id>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Object {
    pub id: Id,
    #[serde(default)]
    pub was: Vec<Id>,
    pub name: Option<String>,
    #[serde(default)]
    pub title: String,
    pub radius_m: Option<f32>,
    pub height_m: Option<f32>,
    pub size_m: Option<Vec2>,
    #[serde(default)]
    pub blocking: bool,
    #[serde(default)]
    pub appearance: Values<i32>,
    #[serde(default)]
    pub properties: Values<Value>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ZelandsSettings {
    pub class: Option<Id>,
    pub pixels_per_m: Option<f32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SafeArea {
    pub map: Id,
    pub area: [Vec2; 2],
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Area {
    pub id: Id,
    pub map: Id,
    pub area: [Vec2; 2],
    #[serde(default)]
    pub pvp: bool,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Start {
    pub map: Option<Id>,
    pub area: Option<[Vec2; 2]>,
    pub classes: Option<Vec<Id>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Map {
    pub id: Id,
    #[serde(default)]
    pub was: Vec<Id>,
    pub tiled: Option<String>,
    pub collision_layer: Option<String>,
    pub flat: Option<Vec2>,
    pub grid: Option<String>,
    pub cell_m: Option<f32>,
    pub geodata: Option<Vec<GeodataFile>>,
    pub max_step_m: Option<f32>,
    #[serde(default)]
    pub instanced: bool,
    #[serde(default)]
    pub persistent: bool,
    pub empty_s: Option<u32>,
    pub exit: Option<Spanned<Exit>>,
    pub overflow_at: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exit {
    pub map: Id,
    pub at: Vec2,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GeodataFile {
    pub file: String,
    pub origin: Vec3,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Warp {
    pub map: Id,
    pub area: [Vec2; 2],
    pub to_map: Id,
    pub to: Vec2,
    pub instance: Option<Spanned<String>>,
    pub message: Option<Spanned<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ZoneRange {
    pub map: Id,
    pub from: Option<[i32; 2]>,
    pub to: Option<[i32; 2]>,
    pub thread: Option<String>,
    pub node: Option<String>,
    pub soft_cap: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Race {
    pub id: Id,
    #[serde(default)]
    pub appearance: BTreeMap<String, Vec<i32>>,
}

/// A class or an NPC template. serde cannot both flatten shared keys and refuse unknown ones, so one
/// type reads both, and the keys of one are refused on the other afterwards.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClassOrNpc {
    pub id: Id,
    #[serde(default)]
    pub was: Vec<Id>,
    pub name: Option<String>,
    #[serde(default)]
    pub title: String,
    pub race: Option<Id>,
    pub level: Option<u32>,
    pub run_speed_mps: Option<f32>,
    pub radius_m: Option<f32>,
    pub height_m: Option<f32>,
    #[serde(default)]
    pub resources: Values<u32>,
    #[serde(default)]
    pub stats: Values<f32>,
    #[serde(default)]
    pub appearance: Values<i32>,
    #[serde(default)]
    pub gear: Values<i32>,

    #[serde(default)]
    pub abilities: Vec<Id>,
    #[serde(default)]
    pub properties: Values<Value>,
    pub faction: Option<String>,

    pub growth: Option<Values<f32>>,
    pub items: Option<Vec<StartingItem>>,

    pub walk_speed_mps: Option<f32>,
    pub patrol_m: Option<f32>,
    pub rest_s: Option<f32>,
    pub temper: Option<Aggression>,
    pub notice_m: Option<f32>,
    pub call_m: Option<f32>,
    pub weapon: Option<Id>,
    pub experience: Option<u32>,
    pub loot: Option<Id>,
}

impl ClassOrNpc {
    /// The keys given that only a class has.
    pub fn class_only_keys(&self) -> impl Iterator<Item = &'static str> {
        present_keys([("growth", self.growth.is_some()), ("items", self.items.is_some())])
    }

    /// The keys given that only an NPC has.
    pub fn npc_only_keys(&self) -> impl Iterator<Item = &'static str> {
        present_keys([
            ("walk_speed_mps", self.walk_speed_mps.is_some()),
            ("patrol_m", self.patrol_m.is_some()),
            ("rest_s", self.rest_s.is_some()),
            ("temper", self.temper.is_some()),
            ("notice_m", self.notice_m.is_some()),
            ("call_m", self.call_m.is_some()),
            ("weapon", self.weapon.is_some()),
            ("experience", self.experience.is_some()),
            ("loot", self.loot.is_some()),
        ])
    }
}

fn present_keys<const N: usize>(keys: [(&'static str, bool); N]) -> impl Iterator<Item = &'static str> {
    keys.into_iter().filter_map(|(key, is_given)| is_given.then_some(key))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StartingItem {
    pub item: Id,
    pub count: Option<u32>,
    #[serde(default)]
    pub worn: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spawn {
    pub id: Id,
    pub npc: Option<Id>,
    pub object: Option<Id>,
    pub map: Id,
    pub at: Vec2,
    #[serde(default)]
    pub y: f32,
    #[serde(default)]
    pub heading: f32,
    pub count: Option<u32>,
    #[serde(default)]
    pub spread_m: f32,
    pub respawn_s: Option<f32>,
    pub group: Option<Id>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Item {
    pub id: Id,
    #[serde(default)]
    pub was: Vec<Id>,
    pub name: Option<String>,
    pub stack: Option<u32>,
    pub slot: Option<Id>,
    #[serde(default)]
    pub model: i32,
    #[serde(default)]
    pub stats: Values<f32>,
    pub primary: Option<Spanned<ItemAction>>,
    pub secondary: Option<Spanned<ItemAction>>,
    pub tertiary: Option<Spanned<ItemAction>>,
    #[serde(default)]
    pub buttons: Buttons,
    #[serde(default)]
    pub abilities: Vec<Id>,
    pub r#use: Option<ItemUse>,
}

impl Item {
    pub fn actions(&self) -> [Option<&Spanned<ItemAction>>; 3] {
        [&self.primary, &self.secondary, &self.tertiary].map(Option::as_ref)
    }
}

/// The abilities of `abilities.toml` that an item gives its wearer's buttons.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Buttons {
    pub primary: Option<Id>,
    pub secondary: Option<Id>,
    pub tertiary: Option<Id>,
}

impl Buttons {
    pub fn ids(&self) -> [Option<&Id>; 3] {
        [&self.primary, &self.secondary, &self.tertiary].map(Option::as_ref)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ability {
    pub id: Id,
    pub name: Option<String>,
    #[serde(default)]
    pub description: String,
    pub level: Option<u32>,
    pub kind: AbilityKind,
    pub affects: Option<TargetFilter>,
    #[serde(default)]
    pub magical: bool,
    pub power: Option<f32>,
    pub range_m: Option<f32>,
    pub radius_m: Option<f32>,
    pub angle_deg: Option<f32>,
    pub cast_s: Option<f32>,
    pub swings: Option<f32>,
    #[serde(default)]
    pub cooldown_s: f32,
    pub cooldown_group: Option<String>,
    #[serde(default)]
    pub cost: Values<u32>,
    pub ammo: Option<Id>,
    pub clip: Option<u32>,
    pub knockback_m: Option<f32>,
    pub effect: Option<Id>,
}

/// An ability that is written in an item's entry, under the name of a button.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ItemAction {
    pub kind: AbilityKind,
    #[serde(default)]
    pub magical: bool,
    pub power: Option<f32>,
    pub range_m: Option<f32>,
    pub radius_m: Option<f32>,
    pub swings: Option<f32>,
    #[serde(default)]
    pub cooldown_s: f32,
    #[serde(default)]
    pub cost: Values<u32>,
    pub ammo: Option<Id>,
    pub clip: Option<u32>,
    pub knockback_m: Option<f32>,
    pub effect: Option<Id>,
}

impl ItemAction {
    /// The entry that the action would be in `abilities.toml`.
    pub fn into_ability(self, id: Id, button: Button) -> Ability {
        let Self {
            kind,
            magical,
            power,
            range_m,
            radius_m,
            swings,
            cooldown_s,
            cost,
            ammo,
            clip,
            knockback_m,
            effect,
        } = self;
        Ability {
            id,
            name: None,
            description: String::new(),
            level: None,
            kind,
            affects: None,
            magical,
            power,
            range_m,
            radius_m,
            angle_deg: None,
            cast_s: None,
            swings,
            cooldown_s,
            cooldown_group: Some(button.name().into()),
            cost,
            ammo,
            clip,
            knockback_m,
            effect,
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ItemUse {
    #[serde(default)]
    pub restores: Values<u32>,
    pub effect: Option<Id>,
    #[serde(default)]
    pub cooldown_s: f32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Effect {
    pub id: Id,
    pub name: Option<String>,
    pub duration_s: f32,
    pub tick_s: Option<f32>,
    pub max_stacks: Option<u32>,
    #[serde(default)]
    pub persistent: bool,
    pub harmful: Option<bool>,
    #[serde(default)]
    pub stats: Values<f32>,
    pub speed: Option<f32>,
    #[serde(default)]
    pub stuns: bool,
    #[serde(default)]
    pub damage: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LootTable {
    pub id: Id,
    pub drops: Vec<LootDrop>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LootDrop {
    pub item: Id,
    pub percent: Option<f32>,
    pub count: Option<u32>,
    pub max_count: Option<u32>,
}

/// A line of `loot.csv`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LootRow {
    pub id: Id,
    pub item: Id,
    pub percent: Option<f32>,
    pub count: Option<u32>,
    pub max_count: Option<u32>,
}
