//! Reads `.tmx`, `.tsx` and `.tx` files.

use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::node::{Node, ParseError, check_tree_size};

/// Parses a file. `start` is the span of the text's first byte.
pub fn parse(text: &str, start: usize) -> Result<Node, ParseError> {
    let mut reader = Reader::from_str(text);
    let mut open_elements = Vec::<Node>::new();
    let mut node_count = 0;
    reader.config_mut().expand_empty_elements = true;
    loop {
        let at = start + reader.buffer_position() as usize;
        let invalid = |cause: &dyn std::fmt::Display| (at..at, format!("this is not valid XML: {cause}"));
        match (reader.read_event().map_err(|error| invalid(&error))?, open_elements.last_mut()) {
            (Event::Start(tag), _) => {
                open_elements.push(element_to_node(&tag, at).map_err(|error| invalid(&error))?)
            }
            (Event::Text(text), Some(node)) => node.text += &text.xml10_content(),
            (Event::CData(text), Some(node)) => node.text += &text.xml10_content(),
            (Event::GeneralRef(name), Some(node)) => {
                node.text += &unescape(&format!("&{};", &*name)).map_err(|error| invalid(&error))?;
            }
            (Event::End(_), _) => {
                let node = open_elements.pop().ok_or_else(|| invalid(&"nothing is open here"))?;
                let Some(parent) = open_elements.last_mut() else { return Ok(node) };
                node_count += usize::from(add_child(parent, node));
            }
            (Event::Eof, _) => return Err(invalid(&"the file ends too soon")),
            _ => {}
        }
        check_tree_size(open_elements.len(), node_count, at)?;
    }
}

fn element_to_node(tag: &BytesStart<'_>, at: usize) -> Result<Node, quick_xml::Error> {
    let mut node = Node::new(tag.name().as_ref(), at);
    // The check for repeats takes time in the square of their number.
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute?;
        let value = attribute.normalized_value(XmlVersion::Implicit1_0)?;
        node.attributes.insert(attribute.key.as_ref().into(), value.into());
    }
    Ok(node)
}

/// Adds an element to its parent, and returns whether it stays a node. An element that has no object in Tiled's JSON
/// is merged into the parent.
fn add_child(parent: &mut Node, mut child: Node) -> bool {
    let mut set = |key: &str, value: Option<&str>| {
        drop(parent.attributes.insert(key.into(), value.unwrap_or_default().into()))
    };
    match child.tag.as_str() {
        "image" => {
            set("image", child.get("source"));
            set("imagewidth", child.get("width"));
            set("imageheight", child.get("height"));
            set("transparentcolor", child.get("trans"));
            set("embeddedimage", (!child.text.trim().is_empty()).then_some("true"));
        }
        "polygon" | "polyline" => set(&child.tag, child.get("points")),
        "ellipse" | "capsule" | "point" | "text" => set(&child.tag, Some("true")),
        "tile" if matches!(parent.tag.as_str(), "data" | "chunk") => {
            parent.text.extend([child.get("gid").unwrap_or("0"), ","])
        }
        "properties" => parent.children.append(&mut child.children),
        "data" => {
            parent.attributes.append(&mut child.attributes);
            parent.children.append(&mut child.children);
            parent.text = child.text;
        }
        tag => {
            if tag == "property" {
                child.attributes.entry("value".into()).or_insert(child.text.clone());
            }
            parent.children.push(child);
            return true;
        }
    }
    false
}
