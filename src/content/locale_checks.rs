//! Warns of the mistakes in a translation that are valid Fluent, and that would show players the wrong text.

use std::collections::{BTreeMap, BTreeSet};

use fluent_syntax::ast::{Expression, InlineExpression, Message, Pattern, PatternElement, VariantKey};

use super::checker::{Checker, Span};

const PLURAL_CATEGORIES: [&str; 6] = ["zero", "one", "two", "few", "many", "other"];

/// What one message is written with, and where.
pub struct MessageOutline {
    span: Span,
    variables: BTreeSet<String>,
    variant_keys: BTreeSet<String>,
}

/// The messages of one language, by id.
pub type Outlines = BTreeMap<String, MessageOutline>;

impl MessageOutline {
    pub fn new(message: &Message<&str>, span: Span) -> Self {
        let mut outline = Self { span, variables: BTreeSet::new(), variant_keys: BTreeSet::new() };
        for pattern in message.value.iter().chain(message.attributes.iter().map(|attribute| &attribute.value))
        {
            outline.add_pattern(pattern);
        }
        outline
    }

    fn add_pattern(&mut self, pattern: &Pattern<&str>) {
        for element in &pattern.elements {
            match element {
                PatternElement::TextElement { .. } => {}
                PatternElement::Placeable { expression: Expression::Inline(inline) } => {
                    self.add_inline(inline)
                }
                PatternElement::Placeable { expression: Expression::Select { selector, variants } } => {
                    self.add_inline(selector);
                    for variant in variants {
                        if let VariantKey::Identifier { name } = variant.key {
                            self.variant_keys.insert(name.into());
                        }
                        self.add_pattern(&variant.value);
                    }
                }
            }
        }
    }

    fn add_inline(&mut self, inline: &InlineExpression<&str>) {
        match inline {
            InlineExpression::VariableReference { id } => _ = self.variables.insert(id.name.into()),
            InlineExpression::FunctionReference { arguments, .. } => {
                for argument in &arguments.positional {
                    self.add_inline(argument);
                }
            }
            _ => {}
        }
    }
}

/// Checks one translation. `known_ids` are the ids that the world can ask for.
pub fn check(
    translation: &Outlines,
    default: &Outlines,
    known_ids: &BTreeSet<String>,
    checker: &mut Checker<'_>,
) {
    for (id, outline) in translation {
        if let Some(original) = default.get(id) {
            compare(outline, original, checker);
        } else if !known_ids.contains(id) {
            let untranslated = known_ids.iter().filter(|id| !translation.contains_key(*id));
            let hint = checker.warning_hint(id, untranslated);
            if !hint.is_empty() {
                checker.warn(&outline.span, format!("nothing has the message id {id:?}{hint}"));
            }
        }
    }
}

/// A translation may use an argument that the original has no need of, such as a gender, and select by it.
fn compare(outline: &MessageOutline, original: &MessageOutline, checker: &mut Checker<'_>) {
    let added = outline.variables.difference(&original.variables).next();
    let omitted = original.variables.difference(&outline.variables).next();
    let mut new_keys = outline.variant_keys.difference(&original.variant_keys);
    if let Some((added, omitted)) = added.zip(omitted) {
        checker.warn(
            &outline.span,
            format!("this uses `${added}`, where the default language uses `${omitted}`"),
        );
    } else if added.is_none()
        && let Some(key) = new_keys.find(|key| !PLURAL_CATEGORIES.contains(&key.as_str()))
    {
        let categories = PLURAL_CATEGORIES.join(", ");
        checker.warn(
            &outline.span,
            format!("`[{key}]` is not in the default language, nor one of the plural forms {categories}"),
        );
    }
}
