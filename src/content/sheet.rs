//! CSV as spreadsheets save it: any of three separators, a title above the header, and either decimal mark.

use csv::{ReaderBuilder, StringRecord, Trim};

/// How many rows may come before the header.
const MAX_TITLE_ROWS: usize = 20;
/// How far into the file the header is looked for.
const MAX_HEADER_SEARCH_BYTES: usize = 1 << 20;
const MAX_COLUMNS: usize = 1024;
const MAX_ROWS: usize = 250_000;
/// The most cells in a table, including empty cells.
const MAX_CELLS: usize = 16_000_000;
/// The words that mark a column, by its name, as notes for people to read.
const NOTE_WORDS: [&str; 8] = ["note", "notes", "comment", "comments", "remark", "remarks", "memo", "todo"];

pub struct Sheet {
    /// The column names, in lower case with `_` between words. An unnamed column has an empty name.
    pub columns: Vec<String>,
    pub header_offset: usize,
    pub rows: Vec<Row>,
    /// The decimal mark, or `None` if the file does not show which mark it uses.
    decimal_mark: Option<char>,
}

pub struct Row {
    /// The offset of the row's first byte.
    pub offset: usize,
    pub cells: StringRecord,
}

/// An offset, and what is wrong there.
pub type ParseError = (usize, String);

impl Sheet {
    /// Parses a table, whose header is the first row that has the column `key`. Lines must end in `\n`.
    pub fn parse(text: &str, key: &str) -> Result<Self, ParseError> {
        let head = &text[..text.floor_char_boundary(MAX_HEADER_SEARCH_BYTES)];
        let header = |separator: u8| {
            let is_header = |row: &Row| row.cells.iter().any(|cell| column_name(cell) == key);
            Some((non_empty_rows(head, separator).take(MAX_TITLE_ROWS).find(is_header)?, separator))
        };
        let headers = [b'\t', b';', b','].into_iter().filter_map(header);
        let (header, separator) = headers.max_by_key(|(row, _)| row.cells.len()).ok_or_else(|| {
            (0, format!("none of the first rows names a column `{key}`; separate the names with commas, semicolons or tabs"))
        })?;
        let columns: Vec<_> = header.cells.iter().map(column_name).collect();
        let is_repeated = |(index, name): &(usize, &String)| {
            !name.is_empty()
                && (name.contains('.') || !is_notes_column(name))
                && columns[..*index].contains(name)
        };
        if columns.len() > MAX_COLUMNS {
            return Err((
                header.offset,
                format!("{} columns are over the limit of {MAX_COLUMNS}", columns.len()),
            ));
        } else if let Some((_, name)) = columns.iter().enumerate().find(is_repeated) {
            return Err((header.offset, format!("two columns are named `{name}`")));
        }
        if text.bytes().filter(|byte| *byte == separator).count() > MAX_CELLS {
            return Err((header.offset, format!("this table is over the limit of {MAX_CELLS} cells")));
        }
        let is_entry = |row: &Row| row.offset > header.offset && row.cells != header.cells;
        let rows: Vec<_> = non_empty_rows(text, separator).filter(is_entry).take(MAX_ROWS + 1).collect();
        if let Some(row) = rows.get(MAX_ROWS) {
            return Err((row.offset, format!("this table is over the limit of {MAX_ROWS} rows")));
        }
        if let Some(last) = rows.last().filter(|last| last.cells.iter().any(|cell| cell.contains('\n')))
            && text[last.offset..].matches('"').count() % 2 == 1
        {
            return Err((last.offset, "a quote in this row is never closed".into()));
        }
        // A stray quote, with another on a later line, makes one cell of the rows between them.
        let spans_several_rows = |cell: &str| {
            let is_row =
                |line: &str| line.bytes().filter(|byte| *byte == separator).count() + 1 == columns.len();
            columns.len() > 1 && cell.lines().skip(1).any(is_row)
        };
        let is_data: Vec<_> = columns.iter().map(|name| !is_notes_column(name)).collect();
        for row in &rows {
            if row.cells.iter().zip(&is_data).any(|(cell, is_data)| *is_data && spans_several_rows(cell)) {
                return Err((row.offset, "a quote in this row is closed only in a later row".into()));
            }
        }
        let cells =
            rows.iter().flat_map(|row| row.cells.iter().zip(&is_data)).filter(|(_, is_data)| **is_data);
        let shows = |mark| cells.clone().any(|(cell, _)| shows_decimal_mark(cell, mark));
        let decimal_mark = match (shows('.'), shows(',')) {
            (true, false) => Some('.'),
            (false, true) => Some(','),
            (false, false) if separator == b',' && !text.contains('"') => Some('.'),
            _ => None,
        };
        Ok(Self { columns, header_offset: header.offset, rows, decimal_mark })
    }

    /// The first value in a column.
    pub fn first_value(&self, column: usize) -> Option<&str> {
        self.rows.iter().filter_map(|row| row.cells.get(column)).find(|cell| !cell.is_empty())
    }

    /// Refuses a row with cells beyond the header, since its other cells may be in the wrong columns.
    pub fn check_width(&self, row: &Row) -> Result<(), String> {
        match row.cells.iter().skip(self.columns.len()).find(|cell| !cell.is_empty()) {
            None => Ok(()),
            Some(cell) => Err(format!(
                "found {cell:?} after the header's {} columns; put quotes round a cell that holds the separator",
                self.columns.len()
            )),
        }
    }

    /// Parses a cell as a number. The error is the end of a sentence about the cell.
    pub fn number(&self, cell: &str) -> Result<f64, &'static str> {
        let mark = match (cell.rfind('.'), cell.rfind(',')) {
            (None, None) => '.',
            _ if shows_decimal_mark(cell, '.') => '.',
            _ if shows_decimal_mark(cell, ',') => ',',
            _ if !has_thousands_separators(cell, '.') && !has_thousands_separators(cell, ',') => return Err("it must be a number"),
            _ => self.decimal_mark.ok_or(
                "its mark could be decimal or for thousands; drop a mark for thousands, or add a 0 to the decimals",
            )?,
        };
        let digits = cell.chars().filter(|c| *c == mark || !matches!(c, '.' | ',' | '\u{a0}' | '\u{202f}'));
        let plain: String = digits
            .map(|c| {
                if c == mark {
                    '.'
                } else if c == '−' {
                    '-'
                } else {
                    c
                }
            })
            .collect();
        plain.parse().ok().filter(|number: &f64| number.is_finite()).ok_or("it must be a number")
    }
}

/// The rows that are not empty.
fn non_empty_rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).trim(Trim::All);
    let records = builder.from_reader(text.as_bytes()).into_records().map_while(Result::ok);
    records.filter(|cells| cells.iter().any(|cell| !cell.is_empty())).map(|cells| {
        // The reader counts the empty lines before a row as part of it.
        let from = cells.position().map_or(0, |position| position.byte() as usize);
        Row { offset: text.len() - text[from..].trim_start_matches('\n').len(), cells }
    })
}

/// Whether a column's name shows that it holds notes, as `Notes`, `Designer comment` and `#why` do.
pub fn is_notes_column(column: &str) -> bool {
    column.starts_with('#')
        || column.split(|c: char| !c.is_alphabetic()).any(|word| NOTE_WORDS.contains(&word))
}

fn column_name(cell: &str) -> String {
    let words = |part: &str| part.replace('-', " ").split_whitespace().collect::<Vec<_>>().join("_");
    cell.to_lowercase().split('.').map(words).collect::<Vec<_>>().join(".")
}

/// Whether the cell is a number only if `mark` is the decimal mark, as `1,5` and `1.234.567` are for a comma.
fn shows_decimal_mark(cell: &str, mark: char) -> bool {
    let other = if mark == '.' { ',' } else { '.' };
    match cell.split_once(mark) {
        None => cell.matches(other).count() > 1 && has_thousands_separators(cell, other),
        Some((integer_part, fraction)) => {
            let fraction = fraction.split(['e', 'E']).next().unwrap_or_default();
            let is_plain_integer =
                strip_sign(integer_part).chars().all(|c| c.is_ascii_digit() || c.is_whitespace());
            (is_plain_integer || has_thousands_separators(integer_part, other))
                && is_digits(fraction)
                && !has_thousands_separators(cell, mark)
        }
    }
}

/// Whether the cell reads as a whole number with `mark` between its thousands.
fn has_thousands_separators(cell: &str, mark: char) -> bool {
    strip_sign(cell).split_once(mark).is_some_and(|(first, rest)| {
        let is_valid_first_group = is_digits(first) && first.len() <= 3 && !first.starts_with('0');
        is_valid_first_group && rest.split(mark).all(|group| group.len() == 3 && is_digits(group))
    })
}

fn strip_sign(cell: &str) -> &str {
    cell.trim_start_matches(['-', '+', '−'])
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_is_read_as_the_rest_of_the_file_shows_or_is_refused() {
        let first = |text: &str| {
            let sheet = Sheet::parse(text, "a").unwrap();
            sheet.number(&sheet.rows[0].cells[0]).ok()
        };
        for (text, number) in [
            ("a,b\n1.234,1", Some(1.234)),
            ("a;b\n1,5;1", Some(1.5)),
            ("a;b\n0,125;1", Some(0.125)),
            ("a;b\n1,234;2,5", Some(1.234)),
            ("a;b\n1.234;2,5", Some(1234.0)),
            ("a;b\n-1.234,5;1", Some(-1234.5)),
            ("a,b\n\"1,234\",2.5", Some(1234.0)),
            ("a,b\n\"1,000,000\",1", Some(1e6)),
            ("a\tb\n1.5E+3\t1", Some(1500.0)),
            ("a;b\n1,234;1", None),
            ("a;b\n1.234;1", None),
            ("a;b\n1,2,3;2.5", None),
            ("a;b\nNaN;1", None),
        ] {
            assert_eq!(first(text), number, "{text:?}");
        }
    }
}
