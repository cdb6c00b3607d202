//! Warns of stat and resource names that nothing defines, which are probably misspelt.

use std::collections::BTreeSet;

use super::checker::{Checker, Span};
use super::files::Files;
use crate::model::Values;
use crate::rules::Names;
use crate::spelling::nearest;

pub fn check(rules: &Names, Files { classes, npcs, items, effects, .. }: &Files, checker: &mut Checker<'_>) {
    let bodies = || classes.iter().chain(npcs);
    let mut resources = BTreeSet::new();
    resources.extend(bodies().flat_map(|body| body.resources.keys().cloned()));
    let mut stats = BTreeSet::new();
    stats.extend(bodies().flat_map(|body| body.stats.keys()).chain(rules.stats()).cloned());
    stats.extend(resources.iter().flat_map(|name| [name.clone(), format!("{name}_regen")]));

    let mut seen = BTreeSet::from(rules.stats());
    for (body, name) in bodies().flat_map(|body| body.stats.keys().map(move |name| (body, name))) {
        if seen.insert(name)
            && let Some(meant) = nearest(name, rules.stats())
            && !body.stats.contains_key(meant)
        {
            checker.warn(
                &body.id.span(),
                format!("fights do not read the stat {name:?}; did you mean `{meant}`?"),
            );
        }
    }
    for class in classes {
        if let Some(growth) = &class.growth {
            warn("stat", growth, &stats, &class.id.span(), checker);
        }
    }
    for effect in effects {
        warn("stat", &effect.stats, &stats, &effect.id.span(), checker);
    }
    for item in items {
        warn("stat", &item.stats, &stats, &item.id.span(), checker);
        if let Some(consumable) = &item.r#use {
            warn("resource", &consumable.restores, &resources, &item.id.span(), checker);
        }
        for action in item.actions().into_iter().flatten() {
            warn("resource", &action.get_ref().cost, &resources, &action.span(), checker);
        }
    }
}

fn warn<T>(what: &str, values: &Values<T>, known: &BTreeSet<String>, span: &Span, checker: &mut Checker<'_>) {
    for name in values.keys().filter(|name| !known.contains(*name)) {
        let hint = checker.warning_hint(name, known);
        checker.warn(span, format!("no class or NPC has a {what} named {name:?}{hint}"));
    }
}
