//! One tree for both of Tiled's formats. Where they differ, it has the shape of the JSON and the names of the XML.

use std::collections::BTreeMap;
use std::str::FromStr;

use crate::content::checker::Span;

pub const MAX_DEPTH: usize = 64;
pub const MAX_NODES: usize = 500_000;

/// Where something is wrong, and what.
pub type Fault = (Span, String);

#[derive(Clone, Default)]
pub struct Node {
    pub tag: String,
    pub span: Span,
    pub attributes: BTreeMap<String, String>,
    pub children: Vec<Node>,
    /// The tiles of a layer or a chunk, still encoded.
    pub text: String,
}

impl Node {
    pub fn new(tag: &str, at: usize) -> Self {
        Self { tag: tag.into(), span: at..at, ..Self::default() }
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.attributes.get(key).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn all(&self, tag: &str) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(move |child| child.tag == tag)
    }

    pub fn whole<T: FromStr>(&self, key: &str) -> Result<Option<T>, Fault> {
        let parse = |text: &str| {
            text.parse()
                .or(Err(self.fault(format!("`{key}` is {text:?}; it must be a whole number in range"))))
        };
        self.get(key).map(parse).transpose()
    }

    /// 0 if it is missing.
    pub fn number(&self, key: &str) -> Result<f32, Fault> {
        let text = self.get(key).unwrap_or("0");
        let number = text.parse().ok().filter(|number: &f32| number.abs() <= 1e8);
        number.ok_or_else(|| {
            self.fault(format!("`{key}` is {text:?}; it must be a number within 100 million of 0"))
        })
    }

    pub fn side(&self, key: &str) -> Result<i32, Fault> {
        self.whole(key)?
            .filter(|side| *side > 0)
            .ok_or_else(|| self.fault(format!("a {} needs a `{key}` above 0", self.tag)))
    }

    pub fn is_visible(&self) -> bool {
        !matches!(self.get("visible"), Some("0" | "false"))
    }

    /// Tiled 1.9 calls it `class`, and the versions before and after `type`.
    pub fn class(&self) -> String {
        self.get("class").or(self.get("type")).unwrap_or_default().trim().to_lowercase()
    }

    /// With their names in lower case.
    pub fn properties(&self) -> impl Iterator<Item = (String, String)> {
        let pair = |it: &Self| Some((it.get("name")?.trim().to_lowercase(), it.get("value")?.into()));
        self.all("property").filter_map(pair)
    }

    /// Whether its class or a property says that it is a wall.
    pub fn is_solid(&self) -> bool {
        const WORDS: [&str; 5] = ["collision", "collides", "solid", "blocked", "wall"];
        let says_so = |(name, value): (String, String)| match value.to_lowercase().as_str() {
            "true" | "1" => WORDS.contains(&name.as_str()),
            "false" | "0" => name == "walkable",
            _ => false,
        };
        WORDS.contains(&self.class().as_str()) || self.properties().any(says_so)
    }

    pub fn fault(&self, message: impl Into<String>) -> Fault {
        (self.span.clone(), message.into())
    }
}

/// Refuses a file that is too deep or has too many parts.
pub fn check_size(depth: usize, nodes: usize, at: usize) -> Result<(), Fault> {
    if depth > MAX_DEPTH {
        Err((at..at, format!("it is nested more than {MAX_DEPTH} deep")))
    } else if nodes > MAX_NODES {
        Err((at..at, format!("it has more than {MAX_NODES} layers, chunks, objects and properties")))
    } else {
        Ok(())
    }
}
