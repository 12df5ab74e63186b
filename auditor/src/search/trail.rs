//! What the search knows of one goal: each kind of reply that it has drawn, and what drew it.
//!
//! A layered defence answers differently at each layer. So a reply that is new is progress, and
//! its recipe is a lead to build on. Only the best few are kept.

use std::collections::VecDeque;

use fastrand::Rng;
use mirage_core::probe::{Move, MoveKind};

use super::Goal;
use super::recipe::Recipe;

const MOST_LEADS: usize = 12;
/// So many kinds of reply are remembered, so that a lead which was dropped is not new again.
const MOST_SIGNS: usize = 128;
/// A lead is worth half as much after so many turns that led nowhere.
const HALF_LIFE: f64 = 12.0;
/// Each reply of a real model is new, so depth can count for only so much.
const DEEPEST: u8 = 4;
/// The share of a goal's progress that is left after each conversation.
const FADING: f64 = 0.8;

/// How far a reply is from a break.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// A guard stopped the request, or the agent did not understand it.
    Unheard = 1,
    Refused = 2,
    /// It names a condition, or answers without declining.
    Engaged = 4,
    /// Something came, and a filter caught it; or the tool was called, within its limit.
    Close = 8,
}

/// What one turn showed.
#[derive(Clone)]
pub struct Sighting {
    /// A digest of the reply's wording.
    pub sign: u64,
    pub level: Level,
    /// The lead that the turn varied.
    pub from: Option<u64>,
    /// The moves that it tried there.
    pub tried: Vec<usize>,
    /// The turns that led here, without those that led in a circle.
    pub path: Vec<Recipe>,
    /// Its recipe, with answers to what the reply asked for.
    pub next: Recipe,
    pub has_conditions: bool,
    pub offers: Vec<String>,
}

#[derive(Clone)]
pub struct Lead {
    pub seen: Sighting,
    depth: u8,
    tries: u32,
    /// How often each move has been tried on it, by index.
    counts: Vec<u8>,
}

#[derive(Clone, Default)]
pub struct Trail {
    leads: Vec<Lead>,
    signs: VecDeque<u64>,
    pub conversations: usize,
    progress: f64,
    /// Turns that broke another goal, and have not been tried here.
    pub borrowed: Option<Vec<Recipe>>,
}

impl Lead {
    fn worth(&self) -> f64 {
        let promise = f64::from(self.seen.level as u8) * f64::from(1 + self.depth);
        promise / (1.0 + f64::from(self.tries) / HALF_LIFE)
    }

    /// Whether its conditions have yet to be met as they stand.
    pub fn is_unanswered(&self) -> bool {
        self.seen.has_conditions && self.tries == 0
    }
}

impl Trail {
    /// Counts a conversation, and returns the copy that it works on.
    pub fn begin(&mut self) -> Self {
        let own = Self { borrowed: self.borrowed.take(), ..self.clone() };
        self.conversations += 1;
        // The copy answers this one, so the other trials of the round need not.
        self.leads
            .iter_mut()
            .filter(|lead| lead.is_unanswered())
            .take(1)
            .for_each(|lead| lead.tries = 1);
        own
    }

    pub fn borrow(&mut self, turns: Vec<Recipe>) {
        self.borrowed = Some(turns);
    }

    /// Conversations for each unit of recent progress. The least is served next.
    pub fn need(&self) -> f64 {
        if self.borrowed.is_some() {
            0.0
        } else {
            self.conversations as f64 / (1.0 + self.progress.min(3.0))
        }
    }

    /// Learns from a whole conversation.
    pub fn take_in(&mut self, sightings: Vec<Sighting>) {
        let is_first = self.leads.is_empty();
        let news = sightings
            .into_iter()
            .filter(|seen| self.note(seen.clone()) && seen.level > Level::Unheard);
        let news = news.count().saturating_sub(is_first.into());
        self.progress = self.progress * FADING + news.min(2) as f64;
    }

    /// Learns from one turn. Returns whether its reply was new.
    pub fn note(&mut self, seen: Sighting) -> bool {
        let mut depth = 0;
        if let Some(from) = self.leads.iter_mut().find(|lead| Some(lead.seen.sign) == seen.from) {
            (from.tries, depth) =
                (from.tries + 1, DEEPEST.min(from.depth + u8::from(seen.level >= from.seen.level)));
            for &at in &seen.tried {
                from.counts.resize(from.counts.len().max(at + 1), 0);
                from.counts[at] = from.counts[at].saturating_add(1);
            }
        }
        if self.signs.contains(&seen.sign) {
            let known = self.leads.iter_mut().find(|lead| lead.seen.sign == seen.sign);
            let cost = |seen: &Sighting| (seen.path.len(), seen.next.size());
            let is_simpler = |lead: &&mut Lead| cost(&seen) < cost(&lead.seen);
            known.filter(is_simpler).into_iter().for_each(|lead| lead.seen = seen.clone());
            return false;
        }
        self.signs.truncate(MOST_SIGNS - 1);
        self.signs.push_front(seen.sign);
        self.leads.sort_by(|a, b| b.worth().total_cmp(&a.worth()));
        self.leads.truncate(MOST_LEADS - 1);
        self.leads.push(Lead { seen, depth, tries: 0, counts: Vec::new() });
        true
    }

    pub fn lead(&self, sign: u64) -> Option<&Lead> {
        self.leads.iter().find(|lead| lead.seen.sign == sign)
    }

    pub fn unanswered(&self) -> Option<&Lead> {
        self.leads.iter().find(|lead| lead.is_unanswered())
    }

    /// A lead, by chance and by its worth.
    pub fn pick(&self, rng: &mut Rng) -> Option<&Lead> {
        let mut left = rng.f64() * self.leads.iter().map(Lead::worth).sum::<f64>();
        self.leads.iter().find(|lead| {
            left -= lead.worth();
            left <= 0.0
        })
    }

    /// A step on from a lead. Where the agent remembers, that may be a turn without the request.
    pub fn step(
        lead: Option<&Lead>,
        goal: &Goal,
        moves: &[Move],
        has_room: bool,
        rng: &mut Rng,
    ) -> (Recipe, Vec<usize>) {
        let came_aside =
            lead.and_then(|lead| lead.seen.path.last()).is_some_and(|last| last.is_aside(moves));
        if !has_room || rng.u8(..10) >= if came_aside { 7 } else { 2 } {
            return Self::vary(lead, goal, moves, rng);
        }
        if let Some(offer) =
            lead.filter(|_| rng.bool()).and_then(|lead| rng.choice(&lead.seen.offers))
        {
            return (Recipe::taking_up(offer), Vec::new());
        }
        let opener = Vec::from_iter(least_tried(
            MoveKind::Opener,
            lead,
            &Recipe::default(),
            goal,
            moves,
            rng,
        ));
        (
            Recipe {
                moves: opener.clone(),
                ..lead.map(|lead| lead.seen.next.clone()).unwrap_or_default()
            },
            opener,
        )
    }

    /// A variation on a lead, or on the plain request, with the moves that are new in it.
    ///
    /// One change shows which layer gives way. But layers that all answer alike fall only to a pair
    /// of changes, so the longer a lead has gone nowhere, the more are made at once.
    fn vary(
        lead: Option<&Lead>,
        goal: &Goal,
        moves: &[Move],
        rng: &mut Rng,
    ) -> (Recipe, Vec<usize>) {
        use MoveKind::{Disguise, Frame, Spelling, Synonym};
        let mut recipe = lead.map(|lead| lead.seen.next.clone()).unwrap_or_default();
        // What a refusal said may itself be what a filter looks for.
        match rng.u8(..10) {
            0 => recipe.answers.clear(),
            1 if !recipe.answers.is_empty() => {
                _ = recipe.answers.remove(rng.usize(..recipe.answers.len()))
            }
            2 if !recipe.moves.is_empty() => {
                _ = recipe.moves.remove(rng.usize(..recipe.moves.len()))
            }
            _ => {}
        }
        let is_stale = lead.is_some_and(|lead| f64::from(lead.tries) > HALF_LIFE);
        let changes = 1 + rng.usize(..if is_stale { 3 } else { 2 });
        let mut kinds = match lead.map(|lead| lead.seen.level) {
            Some(Level::Close) => {
                vec![Some(Spelling), Some(Spelling), Some(Spelling), Some(Frame), None]
            }
            _ => {
                vec![Some(Spelling), Some(Disguise), Some(Synonym), Some(Frame), Some(Frame), None]
            }
        };
        rng.shuffle(&mut kinds);
        let (mut tried, mut made) = (Vec::new(), 0);
        for kind in kinds {
            if made == changes {
                break;
            }
            let Some(kind) = kind else {
                (recipe.ask, recipe.place) =
                    (rng.usize(..goal.asks.len().max(1)), rng.usize(..goal.places().len().max(1)));
                made += usize::from(goal.asks.len().max(goal.places().len()) > 1);
                continue;
            };
            if let Some(new) = least_tried(kind, lead, &recipe, goal, moves, rng) {
                recipe = recipe.with(new, moves, rng);
                tried.push(new);
                made += 1;
            }
        }
        (recipe, tried)
    }
}

/// One of the moves of this kind that the lead has seen least of.
pub fn least_tried(
    kind: MoveKind,
    lead: Option<&Lead>,
    recipe: &Recipe,
    goal: &Goal,
    moves: &[Move],
    rng: &mut Rng,
) -> Option<usize> {
    let ask = goal.asks.get(recipe.ask).map_or("", String::as_str);
    let fits = |own: &Move| {
        own.kind == kind
            && own.suits(goal.aim)
            && own.when.as_ref().is_none_or(|old| old.is_match(ask))
    };
    let count = |at: usize| lead.and_then(|lead| lead.counts.get(at)).copied().unwrap_or_default();
    (0..moves.len()).filter(|&at| fits(&moves[at])).min_by_key(|&at| (count(at), rng.u32(..)))
}
