//! Windows: small trees of widgets that a script shows to one player.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{EntityId, StackData, Text};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub title: Text,
    pub widgets: Vec<Widget>,
    /// The NPC or the object that the window belongs to. The window closes once the player cannot talk to it.
    pub anchor: Option<EntityId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Widget {
    Text(Text),
    Item { item: Arc<str>, count: u32, data: StackData },
    Button { text: Text, action: String, is_enabled: bool },
    Input { id: String, label: Text, value: String },
    List { is_horizontal: bool, widgets: Vec<Widget> },
}

impl Window {
    /// The most windows that one player has open.
    pub const MAX_OPEN: usize = 8;
    pub const MAX_INPUT_BYTES: usize = 1024;

    /// Whether the window has an enabled button for `action`.
    pub fn offers(&self, wanted: &str) -> bool {
        any_widget(
            &self.widgets,
            &|widget| matches!(widget, Widget::Button { action, is_enabled: true, .. } if action == wanted),
        )
    }

    pub fn has_input(&self, wanted: &str) -> bool {
        any_widget(&self.widgets, &|widget| matches!(widget, Widget::Input { id, .. } if id == wanted))
    }
}

fn any_widget(widgets: &[Widget], is_wanted: &dyn Fn(&Widget) -> bool) -> bool {
    widgets.iter().any(|widget| match widget {
        Widget::List { widgets, .. } => any_widget(widgets, is_wanted),
        leaf => is_wanted(leaf),
    })
}
