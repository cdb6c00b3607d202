//! Finds the lines of a text, with an index that stays small however many lines there are.

use std::rc::Rc;

const BLOCK_BYTES: usize = 1024;

pub struct LineIndex {
    pub text: Rc<str>,
    /// How many line ends come before each block of the text.
    newlines_before_block: Vec<usize>,
}

impl LineIndex {
    pub fn new(text: Rc<str>) -> Self {
        let mut newlines_before_block = vec![0];
        let mut newlines = 0;
        for block in text.as_bytes().chunks_exact(BLOCK_BYTES) {
            newlines += count_newlines(block);
            newlines_before_block.push(newlines);
        }
        Self { text, newlines_before_block }
    }

    /// The line that an offset is on, counted from 1.
    pub fn line_number_at(&self, at: usize) -> usize {
        let block = at / BLOCK_BYTES;
        self.newlines_before_block[block] + count_newlines(&self.text.as_bytes()[block * BLOCK_BYTES..at]) + 1
    }

    /// The offset of a line, counted from 1. A line beyond the last is at the end of the text.
    pub fn line_start(&self, line: usize) -> usize {
        if line <= 1 {
            return 0;
        }
        let block = self.newlines_before_block.partition_point(|newlines| *newlines < line - 1) - 1;
        let bytes = self.text.as_bytes();
        let mut newlines = (block * BLOCK_BYTES..bytes.len()).filter(|at| bytes[*at] == b'\n');
        newlines.nth(line - 2 - self.newlines_before_block[block]).map_or(bytes.len(), |end| end + 1)
    }
}

fn count_newlines(bytes: &[u8]) -> usize {
    bytes.iter().filter(|byte| **byte == b'\n').count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_is_found_by_its_number_and_by_its_offsets() {
        let mut rng = fastrand::Rng::with_seed(1);
        let lengths = [0, 0, 1, 7, 1022, 1023, 1024, 3000];
        let rows: Vec<_> = (0..200).map(|_| "x".repeat(rng.choice(lengths).unwrap()) + "\n").collect();
        let lines = LineIndex::new(rows.concat().into());
        let mut start = 0;
        for (number, row) in (1..).zip(&rows) {
            assert_eq!(lines.line_start(number), start);
            assert_eq!(
                [lines.line_number_at(start), lines.line_number_at(start + row.len() - 1)],
                [number; 2]
            );
            start += row.len();
        }
        assert_eq!([lines.line_number_at(start), lines.line_start(999)], [201, start]);
    }
}
