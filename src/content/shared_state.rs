//! Checks the tables that `world.toml` and the scripts declare, and notes what shared state the scripts use.

use std::sync::Arc;

use toml::Spanned;

use super::abilities::resolve_effect;
use super::checker::{Checker, Span};
use super::map_loading::resolve_map;
use super::scripts::script_span;
use super::{World, schema};
use crate::model::{Hook, SharedStateRules, TableDefinition, TableDefinitions};
use crate::script::{Reference, ReferenceKind, Sandbox};

/// `sandbox` is the one in which the scripts have run.
pub fn build_rules(
    entries: Vec<schema::Table>,
    world: &World,
    sandbox: Option<Sandbox>,
    checker: &mut Checker<'_>,
) -> SharedStateRules {
    checker.check_ids("table", entries.iter().map(|entry| &entry.id));
    let mut tables = TableDefinitions::new();
    for schema::Table { id, indexes, replicated } in entries {
        let definition = TableDefinition { indexes, is_replicated: replicated.unwrap_or(true) };
        declare(&mut tables, id.get_ref().as_str().into(), definition, &id.span(), checker);
    }
    let references = sandbox.as_ref().map_or(&[][..], Sandbox::references);
    for Reference { kind, id, location: (file, line) } in references {
        if let ReferenceKind::Table(Some(definition)) = kind {
            let span = script_span(file, *line, checker);
            declare(&mut tables, id.clone(), definition.clone(), &span, checker);
        }
    }
    for reference in references {
        check_reference(reference, &tables, world, checker);
    }

    let scripts = &world.scripts;
    let has = |hook| scripts.keys(hook).next().is_some();
    let runs_jobs =
        [Hook::Job, Hook::Cron, Hook::Call, Hook::CharacterDeleted, Hook::Delivery].into_iter().any(has);
    SharedStateRules {
        cron_schedules: scripts.keys(Hook::Cron).cloned().collect(),
        has_deletion_hook: has(Hook::CharacterDeleted),
        may_peek: sandbox.as_ref().is_some_and(Sandbox::may_peek),
        is_used_by_scripts: runs_jobs
            || !world.instances.templates.is_empty()
            || !tables.is_empty()
            || sandbox.as_ref().is_some_and(Sandbox::uses_world_api),
        tables,
    }
}

fn check_reference(
    Reference { kind, id, location: (file, line) }: &Reference,
    tables: &TableDefinitions,
    world: &World,
    checker: &mut Checker<'_>,
) {
    let spanned = Spanned::new(script_span(file, *line, checker), id.to_string());
    let items = &world.item_catalog.items;
    match kind {
        ReferenceKind::Table(_) => {
            _ = checker.check_reference("table", &spanned, tables.get(id), tables.keys())
        }
        ReferenceKind::Item if world.renames.items.contains_key(&**id) => {}
        ReferenceKind::Item => _ = checker.check_reference("item", &spanned, items.get(id), items.keys()),
        ReferenceKind::InstancedMap => {
            let map = resolve_map(&spanned, &world.maps, checker).map(|map| &world.maps[map]);
            if map.is_some_and(|map| !map.is_instanced || map.is_persistent) {
                checker.error(
                    &spanned.span(),
                    format!(
                        "this needs a map that is `instanced` and not `persistent`, and {id:?} is not one"
                    ),
                );
            }
        }
        ReferenceKind::Effect => _ = resolve_effect(&world.item_catalog.effects, Some(&spanned), checker),
        ReferenceKind::Faction { hostile_to } => {
            let enemies = checker.check_reference(
                "faction",
                &spanned,
                world.factions.0.get(id),
                world.factions.0.keys(),
            );
            if let Some(other) = hostile_to.as_deref().filter(|_| enemies.is_some())
                && !world.factions.are_hostile_factions(id, other)
            {
                checker.error(
                    &spanned.span(),
                    format!("the factions {id:?} and {other:?} must be hostile; see `hostile_to`"),
                );
            }
        }
        ReferenceKind::Npc => {
            _ = checker.check_reference("NPC", &spanned, world.npc_ids.get(&**id), &world.npc_ids)
        }
    }
}

/// Adds a declaration to any earlier one of the same table. That is how a world gives a module's table another index.
fn declare(
    tables: &mut TableDefinitions,
    id: Arc<str>,
    definition: TableDefinition,
    span: &Span,
    checker: &mut Checker<'_>,
) {
    if tables.len() == TableDefinition::MAX_TABLES && !tables.contains_key(&id) {
        return checker.error(span, format!("a world has at most {} tables", TableDefinition::MAX_TABLES));
    }
    let table = tables.entry(id.clone()).or_default();
    table.is_replicated &= definition.is_replicated;
    for (name, fields) in definition.indexes {
        if table.indexes.insert(name.clone(), fields.clone()).is_some_and(|earlier| earlier != fields) {
            checker.error(span, format!("the table {id:?} already has an index {name:?}, on other fields"));
        }
    }
    if let Err(problem) = table.check(&id) {
        checker.error(span, problem);
    }
}
