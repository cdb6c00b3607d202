//! Turns rows of tables into the text of world files.

use toml::Value;

use super::table::{CsvTable, Row};
use crate::content::Problem;

pub type KeyValues = Vec<(&'static str, Value)>;

/// One `[[name]]` entry for each row.
pub fn table_to_toml(
    name: &str,
    table: &CsvTable,
    mut convert: impl FnMut(Row<'_>) -> Result<KeyValues, Problem>,
) -> Result<String, Problem> {
    let entry = |row| {
        let lines: String = convert(row)?.iter().map(|(key, value)| format!("{key} = {value}\n")).collect();
        Ok(format!("[[{name}]]\n{lines}\n"))
    };
    table.rows().map(entry).collect()
}

pub fn inline_table(pairs: KeyValues) -> Value {
    Value::Table(pairs.into_iter().map(|(key, value)| (key.into(), value)).collect())
}

/// Reads each column as the stat of a new name, in that stat's unit.
pub fn convert_stats(row: Row<'_>, columns: &[(&'static str, &str)]) -> Result<KeyValues, Problem> {
    let stat = |&(name, column): &(&'static str, &str)| {
        let scale = match name {
            // With a `half_damage_defence` of 1, damage then comes to about 70 × attack / defence.
            "attack" | "magic_attack" => 70.0,
            // A swing takes 470 s divided by the table's number.
            "attack_speed" | "cast_speed" => 60.0 / 470.0,
            // The tables count in tenths of a percent, and in what three seconds give.
            "critical" => 0.1,
            "hp_regen" | "mp_regen" => 1.0 / 3.0,
            _ => 1.0,
        };
        Ok((name, ((row.number(column)? * scale * 1000.0).round() / 1000.0).into()))
    };
    columns.iter().map(stat).collect()
}
