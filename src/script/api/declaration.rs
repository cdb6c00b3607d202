//! The entries of the API's table. A description is plain sentences, which go into both a Luau comment and Markdown.

#![cfg_attr(not(test), expect(dead_code, reason = "only `generate`, which a test runs, reads the texts"))]

use super::handle::Binding;
use crate::model::Hook;

/// One section of the API.
#[derive(Default)]
pub struct Topic {
    pub title: &'static str,
    /// Markdown that opens the section on the reference page.
    pub introduction: &'static str,
    /// The name and the definition of each Luau type that the topic's signatures use, other than `Entity`.
    pub types: Vec<(&'static str, &'static str)>,
    pub hooks: Vec<HookDeclaration>,
    pub fields: Vec<Field>,
    pub methods: Vec<Method>,
}

/// A function of `on`, with which scripts register handlers for a hook.
pub struct HookDeclaration {
    pub name: &'static str,
    pub hook: Hook,
    pub key: KeyKind,
    /// The Luau type of a handler.
    pub signature: &'static str,
    pub arguments: Arguments,
    /// Whether the hook runs as a transaction of its player.
    pub is_transaction: bool,
    pub description: &'static str,
}

/// What a hook's key names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KeyKind {
    None,
    Npc,
    Item,
    Area,
    /// A name that the script chooses.
    Name,
    Version,
}

/// The parts of a `HookCall` that a handler gets, after the subject if there is one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arguments {
    /// The call's value, or nil.
    Value,
    /// The call's other entity, and then its value.
    OtherAndValue,
    /// Like `OtherAndValue`, and a number that the handler returns replaces the value.
    AttackerAndAmount,
}

/// A read-only field of an entity.
pub struct Field {
    pub name: &'static str,
    pub luau_type: &'static str,
    pub description: &'static str,
    pub implementation: Binding,
}

/// A method of an entity.
pub struct Method {
    pub name: &'static str,
    /// The method's Luau type, without `self`.
    pub signature: &'static str,
    /// The entities that the docs say the method is for. The implementation does the checking.
    pub receiver: Receiver,
    pub description: &'static str,
    pub implementation: Binding,
}

#[derive(Clone, Copy)]
pub enum Receiver {
    Any,
    Player,
    Npc,
}
