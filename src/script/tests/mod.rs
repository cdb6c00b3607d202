//! Tests of scripting that need no zone.

mod api;
mod runner;
mod sandbox;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::{Host, Scripts, Surroundings, WorldData, compile};
use crate::model::{InstanceRules, NpcTemplate, ObjectTemplate, TableDefinitions};
use crate::rules::{AbilityCatalog, CombatRules, Factions, ItemCatalog, PropertyRules, Translations};

const NOW_MS: u64 = 1_700_000_000_250;

fn compile_scripts(files: &[(&str, &str)]) -> Scripts {
    let module = |(name, source): &(&str, &str)| (format!("scripts/{name}"), compile(name, source).unwrap());
    Scripts::new(files.iter().map(module).collect())
}

/// A host that is not a zone. It has a clock and a world with one script, and no entities, terrain or ticks.
#[derive(Clone)]
struct FakeHost(Rc<FakeWorld>);

#[derive(Default)]
struct FakeWorld {
    scripts: Scripts,
    combat: CombatRules,
    item_catalog: ItemCatalog,
    item_renames: BTreeMap<String, String>,
    ids: BTreeSet<String>,
    object_templates: BTreeMap<String, ObjectTemplate>,
    abilities: AbilityCatalog,
    factions: Factions,
    properties: PropertyRules,
    translations: Translations,
    tables: TableDefinitions,
    instances: InstanceRules,
    npc_templates: BTreeMap<String, NpcTemplate>,
}

impl FakeHost {
    /// The script has `on` in scope, and starts on line 1.
    fn new(script: &str) -> Self {
        let scripts = compile_scripts(&[("a.luau", &format!("local on = require('./marchland') {script}"))]);
        Self(Rc::new(FakeWorld { scripts, ..FakeWorld::default() }))
    }
}

impl Host for FakeHost {
    fn now_ms(&self) -> u64 {
        NOW_MS
    }

    fn world(&self) -> WorldData<'_> {
        let world = &*self.0;
        WorldData {
            scripts: &world.scripts,
            combat: &world.combat,
            item_catalog: &world.item_catalog,
            item_renames: &world.item_renames,
            class_ids: &world.ids,
            bag_size: 24,
            tables: &world.tables,
            spawn_groups: &world.ids,
            instances: &world.instances,
            npc_templates: &world.npc_templates,
            object_templates: &world.object_templates,
            abilities: &world.abilities,
            factions: &world.factions,
            properties: &world.properties,
            translations: &world.translations,
        }
    }

    fn surroundings(&self) -> Option<&dyn Surroundings> {
        None
    }
}
