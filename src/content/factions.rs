//! Checks `[[factions]]`.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::checker::{Checker, Span};
use super::schema;
use crate::rules::Factions;
use crate::spelling::did_you_mean;

pub fn build_factions(entries: &[schema::Faction], checker: &mut Checker<'_>) -> Factions {
    checker.check_ids("faction", entries.iter().map(|entry| &entry.id));
    let mut known: BTreeSet<_> = entries.iter().map(|entry| entry.id.get_ref().as_str()).collect();
    known.insert(Factions::PLAYERS);
    let mut factions = Factions::default();
    for entry in entries {
        let resolve = |id: &schema::Id| {
            checker
                .check_reference("faction", id, known.get(id.get_ref().as_str()), &known)
                .map(|id| Arc::from(*id))
        };
        factions.0.insert(
            entry.id.get_ref().as_str().into(),
            entry.hostile_to.iter().filter_map(resolve).collect(),
        );
    }
    // A world that declares no factions may use the name for NPCs of its own.
    if !entries.is_empty() {
        factions.0.entry(Factions::PLAYERS.into()).or_default();
    }
    factions
}

/// Checks the `faction` of a class or an NPC. One that only calls for help need not be declared, so an unknown one
/// is suspect only if it is spelt like one that is.
pub fn check_faction(id: &str, Factions(declared): &Factions, span: &Span, checker: &mut Checker<'_>) {
    checker.check_name(span, "faction", id);
    if declared.contains_key(id) {
        return;
    }
    let advice = did_you_mean(id, declared.keys());
    if !advice.is_empty() {
        checker.warn(span, format!("`[[factions]]` has no {id:?}, so nothing is hostile to it{advice}"));
    }
}
