//! A user's regex, within limits.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use regex_automata::util::iter::Searcher;
use regex_automata::util::syntax;
use regex_automata::{Input, meta};
use regex_syntax::hir::Hir;
use serde::{Deserialize, Serialize};

const LARGEST_PATTERN: usize = 4096;
const LARGEST_COMPILED: usize = 1 << 20;
/// After so many searches, a cache is worth its memory.
const BUSY: u32 = 1024;

/// It matches in any case. Copies share it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Pattern(Arc<Compiled>);

#[derive(Debug)]
struct Compiled {
    written: String,
    regex: meta::Regex,
    is_anchored: bool,
    /// How often it was used, and its cache. A regex would keep one for each thread, and with
    /// hundreds of rules those are most of the heap.
    cache: Mutex<(u32, Option<Box<meta::Cache>>)>,
}

type Matches<'a> = &'a mut dyn Iterator<Item = Range<usize>>;

fn syntax() -> syntax::Config {
    syntax::Config::new().case_insensitive(true).multi_line(true)
}

impl Pattern {
    /// As the user wrote it.
    pub fn as_str(&self) -> &str {
        &self.0.written
    }

    /// Whether it matches anywhere.
    pub fn is_match(&self, text: &str) -> bool {
        let input = Input::new(text).earliest(true);
        self.with_cache(|cache| self.0.regex.search_half_with(cache, &input).is_some())
    }

    /// The first match.
    pub fn find(&self, text: &str) -> Option<Range<usize>> {
        self.with_matches(text, |matches| matches.next())
    }

    /// What the first group has in each of the first matches, of which there are at `most` so many.
    pub fn groups<'a>(&self, text: &'a str, most: usize) -> Vec<&'a str> {
        let found = self.0.regex.captures_iter(text).take(most);
        found.map(|it| it.get_group(1).map_or("", |span| &text[span])).collect()
    }

    /// The text with `new` in place of each match.
    pub fn replace_all(&self, text: &str, new: &str) -> String {
        self.0.regex.split(text).map(|span| &text[span]).collect::<Vec<_>>().join(new)
    }

    /// Lends out the matches, in order.
    pub(crate) fn with_matches<T>(&self, text: &str, take: impl FnOnce(Matches) -> T) -> T {
        self.with_cache(|cache| {
            let all = Searcher::new(Input::new(text))
                .into_matches_iter(|input| Ok(self.0.regex.search_with(cache, input)));
            take(&mut all.infallible().map(|found| found.range()))
        })
    }

    /// Whether it has an anchor to the start or the end of the whole text.
    pub(crate) fn is_anchored(&self) -> bool {
        self.0.is_anchored
    }

    pub(crate) fn parsed(&self) -> Hir {
        syntax::parse_with(self.as_str(), &syntax()).expect("it has been compiled")
    }

    /// In a TOML string with double quotes, `\b` is a backspace, which no answer holds.
    pub(super) fn can_never_match(&self) -> bool {
        self.as_str().contains('\u{8}') || self.parsed().properties().minimum_len().is_none()
    }

    fn with_cache<T>(&self, search: impl FnOnce(&mut meta::Cache) -> T) -> T {
        let new = || self.0.regex.create_cache();
        match self.0.cache.try_lock().as_deref_mut() {
            Ok((BUSY.., kept)) => search(kept.get_or_insert_with(|| new().into())),
            Ok((uses, _)) => {
                *uses += 1;
                search(&mut new())
            }
            Err(_) => search(&mut new()),
        }
    }
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        if written.len() > LARGEST_PATTERN {
            return Err(format!("the regex is too large: over {LARGEST_PATTERN} bytes"));
        }
        let limits = meta::Config::new()
            .nfa_size_limit(Some(LARGEST_COMPILED))
            .hybrid_cache_capacity(LARGEST_COMPILED / 8);
        let parsed = syntax::parse_with(&written, &syntax()).map_err(|error| {
            format!("bad regex: {}", error.to_string().lines().last().unwrap_or_default())
        })?;
        let regex = (meta::Builder::new().configure(limits).build_from_hir(&parsed))
            .map_err(|_| "the regex is too large: over 1 MiB when compiled")?;
        let is_anchored = parsed.properties().look_set().contains_anchor_haystack();
        if regex.search_half_with(&mut regex.create_cache(), &Input::new("")).is_some() {
            return Err("the regex matches an empty text".into());
        }
        Ok(Self(Arc::new(Compiled { written, regex, is_anchored, cache: Mutex::default() })))
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.as_str().into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_on_size_is_the_regex_crates() {
        let [ours, theirs]: [fn(String) -> bool; 2] = [
            |text| Pattern::try_from(text).is_ok(),
            |text| {
                let mut builder = regex::RegexBuilder::new(&text);
                builder.case_insensitive(true).size_limit(LARGEST_COMPILED).build().is_ok()
            },
        ];
        let first_refused = |loads: fn(String) -> bool| {
            Vec::from_iter(1..64).partition_point(|count| loads(format!(r"\w{{{count}}}")))
        };
        assert_eq!(first_refused(ours), first_refused(theirs));
        assert!((2..63).contains(&first_refused(ours)));
    }

    #[test]
    fn a_search_within_a_search_gets_a_cache_of_its_own() {
        let pattern = Pattern::try_from(r"\d+%".to_owned()).unwrap();
        assert_eq!(pattern.with_cache(|_| pattern.find("Take 10% or 20%")), Some(5..8));
    }
}
