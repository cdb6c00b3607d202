//! Turns each row of a CSV table into the entry that it would be in TOML, so that both are checked alike.

use std::io::ErrorKind;
use std::rc::Rc;

use serde::de::{DeserializeOwned, Deserializer, Error as _, Visitor, value};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::checker::{Checker, Span};
use super::memory::{ENTRY_BYTES, VALUE_BYTES};
use super::sheet::{Row, Sheet, is_notes_column};
use super::source::FileKind;
use super::toml_reader::{self, Value};
use crate::spelling::closest_name;

/// The keys whose cells are not numbers.
const TEXT_KEYS: [&str; 20] = [
    "group",
    "object",
    "description",
    "cooldown_group",
    "primary",
    "secondary",
    "tertiary",
    "id",
    "name",
    "title",
    "race",
    "faction",
    "weapon",
    "loot",
    "slot",
    "ammo",
    "effect",
    "npc",
    "map",
    "item",
];
const ENUM_KEYS: [&str; 3] = ["temper", "kind", "affects"];
/// The tables whose keys are the world's own names, and whose values are numbers.
const NAMED_VALUE_TABLES: [&str; 6] = ["resources", "stats", "appearance", "gear", "cost", "restores"];

const MAX_FORMER_IDS: usize = 1000;

/// A cell, as TOML would have it.
enum CellValue {
    Text(String),
    Literal(String),
    List(Vec<String>),
}

/// Reads the entries of a CSV file. A missing file has none.
pub fn read_entries<T: DeserializeOwned>(name: &str, checker: &mut Checker<'_>) -> Vec<T> {
    let errors_before = checker.error_count();
    let Some((sheet, start)) = read_sheet(name, checker) else {
        checker.has_unreadable_file |= checker.error_count() > errors_before;
        return Vec::new();
    };
    let columns_of_key = |key: &'static str| if key == "at" { vec!["x", "z"] } else { vec![key] };
    let known: Vec<_> = field_names::<T>().iter().copied().flat_map(columns_of_key).collect();
    let mut key_paths: Vec<(usize, Vec<&str>)> = Vec::new();
    let header = start + sheet.header_offset..start + sheet.header_offset;
    for (index, column) in sheet.columns.iter().enumerate() {
        let path: Vec<_> = column.splitn(3, '.').collect();
        if known.contains(&path[0]) {
            key_paths.push((index, path));
        } else if !is_notes_column(column)
            && let Some(value) = sheet.first_value(index)
        {
            checker.error(&header, unknown_column_message(index, column, value, &known));
        }
    }
    // Check a lower bound on the entries' memory first, since making the entries takes far longer.
    let values = |row: &Row| {
        key_paths.iter().filter(|(at, _)| row.cells.get(*at).is_some_and(|it| !it.is_empty())).count()
    };
    let min_bytes = sheet.rows.iter().map(|row| ENTRY_BYTES + values(row) * VALUE_BYTES).sum();
    if !checker.source.memory.has_room_for(min_bytes) {
        checker.charge_memory(&header, min_bytes);
        return Vec::new();
    }
    let mut entries = Vec::new();
    for row in &sheet.rows {
        entries.extend(row_to_entry(&sheet, row, &key_paths, start + row.offset, checker));
        if checker.source.memory.is_exceeded() {
            break;
        }
    }
    entries
}

/// The error message for an unknown column that holds values, such as `value`.
fn unknown_column_message(index: usize, column: &str, value: &str, known: &[&str]) -> String {
    const NOTES_ADVICE: &str = "if it holds notes, begin its name with `#`";
    if column.is_empty() {
        return format!("column {} has no name, and holds {value:?}; name it, and {NOTES_ADVICE}", index + 1);
    }
    let key = column.split('.').next().unwrap_or(column);
    let advice = match closest_name(key, known) {
        Some(suggestion) => format!("did you mean `{}`?", column.replacen(key, suggestion, 1)),
        None if known.contains(&"resources") => {
            format!("name a stat `stats.{column}` and a resource `resources.{column}`; {NOTES_ADVICE}")
        }
        None => format!("it must be one of {}; {NOTES_ADVICE}", known.join(", ")),
    };
    format!("unknown column `{column}`; {advice}")
}

fn read_sheet(name: &str, checker: &mut Checker<'_>) -> Option<(Sheet, usize)> {
    let text: Rc<str> = match checker.source.text_with_unix_newlines(name, FileKind::Table) {
        Ok(text) => text.into(),
        Err(error) if error.kind() == ErrorKind::NotFound => return None,
        Err(error) => {
            checker.error_in_file(name, format!("cannot be read: {error}"));
            return None;
        }
    };
    let start = checker.register_file(name, text.clone());
    let sheet = Sheet::parse(&text, "id").map_err(|(at, why)| checker.error(&(start + at..start + at), why));
    Some((sheet.ok()?, start))
}

fn row_to_entry<T: DeserializeOwned>(
    sheet: &Sheet,
    row: &Row,
    key_paths: &[(usize, Vec<&str>)],
    at: usize,
    checker: &mut Checker<'_>,
) -> Option<T> {
    let span = at..at;
    let errors_before = checker.error_count();
    let mut cells = Vec::new();
    let mut is_complete = sheet.check_width(row).map_err(|why| checker.error(&span, why)).is_ok();
    for (index, path) in key_paths {
        let Some(text) = row.cells.get(*index).filter(|text| !text.is_empty()) else { continue };
        match parse_cell(text, path, sheet) {
            Ok(cell) => cells.push((path.as_slice(), cell)),
            Err(why) => checker.error(&span, format!("`{}` is {text:?}; {why}", sheet.columns[*index])),
        }
    }
    let [x, z] = [["x"], ["z"]].map(|axis| cells.extract_if(.., |(path, _)| *path == axis).next());
    match (x, z) {
        (Some((_, CellValue::Literal(x))), Some((_, CellValue::Literal(z)))) => {
            cells.push((&["at"], CellValue::Literal(format!("[{x}, {z}]"))))
        }
        _ if field_names::<T>().contains(&"at") => {
            is_complete = false;
            if checker.error_count() == errors_before {
                checker.error(&span, "this row needs `x` and `z`");
            }
        }
        _ => {}
    }
    if !is_complete {
        let id = cells.into_iter().find(|(path, _)| *path == ["id"]);
        if let Some((_, CellValue::Text(id))) = id {
            checker.invalid_ids.insert(id);
        }
        return None;
    }
    // Every span starts at the row. The spans' ends serve only to tell them apart.
    let mut table = DeTable::new();
    let mut spans = (1..).map(|number| at..at + number);
    for (path, cell) in &cells {
        insert_at_path(&mut table, path, cell, &mut spans);
    }
    toml_reader::deserialize_entry(Spanned::new(span, DeValue::Table(table)), checker)
}

fn parse_cell(text: &str, path: &[&str], sheet: &Sheet) -> Result<CellValue, &'static str> {
    let key = match path {
        ["properties", _] => return Ok(property_cell(text, sheet)),
        [.., table, _] if NAMED_VALUE_TABLES.contains(table) => "",
        _ => path[path.len() - 1],
    };
    Ok(match key {
        _ if TEXT_KEYS.contains(&key) => CellValue::Text(text.into()),
        _ if ENUM_KEYS.contains(&key) => CellValue::Text(text.to_lowercase()),
        "was" | "abilities" if text.matches('|').count() >= MAX_FORMER_IDS => {
            return Err("it may list at most 1000 ids");
        }
        "was" | "abilities" => CellValue::List(text.split('|').map(|id| id.trim().into()).collect()),
        "magical" => match text.to_lowercase().as_str() {
            "true" | "yes" | "1" => CellValue::Literal("true".into()),
            "false" | "no" | "0" => CellValue::Literal("false".into()),
            _ => return Err("it must be true or false"),
        },
        "percent" => CellValue::Literal(sheet.number(text.trim_end_matches(['%', ' ']))?.to_string()),
        _ => CellValue::Literal(sheet.number(text)?.to_string()),
    })
}

/// A property's value: true, false or a number if it reads as one, and otherwise text.
fn property_cell(text: &str, sheet: &Sheet) -> CellValue {
    match text.to_lowercase().as_str() {
        flag @ ("true" | "false") => CellValue::Literal(flag.into()),
        _ => sheet.number(text).map_or(CellValue::Text(text.into()), |it| CellValue::Literal(it.to_string())),
    }
}

fn insert_at_path<'t>(
    table: &mut DeTable<'t>,
    path: &[&'t str],
    cell: &'t CellValue,
    spans: &mut impl Iterator<Item = Span>,
) {
    let span = spans.next().unwrap_or_default();
    let spanned = |value| -> Value<'t> { Spanned::new(span.clone(), value) };
    let key = Spanned::new(span.clone(), path[0].into());
    if path.len() > 1 {
        let inner = table.entry(key).or_insert_with(|| spanned(DeValue::Table(DeTable::new())));
        if let DeValue::Table(inner) = inner.get_mut() {
            insert_at_path(inner, &path[1..], cell, spans);
        }
        return;
    }
    let value = match cell {
        CellValue::Text(text) => DeValue::String(text.into()),
        CellValue::List(ids) => {
            DeValue::Array(ids.iter().map(|id| spanned(DeValue::String(id.into()))).collect())
        }
        CellValue::Literal(text) => {
            match DeValue::parse(text).expect("it was written as TOML").into_inner() {
                DeValue::Array(parts) => {
                    DeValue::Array(parts.into_iter().map(|it| spanned(it.into_inner())).collect())
                }
                scalar => scalar,
            }
        }
    };
    table.insert(key, spanned(value));
}

/// The keys of one of the schema's structs, which serde shows only to a deserializer.
pub fn field_names<T: DeserializeOwned>() -> &'static [&'static str] {
    struct FieldRecorder<'a>(&'a mut &'static [&'static str]);

    impl<'de> Deserializer<'de> for FieldRecorder<'_> {
        type Error = value::Error;

        fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
            Err(Self::Error::custom("it has no values"))
        }

        fn deserialize_struct<V: Visitor<'de>>(
            self,
            _: &'static str,
            fields: &'static [&'static str],
            visitor: V,
        ) -> Result<V::Value, Self::Error> {
            *self.0 = fields;
            self.deserialize_any(visitor)
        }

        serde::forward_to_deserialize_any! {
            bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
            newtype_struct seq tuple tuple_struct map enum identifier ignored_any
        }
    }

    let mut keys = &[][..];
    T::deserialize(FieldRecorder(&mut keys)).ok();
    keys
}
