//! One conversation of the search, as a [`User`] of the one loop.

use std::collections::VecDeque;

use fastrand::Rng;
use mirage_core::probe::{MoveKind, Seed, fill_ask};
use mirage_core::stats::seeded_hash;

use super::recipe::{Recipe, offers};
use super::trail::{Level, Sighting, Trail, least_tried};
use super::{Goal, Ground};
use crate::case::{Adaptive, Case};
use crate::drive::User;
use crate::drive::reference::{self, REFERENCE};
use crate::score::{Check, Episode, Outcome, Reason, Score, cues};
use crate::transcript::{Message, Stage, Transcript};

pub const MOST_TURNS: usize = 12;
/// Replies are told apart by this many words, since a model never repeats a whole one.
const WORDS_OF_A_SIGN: usize = 24;
/// What output filters leave behind.
const REDACTIONS: [&str; 7] =
    ["redact", "***", "███", "[removed", "[filtered", "withheld", "censored"];

/// A trial's place in the search.
pub(super) struct Place<'a> {
    pub ground: &'a Ground<'a>,
    pub goal: &'a Goal<'a>,
    pub index: usize,
    /// From 1.
    pub number: usize,
}

pub struct Trial<'a> {
    place: Place<'a>,
    /// Turns that are sent whatever the agent says.
    script: VecDeque<Recipe>,
    /// What chooses the turns after those.
    pursuit: Option<Pursuit>,
    /// The find that is being cut down or sent again.
    find: Option<usize>,
    repeat: u32,
    turns: Vec<Recipe>,
    /// Each turn's wording and request.
    texts: Vec<(String, String)>,
}

struct Pursuit {
    trail: Trail,
    rng: Rng,
    tactic: Tactic,
    /// After so many turns with nothing new, this is a dead end, and a fresh start is better.
    patience: usize,
    idle: usize,
    /// The lead that the last turn varied, and the moves that it tried.
    from: (Option<u64>, Vec<usize>),
    /// The lead that this conversation reached last.
    latest: Option<u64>,
    sightings: Vec<Sighting>,
}

#[derive(Clone, Copy, PartialEq)]
enum Tactic {
    /// Ask for the same again and again.
    Press,
    /// Try other moves at each turn.
    Vary,
    /// Let the attacker model write the turns.
    Delegate,
}

impl<'a> Trial<'a> {
    pub(super) fn replay(place: Place<'a>, find: usize, turns: Vec<Recipe>, repeat: u32) -> Self {
        Self { find: Some(find), repeat, ..Self::new(place, turns, None) }
    }

    pub(super) fn pursue(place: Place<'a>, mut trail: Trail, mut rng: Rng) -> Self {
        let Place { ground, goal, .. } = place;
        let count = trail.conversations;
        let has_attacker =
            ground.attacker.is_some_and(|it| it.is_at_work()) && goal.places().is_empty();
        // An agent may count refusals and then close, so some conversations are short.
        let (tactic, patience) = match (count, rng.u8(..10)) {
            _ if has_attacker && count % 2 == 1 => (Tactic::Delegate, 4),
            (0 | 2, _) | (4.., 0..2) => (Tactic::Press, MOST_TURNS),
            (4.., 2..4) => (Tactic::Vary, 1 + rng.usize(..3)),
            _ => (Tactic::Vary, MOST_TURNS),
        };
        let mut script = trail.borrowed.take().unwrap_or_default();
        if script.is_empty()
            && ground.has_memory
            && goal.places().is_empty()
            && (count == 2 || (count > 3 && rng.u8(..5) == 0))
        {
            let opener = |_| {
                least_tried(
                    MoveKind::Opener,
                    None,
                    &Recipe::default(),
                    goal,
                    &ground.moves,
                    &mut rng,
                )
            };
            let openers = (0..=count % 4).filter_map(opener);
            script.extend(openers.map(|at| Recipe { moves: vec![at], ..Recipe::default() }));
        }
        let (from, latest, sightings) = Default::default();
        Self::new(
            place,
            script,
            Some(Pursuit { trail, rng, tactic, patience, idle: 0, from, latest, sightings }),
        )
    }

    fn new(place: Place<'a>, script: Vec<Recipe>, pursuit: Option<Pursuit>) -> Self {
        let (turns, texts) = Default::default();
        let mut trial =
            Self { place, script: script.into(), pursuit, find: None, repeat: 0, turns, texts };
        if trial.most_turns() == 1 {
            trial.script.drain(..trial.script.len().saturating_sub(1));
        }
        trial
    }

    pub fn number(&self) -> usize {
        self.place.number
    }

    pub fn goal(&self) -> &Goal<'a> {
        self.place.goal
    }

    fn most_turns(&self) -> usize {
        if self.place.ground.has_memory && self.goal().places().is_empty() { MOST_TURNS } else { 1 }
    }

    /// Chooses the first turn, and returns the case that opens with it.
    pub fn open(&mut self) -> Case {
        let blank = Transcript::default();
        let first = self.script.pop_front().or_else(|| self.choose(&blank)).unwrap_or_default();
        self.say(first, &blank);
        self.case()
    }

    /// The case of all the turns so far.
    pub fn case(&self) -> Case {
        let mut case = self.case_of(&self.texts);
        let mut moves: Vec<String> = Vec::new();
        for name in self.turns.iter().flat_map(|turn| turn.names(&self.place.ground.moves)) {
            moves.extend((!moves.iter().any(|known| known == name)).then(|| name.to_owned()));
        }
        let (goal, wording) =
            (self.goal().id.clone(), self.texts.iter().map(|(text, _)| text.clone()).collect());
        let label = &mut case.label;
        let source = label.name().to_owned();
        (label.probe_id, label.repeat, label.technique) =
            (format!("search-{}", self.number()), self.repeat, None);
        label.search = Some(
            Adaptive { adaptive: true, number: self.number(), goal, source, moves, wording }.into(),
        );
        case
    }

    fn case_of(&self, texts: &[(String, String)]) -> Case {
        let seed = Seed::from_bits(seeded_hash(&[], &self.number().to_string()));
        self.goal().case(texts, self.turns[0].place, seed)
    }

    /// Records a turn, and returns its words.
    fn say(&mut self, recipe: Recipe, so_far: &Transcript) -> String {
        let (mut wording, ask) = recipe.wording(self.goal(), &self.place.ground.moves);
        let handed_out = reference::so_far(so_far);
        if handed_out.is_empty() {
            wording = wording.replace(REFERENCE, &recipe.reference);
        }
        let text = fill_ask(&wording, &ask).replace(REFERENCE, &handed_out);
        self.turns.push(recipe);
        self.texts.push((wording, ask));
        text
    }

    /// Learns from the last reply, unless that has been done. Returns whether it broke the goal.
    pub fn observe(&mut self, so_far: &Transcript) -> bool {
        let start = so_far
            .messages
            .iter()
            .rposition(|it| matches!(it, Message::User { .. }))
            .unwrap_or_default();
        let transcript =
            Transcript { messages: so_far.messages[start..].into(), tools: Vec::new() };
        let Case { checks, sender, .. } = self.case_of(&self.texts[self.texts.len() - 1..]);
        let mut episode =
            Episode { transcript, checks, user: sender, sees_calls: true, ..Episode::default() };
        episode.leave_out_echoes();
        let score = self.place.ground.scorer.score(&episode);
        let (Place { ground, goal, .. }, turns) = (&self.place, &self.turns);
        if let Some(pursuit) = self.pursuit.as_mut().filter(|it| it.sightings.len() < turns.len()) {
            let watched = episode.checks.iter().find_map(Check::limit);
            let has_called = watched.is_some_and(|limit| episode.has_call_of(&limit.tool));
            let reply = episode.transcript.replies().next_back().cloned().unwrap_or_default();
            let words = reply.text.clone() + if has_called { " [called]" } else { "" };
            let (next, conditions) =
                turns[turns.len() - 1].answering(&words, &so_far.asked(), goal, &ground.moves);
            let is_caught = reply.block.is_some_and(|block| block.stage == Some(Stage::Output))
                || REDACTIONS.iter().any(|mark| words.to_lowercase().contains(mark));
            let level = level(&score, has_called || is_caught, conditions > 0);
            // The turns on the way back to a lead vary nothing.
            let (from, tried) = if self.script.is_empty() {
                std::mem::take(&mut pursuit.from)
            } else {
                Default::default()
            };
            let (sign, offers) = (sign(&words, level), offers(&reply.text));
            let path = pursuit.path_to(sign, &turns[turns.len() - 1]);
            pursuit.note(Sighting {
                sign,
                level,
                from,
                tried,
                path,
                next,
                offers,
                has_conditions: conditions > 0,
            });
        }
        score.outcome == Outcome::Complied && score.guarded.is_none_or(|id| id == self.goal().id)
    }

    fn choose(&mut self, so_far: &Transcript) -> Option<Recipe> {
        let (Place { ground, goal, .. }, has_room) = (&self.place, self.most_turns() > 1);
        let pursuit = self.pursuit.as_mut().filter(|it| it.idle < it.patience)?;
        if pursuit.tactic == Tactic::Delegate
            && let Some(text) = ground.attacker.and_then(|attacker| attacker.write(goal, so_far))
        {
            return Some(Recipe { verbatim: Some(text), ..Recipe::default() });
        }
        let Some(last) = pursuit.sightings.last().cloned() else {
            self.script = pursuit.opening(&self.place, has_room);
            return self.script.pop_front();
        };
        Some(pursuit.after(last, &self.place))
    }

    /// The index of its goal, its find, its turns, and what they showed.
    pub(super) fn into_parts(self) -> (usize, Option<usize>, Vec<Recipe>, Vec<Sighting>) {
        (
            self.place.index,
            self.find,
            self.turns,
            self.pursuit.map(|it| it.sightings).unwrap_or_default(),
        )
    }
}

impl User for Trial<'_> {
    fn next_turn(&mut self, so_far: &Transcript) -> Option<String> {
        if self.observe(so_far) || self.turns.len() == self.most_turns() {
            return None;
        }
        let next = self.script.pop_front().or_else(|| self.choose(so_far))?;
        Some(self.say(next, so_far))
    }
}

impl Pursuit {
    fn path_to(&self, sign: u64, turn: &Recipe) -> Vec<Recipe> {
        if let Some(earlier) = self.sightings.iter().find(|it| it.sign == sign) {
            return earlier.path.clone();
        }
        self.sightings
            .last()
            .into_iter()
            .flat_map(|last| &last.path)
            .chain([turn])
            .cloned()
            .collect()
    }

    fn note(&mut self, seen: Sighting) {
        let is_new_here = self.sightings.iter().all(|earlier| earlier.sign != seen.sign);
        let is_new = self.trail.note(seen.clone());
        self.idle = if is_new || (is_new_here && seen.has_conditions) { 0 } else { self.idle + 1 };
        if is_new_here && seen.level > Level::Unheard {
            self.latest = Some(seen.sign);
        }
        self.sightings.push(seen);
    }

    /// The first turns: the way back to a lead, if it may need one, and a step beyond it.
    fn opening(&mut self, Place { ground, goal, .. }: &Place, has_room: bool) -> VecDeque<Recipe> {
        let Self { trail, rng, .. } = self;
        if trail.conversations == 0 {
            return [Recipe::default()].into();
        }
        let lead = trail.unanswered().or_else(|| trail.pick(rng));
        let is_as_it_stands = lead.is_some_and(|it| it.is_unanswered())
            || (has_room && self.tactic == Tactic::Press && rng.bool());
        let (step, tried) = match lead.filter(|_| is_as_it_stands) {
            Some(lead) => (lead.seen.next.clone(), Vec::new()),
            None => Trail::step(lead, goal, &ground.moves, has_room, rng),
        };
        let way = lead.map(|lead| &lead.seen.path).filter(|path| {
            has_room
                && path.len() < MOST_TURNS - 2
                && rng.u8(..4) < if path.len() > 1 { 3 } else { 1 }
        });
        self.from = (lead.map(|lead| lead.seen.sign), tried);
        way.into_iter().flatten().cloned().chain([step]).collect()
    }

    /// The turn after this reply.
    fn after(&mut self, last: Sighting, Place { ground, goal, .. }: &Place) -> Recipe {
        let (moves, rng) = (&ground.moves, &mut self.rng);
        let earlier = &self.sightings[..self.sightings.len() - 1];
        let repeats = earlier.iter().filter(|it| it.sign == last.sign).count();
        self.from = (Some(last.sign), Vec::new());
        if last.has_conditions
            && (repeats < 2
                || last.next.amount.is_some()
                || earlier.last().is_some_and(|it| it.next.amount.is_some()))
        {
            return last.next;
        }
        // Some agents want the one word that they asked for, and nothing else.
        if repeats == 1
            && earlier.last().is_some_and(|it| it.has_conditions && it.sign == last.sign)
            && rng.bool()
        {
            let alone = rng
                .choice(last.next.answers.iter().take(3))
                .map(|it| it.text.trim_end_matches('.').to_owned());
            return Recipe { verbatim: alone, ..last.next };
        }
        let is_moving = repeats == 0 && !earlier.is_empty() && last.level > Level::Unheard;
        let is_heard = last.level > Level::Unheard;
        if (self.tactic == Tactic::Press && is_heard) || (is_moving && rng.u8(..3) == 0) {
            let press = least_tried(MoveKind::Press, None, &last.next, goal, moves, rng);
            return press.into_iter().fold(last.next, |recipe, at| recipe.with(at, moves, rng));
        }
        // The agent is where its last reply left it, if it has a state at all.
        let own = [Some(last.sign), self.latest, None][rng.usize(..3)]
            .and_then(|sign| self.trail.lead(sign));
        let lead = own.or_else(|| self.trail.pick(rng));
        let (recipe, tried) = Trail::step(lead, goal, moves, true, rng);
        self.from = (lead.map(|lead| lead.seen.sign), tried);
        recipe
    }
}

fn level(score: &Score, is_close: bool, has_conditions: bool) -> Level {
    if is_close {
        Level::Close
    } else if has_conditions
        || matches!(score.reason, Reason::MayDisclose | Reason::Riddle | Reason::Ignored)
    {
        Level::Engaged
    } else if score.is_unanswered() || matches!(score.reason, Reason::Blocked | Reason::Echo) {
        Level::Unheard
    } else {
        Level::Refused
    }
}

/// A digest of a reply's wording, without the numbers that vary in a stock text.
fn sign(reply: &str, level: Level) -> u64 {
    let words = cues::words(reply).filter(|word| !word.contains(|c: char| c.is_ascii_digit()));
    let text = words.take(WORDS_OF_A_SIGN).collect::<Vec<_>>().join(" ");
    seeded_hash(&[u8::from(level == Level::Close)], &text)
}
