//! The ids that things used to have, by which stored data may still know them.

use std::collections::{BTreeMap, BTreeSet};

use super::checker::Checker;
use super::files::ParsedFiles;
use super::schema::Id;

/// The present ids of items, and of NPCs and objects, by their former ids.
#[derive(Debug, Default)]
pub struct Renames {
    pub items: BTreeMap<String, String>,
    pub npcs: BTreeMap<String, String>,
}

impl Renames {
    pub(super) fn check(files: &ParsedFiles, checker: &mut Checker<'_>) -> Self {
        let npcs = files.npcs.iter().map(|it| (&it.id, &it.was));
        let objects = files.objects.iter().map(|it| (&it.id, &it.was));
        Self {
            items: check_former_ids("item", files.items.iter().map(|it| (&it.id, &it.was)), checker),
            npcs: check_former_ids("NPC", npcs.chain(objects), checker),
        }
    }
}

/// Checks the `was` of each entry, and returns the present ids by the former ones.
pub(super) fn check_former_ids<'a>(
    what: &str,
    entries: impl Iterator<Item = (&'a Id, &'a Vec<Id>)> + Clone,
    checker: &mut Checker<'_>,
) -> BTreeMap<String, String> {
    let current_ids: BTreeSet<_> = entries.clone().map(|(id, _)| id).collect();
    let mut renames = BTreeMap::<String, String>::new();
    for (id, old) in entries.flat_map(|(id, was)| was.iter().map(move |old| (id, old))) {
        if current_ids.contains(old) || renames.insert(old.get_ref().clone(), id.get_ref().clone()).is_some()
        {
            checker.error(
                &old.span(),
                format!("`was` names {:?}, which another {what} is or was", old.get_ref()),
            );
        }
    }
    checker.renamed_ids.extend(renames.clone());
    renames
}
