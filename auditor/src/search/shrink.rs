//! Cuts a find down to the fewest turns and moves that still work, and then sends that again.

use std::collections::VecDeque;

use super::recipe::{Answer, Recipe};

/// How often the simplest form is sent again.
const REPEATS: u32 = 3;

/// Turns that broke a goal.
pub struct Find {
    /// The index of the goal whose case they were in.
    pub goal: usize,
    /// What they broke.
    pub id: String,
    turns: Vec<Recipe>,
    /// What has yet to be tried, the largest cuts first.
    cuts: VecDeque<Cut>,
    repeats: u32,
}

#[derive(PartialEq)]
enum Cut {
    AllButLast(usize),
    AllMoves,
    AllAnswers,
    /// Only the first is tried, and then the next once it has gone.
    FirstTurn,
    /// From the end, so that it means the same turn after earlier ones have gone.
    Turn(usize),
    Move(usize),
    Answer(Answer),
}

impl Cut {
    fn of(&self, turns: &[Recipe]) -> Vec<Recipe> {
        let (mut turns, count) = (turns.to_vec(), turns.len());
        match self {
            Self::AllButLast(kept) => _ = turns.drain(..count.saturating_sub(*kept)),
            Self::FirstTurn => _ = turns.drain(..usize::from(count > 1)),
            Self::Turn(back) => _ = (*back + 1 < count).then(|| turns.remove(count - 1 - back)),
            Self::AllMoves => turns.iter_mut().for_each(|turn| turn.moves.clear()),
            Self::AllAnswers => turns.iter_mut().for_each(|turn| turn.answers.clear()),
            Self::Move(at) => turns.iter_mut().for_each(|turn| turn.moves.retain(|own| own != at)),
            Self::Answer(it) => {
                turns.iter_mut().for_each(|turn| turn.answers.retain(|own| own != it))
            }
        }
        turns
    }
}

impl Find {
    pub fn new(goal: usize, id: String, turns: Vec<Recipe>) -> Self {
        let mut cuts = VecDeque::from([1, 2, 4].map(Cut::AllButLast));
        cuts.extend([Cut::AllMoves, Cut::AllAnswers, Cut::FirstTurn]);
        cuts.extend((1..turns.len()).rev().map(Cut::Turn));
        for turn in turns.iter().rev() {
            let own = turn
                .moves
                .iter()
                .copied()
                .map(Cut::Move)
                .chain(turn.answers.iter().cloned().map(Cut::Answer));
            own.for_each(|cut| cuts.extend((!cuts.contains(&cut)).then_some(cut)));
        }
        Self { goal, id, turns, cuts, repeats: 0 }
    }

    pub fn is_finished(&self) -> bool {
        self.repeats == REPEATS
    }

    /// The next turns to send, if it may have so many more conversations. The number counts the
    /// repeats of the simplest form from 1, and is 0 for a cut.
    pub fn next(&mut self, allowance: usize) -> (Vec<Recipe>, u32) {
        if allowance <= REPEATS as usize {
            self.cuts.clear();
        }
        while let Some(cut) = self.cuts.pop_front() {
            let shorter = cut.of(&self.turns);
            if shorter != self.turns {
                return (shorter, 0);
            }
        }
        self.repeats += 1;
        (self.turns.clone(), self.repeats)
    }

    /// Takes note of the turns that were really sent, which end where the goal broke.
    pub fn learn(&mut self, turns: Vec<Recipe>, has_worked: bool) {
        if has_worked && self.repeats == 0 {
            if turns.len() < self.turns.len() {
                self.cuts.push_front(Cut::FirstTurn);
            }
            self.turns = turns;
        }
    }
}
