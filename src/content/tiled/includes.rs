//! Reads the files that a map includes: its tilesets, its templates and its project.

use super::node::{Fault, Node};
use super::parse;
use super::properties::Properties;
use crate::content::checker::Checker;
use crate::content::source::FileKind;
use crate::world_path;

const MAX_INCLUDED_MIB: usize = 64;

/// Limits the total size of what a map includes. A template or an inherited property counts each time that it is
/// used.
#[derive(Default)]
pub struct Includes {
    bytes: usize,
}

pub struct Included {
    pub name: String,
    pub root: Node,
    pub bytes: usize,
}

impl Includes {
    /// Reads a file that `from`, in the file `base`, refers to. `tag` is what its root must be.
    pub fn read(
        &mut self,
        base: &str,
        reference: &str,
        tag: &str,
        from: &Node,
        checker: &mut Checker<'_>,
    ) -> Result<Included, Fault> {
        let unread = |error| from.fault(format!("the {tag} {reference:?} cannot be read: {error}"));
        let name = world_path::resolve(base, reference).map_err(unread)?;
        let text = checker.source.text(&name, FileKind::Tiled).map_err(unread)?;
        let bytes = text.len();
        self.count(bytes, from)?;
        let root = parse(&name, text, tag, checker)?;
        Ok(Included { name, root, bytes })
    }

    /// Adds the properties of `base` to `properties`, which belong to the node `from`, and counts their size.
    pub fn inherit(
        &mut self,
        properties: &mut Properties,
        base: Option<&Properties>,
        from: &Node,
    ) -> Result<(), Fault> {
        if let Some(base) = base {
            self.count(base.memory_bytes(), from)?;
            properties.inherit(base);
        }
        Ok(())
    }

    pub fn count(&mut self, bytes: usize, from: &Node) -> Result<(), Fault> {
        self.bytes += bytes;
        if self.is_exceeded() {
            return Err(from.fault(format!(
                "the map's tilesets, templates and inherited properties, counted at each use, are over the limit \
                 of {MAX_INCLUDED_MIB} MiB"
            )));
        }
        Ok(())
    }

    pub fn is_exceeded(&self) -> bool {
        self.bytes > MAX_INCLUDED_MIB << 20
    }
}
