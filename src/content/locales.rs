//! Reads a world's translations, which are the Fluent files in `locales/`.

use std::collections::BTreeSet;

use fluent_bundle::FluentResource;

use fluent_syntax::ast::Entry;
use toml::Spanned;
use unic_langid::LanguageIdentifier;

use super::checker::Checker;
use super::locale_checks::{self, MessageOutline, Outlines};
use super::source::FileKind;
use super::world::World;
use crate::rules::{Locale, Translations, message_id};

const FOLDER: &str = "locales";

const MAX_LANGUAGES: usize = 64;
const LANGUAGE_ADVICE: &str = "a language tag, such as `de` or `pt-BR`";

/// Reads every language. `language` is the key of that name in `world.toml`. The outlines, in the same order, are for [`check`].
pub fn load(language: Option<&Spanned<String>>, checker: &mut Checker<'_>) -> (Translations, Vec<Outlines>) {
    let default = language.and_then(|tag| {
        let problem = format!("`language` is {:?}; it must be {LANGUAGE_ADVICE}", tag.get_ref());
        tag.get_ref().parse().map_err(|_| checker.error(&tag.span(), problem)).ok()
    });
    let Translations(mut locales) =
        default.map(|language| Translations(vec![Locale::new(language)])).unwrap_or_default();
    let mut outlines = vec![Outlines::new()];
    for name in checker.list_folder(FOLDER) {
        let path = format!("{FOLDER}/{name}");
        match name.strip_suffix(".ftl").map(str::parse::<LanguageIdentifier>) {
            None => checker.warn_in_file(&path, "this file is not read; a translation's name ends in .ftl"),
            Some(Err(_)) => {
                checker.error_in_file(&path, format!("this file's name must be {LANGUAGE_ADVICE}"))
            }
            Some(Ok(_)) if locales.len() > MAX_LANGUAGES => {
                checker.error_in_file(&path, format!("a world has at most {MAX_LANGUAGES} translations"))
            }
            Some(Ok(language)) => {
                let index =
                    locales.iter().position(|locale| locale.language == language).unwrap_or_else(|| {
                        locales.push(Locale::new(language));
                        outlines.push(Outlines::new());
                        locales.len() - 1
                    });
                add_file(&path, &mut locales[index], &mut outlines[index], checker);
            }
        }
    }
    (Translations(locales), outlines)
}

/// Compares each translation with the default language, and with the world's ids.
pub fn check(outlines: &[Outlines], world: &World, checker: &mut Checker<'_>) {
    if let [default, translations @ ..] = outlines
        && !translations.is_empty()
    {
        let known_ids = expected_message_ids(world);
        for translation in translations {
            locale_checks::check(translation, default, &known_ids, checker);
        }
    }
}

/// The ids of the messages that a complete translation has for the world's own names and text.
pub fn expected_message_ids(world: &World) -> BTreeSet<String> {
    let mut ids = world.translations.0[0].message_ids.clone();
    ids.extend(world.class_ids.iter().map(|id| message_id("class", id)));
    ids.extend(world.npc_ids.iter().map(|id| message_id("npc", id)));
    ids.extend(world.object_templates.keys().map(|id| message_id("object", id)));
    ids.extend(world.item_catalog.items.keys().map(|id| message_id("item", id)));
    ids.extend(world.item_catalog.effects.keys().map(|id| message_id("effect", id)));
    ids.extend(world.abilities.0.keys().map(|id| message_id("ability", id)));
    ids
}

fn add_file(path: &str, locale: &mut Locale, outlines: &mut Outlines, checker: &mut Checker<'_>) {
    let text = match checker.source.text_with_unix_newlines(path, FileKind::Script) {
        Ok(text) => text,
        Err(error) => return checker.error_in_file(path, format!("cannot be read: {error}")),
    };
    let start = checker.register_file(path, text.as_str().into());
    let resource = FluentResource::try_new(text).unwrap_or_else(|(resource, errors)| {
        for error in errors {
            let at = start + error.pos.start.min(resource.source().len());
            checker.error(&(at..at), format!("this is not valid Fluent: {}", error.kind));
        }
        resource
    });
    for entry in resource.entries() {
        if let Entry::Message(message) = entry {
            locale.message_ids.insert(message.id.name.into());
            // The id is a slice of the file's text.
            let at = start + (message.id.name.as_ptr().addr() - resource.source().as_ptr().addr());
            outlines.insert(message.id.name.into(), MessageOutline::new(message, at..at));
        }
    }
    for error in locale.bundle.add_resource(resource).err().unwrap_or_default() {
        checker.error_in_file(path, error);
    }
}
