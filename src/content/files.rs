//! Finds a world's tables, in TOML or CSV or both.

use std::collections::BTreeMap;

use super::checker::Checker;
use super::problem::hint;
use super::{columns, document, schema};

const NAMES: [&str; 10] = [
    "world.toml",
    "classes.toml",
    "npcs.toml",
    "npcs.csv",
    "spawns.toml",
    "spawns.csv",
    "items.toml",
    "items.csv",
    "loot.toml",
    "loot.csv",
];

/// As much of each as could be read.
pub struct Files {
    pub world: Option<schema::WorldFile>,
    pub races: Vec<schema::Race>,
    pub classes: Vec<schema::Body>,
    pub npcs: Vec<schema::Body>,
    pub spawns: Vec<schema::Spawn>,
    pub items: Vec<schema::Item>,
    pub effects: Vec<schema::Effect>,
    pub loot: Vec<schema::LootTable>,
}

impl Files {
    /// `world.toml` comes first, so the span `0..0` is its start.
    pub fn read(checker: &mut Checker<'_>) -> Self {
        let world = document::whole("world.toml", checker);
        let (races, classes) =
            document::lists("classes.toml", checker, |it| (it.take("races"), it.take("classes")));
        let (mut items, effects) =
            document::lists("items.toml", checker, |it| (it.take("items"), it.take("effects")));
        let mut npcs = document::lists("npcs.toml", checker, |it| it.take("npcs"));
        let mut spawns = document::lists("spawns.toml", checker, |it| it.take("spawns"));
        let mut loot = document::lists("loot.toml", checker, |it| it.take("loot"));
        items.extend(columns::rows("items.csv", checker));
        npcs.extend(columns::rows("npcs.csv", checker));
        spawns.extend(columns::rows("spawns.csv", checker));
        loot.extend(gather(columns::rows("loot.csv", checker)));

        for name in checker.list("").iter().filter(|name| !NAMES.contains(&name.as_str())) {
            if [".toml", ".csv", ".tsv", ".xlsx", ".ods"].iter().any(|end| name.to_lowercase().ends_with(end))
            {
                checker.warn_in(name, format!("this file is not read{}", hint(name, NAMES)));
            }
        }
        Self { world, races, classes, npcs, spawns, items, effects, loot }
    }
}

/// The rows that have one id are one table.
fn gather(rows: Vec<schema::LootRow>) -> impl Iterator<Item = schema::LootTable> {
    let mut tables = BTreeMap::new();
    for schema::LootRow { id, item, percent, count, max_count } in rows {
        let table = tables.entry(id.get_ref().clone()).or_insert(schema::LootTable { id, drops: Vec::new() });
        table.drops.push(schema::Drop { item, percent, count, max_count });
    }
    tables.into_values()
}
