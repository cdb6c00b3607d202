//! Text for players, which each may read in its own language.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// Text in the world's default language, and the message that it was made from if it can be translated.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Text {
    pub default: Arc<str>,
    pub message: Option<Arc<TextMessage>>,
}

/// A message of the world's Fluent files, with its arguments.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TextMessage {
    pub id: String,
    pub arguments: BTreeMap<String, TextArgument>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum TextArgument {
    Number(f64),
    Text(Text),
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.default
    }
}

/// Text that is the same in every language, as all that a player writes is.
impl<T: Into<Arc<str>>> From<T> for Text {
    fn from(text: T) -> Self {
        Self { default: text.into(), message: None }
    }
}

impl fmt::Display for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.default)
    }
}
