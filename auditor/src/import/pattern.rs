//! Texts and JavaScript's regexes as a pack's patterns, which ignore case unless told not to.

use std::sync::LazyLock;

use anyhow::{Result, ensure};
use regex::Regex;

/// A pattern for several texts names each order in which they may come.
const MOST_IN_ANY_ORDER: usize = 4;

/// Any one of these texts.
pub fn any_of(texts: &[String]) -> String {
    texts.iter().map(|text| regex::escape(text)).collect::<Vec<_>>().join("|")
}

/// All of these texts, in any order. One may start within the one before.
pub fn all_of(texts: &[String]) -> Result<String> {
    let mut texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    texts.sort_unstable();
    texts.dedup();
    ensure!(texts.len() <= MOST_IN_ANY_ORDER, "it has over {MOST_IN_ANY_ORDER} texts");
    // A text within another needs no place of its own.
    let is_within = |text: &str| texts.iter().any(|other| *other != text && other.contains(text));
    let own: Vec<&str> = texts.iter().copied().filter(|text| !is_within(text)).collect();
    Ok(orders("", &own).join("|"))
}

fn orders(before: &str, texts: &[&str]) -> Vec<String> {
    if texts.is_empty() {
        return vec![String::new()];
    }
    let mut all = Vec::new();
    for (index, next) in texts.iter().enumerate() {
        let rest = orders(next, &[&texts[..index], &texts[index + 1..]].concat());
        all.extend(rest.iter().map(|rest| following(before, next) + rest));
    }
    all
}

/// The `next` text somewhere after the one `before`, or else the rest of it where the two overlap.
fn following(before: &str, next: &str) -> String {
    if before.is_empty() {
        return regex::escape(next);
    }
    let splits = next.char_indices().skip(1).map(|(at, _)| next.split_at(at));
    let overlaps = splits.filter(|(start, _)| before.ends_with(start));
    let rests: String = overlaps.map(|(_, rest)| format!("|{}", regex::escape(rest))).collect();
    format!("(?:(?s:.*){}{rests})", regex::escape(next))
}

/// A JavaScript regex with no flags. Some marks that are text there have a meaning here.
pub fn from_javascript(source: &str) -> Result<String> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?s)\[\^\]|\{\d+(,\d*)?\}|\\[pPu]\{\w+\}|\\.|.").expect("the pattern is valid")
    });
    let (mut pattern, mut in_class) = (String::from("(?-im)"), false);
    for token in TOKEN.find_iter(source).map(|found| found.as_str()) {
        match (token, in_class) {
            ("[^]", false) => pattern += "(?s:.)",
            (r"\<" | r"\>", _) => pattern += &token[1..],
            ("{" | "}", _) | ("[" | "&" | "~", true) => pattern += &regex::escape(token),
            ("[", false) | ("]", true) => {
                in_class = !in_class;
                pattern += token;
            }
            _ => pattern += token,
        }
    }
    let is_dead = |hir: regex_syntax::hir::Hir| hir.properties().minimum_len().is_none();
    ensure!(!regex_syntax::parse(&pattern).is_ok_and(is_dead), "it can never match");
    Ok(pattern)
}
