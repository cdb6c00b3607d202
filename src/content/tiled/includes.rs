//! Reads the files that a map includes: its tilesets, its templates and its project.

use super::node::{Node, ParseError};
use super::parse;
use super::properties::Properties;
use crate::content::checker::Checker;
use crate::content::source::FileKind;
use crate::world_path;

const MAX_INCLUDED_MIB: usize = 64;

/// Limits the total size of what a map includes. A template or an inherited property counts each time that it is
/// used.
#[derive(Default)]
pub struct IncludeLoader {
    bytes: usize,
}

pub struct IncludedFile {
    pub name: String,
    pub root: Node,
    pub bytes: usize,
}

impl IncludeLoader {
    /// Reads a file that `from`, in the file `base`, refers to. `tag` is what its root must be.
    pub fn read(
        &mut self,
        base: &str,
        reference: &str,
        tag: &str,
        from: &Node,
        checker: &mut Checker<'_>,
    ) -> Result<IncludedFile, ParseError> {
        let unreadable_error = |error| from.error(format!("the {tag} {reference:?} cannot be read: {error}"));
        let name = world_path::resolve(base, reference).map_err(unreadable_error)?;
        let text = checker.source.text(&name, FileKind::Tiled).map_err(unreadable_error)?;
        let bytes = text.len();
        self.charge_bytes(bytes, from)?;
        let root = parse(&name, text, tag, checker)?;
        Ok(IncludedFile { name, root, bytes })
    }

    /// Adds the properties of `base` to `properties`, which belong to the node `from`, and counts their size.
    pub fn inherit(
        &mut self,
        properties: &mut Properties,
        base: Option<&Properties>,
        from: &Node,
    ) -> Result<(), ParseError> {
        if let Some(base) = base {
            self.charge_bytes(base.memory_bytes(), from)?;
            properties.inherit(base);
        }
        Ok(())
    }

    pub fn charge_bytes(&mut self, bytes: usize, from: &Node) -> Result<(), ParseError> {
        self.bytes += bytes;
        if self.is_exceeded() {
            return Err(from.error(format!(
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
