//! Keeps other people's text as text.

/// Whether a terminal would act on this character, or reorder a line around it.
pub fn is_control(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{200e}' | '\u{200f}' | '\u{61c}')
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
    // Most texts start with plain words and single spaces, and are only cut.
    let start = &text.as_bytes()[..text.len().min(most.saturating_add(1))];
    let is_plain = |pair: &[u8]| pair[0].is_ascii_graphic() | (pair[0] == b' ') & (pair[1] != b' ');
    if start
        .first()
        .zip(start.last())
        .is_some_and(|(a, z)| a.is_ascii_graphic() && z.is_ascii_graphic())
        && start.windows(2).fold(true, |all, pair| all & is_plain(pair))
    {
        return if start.len() > most { [&text[..most], "…"].concat() } else { text.into() };
    }
    let mut shown = String::with_capacity(text.len().min(most));
    let mut room = most;
    for word in text.split_whitespace() {
        if word.len() < room && word.bytes().all(|byte| byte.is_ascii_graphic()) {
            let gap = if room < most { " " } else { "" };
            room -= gap.len() + word.len();
            shown.push_str(gap);
            shown.push_str(word);
            continue;
        }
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

/// Turns each escape of half a surrogate pair in this JSON into one of U+FFFD. JavaScript and
/// Python write those when they cut a string inside an emoji, and serde_json refuses them.
pub fn mend_surrogates(json: &mut [u8]) {
    let unit = |json: &[u8], at: usize| match json.get(at..at + 6)? {
        [b'\\', b'u', digits @ ..] => {
            u16::from_str_radix(std::str::from_utf8(digits).ok()?, 16).ok()
        }
        _ => None,
    };
    let mut at = 0;
    while let Some(found) = json.get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += found;
        match unit(json, at) {
            Some(0xd800..0xdc00) if matches!(unit(json, at + 6), Some(0xdc00..0xe000)) => at += 6,
            Some(0xd800..0xe000) => json[at + 2..at + 6].copy_from_slice(b"fffd"),
            _ => {}
        }
        at += 2;
    }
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
    fn only_lone_surrogates_are_mended() {
        let mut json = br#""\ud83d\ude00 \ud83d \\ud83d \uDE00\ud83d\ud83d\ude00""#.to_vec();
        mend_surrogates(&mut json);
        let text: String = serde_json::from_slice(&json).unwrap();
        assert_eq!(text, "😀 \u{fffd} \\ud83d \u{fffd}\u{fffd}😀");
    }

    #[test]
    fn an_excerpt_is_one_line_and_says_when_it_is_cut() {
        assert_eq!(excerpt(" né\n\n à  Paris", 4), "né à…");
        assert_eq!(excerpt("né à", 4), "né à");
    }
}
