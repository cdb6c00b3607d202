//! Warns of names of resources and stats that mean nothing in their world, since they are probably misspelt.

use std::collections::BTreeSet;

use super::checker::{Checker, FileChecker, Span};
use super::rules::Names;
use super::schema::{Body, ItemsFile};
use crate::model::Values;

pub fn check(rules: &Names, classes: &[Body], npcs: &[Body], file: &ItemsFile, checker: &mut Checker) {
    let bodies = || classes.iter().chain(npcs);
    let resources: BTreeSet<_> = bodies().flat_map(|body| body.resources.keys().cloned()).collect();
    let mut stats: BTreeSet<_> =
        bodies().flat_map(|body| body.stats.keys()).chain(rules.stats()).cloned().collect();
    stats.extend(resources.iter().flat_map(|name| [name.clone(), format!("{name}_regen")]));

    for class in classes {
        let growth = class.growth.iter();
        growth.for_each(|growth| {
            warn("stat", growth, &stats, &class.id.span(), &mut checker.file("classes.toml"))
        });
    }
    let checker = &mut checker.file("items.toml");
    file.effects.iter().for_each(|effect| warn("stat", &effect.stats, &stats, &effect.id.span(), checker));
    for item in &file.items {
        warn("stat", &item.stats, &stats, &item.id.span(), checker);
        item.r#use.iter().for_each(|it| warn("resource", &it.restores, &resources, &item.id.span(), checker));
        for action in item.actions().into_iter().flatten() {
            warn("resource", &action.get_ref().cost, &resources, &action.span(), checker);
        }
    }
}

fn warn<T>(
    what: &str,
    values: &Values<T>,
    known: &BTreeSet<String>,
    span: &Span,
    checker: &mut FileChecker<'_>,
) {
    for name in values.keys().filter(|name| !known.contains(*name)) {
        checker.warn(span, format!("no class or NPC has a {what} named {name:?}"));
    }
}
