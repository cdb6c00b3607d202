//! Checks `world.toml`, and puts a world together from it and the tables.

use std::collections::{BTreeMap, BTreeSet};

use toml::Spanned;

use super::checker::{Checker, Span};
use super::classes::Classes;
use super::files::ParsedFiles;
use super::manifest::{Fingerprints, WorldManifest};
use super::places::{self, DeclaredPlaces, check_message};
use super::renames::{Renames, check_former_ids};
use super::templates::References;
use super::tiled::ImageCache;
use super::world::{World, ZelandsRules};
use super::zone_grid::ZoneGrid;
use super::zone_settings::ZoneSettings;
use super::{
    abilities, factions, identity, instances, items, locales, map_loading, objects, properties, rule_checks,
    schema, scripts, shared_state, spawns, stat_names, templates,
};
use crate::model::{InstanceRules, SharedStateRules, SpawnCatalog};
use crate::script::Scripts;

/// Builds the world and its catalog, or returns `None` if the files are too broken for that. `inherited` gives the
/// content version, and the numbers that the maps must keep. Unchanged parts of the `running` world's maps are shared
/// with the new world.
pub fn assemble(
    mut files: ParsedFiles,
    inherited: Option<&WorldManifest>,
    running: Option<&World>,
    checker: &mut Checker<'_>,
) -> Option<(World, SpawnCatalog)> {
    let mut file = files.world.take().filter(|_| !checker.source.memory.is_exceeded())?;
    identity::check(&file, checker);
    let settings = checked_table_or_default(file.settings.take(), |it, span| it.check(span, checker))
        .usable_or_default();
    let combat =
        checked_table_or_default(file.combat.take(), |it, span| rule_checks::check_combat(it, span, checker));
    let item_rules = checked_table_or_default(file.items.take(), |it, span| {
        rule_checks::check_items(it, span, &settings, checker)
    });
    stat_names::check(&combat.names, &files, checker);
    let renames = Renames::check(&files, checker);
    let class_renames =
        check_former_ids("class", files.classes.iter().map(|class| (&class.id, &class.was)), checker);
    let map_entries = file.maps.iter().map(Spanned::get_ref);
    let map_renames = check_former_ids("map", map_entries.map(|map| (&map.id, &map.was)), checker);
    let ParsedFiles {
        races,
        classes,
        npcs,
        mut spawns,
        items,
        effects,
        loot,
        abilities: ability_entries,
        factions,
        objects: object_entries,
        ..
    } = files;
    let (translations, message_outlines) = locales::load(file.language.as_ref(), checker);
    let properties = properties::build_rules(file.properties, checker);
    let effects = items::build_effects(effects, checker);
    let abilities = abilities::build_catalog(&ability_entries, &effects, &settings, checker);
    let mut item_catalog =
        items::build_item_catalog(&items, effects, &abilities, &item_rules, &settings, checker);
    items::check_ammo(&items, &ability_entries, &item_catalog, checker);
    item_catalog.loot = items::build_loot_tables(loot, &item_catalog, checker);
    let factions = factions::build_factions(&factions, checker);
    let references = References { abilities: &abilities, properties: &properties, factions: &factions };
    let classes = templates::build_classes(&races, classes, references, &item_catalog, &item_rules, checker);

    let mut images = ImageCache::new(running.map(|world| &world.images));
    let (mut maps, objects) =
        map_loading::load(&file.maps, map_renames, inherited, running, &mut images, checker);
    if checker.source.memory.is_exceeded() {
        return None;
    }
    let mut places = DeclaredPlaces {
        warps: file.warps,
        safe_areas: file.safe_areas,
        areas: file.areas,
        ..DeclaredPlaces::default()
    };
    places.add_objects(&objects, &maps, settings.leash_m, checker);
    let (start_areas, starting_ids) =
        places::check_start(file.start, &places, &file.maps, &maps, &classes, checker);
    let classes = Classes { all: classes, starting_ids, renames: class_renames };
    places.add_to_maps(&mut maps, &start_areas, &translations, checker);
    spawns.append(&mut places.spawns);

    let mut world = World {
        content_version: inherited.map_or(0, |inherited| inherited.content_version),
        file_fingerprints: Fingerprints::default(),
        directory: checker.source.directory.clone(),
        id: file.id.map(Spanned::into_inner),
        name: file.name.into_inner(),
        welcome: check_message(file.welcome.as_ref(), &translations, checker),
        allowed_origins: file.origins.iter().map(|text| check_origin(text, checker)).collect(),
        limits: checked_table_or_default(file.limits, |it, span| it.check(span, checker)),
        accounts: checked_table_or_default(file.accounts, |it, span| it.check(span, checker)),
        zelands: build_zelands_rules(file.zelands, &classes, inherited, checker),
        class_ids: classes.all.keys().cloned().collect(),
        npc_ids: npcs.iter().map(|npc| npc.id.get_ref().clone()).collect(),
        npc_templates: BTreeMap::new(),
        object_templates: BTreeMap::new(),
        default_obstacles: BTreeMap::new(),
        factions,
        zones: ZoneGrid::new(&maps, settings.zone_size_m)
            .map_err(|problem| checker.error(&(0..0), problem))
            .ok()?,
        zone_settings: ZoneSettings::default(),
        placement: checked_table_or_default(file.placement, |it, span| it.check(span, checker)),
        instances: InstanceRules::default(),
        scripts: Scripts::default(),
        shared_state: SharedStateRules::default(),
        spawn_groups: BTreeSet::new(),
        settings,
        combat,
        item_rules,
        item_catalog,
        abilities,
        properties,
        translations,
        renames,
        maps,
        images: images.into_files(),
        classes,
        start_areas,
    };
    world.zone_settings = ZoneSettings::check(&file.zones, &world, checker);
    world.object_templates = objects::build_templates(object_entries, &world, checker);
    locales::check(&message_outlines, &world, checker);
    world.instances = instances::build_rules(&file.maps, &world, checker);
    let (scripts, sandbox) = scripts::load(&world, checker);
    instances::add_hooks(&mut world.instances, &scripts);
    world.scripts = scripts;
    world.shared_state = shared_state::build_rules(file.tables, &world, sandbox, checker);
    abilities::check_hooks(&ability_entries, &world.scripts, checker);
    world.npc_templates = templates::build_npc_templates(npcs, &world, checker);
    let spawns = spawns::check(spawns, &mut world, checker);
    world.default_obstacles = objects::default_obstacles(&world, &spawns);
    world.file_fingerprints = checker.source.fingerprints();
    let npc_ids = world.npc_ids.iter().chain(world.object_templates.keys()).cloned().collect();
    let renamed = world.renames.npcs.clone();
    Some((world, SpawnCatalog { npc_ids, spawns, renamed }))
}

/// Checks an optional table of `world.toml`, and returns the table or its defaults.
fn checked_table_or_default<T: Default>(table: Option<Spanned<T>>, check: impl FnOnce(&T, &Span)) -> T {
    table.inspect(|it| check(it.get_ref(), &it.span())).map(Spanned::into_inner).unwrap_or_default()
}

/// Reports the changes that need a restart. Sockets, threads and the grid are set up once, and clients are told some
/// of these settings only as they enter.
pub fn check_reloadable(new: &World, old: &World, checker: &mut Checker<'_>) {
    identity::check_unchanged(new, old, checker);
    let changes = [
        ("`[settings]`", new.settings != old.settings),
        ("`[limits]`", new.limits != old.limits),
        ("`[accounts]`", new.accounts != old.accounts),
        ("a `thread` of `[[zones]]`", new.zone_settings.threads != old.zone_settings.threads),
        ("`[combat.names]`", new.combat.names != old.combat.names),
        ("`ledger_lines`", new.item_rules.ledger_lines != old.item_rules.ledger_lines),
        ("`pixels_per_m`", new.zelands.pixels_per_m != old.zelands.pixels_per_m),
    ];
    for (what, _) in changes.into_iter().filter(|(_, has_changed)| *has_changed) {
        checker.error_in_file("world.toml", format!("the change to {what} needs a restart"));
    }
}

fn build_zelands_rules(
    table: Option<Spanned<schema::ZelandsSettings>>,
    classes: &Classes,
    inherited: Option<&WorldManifest>,
    checker: &mut Checker<'_>,
) -> ZelandsRules {
    /// How fast the stock client moves its sprites.
    const PIXELS_PER_S: f32 = 300.0;
    let span = table.as_ref().map_or(0..0, Spanned::span);
    let schema::ZelandsSettings { class, pixels_per_m } = table.map(Spanned::into_inner).unwrap_or_default();
    let resolve_starting_class = |id: schema::Id| {
        checker.check_reference(
            "starting class",
            &id,
            classes.starting_ids.iter().find(|it| *it == id.get_ref()),
            &classes.starting_ids,
        )
    };
    let class =
        class.and_then(resolve_starting_class).or(classes.starting_ids.first()).cloned().unwrap_or_default();
    let speed_mps = classes.all.get(&class).map_or(1.0, |class| class.archetype.run_speed_mps.max(0.1));
    let given = pixels_per_m.map(|scale| checker.check_range(&span, "pixels_per_m", scale, 1.0..=10_000.0));
    let in_use = inherited.map(|inherited| inherited.pixels_per_m);
    ZelandsRules { class, pixels_per_m: given.or(in_use).unwrap_or(PIXELS_PER_S / speed_mps) }
}

fn check_origin(text: &Spanned<String>, checker: &mut Checker<'_>) -> String {
    let origin = text.get_ref();
    if origin != "*" && origin.split_once("://").is_none_or(|(_, host)| host.is_empty() || host.contains('/'))
    {
        checker.error(
            &text.span(),
            format!("{origin:?} must be like \"https://example.com\", with no path, or \"*\""),
        );
    }
    origin.clone()
}
