//! The custom classes of a Tiled project, which give default properties to whatever has the class.

use std::collections::BTreeMap;

use super::node::{Node, ParseError};
use super::properties::Properties;
use crate::content::checker::Checker;

/// What a class can be used for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ClassUsage {
    Layer,
    Object,
    Tile,
}

#[derive(Default)]
pub struct CustomClasses(BTreeMap<(ClassUsage, String), Properties>);

impl CustomClasses {
    pub fn of(project: &Node) -> Result<Self, ParseError> {
        let mut classes = Self::default();
        for class in project.children_with_tag("propertytype").filter(|it| it.get("type") == Some("class")) {
            let name = class.get("name").ok_or_else(|| class.error("this class has no `name`"))?;
            let usages = class.get("useAs").unwrap_or_default();
            for (usage, word) in
                [(ClassUsage::Layer, "layer"), (ClassUsage::Object, "object"), (ClassUsage::Tile, "tile")]
            {
                if usages.split('"').any(|listed| listed == word) {
                    classes.0.entry((usage, name.into())).or_insert_with(|| Properties::of(class));
                }
            }
        }
        Ok(classes)
    }

    pub fn defaults(&self, usage: ClassUsage, class: &str) -> Option<&Properties> {
        self.0.get(&(usage, class.into()))
    }
}

/// The name of the project file in a map's folder, or else in the nearest folder above it that has one.
pub fn find(map: &str, checker: &mut Checker<'_>) -> Option<String> {
    let folder_ends = map.rmatch_indices(['/', '\\']).map(|(at, _)| at + 1).chain([0]);
    for folder in folder_ends.map(|end| map[..end].replace('\\', "/")) {
        // A folder that cannot be listed may still hold a map that can be read.
        let names = checker.source.list_unwatched(&folder).unwrap_or_default();
        let mut projects = names.iter().filter(|name| name.ends_with(".tiled-project"));
        if let Some(first) = projects.next() {
            if let Some(second) = projects.next() {
                checker.warn_in_file(
                    map,
                    format!("its classes are read from {first:?}, and not from {second:?}"),
                );
            }
            return Some(folder + first);
        }
        if names.iter().any(|name| name.eq_ignore_ascii_case("objecttypes.xml")) {
            checker.warn_in_file(
                map,
                "the defaults in \"objecttypes.xml\" are not read; import them into a Tiled project",
            );
        }
    }
    None
}
