//! Character names, and when two of them are the same.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

/// A valid character name: 1 to 16 visible characters, with single spaces allowed between them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Name {
    text: Arc<str>,
    key: Arc<str>,
}

impl Name {
    pub const MAX_CHARS: usize = 16;

    pub fn parse(text: &str) -> Option<Self> {
        let is_word = |word: &str| !word.is_empty() && word.chars().all(is_visible);
        let valid = text.chars().count() <= Self::MAX_CHARS && text.split(' ').all(is_word);
        valid.then(|| Self::stored(text))
    }

    /// Wraps a name that was valid when it was stored, whatever the rules are now.
    pub fn stored(text: &str) -> Self {
        Self { text: text.into(), key: fold(text).into() }
    }

    /// The name as its owner spelled it.
    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    /// The key by which logins and whispers compare names. Names that differ in case or only look alike share a
    /// key.
    pub fn key(&self) -> &Arc<str> {
        &self.key
    }

    /// The key of the name that this name looks like as written, if that differs from its own key. Cyrillic `ԁ`
    /// looks like `d`, though its capital does not look like `D`. A new name is refused if it shares either key
    /// with another name.
    pub fn look_alike_key(&self) -> Option<String> {
        let prototype = |letter: char| {
            let letter = letter.to_string();
            // Unicode's prototype of `m` is `rn`, and those are told apart here.
            if letter.is_ascii() {
                letter
            } else {
                unicode_security::skeleton(&letter).collect::<String>().replace("rn", "m")
            }
        };
        Some(fold(&self.text.nfkc().map(prototype).collect::<String>())).filter(|key| **key != *self.key)
    }
}

fn is_visible(c: char) -> bool {
    // Fillers, joiners and variation selectors are letters or marks by category, yet draw nothing.
    let blank = matches!(c, '\u{34F}' | '\u{115F}' | '\u{1160}' | '\u{17B4}' | '\u{17B5}' | '\u{2800}')
        || matches!(c, '\u{180B}'..='\u{180F}' | '\u{3164}' | '\u{FE00}'..='\u{FE0F}' | '\u{FFA0}')
        || matches!(c, '\u{E0100}'..='\u{E01EF}');
    !blank
        && !matches!(
            c.general_category_group(),
            GeneralCategoryGroup::Other | GeneralCategoryGroup::Separator
        )
}

/// Makes the key of a name. Look-alikes are matched in upper case, where Latin, Greek and Cyrillic share the most
/// shapes.
fn fold(text: &str) -> String {
    let upper = text.nfkc().collect::<String>().to_lowercase().to_uppercase();
    unicode_security::skeleton(&upper).flat_map(char::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(text: &str) -> Arc<str> {
        Name::parse(text).unwrap().key
    }

    #[test]
    fn twins_share_a_key() {
        let twins = [
            ("Bob", "BOB"),
            ("Bob", "Ｂｏｂ"),
            ("Bob", "Воb"),
            ("Bob", "B0b"),
            ("Bill", "BiII"),
            ("Zoë", "Zoe\u{308}"),
            ("Straße", "STRASSE"),
            ("Иван", "иВАН"),
        ];
        for (a, b) in twins {
            assert_eq!(key(a), key(b), "{a} and {b}");
        }
    }

    #[test]
    fn a_letter_that_looks_alike_only_in_lower_case_gives_the_other_name_as_a_second_key() {
        for (twin, name) in
            [("Gol\u{501}", "Gold"), ("Ma\u{261}e", "MAGE"), ("A\u{578}n", "Ann"), ("E\u{3bd}e", "eve")]
        {
            assert_eq!(Name::stored(twin).look_alike_key().as_deref(), Some(&*key(name)), "{twin}");
        }
        for name in ["Admin", "Zoë", "世界"] {
            assert_eq!(Name::stored(name).look_alike_key(), None, "{name}");
        }
    }

    #[test]
    fn different_names_do_not() {
        for (a, b) in [("Bob", "Rob"), ("Zoe", "Zoë"), ("Bam", "Barn"), ("世界", "世间"), ("bot10", "bot01")]
        {
            assert_ne!(key(a), key(b), "{a} and {b}");
        }
    }

    #[test]
    fn a_name_is_one_to_sixteen_visible_characters() {
        for good in ["a", "Mary Ann", "<b>", "🦀", &"界".repeat(16)] {
            assert!(Name::parse(good).is_some(), "{good:?}");
        }
        for bad in ["", " a", "a ", "a  b", "a\n", "\u{1b}[2J", "Bo\u{200b}b", "\u{3164}", &"x".repeat(17)] {
            assert!(Name::parse(bad).is_none(), "{bad:?}");
        }
    }
}
