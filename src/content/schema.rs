//! World files as they are written. `docs/worlds.md` describes each key.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};
use serde::Deserialize;
use toml::Spanned;

use super::settings::Settings;
use crate::model::Values;

pub type Id = Spanned<String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WorldFile {
    pub name: String,
    pub welcome: Option<Spanned<String>>,
    pub settings: Option<Spanned<Settings>>,
    pub start: Spanned<Start>,
    pub maps: Vec<Spanned<Map>>,
    #[serde(default)]
    pub warps: Vec<Spanned<Warp>>,
    #[serde(default)]
    pub threads: Vec<Spanned<Thread>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Start {
    pub map: Id,
    pub area: [Vec2; 2],
    pub classes: Option<Vec<Id>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Map {
    pub id: Id,
    pub flat: Option<Vec2>,
    pub grid: Option<String>,
    pub cell_m: Option<f32>,
    pub geodata: Option<Vec<GeodataFile>>,
    pub max_step_m: Option<f32>,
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
    pub message: Option<Spanned<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Thread {
    pub map: Id,
    pub from: [i32; 2],
    pub to: Option<[i32; 2]>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClassesFile {
    #[serde(default)]
    pub races: Vec<Race>,
    pub classes: Vec<Body>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Race {
    pub id: Id,
    #[serde(default)]
    pub appearance: BTreeMap<String, Vec<i32>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NpcsFile {
    #[serde(default)]
    pub npcs: Vec<Body>,
}

/// A class or an NPC template. serde cannot both flatten shared keys and refuse unknown ones, so one
/// type reads both, and the keys that only NPCs have are refused on a class afterwards.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Body {
    pub id: Id,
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
    pub walk_speed_mps: Option<f32>,
    pub patrol_m: Option<f32>,
    pub rest_s: Option<f32>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SpawnsFile {
    #[serde(default)]
    pub spawns: Vec<Spawn>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spawn {
    pub id: Id,
    pub npc: Id,
    pub map: Id,
    pub at: Vec2,
    #[serde(default)]
    pub y: f32,
    #[serde(default)]
    pub heading: f32,
    pub count: Option<u32>,
    #[serde(default)]
    pub spread_m: f32,
}
