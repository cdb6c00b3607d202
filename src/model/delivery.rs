//! Deliveries: stored work for one player.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Json;

/// A value that waits for a player's `on.delivery`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Delivery {
    /// Orders one character's deliveries. A number is never used twice.
    pub number: u64,
    pub name: Arc<str>,
    pub value: Option<Json>,
}
