//! The `[placement]` table, which says when zones move because of their load.

use serde::Deserialize;

use super::checker::{Checker, Span};

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PlacementRules {
    /// Whether zones move by themselves, between threads and between nodes.
    pub by_load: bool,
    /// The share of its time that a thread, or a node's threads on average, must be busy for to be overloaded.
    pub overloaded_at: f32,
}

impl Default for PlacementRules {
    fn default() -> Self {
        Self { by_load: true, overloaded_at: 0.6 }
    }
}

impl PlacementRules {
    pub(super) fn check(&self, span: &Span, checker: &mut Checker<'_>) {
        checker.check_range(span, "overloaded_at", self.overloaded_at, 0.01..=0.95);
    }
}
