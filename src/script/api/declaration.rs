//! The entries of the API's table. A description is plain sentences, which go into both a Luau comment and Markdown.

#![cfg_attr(not(test), expect(dead_code, reason = "only `generate`, which a test runs, reads the texts"))]

use super::handle::{Binding, Container, Instance, Table, World};
use crate::model::Hook;

/// One section of the API.
#[derive(Default)]
pub struct Section {
    pub title: &'static str,
    /// Markdown that opens the section on the reference page.
    pub introduction: &'static str,
    /// The name and the definition of each Luau type that the section's signatures use, other than `Entity`.
    pub types: Vec<(&'static str, &'static str)>,
    pub hooks: Vec<HookDeclaration>,
    pub fields: Vec<Field>,
    pub methods: Vec<Method>,
    pub world_functions: Vec<Function<World>>,
    pub table_methods: Vec<Function<Table>>,
    pub container_methods: Vec<Function<Container>>,
    pub instance_methods: Vec<Function<Instance>>,
}

/// A function of `on`, with which scripts register handlers for a hook.
pub struct HookDeclaration {
    pub name: &'static str,
    pub hook: Hook,
    pub key: KeyKind,
    /// The Luau type of a handler.
    pub signature: &'static str,
    pub mode: HookMode,
    pub returns: Returns,
    pub description: &'static str,
}

/// What a hook's key names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KeyKind {
    None,
    /// An NPC, or `"*"` for all. The next three take `"*"` too.
    Npc,
    Object,
    Ability,
    AnyItem,
    Item,
    Effect,
    Area,
    /// A map that has instances.
    InstanceMap,
    /// A name that the script chooses.
    Name,
    Version,
    /// A cron expression.
    Cron,
}

/// What a hook may change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HookMode {
    /// For a player or with no entity, the hook is a transaction, and may change what is stored.
    Transaction,
    /// The hook runs at once, and may have effects.
    Immediate,
    /// The hook runs at once, and only returns a value.
    ReadOnly,
}

/// What a handler may return. A value replaces the last argument, for the server and for the next handler.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Returns {
    Nothing,
    Number,
    Boolean,
    /// Any value that can be stored.
    Value,
    /// A list of items and their counts.
    Drops,
    /// False and perhaps a reason, which refuses the action.
    AllowOrDeny,
    /// Like `AllowOrDeny`, or else a string.
    AllowDenyOrRewrite,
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
    Object,
}

/// A function of `world`, or a method of a table, a container or an instance.
pub struct Function<H> {
    pub name: &'static str,
    /// The function's Luau type, without any `self`.
    pub signature: &'static str,
    pub description: &'static str,
    pub implementation: Binding<H>,
}
