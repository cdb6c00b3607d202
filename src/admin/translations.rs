//! Finds the messages that a world's translations lack.

use std::collections::BTreeMap;

use crate::content::{Content, expected_message_ids};
use crate::protocol::native::reason_message_ids;

/// For each of a world's languages other than its default, the ids of the messages that it lacks. Those are the
/// default language's messages, the names in the world's tables, and the server's own reasons.
pub fn missing_messages(content: &Content) -> BTreeMap<String, Vec<String>> {
    let mut expected = expected_message_ids(&content.world);
    expected.extend(reason_message_ids());
    let translated = content.world.translations.0.iter().skip(1);
    translated
        .map(|it| (it.language.to_string(), expected.difference(&it.message_ids).cloned().collect()))
        .collect()
}
