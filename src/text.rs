//! Keeps other people's text as text.

/// Whether a terminal would act on this character, or reorder a line around it.
pub fn is_control(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{200e}' | '\u{200f}')
}

/// Spells out control characters, other than newlines and tabs.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_control(c) && c != '\n' && c != '\t' {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// The start of a text on one printable line, cut after `most` characters.
pub fn excerpt(text: &str, most: usize) -> String {
    let mut characters = text.split_whitespace().flat_map(|word| " ".chars().chain(word.chars()));
    let start: String = characters.by_ref().skip(1).take(most).collect();
    printable(&start) + if characters.next().is_some() { "…" } else { "" }
}

/// An error's message without the "(os error 2)" that means nothing to its reader.
pub fn cause(error: &dyn std::fmt::Display) -> String {
    let mut message = printable(&format!("{error:#}"));
    while let Some(start) = message.find(" (os error ") {
        let end = message[start..].find(')').map_or(message.len(), |at| start + at + 1);
        message.replace_range(start..end, "");
    }
    message
}

/// Whether the reader of our output, such as `head`, has simply had enough.
pub fn is_broken_pipe(error: &anyhow::Error) -> bool {
    let outermost = error.chain().next().and_then(|error| error.downcast_ref::<std::io::Error>());
    outermost.is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_codes_are_spelled_out() {
        assert_eq!(printable("a\x1b[2J\r\u{9b}\u{202e}\n"), "a\\u{1b}[2J\\r\\u{9b}\\u{202e}\n");
    }

    #[test]
    fn an_excerpt_is_one_line_and_says_when_it_is_cut() {
        assert_eq!(excerpt(" né\n\n à  Paris", 4), "né à…");
        assert_eq!(excerpt("né à", 4), "né à");
    }
}
