//! Text files as people save them: gzipped, in UTF-16, with a byte order mark, or with CRLF.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

const BUFFER: usize = 64 * 1024;
/// The mark as UTF-8.
pub const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Unpacks gzip, and gives UTF-8 whatever the byte order mark says.
pub fn decode<'a>(source: impl Read + 'a) -> io::Result<impl BufRead + 'a> {
    let mut source = BufReader::new(source);
    let unpacked: Box<dyn Read> = match source.fill_buf()? {
        [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(source)),
        _ => Box::new(source),
    };
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(unpacked);
    Ok(BufReader::with_capacity(BUFFER, text))
}

/// Reads a small file whole, with Unix line ends.
pub fn read_text(source: impl Read) -> io::Result<String> {
    const LARGEST: usize = 4 << 20;
    let mut bytes = Vec::new();
    decode(source)?.take(LARGEST as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > LARGEST {
        return Err(io::Error::other("the file is larger than 4 MiB"));
    }
    match std::str::from_utf8(&bytes) {
        Ok(text) => Ok(text.replace("\r\n", "\n").replace('\r', "\n")),
        Err(error) => {
            let line = line_at(&bytes, error.valid_up_to());
            Err(io::Error::other(format!("line {line} is not UTF-8; save the file as UTF-8")))
        }
    }
}

/// The folder that holds a path, even a bare file name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The line, counted from one, that holds this offset.
pub fn line_at(text: &[u8], offset: usize) -> usize {
    1 + text.iter().take(offset).filter(|&&byte| byte == b'\n').count()
}

/// What is wrong with a file, and where.
#[derive(Debug, thiserror::Error)]
#[error("{file}:{line}: {cause}")]
pub struct Located {
    /// The file's name.
    pub file: String,
    /// Counted from one.
    pub line: usize,
    /// What is wrong.
    pub cause: String,
}

impl Located {
    /// An error at this byte of the file's text.
    pub fn at(file: &str, text: &str, offset: usize, cause: &str) -> Self {
        let line = line_at(text.as_bytes(), offset);
        Self { file: file.into(), line, cause: crate::text::excerpt(cause, 400) }
    }
}

/// Parses TOML, with an error that names the file and line.
pub fn parse_toml<T: serde::de::DeserializeOwned>(file: &str, text: &str) -> Result<T, Located> {
    toml::from_str(text).map_err(|error| {
        Located::at(file, text, error.span().map_or(0, |span| span.start), error.message())
    })
}

/// The lines of a stream that are not blank, in bounded memory.
pub struct Lines<R> {
    source: R,
    line: Vec<u8>,
    number: usize,
    /// The last line was too long, and the rest of it has still to be skipped.
    is_mid_line: bool,
}

/// A line with its number. `None` stands for one that was too long to keep.
pub type Line<'a> = (usize, Option<&'a [u8]>);

impl<R: BufRead> Lines<R> {
    /// Well above the largest record: a message of the largest permitted size, fully escaped.
    pub const LONGEST: usize = 32 << 20;

    /// Starts at the first line.
    pub fn new(source: R) -> Self {
        Self { source, line: Vec::new(), number: 0, is_mid_line: false }
    }

    /// The next line, or `None` at the end.
    pub fn next_line(&mut self) -> io::Result<Option<Line<'_>>> {
        // Not sooner, so that a caller can give up on a line that never ends.
        if std::mem::take(&mut self.is_mid_line) {
            self.source.skip_until(b'\n')?;
        }
        loop {
            self.line.clear();
            self.number += 1;
            let mut bounded = self.source.by_ref().take(Self::LONGEST as u64);
            match bounded.read_until(b'\n', &mut self.line)? {
                0 => return Ok(None),
                length if length == Self::LONGEST && !self.line.ends_with(b"\n") => {
                    self.is_mid_line = true;
                    return Ok(Some((self.number, None)));
                }
                _ if self.line.trim_ascii().is_empty() => {}
                _ => break,
            }
        }
        // Files that were joined with `cat` have marks in the middle.
        let line = self.line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.line);
        Ok(Some((self.number, Some(line.trim_ascii()))))
    }
}

/// Parses one of [`Lines`] as JSON, with an error that does not speak of "line 1".
pub fn parse_json_line<T: serde::de::DeserializeOwned>(line: Option<&[u8]>) -> Result<T, String> {
    let line = line.ok_or("the line is longer than 32 MiB")?;
    if !line.starts_with(b"{") {
        return Err("expected one JSON object on each line".into());
    }
    serde_json::from_slice(line).map_err(|error| {
        crate::text::excerpt(&error.to_string().replace(" at line 1 column", " at column"), 200)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_overlong_line_is_reported_at_once_and_the_next_is_read() {
        let mut endless = Lines::new(BufReader::new(io::repeat(b'a')));
        assert_eq!(endless.next_line().unwrap(), Some((1, None)));
        let long = io::repeat(b'a').take(Lines::<&[u8]>::LONGEST as u64 + 9);
        let mut lines = Lines::new(BufReader::new(long.chain(&b"\nnext"[..])));
        assert_eq!(lines.next_line().unwrap(), Some((1, None)));
        assert_eq!(lines.next_line().unwrap(), Some((2, Some(&b"next"[..]))));
    }
}
