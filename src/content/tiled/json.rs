//! Reads `.tmj`, `.tsj`, `.tj` and `.json` files. Values stay text until they are needed, which keeps their places.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::node::{Fault, Node, check_size};

struct Parser<'t> {
    text: &'t str,
    start: usize,
    nodes: usize,
}

#[derive(Deserialize)]
struct Point {
    x: f32,
    y: f32,
}

/// `start` is the span of the text's first byte.
pub fn parse(text: &str, start: usize) -> Result<Node, Fault> {
    let root = serde_json::from_str(text).map_err(|error| {
        let lines: usize =
            text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let at = start + lines + error.column().saturating_sub(1);
        (at..at, format!("this is not valid JSON: {error}"))
    })?;
    Parser { text, start, nodes: 0 }.node("", root, 1)
}

impl<'t> Parser<'t> {
    fn node(&mut self, tag: &str, raw: &'t RawValue, depth: usize) -> Result<Node, Fault> {
        let mut node = Node::new(tag, self.at(raw));
        self.nodes += 1;
        check_size(depth, self.nodes, node.span.start)?;
        for (key, value) in self.read::<BTreeMap<String, &RawValue>>(raw)? {
            match (key.as_str(), value.get().as_bytes()[0]) {
                ("data", b'[') => node.text = value.get().trim_matches(['[', ']']).into(),
                ("data", _) => node.text = self.read(value)?,
                ("polygon" | "polyline", b'[') => {
                    let points =
                        self.read::<Vec<Point>>(value)?.into_iter().map(|Point { x, y }| format!("{x},{y} "));
                    node.attributes.insert(key, points.collect());
                }
                ("layers" | "objects" | "tilesets" | "tiles" | "chunks" | "properties", b'[') => {
                    let tag = if key == "properties" { "property" } else { key.trim_end_matches('s') };
                    for child in self.read::<Vec<&RawValue>>(value)? {
                        node.children.push(self.node(tag, child, depth + 1)?);
                    }
                }
                ("tiles" | "tileproperties" | "properties", b'{') if value.get().contains(':') => {
                    return Err(
                        node.fault("this is the JSON of a Tiled before 1.2; save it again in a later one")
                    );
                }
                ("object" | "objectgroup" | "tileset" | "tileoffset", b'{') => {
                    node.children.push(self.node(&key, value, depth + 1)?)
                }
                (_, b'[' | b'{') => {}
                (_, b'"') => drop(node.attributes.insert(key, self.read(value)?)),
                _ => drop(node.attributes.insert(key, value.get().into())),
            }
        }
        if matches!(tag, "" | "layer") {
            node.tag = node.attributes.remove("type").unwrap_or("map".into()).replace("tilelayer", "layer");
        }
        // A long object is better shown by its name than by its brace.
        if let Some(offset) = raw.get().find("\"name\"").filter(|_| tag == "object") {
            node.span = node.span.start + offset..node.span.start + offset;
        }
        Ok(node)
    }

    fn read<T: Deserialize<'t>>(&self, raw: &'t RawValue) -> Result<T, Fault> {
        let at = self.at(raw);
        serde_json::from_str(raw.get())
            .map_err(|error| (at..at, format!("this is not what Tiled writes: {error}")))
    }

    fn at(&self, raw: &RawValue) -> usize {
        self.start + (raw.get().as_ptr().addr() - self.text.as_ptr().addr())
    }
}
