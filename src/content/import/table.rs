//! CSV tables whose cells are read by column name, with errors that name the line and the column.

use std::path::{Path, PathBuf};

use crate::content::problem::Problem;
use crate::content::sheet::{self, Sheet};
use crate::content::source::{FileKind, FileSource};
use crate::spelling::did_you_mean;

pub struct CsvTable {
    file: PathBuf,
    text: String,
    sheet: Sheet,
}

impl CsvTable {
    /// Reads a table, which must have the column `key`.
    pub fn read(source: &FileSource, name: &str, key: &str) -> Result<Self, Problem> {
        let file = source.path(name);
        let text = source
            .text_with_unix_newlines(name, FileKind::Table)
            .map_err(|error| Problem::new(file.clone(), format!("cannot be read: {error}")))?;
        let sheet = Sheet::parse(&text, key).map_err(|(at, why)| problem_at(&file, &text, at, why))?;
        for row in &sheet.rows {
            sheet.check_width(row).map_err(|why| problem_at(&file, &text, row.offset, why))?;
        }
        Ok(Self { file, text, sheet })
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.sheet.rows.iter().map(|row| Row { table: self, row })
    }
}

fn problem_at(file: &Path, text: &str, at: usize, message: String) -> Problem {
    let (before, rest) = text.split_at(at);
    Problem::new(file.into(), message)
        .on_line(before.matches('\n').count() + 1, rest.lines().next().unwrap_or_default())
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    table: &'a CsvTable,
    row: &'a sheet::Row,
}

impl<'a> Row<'a> {
    pub fn text(self, column: &str) -> Result<&'a str, Problem> {
        let CsvTable { file, text, sheet: Sheet { columns, header_offset, .. } } = self.table;
        let index = columns.iter().position(|name| name == column).ok_or_else(|| {
            problem_at(
                file,
                text,
                *header_offset,
                format!("no column is named `{column}`{}", did_you_mean(column, columns)),
            )
        })?;
        Ok(self.row.cells.get(index).unwrap_or_default())
    }

    pub fn number(self, column: &str) -> Result<f64, Problem> {
        self.parse(column, Ok)
    }

    pub fn non_negative_int(self, column: &str) -> Result<i32, Problem> {
        self.parse(column, |value| {
            let is_whole = value.fract() == 0.0 && (0.0..=f64::from(i32::MAX)).contains(&value);
            is_whole.then_some(value as i32).ok_or("it must be a whole number, 0 or more")
        })
    }

    pub fn problem(self, message: String) -> Problem {
        problem_at(&self.table.file, &self.table.text, self.row.offset, message)
    }

    fn parse<T>(self, column: &str, narrow: impl Fn(f64) -> Result<T, &'static str>) -> Result<T, Problem> {
        let text = self.text(column)?;
        let value = self.table.sheet.number(text).and_then(narrow);
        value.map_err(|why| self.problem(format!("`{column}` is {text:?}; {why}")))
    }
}
