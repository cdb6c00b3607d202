//! The custom properties of a layer, a tile or an object.

use std::collections::BTreeMap;

use super::node::Node;
use crate::content::memory::VALUE_BYTES;

/// The most words of a name that are read.
const MAX_WORDS: usize = 32;

/// The values by their names, which are in lower case with `_` between words.
#[derive(Clone, Default)]
pub struct Properties(BTreeMap<String, Value>);

#[derive(Clone)]
enum Value {
    /// No value, which hides an inherited value. Tiled writes it for a reference to no object, and as the default of
    /// a string.
    Unset,
    Text(String),
    /// A class or a list.
    Compound,
}

impl Properties {
    /// The properties that are written in a node.
    pub fn of(node: &Node) -> Self {
        let mut properties = Self::default();
        for property in node.children_with_tag("property") {
            let value = match (property.get("type"), property.get("value")) {
                (Some("class" | "list"), _) => Value::Compound,
                (Some("object"), Some("0")) | (_, None) => Value::Unset,
                (_, Some(text)) if text.trim().is_empty() => Value::Unset,
                (_, Some(text)) => Value::Text(text.trim().into()),
            };
            properties.0.insert(split_words(property.get("name").unwrap_or_default()).join("_"), value);
        }
        properties
    }

    /// Adds each property of `base` that is not set here.
    pub fn inherit(&mut self, base: &Self) {
        for (name, value) in &base.0 {
            self.0.entry(name.clone()).or_insert_with(|| value.clone());
        }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        match self.0.get(name)? {
            Value::Text(text) => Some(text),
            Value::Unset | Value::Compound => None,
        }
    }

    /// The names and values of the properties that have a plain value.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.keys().filter_map(|name| Some((name.as_str(), self.get(name)?)))
    }

    pub fn is_compound(&self, name: &str) -> bool {
        matches!(self.0.get(name), Some(Value::Compound))
    }

    pub fn memory_bytes(&self) -> usize {
        self.0.keys().map(|name| VALUE_BYTES + name.len() + self.get(name).map_or(0, str::len)).sum()
    }
}

/// The words of a name, in lower case. `toMap`, `to-map` and `TO_MAP` have the same two.
pub fn split_words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower_case = false;
    for c in name.chars() {
        if c.is_uppercase() && follows_lower_case {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() { c } else { ' ' });
        follows_lower_case = c.is_lowercase();
    }
    spaced.split_whitespace().take(MAX_WORDS).map(str::to_lowercase).collect()
}
