//! What a new version of a world would do to what an old one has stored.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

use crate::content::{
    Content, World, check_operator_spawn, describe_character_changes, describe_item_changes,
};
use crate::model::{Hook, JobKind};
use crate::store::backup::{self, BackupError};
use crate::store::{Lookup, SharedLookup, StoreError, StoredJob};

/// Something stored that an update would touch.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Impact {
    /// `character`, `spawn`, `container`, `table`, `job` or `delivery`.
    pub kind: &'static str,
    /// Its name, id or key.
    pub name: String,
    /// A sentence for each change.
    pub changes: Vec<String>,
}

/// Lists what in a backup file `content` would change, sorted. Nothing is written.
pub fn impact(Content { world, .. }: &Content, backup: &Path) -> Result<Vec<Impact>, BackupError> {
    let records = Arc::new(backup::read(backup)?);
    let shared = SharedLookup::new(records.clone());
    let lookup = Lookup::new(records);
    let mut impacts = container_impacts(world, &shared)?;
    impacts.extend(table_impacts(world, &shared)?);
    impacts.extend(lost_hook_impacts(world, &shared)?);
    lookup.for_each_character(|character, inventory| {
        let changes = describe_character_changes(world, &character, &inventory);
        if !changes.is_empty() {
            impacts.push(Impact { kind: "character", name: character.name.text().to_string(), changes });
        }
    })?;
    for mut spawn in lookup.edited_spawns()? {
        spawn.npc = world.renames.npcs.get(&spawn.npc).cloned().unwrap_or(spawn.npc);
        if let Err(cause) = check_operator_spawn(world, &spawn) {
            impacts.push(Impact { kind: "spawn", name: spawn.id, changes: vec![cause] });
        }
    }
    impacts.sort_by(|a, b| (a.kind, &a.name).cmp(&(b.kind, &b.name)));
    Ok(impacts)
}

fn container_impacts(world: &World, lookup: &SharedLookup) -> Result<Vec<Impact>, StoreError> {
    let mut impacts = Vec::new();
    for key in lookup.container_keys("", None, usize::MAX)? {
        let changes = describe_item_changes(world, &lookup.container_stacks(&key)?);
        if !changes.is_empty() {
            impacts.push(Impact { kind: "container", name: key, changes });
        }
    }
    Ok(impacts)
}

fn table_impacts(world: &World, lookup: &SharedLookup) -> Result<Vec<Impact>, StoreError> {
    let mut impacts = Vec::new();
    for id in lookup.table_ids()? {
        let mut changes = Vec::new();
        match world.shared_state.tables.get(&id) {
            None => {
                changes.push("the table is gone, so its records are kept but no script can read them".into())
            }
            Some(definition) => {
                for (name, fields) in &definition.indexes {
                    if lookup.is_index_built(&id, fields)?.is_none() {
                        changes.push(format!(
                            "its index {name:?} will be built, and queries of that index wait until it is"
                        ));
                    }
                }
            }
        }
        if !changes.is_empty() {
            impacts.push(Impact { kind: "table", name: id.to_string(), changes });
        }
    }
    Ok(impacts)
}

/// The jobs and deliveries whose hooks are gone.
fn lost_hook_impacts(world: &World, lookup: &SharedLookup) -> Result<Vec<Impact>, StoreError> {
    let mut job_counts = BTreeMap::<String, u64>::new();
    lookup.for_each_job(|StoredJob { id, .. }| {
        if id.kind == JobKind::Job {
            *job_counts.entry(id.name.to_string()).or_default() += 1;
        }
    })?;
    let mut impacts = Vec::new();
    for (kind, hook, counts) in
        [("job", Hook::Job, job_counts), ("delivery", Hook::Delivery, lookup.delivery_counts(None)?)]
    {
        for (name, count) in counts.into_iter().filter(|(name, _)| !world.scripts.has(hook, name)) {
            let changes = vec![format!("its `on.{kind}` is gone, so the {count} waiting will be set aside")];
            impacts.push(Impact { kind, name, changes });
        }
    }
    Ok(impacts)
}
