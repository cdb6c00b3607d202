//! Checks the properties that a world declares, and the values that its tables give them.

use serde_json::Value;
use toml::Spanned;

use super::checker::{Checker, Span};
use super::schema;
use crate::model::{Properties, Values};
use crate::rules::{Property, PropertyRules};
use crate::script::MAX_DATA_BYTES;

const MAX_PROPERTIES: usize = 64;

pub fn build_rules(entries: Vec<schema::Property>, checker: &mut Checker<'_>) -> PropertyRules {
    checker.check_ids("property", entries.iter().map(|entry| &entry.id));
    if let Some(extra) = entries.get(MAX_PROPERTIES) {
        checker.error(&extra.id.span(), format!("a world has at most {MAX_PROPERTIES} properties"));
    }
    let declare = |schema::Property { id, audience, stored }| {
        (id.into_inner(), Property { audience, is_stored: stored.unwrap_or(true) })
    };
    PropertyRules(entries.into_iter().map(declare).collect())
}

/// Checks the `properties` of the class, NPC or object at `span`.
pub fn build_values(
    values: Values<Value>,
    rules: &PropertyRules,
    span: &Span,
    checker: &mut Checker<'_>,
) -> Properties {
    let mut properties = Properties::new();
    for (id, value) in values {
        let reference = Spanned::new(span.clone(), id.clone());
        checker.check_reference("property", &reference, rules.0.get(&id), rules.0.keys());
        let json = value.to_string();
        if value.is_null() {
            checker.error(span, format!("the property {id:?} cannot be NaN or infinite"));
        } else if json.len() > MAX_DATA_BYTES {
            checker.error(span, format!("the property {id:?} is over {MAX_DATA_BYTES} bytes as JSON"));
        }
        properties.insert(id, json.into());
    }
    properties
}
