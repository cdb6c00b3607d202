//! The images that a world's maps show. Each is held once, however many maps and content versions use it.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use crate::content::checker::{Checker, Span};
use crate::content::source::FileKind;

/// Images, by the names of their files.
pub type ImageFiles = BTreeMap<String, Arc<[u8]>>;

pub struct ImageCache<'a> {
    files: ImageFiles,
    /// The images of the running content version.
    running: Option<&'a ImageFiles>,
}

impl<'a> ImageCache<'a> {
    pub fn new(running: Option<&'a ImageFiles>) -> Self {
        Self { files: ImageFiles::new(), running }
    }

    /// Returns an image, reading it on first use. `span` is in the map that shows the image.
    pub(super) fn get(
        &mut self,
        name: &str,
        span: &Span,
        checker: &mut Checker<'_>,
    ) -> io::Result<Arc<[u8]>> {
        if let Some(known) = self.files.get(name) {
            return Ok(known.clone());
        }
        let bytes = checker.source.bytes(name, FileKind::Image)?;
        checker.charge_memory(span, bytes.len());
        let image = match self.running.and_then(|files| files.get(name)) {
            Some(old) if old[..] == bytes[..] => old.clone(),
            _ => Arc::from(&bytes[..]),
        };
        self.files.insert(name.into(), image.clone());
        Ok(image)
    }

    pub fn into_files(self) -> ImageFiles {
        self.files
    }
}
