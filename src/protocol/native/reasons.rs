//! Translates the reasons that the server gives for a refusal or a goodbye.
//!
//! The id of a reason's message is its name on the wire, such as `refusal-out-of-range` for `REASON_OUT_OF_RANGE`.

use super::wire::{goodbye, login_refused, refused};
use crate::model::{Text, TextArgument, TextMessage};
use crate::rules::Translator;

/// One of the protocol's lists of reasons.
pub trait Reason: Copy + TryFrom<i32> {
    const PREFIX: &str;

    fn wire_name(self) -> &'static str;

    fn message_id(self) -> String {
        let name = self.wire_name().trim_start_matches("REASON_");
        format!("{}-{}", Self::PREFIX, name.to_lowercase().replace('_', "-"))
    }

    /// The reason in the reader's language. A message gets the server's own English as `$detail`.
    fn translate(self, english: String, translator: Translator<'_>) -> String {
        let arguments = [("detail".into(), TextArgument::Text(english.as_str().into()))].into();
        let message = Some(TextMessage { id: self.message_id(), arguments }.into());
        translator.text(&Text { default: english.into(), message })
    }
}

impl Reason for refused::Reason {
    const PREFIX: &str = "refusal";

    fn wire_name(self) -> &'static str {
        self.as_str_name()
    }
}

impl Reason for login_refused::Reason {
    const PREFIX: &str = "login";

    fn wire_name(self) -> &'static str {
        self.as_str_name()
    }
}

impl Reason for goodbye::Reason {
    const PREFIX: &str = "goodbye";

    fn wire_name(self) -> &'static str {
        self.as_str_name()
    }
}

/// The ids of the messages for every reason.
pub fn reason_message_ids() -> impl Iterator<Item = String> {
    message_ids::<refused::Reason>()
        .chain(message_ids::<login_refused::Reason>())
        .chain(message_ids::<goodbye::Reason>())
}

fn message_ids<R: Reason>() -> impl Iterator<Item = String> {
    (1..).map_while(|number| R::try_from(number).ok()).map(R::message_id)
}
