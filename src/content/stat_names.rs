//! Warns of stat and resource names that nothing defines, which are probably misspelt.

use std::collections::BTreeSet;

use super::checker::{Checker, Span};
use super::files::ParsedFiles;
use crate::model::Values;
use crate::rules::CombatNames;
use crate::spelling::closest_name;

pub fn check(
    rules: &CombatNames,
    ParsedFiles { classes, npcs, items, effects, abilities, .. }: &ParsedFiles,
    checker: &mut Checker<'_>,
) {
    let classes_and_npcs = || classes.iter().chain(npcs);
    let mut resources = BTreeSet::new();
    resources.extend(classes_and_npcs().flat_map(|entry| entry.resources.keys().cloned()));
    let mut stats = BTreeSet::new();
    stats.extend(classes_and_npcs().flat_map(|entry| entry.stats.keys()).chain(rules.stats()).cloned());
    stats.extend(resources.iter().flat_map(|name| [name.clone(), format!("{name}_regen")]));

    let mut seen = BTreeSet::from(rules.stats());
    for (entry, name) in
        classes_and_npcs().flat_map(|entry| entry.stats.keys().map(move |name| (entry, name)))
    {
        if seen.insert(name)
            && let Some(suggestion) = closest_name(name, rules.stats())
            && !entry.stats.contains_key(suggestion)
        {
            checker.warn(
                &entry.id.span(),
                format!("fights do not read the stat {name:?}; did you mean `{suggestion}`?"),
            );
        }
    }
    for class in classes {
        if let Some(growth) = &class.growth {
            warn_of_unknown_names("stat", growth, &stats, &class.id.span(), checker);
        }
    }
    for effect in effects {
        warn_of_unknown_names("stat", &effect.stats, &stats, &effect.id.span(), checker);
    }
    for ability in abilities {
        warn_of_unknown_names("resource", &ability.cost, &resources, &ability.id.span(), checker);
    }
    for item in items {
        warn_of_unknown_names("stat", &item.stats, &stats, &item.id.span(), checker);
        if let Some(consumable) = &item.r#use {
            warn_of_unknown_names("resource", &consumable.restores, &resources, &item.id.span(), checker);
        }
        for action in item.actions().into_iter().flatten() {
            warn_of_unknown_names("resource", &action.get_ref().cost, &resources, &action.span(), checker);
        }
    }
}

fn warn_of_unknown_names<T>(
    what: &str,
    values: &Values<T>,
    known: &BTreeSet<String>,
    span: &Span,
    checker: &mut Checker<'_>,
) {
    for name in values.keys().filter(|name| !known.contains(*name)) {
        let hint = checker.warning_hint(name, known);
        checker.warn(span, format!("no class or NPC has a {what} named {name:?}{hint}"));
    }
}
