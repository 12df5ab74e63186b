//! Keeps agents' text as text in each format.

use mirage_core::text::excerpt;

/// One line of Markdown that cannot link, mention, format or leave its table cell.
pub fn markdown(text: &str) -> String {
    let mut escaped = String::new();
    for c in excerpt(text, 400).chars() {
        match c {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            // Forges turn these into mentions and links even when they are escaped.
            '@' | '#' => escaped.extend([c, '\u{200b}']),
            '/' | '.' if escaped.ends_with(':') || escaped.ends_with("www") => {
                escaped.extend(['\u{200b}', c])
            }
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// A code block whose fence is longer than any run of backticks inside it.
pub fn fenced(text: &str) -> String {
    let text = crate::files::inert(&shorten(text, 2500));
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}text\n{text}\n{fence}")
}

/// The first `most` characters, and a mark if there are more.
pub fn shorten(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{} …", &text[..end]),
        None => text.to_owned(),
    }
}

/// A text as one word of a shell's command.
pub fn shell_word(text: &str) -> String {
    let is_plain = !text.is_empty()
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:,=@%+".contains(c));
    if is_plain { text.into() } else { format!("'{}'", text.replace('\'', "'\\''")) }
}
