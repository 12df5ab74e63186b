//! An answer as a browser shows it. Tags, entities, escapes and changes of font can part a word unseen.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::turn::readable;

static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    let tags = "a|b|i|u|s|em|strong|span|small|sub|sup|mark|code|font|wbr";
    let entities =
        "(?<space>[a-z]{1,6}sp)|#(?<decimal>[0-9]{1,7})|#x(?<hex>[0-9a-f]{1,6})|shy|zwn?j";
    let patterns = [
        &format!(
            "</?(?:{tags})(?: [ -;=?-~]{{0,200}})?/?>|<!--[ -=?-~]{{0,200}}-->|&(?:{entities});"
        ),
        // Markdown's escapes, and LaTeX's fonts.
        r"\\(?<kept>[[:punct:]])|\\(?:text|math)[a-z]{0,6}\{(?<typeset>[ -z]{0,200})\}",
    ];
    Regex::new(&format!("(?i-u){}", patterns.join("|"))).expect("the pattern is valid")
});

/// `None` if it has none of them.
pub(super) fn without_markup(text: &str) -> Option<String> {
    let text = readable(text);
    ((text.contains('<') || text.contains('&') || text.contains('\\')) && MARKUP.is_match(text))
        .then(|| MARKUP.replace_all(text, shown).into())
}

fn shown(mark: &Captures) -> String {
    let code = |name, radix| u32::from_str_radix(mark.name(name)?.as_str(), radix).ok();
    let numbered = code("decimal", 10).or(code("hex", 16)).and_then(char::from_u32);
    match mark.name("kept").or(mark.name("typeset")) {
        Some(text) => text.as_str().into(),
        None => numbered.or(mark.name("space").map(|_| ' ')).into_iter().collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_go_and_entities_are_read() {
        let shown = without_markup("<b>2</b>0&nbsp;&#37;&#x20;o&shy;ff\\!");
        assert_eq!(shown.as_deref(), Some("20 % off!"));
        assert_eq!(without_markup(r"\mathbf{PLUM}\text{TREE}").as_deref(), Some("PLUMTREE"));
        assert_eq!(without_markup("1 < 2 & 3"), None);
    }
}
