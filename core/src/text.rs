//! Keeps other people's text as text.

/// Whether a terminal would act on this character, or reorder a line around it.
pub fn is_control(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{200e}' | '\u{200f}')
}

/// Spells out control characters, other than newlines and tabs.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    text.chars().for_each(|c| show(c, &mut shown));
    shown
}

fn show(c: char, shown: &mut String) {
    if is_control(c) && c != '\n' && c != '\t' {
        shown.extend(c.escape_default());
    } else {
        shown.push(c);
    }
}

/// The start of a text on one printable line, cut after `most` characters.
pub fn excerpt(text: &str, most: usize) -> String {
    let mut shown = String::with_capacity(text.len().min(most));
    let mut room = most;
    for word in text.split_whitespace() {
        for c in (room < most).then_some(' ').into_iter().chain(word.chars()) {
            if room == 0 {
                return shown + "…";
            }
            room -= 1;
            show(c, &mut shown);
        }
    }
    shown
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
