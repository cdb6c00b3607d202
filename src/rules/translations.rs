//! A world's translations, which are Fluent messages, and the choice of a language for a client.

use std::collections::BTreeSet;
use std::fmt;

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource};
use unic_langid::LanguageIdentifier;

use crate::model::{Text, TextArgument, TextMessage};

/// The messages of one language.
pub struct Locale {
    pub language: LanguageIdentifier,
    pub message_ids: BTreeSet<String>,
    pub bundle: FluentBundle<FluentResource>,
}

impl Locale {
    pub fn new(language: LanguageIdentifier) -> Self {
        let mut bundle = FluentBundle::new_concurrent(vec![language.clone()]);
        // Many game fonts draw Unicode's isolation marks as boxes.
        bundle.set_use_isolating(false);
        bundle.add_builtins().expect("a new bundle has no functions");
        Self { language, message_ids: BTreeSet::new(), bundle }
    }
}

/// Every language of a world, with the default one first.
#[derive(Debug)]
pub struct Translations(pub Vec<Locale>);

/// A language's position in its world's [`Translations`]. It holds for one content version.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct LanguageIndex(usize);

impl Default for Translations {
    /// English, with no messages.
    fn default() -> Self {
        Self(vec![Locale::new("en".parse().expect("it is a language tag"))])
    }
}

impl Translations {
    /// The language that is closest to `wanted`: the same, or else another of its regions, or else the default.
    pub fn negotiate(&self, wanted: &LanguageIdentifier) -> LanguageIndex {
        let exact = self.0.iter().position(|locale| locale.language == *wanted);
        let similar = || self.0.iter().position(|locale| locale.language.language == wanted.language);
        LanguageIndex(exact.or_else(similar).unwrap_or(0))
    }

    pub fn translator(&self, LanguageIndex(index): LanguageIndex) -> Translator<'_> {
        Translator { locale: &self.0[index], default: &self.0[0] }
    }

    /// Makes a translatable text. The error says why the default language cannot show the message.
    pub fn text(&self, message: TextMessage) -> Result<Text, String> {
        let translator = self.translator(LanguageIndex::default());
        let default = translator.format(translator.default, &message, None)?;
        Ok(Text { default: default.into(), message: Some(message.into()) })
    }

    /// Like [`Translations::text`], but gives `fallback` to the languages that lack the message.
    pub fn text_or(&self, message: TextMessage, fallback: &str) -> Text {
        let translator = self.translator(LanguageIndex::default());
        let default = translator
            .format(translator.default, &message, None)
            .map_or_else(|_| fallback.into(), Into::into);
        Text { default, message: Some(message.into()) }
    }

    /// Makes a text of a world file, which is either a message's id or the text itself.
    pub fn message_or_plain(&self, text: &str) -> Text {
        self.text(without_arguments(text.into())).unwrap_or_else(|_| text.into())
    }
}

/// Translates into one language. What that language lacks is shown in the default language.
#[derive(Clone, Copy)]
pub struct Translator<'a> {
    locale: &'a Locale,
    default: &'a Locale,
}

impl Translator<'_> {
    pub fn text(self, text: &Text) -> String {
        let translated = text.message.as_ref().and_then(|message| self.format_in_any(message, None));
        translated.unwrap_or_else(|| text.to_string())
    }

    /// The name of an item, an NPC or the like. `untranslated` is the name in the world's tables.
    pub fn name(self, kind: &str, id: &str, untranslated: &str) -> String {
        self.look_up(kind, id, None, untranslated)
    }

    /// An attribute of a name's message, such as its title or description.
    pub fn attribute(self, kind: &str, id: &str, attribute: &str, untranslated: &str) -> String {
        self.look_up(kind, id, Some(attribute), untranslated)
    }

    fn look_up(self, kind: &str, id: &str, attribute: Option<&str>, untranslated: &str) -> String {
        if self.locale.message_ids.is_empty() && self.default.message_ids.is_empty() {
            return untranslated.into();
        }
        self.format_in_any(&without_arguments(message_id(kind, id)), attribute).unwrap_or(untranslated.into())
    }

    fn format_in_any(self, message: &TextMessage, attribute: Option<&str>) -> Option<String> {
        let mut locales =
            [self.locale, self.default].into_iter().filter(|it| it.message_ids.contains(&message.id));
        locales.find_map(|locale| self.format(locale, message, attribute).ok())
    }

    fn format(
        self,
        locale: &Locale,
        message: &TextMessage,
        attribute: Option<&str>,
    ) -> Result<String, String> {
        let TextMessage { id, arguments } = message;
        let pattern = locale.bundle.get_message(id).and_then(|found| match attribute {
            Some(attribute) => found.get_attribute(attribute).map(|attribute| attribute.value()),
            None => found.value(),
        });
        let pattern =
            pattern.ok_or_else(|| format!("the language {} has no message {id:?}", locale.language))?;
        let mut values = FluentArgs::new();
        for (name, argument) in arguments {
            match argument {
                TextArgument::Number(number) => values.set(name, *number),
                TextArgument::Text(text) => values.set(name, self.text(text)),
            }
        }
        let mut errors = Vec::new();
        let text = locale.bundle.format_pattern(pattern, Some(&values), &mut errors);
        match errors.first() {
            Some(error) => Err(format!("the message {id:?} cannot be shown: {error}")),
            None => Ok(text.into_owned()),
        }
    }
}

/// The id of the message that names a thing, such as `item-iron_sword`. A character that Fluent does not allow in an
/// id becomes a dash.
pub fn message_id(kind: &str, id: &str) -> String {
    format!("{kind}-{}", id.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-"))
}

fn without_arguments(id: String) -> TextMessage {
    TextMessage { id, arguments: [].into() }
}

impl fmt::Debug for Locale {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.language.fmt(formatter)
    }
}
