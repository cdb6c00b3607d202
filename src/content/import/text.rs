//! Turns rows of tables into the text of world files.

use toml::Value;

use super::table::{Row, Table};
use crate::content::Problem;

pub type Pairs = Vec<(&'static str, Value)>;

/// One `[[name]]` entry for each row.
pub fn entries(
    name: &str,
    table: &Table,
    mut convert: impl FnMut(Row<'_>) -> Result<Pairs, Problem>,
) -> Result<String, Problem> {
    let entry = |row| {
        let lines: String = convert(row)?.iter().map(|(key, value)| format!("{key} = {value}\n")).collect();
        Ok(format!("[[{name}]]\n{lines}\n"))
    };
    table.rows().map(entry).collect()
}

pub fn inline(pairs: Pairs) -> Value {
    Value::Table(pairs.into_iter().map(|(key, value)| (key.into(), value)).collect())
}

/// Reads each column under a new name.
pub fn numbers(row: Row<'_>, columns: &[(&'static str, &str)]) -> Result<Pairs, Problem> {
    columns.iter().map(|(name, column)| Ok((*name, row.number(column)?.into()))).collect()
}
