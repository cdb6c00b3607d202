//! Writes the Luau type definitions and the reference page from the API's table.

use super::SECTIONS;
use super::declaration::{Field, Function, HookDeclaration, HookMode, KeyKind, Method, Receiver, Section};

const MAX_COMMENT_CHARS: usize = 110;

const TYPES_HEADER: &str = "\
--!strict
-- The types of Marchland's scripts, for editors and type checkers. The server has its own of this module, and does
-- not read this file. docs/scripts.md in Marchland's repository has the rules and the limits.
-- This file is generated from the table in src/script/api/ of that repository.
";

const PAGE_HEADER: &str = "\
# Script API

<!-- Generated from src/script/api/sections/ by `UPDATE_GENERATED=1 cargo test --lib generated_files`. -->

This page lists every hook, field and method. [Scripts](scripts.md) is the guide, and has the rules and the [limits](scripts.md#limits).

- A hook is a function of `on`, which is `require(\"./marchland\")`. `f` is the script's function. The column Transaction says whether the
  hook runs as a [transaction](scripts.md#transaction-hooks) of its player.
- Fields and methods belong to an `Entity`, which is a player, an NPC or an object. Fields can only be read. Call a method with a colon, like
  `player:give(\"coin\")`.
- `world` is `require(\"@marchland/world\")`. Call its functions with a dot. [Shared state](shared-state.md) is the guide.
- Distances are in metres.
";

/// The text of `marchland.luau`.
pub fn luau_types() -> String {
    let mut text = format!("{TYPES_HEADER}\n");
    for (name, definition) in SECTIONS.iter().flat_map(|section| &section.types) {
        text += &format!("export type {name} = {definition}\n\n");
    }
    text += "-- A player, an NPC or an object. It is good only during the hook that it was given to. Distances are metres.\n";
    text += &table_type("Entity", |section| {
        section.fields.iter().map(field_type).chain(section.methods.iter().map(method_type)).collect()
    });
    text += &table_type("Table", |section| function_types(&section.table_methods, "self: Table"));
    text += &table_type("Container", |section| function_types(&section.container_methods, "self: Container"));
    text += &table_type("Instance", |section| function_types(&section.instance_methods, "self: Instance"));
    text += "-- The value of `require(\"@marchland/world\")`.\n";
    text += &table_type("World", |section| function_types(&section.world_functions, ""));
    text += "-- In place of an NPC's id, \"*\" is every NPC.\n";
    text += &table_type("Hooks", |section| section.hooks.iter().map(hook_type).collect());
    text + "return (nil :: any) :: Hooks\n"
}

/// A table type with a paragraph of members for each section that has any.
fn table_type(name: &str, members_of: impl Fn(&Section) -> String) -> String {
    let paragraphs: Vec<_> = SECTIONS.iter().map(members_of).filter(|members| !members.is_empty()).collect();
    format!("export type {name} = {{\n{}}}\n\n", paragraphs.join("\n"))
}

fn field_type(field: &Field) -> String {
    member(field.name, field.luau_type, field.description)
}

fn method_type(method: &Method) -> String {
    let restriction = match method.receiver {
        Receiver::Any => "",
        Receiver::Player => "Players only. ",
        Receiver::Npc => "NPCs only. ",
        Receiver::Object => "Objects only. ",
    };
    let description = format!("{restriction}{}", method.description);
    member(method.name, &with_receiver(method.signature, "self: Entity"), &description)
}

fn function_types<H>(functions: &[Function<H>], receiver: &str) -> String {
    functions
        .iter()
        .map(|it| member(it.name, &with_receiver(it.signature, receiver), it.description))
        .collect()
}

/// A function's type with `receiver`, which may be empty, as its first parameter.
fn with_receiver(signature: &str, receiver: &str) -> String {
    let rest = signature.strip_prefix('(').expect("a signature starts with its parameters");
    let separator = if receiver.is_empty() || rest.starts_with(')') { "" } else { ", " };
    format!("({receiver}{separator}{rest}")
}

fn hook_type(hook: &HookDeclaration) -> String {
    let key = key_parameter(hook.key).map(|(name, luau_type)| format!("{name}: {luau_type}, "));
    member(hook.name, &format!("({}{}) -> ()", key.unwrap_or_default(), hook.signature), hook.description)
}

/// One member of a table type, below its description.
fn member(name: &str, luau_type: &str, description: &str) -> String {
    let mut text = String::new();
    let mut line = String::new();
    for word in description.split(' ') {
        if line.len() + word.len() >= MAX_COMMENT_CHARS {
            text += &format!("\t--{line}\n");
            line.clear();
        }
        line += &format!(" {word}");
    }
    format!("{text}\t--{line}\n\t{name}: {luau_type},\n")
}

/// The name and the Luau type of the parameter that takes a hook's key.
fn key_parameter(key: KeyKind) -> Option<(&'static str, &'static str)> {
    match key {
        KeyKind::None => None,
        KeyKind::Npc => Some(("npc", "string")),
        KeyKind::Item | KeyKind::AnyItem => Some(("item", "string")),
        KeyKind::Object => Some(("object", "string")),
        KeyKind::Ability => Some(("ability", "string")),
        KeyKind::Effect => Some(("effect", "string")),
        KeyKind::Area => Some(("area", "string")),
        KeyKind::InstanceMap => Some(("map", "string")),
        KeyKind::Name => Some(("name", "string")),
        KeyKind::Cron => Some(("expression", "string")),
        KeyKind::Version => Some(("version", "number")),
    }
}

/// The text of `docs/script-api.md`.
pub fn reference_page() -> String {
    let mut text = PAGE_HEADER.to_owned();
    for section in SECTIONS.iter() {
        text += &format!("\n## {}\n\n{}\n", section.title, section.introduction);
        text += &markdown_table(["Hook", "`f`", "Transaction", "Description"], &section.hooks, hook_row);
        text += &markdown_table(["Field", "Type", "Description"], &section.fields, field_row);
        text += &markdown_table(["Method", "For", "Description"], &section.methods, method_row);
        text += &function_table("world.", &section.world_functions);
        text += &function_table("table:", &section.table_methods);
        text += &function_table("container:", &section.container_methods);
        text += &function_table("instance:", &section.instance_methods);
        text += &markdown_table(["Type", "Definition"], &section.types, |(name, definition)| {
            [code(name), code(definition)]
        });
    }
    text
}

fn hook_row(hook: &HookDeclaration) -> [String; 4] {
    let key = key_parameter(hook.key).map(|(name, _)| format!("{name}, ")).unwrap_or_default();
    let is_transaction = match hook.mode {
        HookMode::Transaction => "yes",
        HookMode::Immediate => "no",
        HookMode::ReadOnly => "no, and read-only",
    };
    [
        code(&format!("on.{}({key}f)", hook.name)),
        code(without_empty_result(hook.signature)),
        is_transaction.into(),
        hook.description.into(),
    ]
}

fn field_row(field: &Field) -> [String; 3] {
    [code(field.name), code(field.luau_type), field.description.into()]
}

fn method_row(method: &Method) -> [String; 3] {
    let receiver = match method.receiver {
        Receiver::Any => "any",
        Receiver::Player => "players",
        Receiver::Npc => "NPCs",
        Receiver::Object => "objects",
    };
    let call = format!("{}{}", method.name, without_empty_result(method.signature));
    [code(&call), receiver.into(), method.description.into()]
}

fn function_table<H>(prefix: &str, functions: &[Function<H>]) -> String {
    markdown_table(["Function", "Description"], functions, |function| {
        let call = format!("{prefix}{}{}", function.name, without_empty_result(function.signature));
        [code(&call), function.description.into()]
    })
}

fn without_empty_result(signature: &str) -> &str {
    signature.strip_suffix(" -> ()").unwrap_or(signature)
}

fn code(text: &str) -> String {
    format!("`{text}`")
}

/// A table with a row for each entry, after a blank line. Empty if there are no entries.
fn markdown_table<T, const COLUMNS: usize>(
    headings: [&str; COLUMNS],
    entries: &[T],
    row: impl Fn(&T) -> [String; COLUMNS],
) -> String {
    if entries.is_empty() {
        return String::new();
    }
    let mut text = format!("\n| {} |\n|{}\n", headings.join(" | "), "---|".repeat(COLUMNS));
    for entry in entries {
        let cells = row(entry).map(|cell| cell.replace('|', "\\|"));
        text += &format!("| {} |\n", cells.join(" | "));
    }
    text
}
