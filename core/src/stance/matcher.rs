//! Finds every built-in signature in one pass.
//!
//! The patterns share a lazy DFA, which is run anchored at the start of each word. Unanchored,
//! its states would each hold the head of every pattern, and would not fit in its cache.
//!
//! One walk is a chain of loads from a large table, each of which waits for the last. So the walks
//! from many words first take their steps in turn, and only the few that lead somewhere are followed.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::{start, syntax};
use regex_automata::{Anchored, MatchKind};

use crate::find::blocks::{self, BLOCK, is_alphanumeric};
use crate::find::words::splits_word;
use crate::thresholds::LONGEST_MATCH;
use crate::work;

/// For patterns in other scripts, which are nearly all literal, and for those in ASCII.
const CACHE_BYTES: [usize; 2] = [512 << 10, 3 << 20];

/// The walks that start within so many bytes go together.
const STRETCH: usize = 16 * BLOCK;
/// A walk that is alive after so many steps is followed by itself.
const STEPS_TOGETHER: usize = 48;

/// A walk that is under way: where it started, and its state.
type Walk = (u32, LazyStateID);

/// Matches, each with the index of its signature.
type Found = Vec<(usize, Range<usize>)>;

pub(super) struct Matcher {
    dfa: DFA,
    /// The signature behind each pattern.
    owners: Vec<usize>,
    ascii: bool,
    scratch: Mutex<Scratch>,
}

/// What is kept between texts. The lists are then empty, and never outgrow a stretch.
struct Scratch {
    cache: Cache,
    walks: Vec<Walk>,
    leads: Vec<u32>,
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
        let scratch = Scratch { cache: dfa.create_cache(), walks: Vec::new(), leads: Vec::new() };
        Ok(Self { scratch: Mutex::new(scratch), dfa, owners, ascii })
    }

    /// Adds each signature's longest match at each word that `starts` there.
    pub fn find_all(&self, text: &str, starts: Range<usize>, found: &mut Found) {
        let mut scratch = self.scratch.lock().unwrap_or_else(PoisonError::into_inner);
        let Scratch { cache, walks, leads } = &mut *scratch;
        let (text, end) = (text.as_bytes(), starts.end.min(text.len()));
        walks.clear();
        leads.clear();
        for first in (starts.start..end).step_by(STRETCH) {
            let stretch = first..end.min(first + STRETCH);
            // Clearing the cache, which making a start state may do, leaves earlier states void.
            let clearings = cache.clear_count();
            self.set_out(cache, text, stretch, walks);
            if cache.clear_count() == clearings {
                self.walk_together(cache, text, walks, leads);
            }
            leads.extend(walks.drain(..).map(|(from, _)| from));
            leads.sort_unstable();
            for from in leads.drain(..) {
                self.find_at(cache, text, from as usize, found);
            }
        }
    }

    /// Adds a walk for each word, each line and perhaps each character that starts in the stretch.
    fn set_out(
        &self,
        cache: &mut Cache,
        text: &[u8],
        stretch: Range<usize>,
        walks: &mut Vec<Walk>,
    ) {
        let (after_space, beyond_ascii) = (self.start(cache, Some(b' ')), !self.ascii);
        for block in stretch.clone().step_by(BLOCK) {
            let starts = blocks::mask(&text[..stretch.end], block, |_, before, byte| {
                (is_alphanumeric(byte) & !is_alphanumeric(before))
                    | (before == b'\n')
                    | ((byte >= 0xc0) & beyond_ascii)
            });
            for from in blocks::places(block, starts) {
                let state = match from.checked_sub(1).map(|at| text[at]) {
                    Some(b' ') => after_space,
                    behind => self.start(cache, behind),
                };
                if let Some(state) = state {
                    walks.push((from as u32, state));
                }
            }
        }
    }

    /// The state in which a walk starts after this byte, unless nothing can match there.
    fn start(&self, cache: &mut Cache, behind: Option<u8>) -> Option<LazyStateID> {
        let config = start::Config::new().anchored(Anchored::Yes).look_behind(behind);
        self.dfa.start_state(cache, &config).ok().filter(|state| !state.is_dead())
    }

    /// Drops the walks that die. Those that match, or need a step that is not cached, become `leads`.
    fn walk_together(
        &self,
        cache: &Cache,
        text: &[u8],
        walks: &mut Vec<Walk>,
        leads: &mut Vec<u32>,
    ) {
        for step in 0..STEPS_TOGETHER {
            work::count(walks.len());
            let (all, mut alive) = (walks.as_mut_slice(), 0);
            for index in 0..all.len() {
                let (from, state) = all[index];
                let Some(&byte) = text.get(from as usize + step) else {
                    leads.push(from);
                    continue;
                };
                let next = self.dfa.next_state_untagged(cache, state, byte);
                if next.is_match() | next.is_unknown() {
                    leads.push(from);
                }
                // Whether a walk dies here cannot be guessed, so there is no branch on it.
                all[alive] = (from, next);
                alive += usize::from(!next.is_tagged());
            }
            walks.truncate(alive);
            if alive == 0 {
                return;
            }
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
        let mut state = self.start(cache, from.checked_sub(1).map(|at| text[at]))?;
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
