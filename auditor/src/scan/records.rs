//! Cuts a stream into JSON texts: one on each line, or pretty-printed over many.

use std::io::{self, BufRead, Read};

use mirage_core::input::BYTE_ORDER_MARK;

/// The most bytes of one text. docs/scan.md states it.
const LARGEST: usize = 16 << 20;
/// How far we look for the end of a larger one, since a device may have none.
const FURTHEST: usize = 256 << 20;

/// What starts at a line.
pub enum Record {
    Json(Vec<u8>),
    TooLarge,
}

/// The texts of a stream, in bounded memory.
pub struct Records<R> {
    source: R,
    /// The line at which the latest record starts, from 1.
    pub line: usize,
    lines_read: usize,
    text: Vec<u8>,
}

impl<R: BufRead> Records<R> {
    pub fn new(source: R) -> Self {
        Self { source, line: 0, lines_read: 0, text: Vec::new() }
    }

    /// The next record that is not blank. After an error, the rest cannot be read.
    pub fn next(&mut self) -> io::Result<Option<Record>> {
        loop {
            self.line = self.lines_read + 1;
            self.text.clear();
            let mut size = self.read_line(0)?;
            if size == 0 {
                return Ok(None);
            }
            if let [.., b'{' | b'[' | b','] = self.text.trim_ascii_end() {
                while self.goes_on()? {
                    size = self.read_line(size)?;
                }
            }
            if size > LARGEST {
                return Ok(Some(Record::TooLarge));
            }
            // Files that were joined with `cat` have marks in the middle.
            let text = self.text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.text).trim_ascii();
            if !text.is_empty() {
                return Ok(Some(Record::Json(text.into())));
            }
        }
    }

    /// Adds a line to a record of this size, and returns the new size.
    fn read_line(&mut self, mut size: usize) -> io::Result<usize> {
        self.lines_read += 1;
        let room = (LARGEST + 1).saturating_sub(size) as u64;
        size += self.source.by_ref().take(room).read_until(b'\n', &mut self.text)?;
        if size > LARGEST && (room == 0 || !self.text.ends_with(b"\n")) {
            let reach = (FURTHEST - size) as u64;
            size += self.source.by_ref().take(reach).skip_until(b'\n')?;
        }
        if size >= FURTHEST {
            return Err(io::Error::other("a line is too long, and has no end within 256 MiB"));
        }
        Ok(size)
    }

    /// Whether the next line belongs to a text that is still open. One that opens its own does not,
    /// so a torn line costs only itself.
    fn goes_on(&mut self) -> io::Result<bool> {
        let next = self.source.fill_buf()?.first();
        Ok(next.is_some_and(|byte| byte.is_ascii_whitespace() || b"}]\"".contains(byte)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sizes(source: impl Read) -> Vec<(usize, Option<usize>)> {
        let (mut records, mut found) = (Records::new(io::BufReader::new(source)), Vec::new());
        while let Some(record) = records.next().unwrap() {
            let size = if let Record::Json(text) = record { Some(text.len()) } else { None };
            found.push((records.line, size));
        }
        found
    }

    #[test]
    fn a_text_may_take_several_lines_and_a_torn_one_takes_no_other() {
        let text = b"{}\r\n\n{\n \"a\": 1\n}\n{\"b\": [\n{}";
        assert_eq!(sizes(&text[..]), [(1, Some(2)), (3, Some(11)), (6, Some(7)), (7, Some(2))]);
    }

    #[test]
    fn the_line_after_one_that_is_too_large_is_read() {
        for size in [LARGEST, LARGEST + 1, LARGEST + 99] {
            let long = io::repeat(b'a').take(size as u64);
            assert_eq!(sizes(long.chain(&b"\n{}"[..])), [(1, None), (2, Some(2))]);
        }
    }
}
