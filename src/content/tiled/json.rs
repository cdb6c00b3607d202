//! Reads `.tmj`, `.tsj`, `.tj`, `.json` and project files. Values stay text until they are needed, which keeps their places.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::node::{Node, ParseError, check_tree_size};

struct Parser<'t> {
    text: &'t str,
    start: usize,
    node_count: usize,
}

#[derive(Deserialize)]
struct Point {
    x: f32,
    y: f32,
}

/// Parses a file. `start` is the span of the text's first byte. A root with no `type` gets `default_tag`.
pub fn parse(text: &str, start: usize, default_tag: &str) -> Result<Node, ParseError> {
    let root = serde_json::from_str(text).map_err(|error| {
        let lines: usize =
            text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let at = start + lines + error.column().saturating_sub(1);
        (at..at, format!("this is not valid JSON: {error}"))
    })?;
    Parser { text, start, node_count: 0 }.parse_node(default_tag, root, 1)
}

/// The tag of each entry of a list that holds nodes.
fn child_tag(key: &str) -> Option<&'static str> {
    Some(match key {
        "layers" => "layer",
        "objects" => "object",
        "tilesets" => "tileset",
        "tiles" => "tile",
        "chunks" => "chunk",
        "properties" | "members" => "property",
        "propertyTypes" => "propertytype",
        _ => return None,
    })
}

impl<'t> Parser<'t> {
    fn parse_node(&mut self, tag: &str, raw: &'t RawValue, depth: usize) -> Result<Node, ParseError> {
        let mut node = Node::new(tag, self.offset_of(raw));
        self.node_count += 1;
        check_tree_size(depth, self.node_count, node.span.start)?;
        for (key, value) in self.read::<BTreeMap<String, &RawValue>>(raw)? {
            match (key.as_str(), value.get().as_bytes()[0]) {
                ("data", b'[') => node.text = value.get().trim_matches(['[', ']']).into(),
                ("data", _) => node.text = self.read(value)?,
                ("polygon" | "polyline", b'[') => {
                    let points =
                        self.read::<Vec<Point>>(value)?.into_iter().map(|Point { x, y }| format!("{x},{y} "));
                    node.attributes.insert(key, points.collect());
                }
                ("useAs", b'[') => drop(node.attributes.insert(key, value.get().into())),
                (_, b'[') if let Some(tag) = child_tag(&key) => {
                    let count = self.read::<Vec<IgnoredAny>>(value)?.len();
                    check_tree_size(depth, self.node_count + count, node.span.start)?;
                    for child in self.read::<Vec<&RawValue>>(value)? {
                        node.children.push(self.parse_node(tag, child, depth + 1)?);
                    }
                }
                ("tiles" | "tileproperties" | "properties", b'{') if value.get().contains(':') => {
                    return Err(
                        node.error("this is the JSON of a Tiled before 1.2; save it again in a later one")
                    );
                }
                ("object" | "objectgroup" | "tileset" | "tileoffset", b'{') => {
                    node.children.push(self.parse_node(&key, value, depth + 1)?)
                }
                ("text", b'{') => drop(node.attributes.insert(key, "true".into())),
                (_, b'[' | b'{') => {}
                // A null is kept only where it would otherwise move an object to 0 unseen.
                (key, b'n') if !matches!(key, "x" | "y") => {}
                (_, b'"') => drop(node.attributes.insert(key, self.read(value)?)),
                _ => drop(node.attributes.insert(key, value.get().into())),
            }
        }
        if (depth == 1 || tag == "layer")
            && let Some(kind) = node.attributes.remove("type")
        {
            node.tag = kind.replace("tilelayer", "layer");
        }
        // A long object is better shown by its name than by its brace.
        if let Some(offset) = raw.get().find("\"name\"").filter(|_| tag == "object") {
            node.span = node.span.start + offset..node.span.start + offset;
        }
        Ok(node)
    }

    fn read<T: Deserialize<'t>>(&self, raw: &'t RawValue) -> Result<T, ParseError> {
        let at = self.offset_of(raw);
        serde_json::from_str(raw.get())
            .map_err(|error| (at..at, format!("this is not what Tiled writes: {error}")))
    }

    fn offset_of(&self, raw: &RawValue) -> usize {
        self.start + (raw.get().as_ptr().addr() - self.text.as_ptr().addr())
    }
}
