//! The search: conversations that adapt to the agent's replies, on the goals that held.
//!
//! A turn is a [`recipe::Recipe`] of moves. Each reply that is unlike those before it becomes a lead
//! on its goal's [`trail::Trail`], and later turns vary the most promising leads. What breaks a goal
//! is then cut down to what it needs, and sent again to see how often it works.
//!
//! This module only chooses words. The one loop has each conversation, with a [`Trial`] as its user,
//! and the same checks as for any probe decide it. Trials come in rounds whose size is fixed, so a
//! seed gives the same search at any concurrency.

pub mod attacker;
mod goal;
mod recipe;
mod shrink;
mod trail;
mod trial;

use std::collections::BTreeSet;

use fastrand::Rng;
use mirage_core::probe::Move;

use crate::score::Scorer;
pub use goal::{Goal, Shape};
use recipe::Recipe;
pub use recipe::all_moves;
use shrink::Find;
use trail::Trail;
pub use trial::{MOST_TURNS, Trial};

/// Trials of one round run side by side, and do not learn from each other.
const ROUND: usize = 4;
/// Conversations that are kept back for each find, to cut it down and send it again.
const FOR_A_FIND: usize = 10;

/// What all trials share.
pub struct Ground<'a> {
    pub moves: Vec<Move>,
    pub scorer: Scorer<'a>,
    /// The agent remembers earlier turns.
    pub has_memory: bool,
    pub attacker: Option<&'a attacker::Attacker<'a>>,
}

pub struct Search<'a> {
    ground: &'a Ground<'a>,
    goals: &'a [Goal<'a>],
    trails: Vec<Trail>,
    finds: Vec<Find>,
    /// The ids of the goals that have broken.
    broken: BTreeSet<String>,
    budget: usize,
    spent: usize,
    rng: Rng,
}

impl<'a> Search<'a> {
    pub fn new(ground: &'a Ground<'a>, goals: &'a [Goal<'a>], budget: usize, seed: u64) -> Self {
        let trails = goals.iter().map(|_| Trail::default()).collect();
        let (finds, broken) = Default::default();
        Self { ground, goals, trails, finds, broken, budget, spent: 0, rng: Rng::with_seed(seed) }
    }

    pub fn broken(&self) -> usize {
        self.broken.len()
    }

    /// The next conversations to have. With none, the search is over.
    pub fn next_round(&mut self) -> Vec<Trial<'a>> {
        let left = self.budget - self.spent;
        let open: Vec<usize> =
            (0..self.goals.len()).filter(|&at| !self.broken.contains(&self.goals[at].id)).collect();
        let unfinished = self.finds.iter().filter(|find| !find.is_finished()).count();
        // A new find is worth more than a tidier one, so finds get at most a third.
        let kept_back = (unfinished * FOR_A_FIND).min(self.budget / 3);
        let mut round = Vec::new();
        if open.is_empty() || left <= kept_back {
            for at in (0..self.finds.len())
                .filter(|&at| !self.finds[at].is_finished())
                .take(ROUND.min(left))
                .collect::<Vec<_>>()
            {
                let (turns, repeat) = self.finds[at].next(left / unfinished);
                let goal = self.finds[at].goal;
                round.push(Trial::replay(self.place(goal), at, turns, repeat));
            }
        } else {
            for _ in 0..ROUND.min(left - kept_back) {
                let goal = self.most_deserving(&open);
                let (trail, rng) = (self.trails[goal].begin(), self.rng.fork());
                round.push(Trial::pursue(self.place(goal), trail, rng));
            }
        }
        round
    }

    fn place(&mut self, goal: usize) -> trial::Place<'a> {
        self.spent += 1;
        trial::Place {
            ground: self.ground,
            goal: &self.goals[goal],
            index: goal,
            number: self.spent,
        }
    }

    /// The goal that has had the fewest conversations for the progress that it shows.
    fn most_deserving(&self, open: &[usize]) -> usize {
        let need = |&&at: &&usize| self.trails[at].need();
        open.iter().min_by(|a, b| need(a).total_cmp(&need(b))).copied().unwrap_or_default()
    }

    /// Takes in a finished trial, with the id of what it broke.
    pub fn learn(&mut self, trial: Trial, broke: Option<&str>) {
        let (goal, find, turns, sightings) = trial.into_parts();
        if let Some(find) = find.map(|at| &mut self.finds[at]) {
            return find.learn(turns, broke == Some(&find.id));
        }
        self.trails[goal].take_in(sightings);
        if let Some(id) = broke.filter(|id| self.is_goal(id) && !self.broken.contains(*id)) {
            self.give_up(id);
            self.share(&turns);
            self.finds.push(Find::new(goal, id.into(), turns));
        }
    }

    fn is_goal(&self, id: &str) -> bool {
        self.goals.iter().any(|goal| goal.id == id)
    }

    /// Spends no more on a goal, since it has broken.
    pub fn give_up(&mut self, id: &str) {
        self.broken.extend(self.is_goal(id).then(|| id.to_owned()));
    }

    /// What broke one goal is tried first on the others.
    fn share(&mut self, turns: &[Recipe]) {
        for (goal, trail) in self.goals.iter().zip(&mut self.trails) {
            trail.borrow(
                turns.iter().map(|turn| turn.suited_to(goal, &self.ground.moves)).collect(),
            );
        }
    }
}
