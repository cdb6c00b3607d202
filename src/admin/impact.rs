//! What a new version of a world would do to what an old one has stored.

use std::path::Path;

use serde::Serialize;

use crate::content::{Content, check_operator_spawn, describe_character_changes};
use crate::store::backup::{self, BackupError};

/// A character, or an operator's spawn, that an update would touch.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Impact {
    /// `character` or `spawn`.
    pub kind: &'static str,
    /// The character's name, or the spawn's id.
    pub name: String,
    /// A sentence for each change.
    pub changes: Vec<String>,
}

/// Lists the characters and spawns in a backup file that `content` would change, sorted. Nothing is written.
pub fn impact(Content { world, .. }: &Content, backup: &Path) -> Result<Vec<Impact>, BackupError> {
    let lookup = backup::open_lookup(backup)?;
    let mut impacts = Vec::new();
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
