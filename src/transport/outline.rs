//! Measures JSON without parsing or keeping it.

use rmcp::model::RequestId;

use crate::limits::REQUEST_ID_BYTES;

/// Measures JSON without building it.
#[derive(Default)]
pub struct Outline {
    pub deepest: usize,
    /// Array items and object members, at any depth.
    pub values: usize,
    depth: usize,
    just_opened: bool,
    in_string: bool,
    escaped: bool,
    /// The start of the top-level member that is being read, without white space.
    member: Vec<u8>,
    id: Option<RequestId>,
}

impl Outline {
    pub fn feed(&mut self, mut bytes: &[u8]) {
        loop {
            // Nearly all of a message is the inside of a nested string.
            if self.in_string && self.depth > 1 && !self.escaped {
                bytes = &bytes[memchr::memchr2(b'"', b'\\', bytes).unwrap_or(bytes.len())..];
            }
            let Some(&byte) = bytes.split_off_first() else { return };
            if self.in_string {
                self.in_string = self.escaped || byte != b'"';
                self.escaped = !self.escaped && byte == b'\\';
                self.keep(byte);
                continue;
            }
            if byte.is_ascii_whitespace() {
                continue;
            }
            // A comma announces each value but a container's first.
            self.values += usize::from(self.just_opened && !matches!(byte, b'}' | b']'));
            self.just_opened = matches!(byte, b'{' | b'[');
            match byte {
                b'{' | b'[' => {
                    self.depth += 1;
                    self.deepest = self.deepest.max(self.depth);
                }
                b'}' | b']' => {
                    self.end_member();
                    self.depth = self.depth.saturating_sub(1);
                }
                b',' => {
                    self.end_member();
                    self.values += 1;
                }
                _ => {
                    self.in_string = byte == b'"';
                    self.keep(byte);
                }
            }
        }
    }

    /// Lets a refusal carry the id of a message that cannot be parsed, so its sender stops waiting.
    pub fn id(&self) -> Option<RequestId> {
        self.id.clone().filter(|_| self.depth == 0)
    }

    fn keep(&mut self, byte: u8) {
        if self.depth == 1 && self.member.len() < REQUEST_ID_BYTES {
            self.member.push(byte);
        }
    }

    fn end_member(&mut self) {
        if self.depth == 1 {
            if let Some(value) = self.member.strip_prefix(br#""id":"#) {
                self.id = serde_json::from_slice(value).ok();
            }
            self.member.clear();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_top_level_id_is_taken_however_the_bytes_arrive() {
        let json = br#"{"params": {"id": 1, "s": "\\\"[,\"id\":2"}, "id" : "a,}", "x": [[0]]}"#;
        for size in 1..json.len() {
            let mut outline = Outline::default();
            json.chunks(size).for_each(|chunk| outline.feed(chunk));
            assert_eq!(outline.id(), Some(RequestId::String("a,}".into())));
            assert_eq!((outline.deepest, outline.values), (3, 7));
        }
    }
}
