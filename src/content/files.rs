//! Finds a world's tables, in TOML or CSV or both.

use std::collections::BTreeMap;

use super::checker::Checker;
use super::{csv_reader, schema, toml_reader};
use crate::spelling::did_you_mean;

const KNOWN_FILE_NAMES: [&str; 13] = [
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
    "abilities.toml",
    "abilities.csv",
    "objects.toml",
];

/// The entries of a world's files, as far as they could be read.
#[derive(Default)]
pub struct ParsedFiles {
    pub world: Option<schema::WorldFile>,
    pub races: Vec<schema::Race>,
    pub classes: Vec<schema::ClassOrNpc>,
    pub npcs: Vec<schema::ClassOrNpc>,
    pub spawns: Vec<schema::Spawn>,
    pub items: Vec<schema::Item>,
    pub effects: Vec<schema::Effect>,
    pub loot: Vec<schema::LootTable>,
    pub abilities: Vec<schema::Ability>,
    pub factions: Vec<schema::Faction>,
    pub objects: Vec<schema::Object>,
}

impl ParsedFiles {
    /// Reads every table. `world.toml` is read first, so the span `0..0` is its start.
    pub fn read(checker: &mut Checker<'_>) -> Self {
        let mut files =
            Self { world: toml_reader::read_single_entry("world.toml", checker), ..Self::default() };
        toml_reader::read_lists("classes.toml", checker, |lists| {
            lists.take("races", &mut files.races);
            lists.take("classes", &mut files.classes);
        });
        toml_reader::read_lists("items.toml", checker, |lists| {
            lists.take("items", &mut files.items);
            lists.take("effects", &mut files.effects);
        });
        toml_reader::read_lists("npcs.toml", checker, |lists| {
            lists.take("npcs", &mut files.npcs);
            lists.take("factions", &mut files.factions);
        });
        toml_reader::read_lists("abilities.toml", checker, |lists| {
            lists.take("abilities", &mut files.abilities);
            lists.take("effects", &mut files.effects);
        });
        toml_reader::read_lists("objects.toml", checker, |lists| lists.take("objects", &mut files.objects));
        toml_reader::read_lists("spawns.toml", checker, |lists| lists.take("spawns", &mut files.spawns));
        toml_reader::read_lists("loot.toml", checker, |lists| lists.take("loot", &mut files.loot));
        files.items.append(&mut csv_reader::read_entries("items.csv", checker));
        files.abilities.append(&mut csv_reader::read_entries("abilities.csv", checker));
        files.npcs.append(&mut csv_reader::read_entries("npcs.csv", checker));
        files.spawns.append(&mut csv_reader::read_entries("spawns.csv", checker));
        files.loot.extend(group_loot_rows(csv_reader::read_entries("loot.csv", checker)));

        for name in checker.list_folder("").iter().filter(|name| !KNOWN_FILE_NAMES.contains(&name.as_str())) {
            if [".toml", ".csv", ".tsv", ".xlsx", ".ods"].iter().any(|end| name.to_lowercase().ends_with(end))
            {
                checker.warn_in_file(
                    name,
                    format!("this file is not read{}", did_you_mean(name, KNOWN_FILE_NAMES)),
                );
            } else if name != "locales" && name.to_lowercase().trim_end_matches('s') == "locale" {
                checker.warn_in_file(name, "this folder is not read; did you mean `locales`?");
            }
        }
        files
    }
}

/// Groups the rows of `loot.csv` into one loot table for each id.
fn group_loot_rows(rows: Vec<schema::LootRow>) -> impl Iterator<Item = schema::LootTable> {
    let mut tables = BTreeMap::new();
    for schema::LootRow { id, item, percent, count, max_count } in rows {
        let table = tables.entry(id.get_ref().clone()).or_insert(schema::LootTable { id, drops: Vec::new() });
        table.drops.push(schema::LootDrop { item, percent, count, max_count });
    }
    tables.into_values()
}
