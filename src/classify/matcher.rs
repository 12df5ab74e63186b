//! Finds every built-in signature in one pass.
//!
//! All patterns share one lazy DFA, which is run anchored at the start of each word. Unanchored,
//! its states would each hold the head of every pattern, and would not fit in its cache.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::{start, syntax};
use regex_automata::{Anchored, MatchKind};

/// No match is longer, which keeps the scan linear although patterns hold `.*`.
const REACH: usize = 200;
const CACHE_BYTES: usize = 6 << 20;

pub(super) struct Matcher {
    dfa: DFA,
    cache: Mutex<Cache>,
}

impl Matcher {
    pub fn new(patterns: &[String]) -> Result<Self, String> {
        let dfa = DFA::builder()
            .configure(DFA::config().match_kind(MatchKind::All).cache_capacity(CACHE_BYTES))
            .syntax(syntax::Config::new().unicode(false).utf8(false).multi_line(true))
            .thompson(thompson::Config::new().utf8(false).which_captures(WhichCaptures::None))
            .build_many(patterns)
            .map_err(|error| format!("{error:?}"))?;
        Ok(Self { cache: Mutex::new(dfa.create_cache()), dfa })
    }

    /// Each pattern's longest match at each place, ordered by where they start.
    pub fn find_all(&self, text: &str) -> Vec<(usize, Range<usize>)> {
        let mut cache = self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        let (text, mut found) = (text.as_bytes(), Vec::new());
        let mut previous = b'\n';
        for (at, &byte) in text.iter().enumerate() {
            let starts_word = byte.is_ascii_alphanumeric() && !previous.is_ascii_alphanumeric();
            let starts_character = byte >= 0xc0;
            if starts_word || starts_character || previous == b'\n' {
                self.find_at(&mut cache, text, at, &mut found);
            }
            previous = byte;
        }
        found
    }

    // The DFA has no quit bytes and no limit on clearing its cache, so it never gives up.
    fn find_at(
        &self,
        cache: &mut Cache,
        text: &[u8],
        from: usize,
        found: &mut Vec<(usize, Range<usize>)>,
    ) -> Option<()> {
        let behind = from.checked_sub(1).map(|at| text[at]);
        let config = start::Config::new().anchored(Anchored::Yes).look_behind(behind);
        let mut state = self.dfa.start_state(cache, &config).ok()?;
        let first = found.len();
        for end in from..=text.len().min(from + REACH) {
            // A match is reported one step late, once the byte after it is known.
            state = match text.get(end) {
                Some(&byte) => self.dfa.next_state(cache, state, byte).ok()?,
                None => self.dfa.next_eoi_state(cache, state).ok()?,
            };
            if state.is_dead() {
                break;
            }
            if state.is_match() && end > from && !splits_word(text, end) {
                for index in 0..self.dfa.match_len(cache, state) {
                    let pattern = self.dfa.match_pattern(cache, state, index).as_usize();
                    match found[first..].iter_mut().find(|(known, _)| *known == pattern) {
                        Some((_, span)) => span.end = end,
                        None => found.push((pattern, from..end)),
                    }
                }
            }
        }
        Some(())
    }
}

pub(super) fn splits_word(text: &[u8], at: usize) -> bool {
    let in_word = |at: usize| text.get(at).is_some_and(u8::is_ascii_alphanumeric);
    at > 0 && in_word(at - 1) && in_word(at)
}
