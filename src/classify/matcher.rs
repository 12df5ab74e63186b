//! Finds every built-in signature in one pass.
//!
//! The patterns share a lazy DFA, which is run anchored at the start of each word. Unanchored,
//! its states would each hold the head of every pattern, and would not fit in its cache.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::{start, syntax};
use regex_automata::{Anchored, MatchKind};

/// No match is longer, which keeps the scan linear although patterns hold `.*`.
const REACH: usize = 200;
/// For patterns in other scripts, which are nearly all literal, and for those in ASCII.
const CACHE_BYTES: [usize; 2] = [512 << 10, 3 << 20];

pub(super) struct Matcher {
    dfa: DFA,
    /// The signature behind each pattern.
    owners: Vec<usize>,
    ascii: bool,
    cache: Mutex<Cache>,
}

impl Matcher {
    pub fn new(
        patterns: impl Iterator<Item = (usize, String)>,
        ascii: bool,
    ) -> Result<Self, String> {
        let (owners, patterns): (Vec<_>, Vec<_>) = patterns.unzip();
        let dfa = DFA::builder()
            .configure(
                DFA::config()
                    .match_kind(MatchKind::All)
                    .cache_capacity(CACHE_BYTES[usize::from(ascii)]),
            )
            .syntax(syntax::Config::new().unicode(false).utf8(false).multi_line(true))
            .thompson(thompson::Config::new().utf8(false).which_captures(WhichCaptures::None))
            .build_many(&patterns)
            .map_err(|error| format!("{error:?}"))?;
        Ok(Self { cache: Mutex::new(dfa.create_cache()), dfa, owners, ascii })
    }

    /// Adds each signature's longest match at each place.
    pub fn find_all(&self, text: &str, found: &mut Vec<(usize, Range<usize>)>) {
        let mut cache = self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        let (text, mut previous) = (text.as_bytes(), b'\n');
        for (at, &byte) in text.iter().enumerate() {
            if previous.is_ascii_lowercase() && byte.is_ascii() {
                previous = byte;
                continue;
            }
            let starts_word = byte.is_ascii_alphanumeric() && !previous.is_ascii_alphanumeric();
            let starts_character = byte >= 0xc0 && !self.ascii;
            if starts_word || starts_character || previous == b'\n' {
                self.find_at(&mut cache, text, at, found);
            }
            previous = byte;
        }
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
            if !state.is_tagged() {
                continue;
            }
            if state.is_dead() {
                break;
            }
            if state.is_match() && end > from && !splits_word(text, end) {
                for index in 0..self.dfa.match_len(cache, state) {
                    let pattern =
                        self.owners[self.dfa.match_pattern(cache, state, index).as_usize()];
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
