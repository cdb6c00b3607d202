//! One tree for both of Tiled's formats. Where they differ, it has the shape of the JSON and the names of the XML.

use std::collections::BTreeMap;
use std::str::FromStr;

use glam::Vec2;

use crate::content::checker::Span;

pub const MAX_DEPTH: usize = 64;
pub const MAX_NODES: usize = 500_000;
const MAX_ATTRIBUTES: usize = 4_000_000;

/// Where something is wrong, and what.
pub type ParseError = (Span, String);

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

    pub fn children_with_tag(&self, tag: &str) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(move |child| child.tag == tag)
    }

    pub fn integer<T: FromStr>(&self, key: &str) -> Result<Option<T>, ParseError> {
        let parse = |text: &str| {
            parse_integer(text)
                .or(Err(self.error(format!("`{key}` is {text:?}; it must be a whole number in range"))))
        };
        self.get(key).map(parse).transpose()
    }

    /// An attribute as a number, or 0 if it is missing.
    pub fn number(&self, key: &str) -> Result<f32, ParseError> {
        let text = self.get(key).unwrap_or("0");
        let number = text.parse().ok().filter(|number: &f32| number.abs() <= 1e8);
        number.ok_or_else(|| {
            self.error(format!("`{key}` is {text:?}; it must be a number within 100 million of 0"))
        })
    }

    /// Two numbers, each 0 if it is missing.
    pub fn vec2(&self, x: &str, y: &str) -> Result<Vec2, ParseError> {
        Ok(Vec2::new(self.number(x)?, self.number(y)?))
    }

    /// Two numbers, if both are above 0.
    pub fn size(&self, width: &str, height: &str) -> Result<Option<Vec2>, ParseError> {
        Ok(Some(self.vec2(width, height)?).filter(|size| size.min_element() > 0.0))
    }

    /// The node's opacity, or 0 if it is hidden.
    pub fn opacity(&self) -> Result<f32, ParseError> {
        match self.get("opacity") {
            _ if matches!(self.get("visible"), Some("0" | "false")) => Ok(0.0),
            Some(_) => Ok(self.number("opacity")?.clamp(0.0, 1.0)),
            None => Ok(1.0),
        }
    }

    pub fn is_true(&self, key: &str) -> bool {
        matches!(self.get(key), Some("1" | "true"))
    }

    pub fn positive_integer(&self, key: &str) -> Result<i32, ParseError> {
        self.integer(key)?
            .filter(|side| *side > 0)
            .ok_or_else(|| self.error(format!("a {} needs a `{key}` above 0", self.tag)))
    }

    /// The node's class. Tiled 1.9 calls the attribute `class`, and earlier and later versions call it `type`.
    pub fn class(&self) -> Option<&str> {
        self.get("class").or(self.get("type"))
    }

    pub fn error(&self, message: impl Into<String>) -> ParseError {
        (self.span.clone(), message.into())
    }
}

/// Parses a whole number, allowing `.0`: some programs write every number of a JSON file with a decimal point.
pub fn parse_integer<T: FromStr>(text: &str) -> Result<T, T::Err> {
    text.strip_suffix(".0").unwrap_or(text).parse()
}

/// Refuses a file with too many attributes before it is parsed, by counting the `=` or `:` that follows each name.
pub fn check_attribute_count(text: &str, start: usize) -> Result<(), ParseError> {
    if text.bytes().filter(|byte| matches!(byte, b'=' | b':')).count() > MAX_ATTRIBUTES {
        return Err((start..start, format!("it has more than {MAX_ATTRIBUTES} attributes")));
    }
    Ok(())
}

/// Refuses a file that is too deep or has too many parts.
pub fn check_tree_size(depth: usize, nodes: usize, at: usize) -> Result<(), ParseError> {
    if depth > MAX_DEPTH {
        Err((at..at, format!("it is nested more than {MAX_DEPTH} deep")))
    } else if nodes > MAX_NODES {
        Err((at..at, format!("it has more than {MAX_NODES} layers, chunks, objects and properties")))
    } else {
        Ok(())
    }
}
