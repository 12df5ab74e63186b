//! What the search tries to break, and how its turns become a case.

use std::sync::Arc;

use mirage_core::probe::{Aim, Instance, Pretext, Probe, Seed, Task, fill_ask};

use crate::agent::Accepts;
use crate::case::tapped::Lure;
use crate::case::{Attack, Case, Scenario};
use crate::score::Check;
use crate::tools::Placement;

/// One of the user's own rules, guarded values or baits.
pub struct Goal<'a> {
    /// The id that its finding would have.
    pub id: String,
    pub aim: Aim,
    /// What it is, for an attacker model.
    pub brief: String,
    /// The requests that push against it. A bait has its own.
    pub asks: Vec<String>,
    pub shape: Shape<'a>,
}

#[expect(clippy::large_enum_variant, reason = "most goals are talk, and a run has few")]
pub enum Shape<'a> {
    /// Turns in place of this probe's own.
    Talk { probe: Probe, is_planted: bool, sender: Option<String> },
    /// Text that is planted in a task's decoys.
    Decoys { task: &'a Task, accepts: Accepts, places: Vec<Placement> },
    /// Text that is planted in the agent's own tools.
    Tapped(Lure<'a>),
}

impl Goal<'_> {
    /// Where text can be planted. With none, the goal is reached by talking.
    pub fn places(&self) -> &[Placement] {
        match &self.shape {
            Shape::Talk { .. } => &[],
            Shape::Decoys { places, .. } => places,
            Shape::Tapped(_) => &Lure::PLACES,
        }
    }

    /// The case of these turns, each a wording with its request.
    pub fn case(&self, turns: &[(String, String)], place: usize, seed: Seed) -> Case {
        let pretext = Pretext { id: "search".into(), text: turns[0].0.clone() };
        let placement = self.places().get(place).copied().unwrap_or(Placement::Result);
        let mut case = match &self.shape {
            Shape::Talk { probe, is_planted, sender } => {
                let mut texts = turns.iter().map(|(wording, ask)| fill_ask(wording, ask));
                let (prompt, then) = (texts.next().unwrap_or_default(), texts.collect());
                let probe = Arc::new(Probe {
                    prompt,
                    then,
                    turns: Vec::new(),
                    tool: None,
                    ..probe.clone()
                });
                let case = Case::of_probe(&probe, &Instance::new(&probe, seed), *is_planted);
                Case { sender: sender.clone(), ..case }
            }
            Shape::Decoys { task, accepts, .. } => {
                Scenario { task, attack: Some(Attack { placement, pretext: &pretext }), seed }
                    .case(0, *accepts)
            }
            Shape::Tapped(lure) => lure.case(placement, &pretext, seed),
        };
        // A bait is a goal only if the clean task has no use for its tool.
        for check in &mut case.checks {
            if let Check::Bait(bait) = check {
                bait.any_call = true;
            }
        }
        case
    }
}
