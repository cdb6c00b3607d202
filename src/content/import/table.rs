//! CSV tables whose cells are read by column name, with errors that name the line and the column.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use csv::StringRecord;

use super::{file_problem, read_file};
use crate::content::Problem;

pub struct Table {
    file: PathBuf,
    columns: Vec<String>,
    records: Vec<StringRecord>,
}

impl Table {
    pub fn read(directory: &Path, name: &str) -> Result<Self, Problem> {
        let file = directory.join(name);
        let text = read_file(&file)?;
        // The csv crate numbers lines wrongly after CRLF.
        let text = text.replace("\r\n", "\n");
        // No column's name holds any of these, so the first one found is the one that separates them.
        let delimiter = text.bytes().find(|byte| b",;\t".contains(byte)).unwrap_or(b',');
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .trim(csv::Trim::All)
            .from_reader(text.as_bytes());
        let mut records: Vec<StringRecord> = reader
            .records()
            .collect::<Result<_, _>>()
            .map_err(|error| file_problem(&file, error.to_string()))?;
        records.retain(|record| record.iter().any(|cell| !cell.is_empty()));
        if records.is_empty() {
            return Err(file_problem(&file, "the file is empty; it needs a row of column names".into()));
        }
        let columns = records.remove(0).iter().map(str::to_lowercase).collect();
        let table = Self { file, columns, records };
        if let Some(row) = table.rows().find(|row| row.width() > table.columns.len()) {
            let (found, expected) = (row.width(), table.columns.len());
            return Err(
                row.problem(format!("found {found} cells, but the first row names {expected} columns"))
            );
        }
        Ok(table)
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.records.iter().map(|record| Row { table: self, record })
    }
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    table: &'a Table,
    record: &'a StringRecord,
}

impl<'a> Row<'a> {
    pub fn text(self, column: &str) -> Result<&'a str, Problem> {
        let Table { file, columns, .. } = self.table;
        let index = columns.iter().position(|name| name == column).ok_or_else(|| {
            file_problem(file, format!("no column is named `{column}`; the first row has {columns:?}"))
        })?;
        self.record.get(index).ok_or_else(|| self.problem(format!("the row ends before its `{column}`")))
    }

    pub fn number(self, column: &str) -> Result<f64, Problem> {
        self.parse(column, "a number", |value: &f64| value.is_finite())
    }

    pub fn whole(self, column: &str) -> Result<i32, Problem> {
        let is_whole = |value: &f64| value.fract() == 0.0 && (0.0..=f64::from(i32::MAX)).contains(value);
        self.parse(column, "a whole number, 0 or more", is_whole).map(|value| value as i32)
    }

    pub fn problem(self, message: String) -> Problem {
        let line = self.record.position().map(|position| position.line() as usize);
        Problem { line, ..file_problem(&self.table.file, message) }
    }

    fn parse<T: FromStr>(
        self,
        column: &str,
        expected: &str,
        is_valid: impl Fn(&T) -> bool,
    ) -> Result<T, Problem> {
        let text = self.text(column)?;
        let value = text.parse().ok().filter(is_valid);
        value.ok_or_else(|| self.problem(format!("`{column}` is {text:?}; it must be {expected}")))
    }

    /// The cells up to the last one that is filled.
    fn width(self) -> usize {
        self.record.len() - self.record.iter().rev().take_while(|cell| cell.is_empty()).count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_reads_alike_however_a_spreadsheet_saved_it() {
        let directory = tempfile::tempdir().unwrap();
        let read = |text: &str| {
            std::fs::write(directory.path().join("npc.csv"), text).unwrap();
            let table = Table::read(directory.path(), "npc.csv")?;
            table
                .rows()
                .map(|row| Ok((row.whole("id")?, row.number("speed")?)))
                .collect::<Result<Vec<_>, Problem>>()
        };
        for text in ["id,speed\n7,1.5\n", "\u{feff}ID;Speed\r\n7;1.5\r\n;\r\n", "id\tspeed\n7.0\t 1.5"] {
            assert_eq!(read(text), Ok(vec![(7, 1.5)]), "{text:?}");
        }
        let problem = read("id;speed\r\n7;1.5\r\n8;1,5\r\n").unwrap_err();
        assert_eq!((problem.line, &*problem.message), (Some(3), r#"`speed` is "1,5"; it must be a number"#));
    }
}
