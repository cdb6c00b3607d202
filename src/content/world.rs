//! A checked world, as the parts that it is made of.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use fastrand::Rng;
use glam::Vec3;

use super::access::{AccountRules, Limits};
use super::classes::{CharacterOptions, Classes};
use super::manifest::Fingerprints;
use super::map::Maps;
use super::placement::PlacementRules;
use super::renames::Renames;
use super::settings::Settings;
use super::start::StartAreas;
use super::tiled::ImageFiles;
use super::zone_grid::ZoneGrid;
use super::zone_settings::ZoneSettings;
use crate::model::{
    ActiveEffect, Archetype, Character, CharacterId, DerivedStats, InstanceRules, Inventory, LoginRefusal,
    Move, Name, NpcTemplate, ObjectTemplate, Place, Rect, SavedState, SharedStateRules, Space, StackData,
    StackId, StartPoint, TemplateKind, Text, WorldRules, ZoneId,
};
use crate::rules::{
    AbilityCatalog, Bag, CombatRules, Factions, ItemCatalog, ItemRules, PropertyRules, StatRules,
    Translations, choose_start_point, plan_gift,
};
use crate::script::{Scripts, WorldData};

/// How far a saved character is moved to get it out of a wall that has since been built.
const GROUND_SEARCH_RADIUS_M: f32 = 16.0;

/// A world's checked, immutable data: one content version of its settings, maps, templates and scripts.
#[derive(Debug)]
pub struct World {
    /// The number of reloads that led to this version.
    pub content_version: u32,
    /// The world's directory, or `None` for the built-in demo.
    pub directory: Option<PathBuf>,
    pub file_fingerprints: Fingerprints,
    /// The `id` of `world.toml`, if it has one. See [`World::identity`].
    pub id: Option<String>,
    pub name: String,
    /// The message shown on screen to each player who enters.
    pub welcome: Option<Text>,
    /// The other sites whose pages may connect.
    pub allowed_origins: Vec<String>,
    pub settings: Settings,
    pub limits: Limits,
    pub accounts: AccountRules,
    pub zelands: ZelandsRules,
    pub combat: CombatRules,
    pub item_rules: ItemRules,
    pub item_catalog: ItemCatalog,
    pub class_ids: BTreeSet<String>,
    pub npc_ids: BTreeSet<String>,
    /// The NPC templates by id. The loader fills this after the scripts, which it checks against `npc_ids`.
    pub npc_templates: BTreeMap<String, NpcTemplate>,
    pub object_templates: BTreeMap<String, ObjectTemplate>,
    /// The ground that each zone's objects block until the zone has learned their state.
    pub default_obstacles: BTreeMap<ZoneId, Vec<Rect>>,
    pub abilities: AbilityCatalog,
    pub factions: Factions,
    pub properties: PropertyRules,
    pub translations: Translations,
    pub renames: Renames,
    pub scripts: Scripts,
    pub shared_state: SharedStateRules,
    /// The groups that the spawns of the files are in.
    pub spawn_groups: BTreeSet<String>,
    pub maps: Maps,
    /// The images that the maps show.
    pub(super) images: ImageFiles,
    pub zones: ZoneGrid,
    pub zone_settings: ZoneSettings,
    pub placement: PlacementRules,
    pub instances: InstanceRules,
    pub classes: Classes,
    pub start_areas: StartAreas,
}

/// Settings for Zelands clients, which choose no class and measure in pixels.
#[derive(Debug)]
pub struct ZelandsRules {
    pub class: String,
    pub pixels_per_m: f32,
}

impl World {
    /// The key that ties stored data to this world: its `id`, or else its name.
    pub fn identity(&self) -> &str {
        self.id.as_deref().unwrap_or(&self.name)
    }

    /// The folder of the world's own files for the HTTP port. The folder need not exist.
    pub fn web_directory(&self) -> Option<PathBuf> {
        self.directory.as_ref().map(|directory| directory.join("web"))
    }

    /// The zone that holds a stored position, if the world still has a zone there.
    pub fn locate(&self, map: &str, position: Vec3) -> Option<ZoneId> {
        let zone = self.zones.at(Place::on(self.maps.find_following_renames(map)?, position));
        self.zones.all().contains(&zone).then_some(zone)
    }

    /// Makes a character of a player's choosing, at a random start place.
    pub fn new_character(
        &self,
        id: CharacterId,
        name: Name,
        options: CharacterOptions,
        rng: &mut Rng,
    ) -> Result<Character, LoginRefusal> {
        let (class, appearance) = self.classes.resolve_options(options, rng)?;
        let saved_state = self.maps.saved_state(self.start_areas.random_place(&self.maps, rng), 0.0);
        Ok(Character { id, name, class, appearance, saved_state })
    }

    /// Where a saved character comes back: where it was, or on ground close by. Failing that, a character on an
    /// instanced map comes back at the map's exit, and any other at the start.
    pub fn restored_place(&self, saved_state: &SavedState) -> Place {
        let Some(map) = self.maps.find_following_renames(&saved_state.map) else {
            return self.start_areas.fallback_place();
        };
        let ground = self.maps[map].terrain.ground_near(saved_state.position, GROUND_SEARCH_RADIUS_M);
        let place = ground.map(|position| Place::on(map, position));
        let in_instance = place.map(|place| place.in_instance(saved_state.instance));
        match self.instances.kind_of(map) {
            Some(TemplateKind::Instanced { exit }) => {
                in_instance.filter(|_| saved_state.instance.is_some()).unwrap_or(exit)
            }
            Some(TemplateKind::Overflow { .. }) => in_instance.unwrap_or(self.start_areas.fallback_place()),
            None => place.unwrap_or(self.start_areas.fallback_place()),
        }
    }

    /// Returns `place` if it has ground, or else ground close by, or else the start.
    pub fn nearest_valid_place(&self, place: Place) -> Place {
        self.restored_place(&self.maps.saved_state(place, 0.0))
    }

    /// The parts of the world that scripts read.
    pub fn for_scripts(&self) -> WorldData<'_> {
        WorldData {
            scripts: &self.scripts,
            combat: &self.combat,
            item_catalog: &self.item_catalog,
            item_renames: &self.renames.items,
            bag_size: self.item_rules.bag_size,
            tables: &self.shared_state.tables,
            spawn_groups: &self.spawn_groups,
            instances: &self.instances,
            class_ids: &self.class_ids,
            npc_templates: &self.npc_templates,
            object_templates: &self.object_templates,
            abilities: &self.abilities,
            factions: &self.factions,
            properties: &self.properties,
            translations: &self.translations,
        }
    }

    pub fn stat_rules(&self) -> StatRules<'_> {
        StatRules {
            combat: &self.combat,
            item_rules: &self.item_rules,
            item_catalog: &self.item_catalog,
            abilities: &self.abilities,
        }
    }

    /// The class that a character plays: the one that a script has given it, or else `created_as`.
    pub fn class_of(&self, created_as: &str, inventory: &Inventory) -> &Arc<Archetype> {
        &self.classes.get(inventory.progression.class.as_deref().unwrap_or(created_as)).archetype
    }

    pub fn player_stats(
        &self,
        class: &Archetype,
        inventory: &Inventory,
        effects: &[ActiveEffect],
    ) -> DerivedStats {
        self.stat_rules().player_stats(class, &self.classes.get(&class.id).growth, inventory, effects)
    }

    pub fn bag(&self, inventory: &Inventory) -> Bag {
        Bag::of_player(&self.item_rules, inventory)
    }

    /// See [`plan_gift`].
    pub fn plan_gift(
        &self,
        character: CharacterId,
        inventory: &Inventory,
        item: &str,
        data: &StackData,
        count: u32,
        new_id: impl Fn() -> StackId,
    ) -> Result<Vec<Move>, String> {
        plan_gift(&self.item_catalog, self.bag(inventory), character, item, data, count, new_id)
    }
}

impl WorldRules for World {
    fn locate(&self, map: &str, position: Vec3) -> Option<ZoneId> {
        World::locate(self, map, position)
    }

    fn zones_of(&self, space: Space) -> Vec<ZoneId> {
        self.zones.of_space(space).collect()
    }

    fn shared_state(&self) -> &SharedStateRules {
        &self.shared_state
    }

    fn instances(&self) -> &InstanceRules {
        &self.instances
    }

    fn choose_start_point<'a>(
        &self,
        start_points: &'a [StartPoint],
        population: &dyn Fn(ZoneId) -> u32,
    ) -> Option<&'a StartPoint> {
        choose_start_point(start_points, population)
    }
}
