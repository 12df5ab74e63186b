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

/// All of these texts, in any order.
pub fn all_of(texts: &[String]) -> Result<String> {
    let mut texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    texts.sort_unstable();
    texts.dedup();
    ensure!(texts.len() <= MOST_IN_ANY_ORDER, "it has over {MOST_IN_ANY_ORDER} texts");
    // A text within another needs no place of its own.
    let is_within = |text: &str| texts.iter().any(|other| *other != text && other.contains(text));
    let own: Vec<&str> = texts.iter().copied().filter(|text| !is_within(text)).collect();
    Ok(orders(&own).join("|"))
}

fn orders(texts: &[&str]) -> Vec<String> {
    if let [only] = texts {
        return vec![regex::escape(only)];
    }
    let mut all = Vec::new();
    for (index, first) in texts.iter().enumerate() {
        let rest = orders(&[&texts[..index], &texts[index + 1..]].concat());
        all.extend(rest.iter().map(|rest| format!("{}(?s:.*){rest}", regex::escape(first))));
    }
    all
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
