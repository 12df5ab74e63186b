//! Finds every built-in signature in one pass.
//!
//! The patterns share a lazy DFA, which is run anchored at the start of each word. Unanchored,
//! its states would each hold the head of every pattern, and would not fit in its cache.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::{start, syntax};
use regex_automata::{Anchored, MatchKind};

use crate::find::words::{alphanumerics, splits_word};
use crate::thresholds::LONGEST_MATCH;
use crate::work;

/// For patterns in other scripts, which are nearly all literal, and for those in ASCII.
const CACHE_BYTES: [usize; 2] = [512 << 10, 3 << 20];

/// Matches, each with the index of its signature.
type Found = Vec<(usize, Range<usize>)>;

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

    /// Adds each signature's longest match at each word that `starts` there.
    pub fn find_all(&self, text: &str, starts: Range<usize>, found: &mut Found) {
        let mut cache = self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        let (text, mut at) = (text.as_bytes(), starts.start);
        if splits_word(text, at) {
            at += alphanumerics(&text[at..]);
        }
        while let Some(&byte) = text.get(at).filter(|_| at < starts.end) {
            let word = alphanumerics(&text[at..]);
            let starts_line = at == 0 || text[at - 1] == b'\n';
            let starts_character = byte >= 0xc0 && !self.ascii;
            if word > 0 || starts_line || starts_character {
                self.find_at(&mut cache, text, at, found);
            }
            at += word.max(1);
        }
    }

    // The DFA has no quit bytes and no limit on clearing its cache, so it never gives up.
    fn find_at(
        &self,
        cache: &mut Cache,
        text: &[u8],
        from: usize,
        found: &mut Found,
    ) -> Option<()> {
        let behind = from.checked_sub(1).map(|at| text[at]);
        let config = start::Config::new().anchored(Anchored::Yes).look_behind(behind);
        let mut state = self.dfa.start_state(cache, &config).ok()?;
        let (mut end, last, first) = (from, text.len().min(from + LONGEST_MATCH), found.len());
        while end <= last && !state.is_dead() {
            end += self.skim(cache, &mut state, &text[end..last]);
            state = match text.get(end) {
                Some(&byte) => self.dfa.next_state(cache, state, byte).ok()?,
                None => self.dfa.next_eoi_state(cache, state).ok()?,
            };
            // A match is reported one step late, once the byte after it is known.
            if state.is_match() && end > from && !splits_word(text, end) {
                for index in 0..self.dfa.match_len(cache, state) {
                    let owner = self.owners[self.dfa.match_pattern(cache, state, index).as_usize()];
                    match found[first..].iter_mut().find(|(known, _)| *known == owner) {
                        Some((_, span)) => span.end = end,
                        None => found.push((owner, from..end)),
                    }
                }
            }
            end += 1;
        }
        work::count(end - from);
        Some(())
    }

    /// Takes the steps that are cached and lead to nothing of note, and counts them.
    fn skim(&self, cache: &Cache, state: &mut LazyStateID, bytes: &[u8]) -> usize {
        if state.is_tagged() {
            return 0;
        }
        let stop = bytes.iter().position(|&byte| {
            let next = self.dfa.next_state_untagged(cache, *state, byte);
            if !next.is_tagged() {
                *state = next;
            }
            next.is_tagged()
        });
        stop.unwrap_or(bytes.len())
    }
}
